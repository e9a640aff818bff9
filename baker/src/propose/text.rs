//! TOML as text, in which a name from the art stays a name whatever characters it has.

/// A list that would make a line longer than this goes on over several.
const WIDTH: usize = 110;

/// A string in quotation marks.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", on_one_line(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

pub fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_bare { name.into() } else { quoted(name) }
}

/// A list of strings.
pub fn list(names: &[String]) -> String {
    let mut lines = vec![String::new()];
    for name in names.iter().map(|name| quoted(name)) {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line = name,
            Some(line) if line.len() + name.len() < WIDTH => *line += &format!(", {name}"),
            _ => lines.push(name),
        }
    }
    match &lines[..] {
        [line] => format!("[{line}]"),
        _ => format!("[\n    {},\n]", lines.join(",\n    ")),
    }
}

/// A positive number, to three figures or more.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - libm::log10(value).floor()).clamp(1.0, 9.0) as usize;
    format!("{value:.decimals$}")
}

/// With an escape for each character that would end a line or that TOML forbids.
fn on_one_line(text: &str) -> String {
    let needs_escape = |letter: char| letter.is_control() || ['\u{2028}', '\u{2029}', '\u{feff}'].contains(&letter);
    let escaped =
        |letter: char| if needs_escape(letter) { format!("\\u{:04X}", u32::from(letter)) } else { letter.into() };
    text.chars().map(escaped).collect()
}

/// A file that is being written.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    /// Either part may be empty. A comment may hold any text.
    pub fn line(&mut self, code: &str, comment: &str) {
        self.0 += code;
        if !comment.is_empty() {
            self.0 += if code.is_empty() { "# " } else { "  # " };
            self.0 += &on_one_line(comment);
        }
        self.0 += "\n";
    }

    pub fn heading(&mut self, name: &str, comment: &str) {
        self.line(&format!("\n[{name}]"), comment);
    }
}
