//! ozz-animation-rs, as a child process that is given the same actors.

use crate::{Outcome, SKELETON, Samples};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;
use throng_sandbox::bench::FRAME;

pub struct Peer {
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
    child: Child,
}

impl Peer {
    /// Starts it with the first actors of the benchmark's crowd, unless the run does without it.
    pub fn start(samples: &Samples, actors: usize, layers: usize) -> Outcome<Option<Self>> {
        let (Some(program), subject) = (&samples.peer, &samples.subject) else { return Ok(None) };
        let mut command = Command::new(program);
        command.arg(samples.folder.join(SKELETON)).stdin(Stdio::piped()).stdout(Stdio::piped());
        for &clip in &subject.clips {
            command
                .arg(samples.folder.join(subject.bank.clip_info(clip)?.name().split('#').next().unwrap_or_default()));
        }
        let mut child =
            command.spawn().map_err(|error| format!("{}: cannot be started: {error}", program.display()))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).ok_or("the peer has no pipes")?;
        let mut peer = Self { input: BufWriter::new(pipes.0), output: BufReader::new(pipes.1), child };
        writeln!(peer.input, "setup {layers} {actors}")?;
        for actor in 0..actors {
            let setups = || (0..layers).map(|layer| subject.layer(actor, layer));
            let total: f32 = setups().map(|layer| layer.weight).sum();
            setups()
                .try_for_each(|layer| write!(peer.input, "{} {} {} ", layer.clip, layer.phase, layer.weight / total))?;
            writeln!(peer.input)?;
        }
        match peer.answer()? {
            answer if answer == format!("ready {}", subject.joints) => Ok(Some(peer)),
            answer => Err(format!("the peer said: {answer}").into()),
        }
    }

    fn answer(&mut self) -> Outcome<String> {
        self.input.flush()?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        Ok(line.trim_end().to_owned())
    }

    /// One frame, by the peer's own clock.
    pub fn frame(&mut self) -> Outcome<Duration> {
        writeln!(self.input, "frame {}", FRAME.as_micros())?;
        let answer = self.answer()?;
        Ok(Duration::from_nanos(answer.parse().map_err(|_| format!("the peer said: {answer}"))?))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // It holds nothing to save, and has already ended if this fails.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
