//! Creates and edits a graph file.

use super::has_ending;
use crate::files::{check_size, read, write};
use crate::options::Format;
use crate::{Outcome, output};
use clap::{ArgGroup, Args};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::{fs::File, io::Write};
use throng_formats::source::graph::{Applied, Draft, MAX_BYTES};
use throng_formats::source::text::decode;

#[derive(Args)]
#[command(group = ArgGroup::new("list"))]
pub struct Arguments {
    /// An .animgraph.json file
    file: PathBuf,
    /// A JSON array of ops
    #[arg(long, value_name = "JSON", group = "list")]
    ops: Option<String>,
    /// A file that holds the array, or - for standard input
    #[arg(long, value_name = "FILE", group = "list")]
    ops_file: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn create(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let (path, name) = (&arguments.file, arguments.file.display());
    if !has_ending(path, ".animgraph.json") {
        return Err(format!("{name}: the baker knows a graph by its name; end it in .animgraph.json").into());
    }
    apply(arguments, out, || match path.symlink_metadata() {
        Ok(_) => Err(format!("{name}: it exists already; change it with `throng graph edit`").into()),
        Err(_) => Ok(b"[]\n".into()),
    })
}

pub fn edit(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let (path, name) = (&arguments.file, arguments.file.display().to_string());
    apply(arguments, out, || match path.metadata() {
        Ok(file) if file.permissions().readonly() => Err(format!("{name}: it is read-only; make it writable").into()),
        Err(_) => Err(format!("{name}: there is no such file; make it with `throng graph create`").into()),
        Ok(_) => read(&name, File::open(path), MAX_BYTES),
    })
}

fn apply(arguments: &Arguments, out: &mut impl Write, old: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome {
    let (source, ops) = match &arguments.ops_file {
        Some(path) if path == Path::new("-") => {
            ("standard input".into(), read("standard input", Ok(std::io::stdin()), MAX_BYTES)?)
        }
        Some(path) => (path.display().to_string(), read(&path.display().to_string(), File::open(path), MAX_BYTES)?),
        None => ("--ops".into(), arguments.ops.as_deref().unwrap_or("[]").into()),
    };
    let (name, turn) = (arguments.file.display().to_string(), wait_for_turn(&arguments.file));
    let old = old()?;
    let (text, mut draft) = (decode(&name, &old)?, Draft::new(&name));
    let is_first = draft.apply(&name, &text)?.is_empty();
    let results =
        draft.apply(&source, &decode(&source, &ops)?).map_err(|error| format!("{error}\n{name} is unchanged"))?;
    let text = if results.is_empty() { text } else { append(&text, is_first, &results) };
    let text = if old.contains(&b'\r') { text.replace('\n', "\r\n") } else { text };
    check_size(&name, text.len(), MAX_BYTES)?;
    write(&arguments.file, &text)?;
    drop(turn);
    report(&results, &name, &arguments.format, out)
}

/// Keeps two edits at once from losing one. The file itself is replaced, so its folder is locked, where that can be.
fn wait_for_turn(path: &Path) -> Option<File> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
    File::open(path.parent()?).ok().filter(|folder| folder.lock().is_ok())
}

/// What was written stays as it is, and so do its ids.
fn append(text: &str, is_first: bool, results: &[Applied]) -> String {
    let open = text.trim_end().strip_suffix(']').unwrap_or(text).trim_end();
    let ops = Vec::from_iter(results.iter().map(|result| result.stored.as_str())).join(",\n  ");
    format!("{open}{}\n  {ops}\n]\n", if is_first { "" } else { "," })
}

fn report(results: &[Applied], file: &str, format: &Format, out: &mut impl Write) -> Outcome {
    if format.json {
        let describe =
            |Applied { op, id, output, pin, .. }: &Applied| json!({"op": op, "id": id, "output": output, "pin": pin});
        return output::json(out, &json!({"results": results.iter().map(describe).collect::<Value>()}));
    }
    let rows = results.iter().enumerate().map(|(index, result)| {
        let outcome = match result {
            Applied { id: Some(id), output: Some(output), .. } => format!("{id}, output {output}"),
            Applied { id: Some(id), .. } => id.clone(),
            Applied { pin: Some(pin), .. } => format!("pin {pin}"),
            _ => "done".into(),
        };
        [index.to_string(), result.op.into(), outcome]
    });
    if !results.is_empty() {
        output::table(out, [" Index", "Op", "Result"], rows)?;
    }
    Ok(writeln!(out, "{}: {} applied", output::printable(file), output::count(results.len(), "op"))?)
}
