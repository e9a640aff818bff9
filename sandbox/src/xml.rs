//! Text for the XML that the tools write.

/// Text that stays text, in an element or between double quotes. XML cannot hold control characters, or the last two
/// of the first plane, even as references.
pub fn escaped(text: &str) -> String {
    let text =
        text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
