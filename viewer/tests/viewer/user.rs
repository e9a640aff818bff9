//! A user of the real interface, who reads the screen and works the mouse.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use throng_viewer::{Gpu, Offscreen, Source, Start};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

const WIDTH: usize = 1100;
/// The scene covers these columns and rows, whatever the panels hold.
const SCENE: [std::ops::Range<usize>; 2] = [260..780, 80..470];

pub fn folder_of(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Saves a file with one piece of its text replaced, by renaming, as many editors do.
pub fn edit(path: &Path, old: &str, new: &str) {
    let (text, draft) = (std::fs::read_to_string(path).unwrap(), path.with_file_name(".draft"));
    assert!(text.contains(old), "no {old} in {text}");
    std::fs::write(&draft, text.replacen(old, new, 1)).unwrap();
    std::fs::rename(draft, path).unwrap();
}

pub fn opening(path: impl Into<PathBuf>) -> Start {
    Start { source: Source { inputs: vec![path.into()], ..Source::default() }, ..Start::default() }
}

pub fn pixels_that_differ(a: &[[u8; 3]], b: &[[u8; 3]]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

/// The screen, and where the pointer is while its button is held.
pub struct User(pub Offscreen, Pos2);

impl User {
    /// The viewer waits until it is told to play.
    pub fn new(start: Start) -> Self {
        Self(Offscreen::new(&GPU, Start { paused: true, ..start }, [WIDTH as u16, 720]).unwrap(), Pos2::ZERO)
    }

    pub fn text(&self) -> String {
        self.0.texts().into_iter().map(|(text, _)| text + "\n").collect()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) {
        assert!(self.text().contains(text), "no {text:?} in:\n{}", self.text());
    }

    #[track_caller]
    pub fn does_not_see(&self, text: &str) {
        assert!(!self.text().contains(text), "{text:?} in:\n{}", self.text());
    }

    /// The middle of the first text that is just this.
    #[track_caller]
    pub fn find(&self, text: &str) -> Pos2 {
        let found = self.0.texts().into_iter().find(|(own, _)| own == text);
        found.unwrap_or_else(|| panic!("no {text:?} in:\n{}", self.text())).1.center()
    }

    /// Where each text is that is just this.
    pub fn all(&self, text: &str) -> Vec<Rect> {
        self.0.texts().into_iter().filter(|(own, _)| own == text).map(|(_, place)| place).collect()
    }

    /// The same for the rows of clips, below the row of events.
    pub fn in_timeline(&self, text: &str) -> Vec<Rect> {
        let top = self.find("Events").y + 26.0;
        self.all(text).into_iter().filter(|place| place.top() > top && place.left() < SCENE[0].end as f32).collect()
    }

    fn act(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.0.step(Duration::ZERO, vec![event]));
        self.0.settle();
    }

    /// Presses the button and moves, without letting go.
    pub fn hold(&mut self, from: Pos2, by: Vec2) {
        let moves = [0.5, 1.0, 1.0].map(|share| Event::PointerMoved(from + by * share));
        for event in [Event::PointerMoved(from), button(from, true)].into_iter().chain(moves) {
            self.0.step(Duration::ZERO, vec![event]);
        }
        self.1 = from + by;
    }

    pub fn let_go(&mut self) {
        self.act([button(self.1, false), Event::PointerGone]);
    }

    pub fn drag(&mut self, from: Pos2, by: Vec2) {
        self.hold(from, by);
        self.let_go();
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) {
        self.drag(self.find(text), Vec2::ZERO);
    }

    /// Replaces what a field or a number holds, and presses Enter.
    #[track_caller]
    pub fn enter(&mut self, field: &str, text: &str) {
        self.click(field);
        let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        self.act([key(Key::A, Modifiers::COMMAND), Event::Text(text.into()), key(Key::Enter, Modifiers::NONE)]);
    }

    /// Plays for so many milliseconds of the user's time, and pauses.
    pub fn watch(&mut self, millis: u64) {
        self.click("Play");
        self.0.step(Duration::from_millis(millis), Vec::new());
        self.click("Pause");
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let start = Instant::now();
        while !self.text().contains(text) && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_millis(30));
            self.0.settle();
        }
        self.sees(text);
    }

    /// The pixels around the actor.
    pub fn scene(&mut self) -> Vec<[u8; 3]> {
        let ([columns, rows], picture) = (SCENE, self.0.picture().unwrap());
        picture
            .pixels()
            .chunks(WIDTH)
            .take(rows.end)
            .skip(rows.start)
            .flat_map(|row| &row[columns.clone()])
            .copied()
            .collect()
    }
}
