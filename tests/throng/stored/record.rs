//! Writes the files of the present format versions.

use crate::fixtures::STICK;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use throng::tree::behaviour::Soldiers;
use throng::{Bank, Crowd};
use throng_formats::bank::FORMAT_VERSION;

/// The name of their folder.
pub fn present_versions() -> String {
    let snapshot = Crowd::new(STICK.clone()).snapshot();
    format!("bank-{FORMAT_VERSION}-snapshot-{}-layout-{}", snapshot[8], snapshot[39])
}

/// Saves the first release's games again, which between them have every field that it stored.
pub fn write(folder: &Path) {
    let read = |name: &str| fs::read(super::folder().join("bank-1-snapshot-1").join(name)).unwrap();
    let [all, squad] = [("all.throng", "all.crowd"), ("soldiers.throng", "soldiers.crowd")]
        .map(|(bank, crowd)| Crowd::restore(Bank::from_bytes(&read(bank)).unwrap(), &read(crowd)).unwrap());
    let soldiers = Soldiers::restore(&squad, &read("soldiers.state")).unwrap();
    let saved = [
        ("all.crowd", all.snapshot()),
        ("soldiers.crowd", squad.snapshot()),
        ("soldiers.state", soldiers.snapshot(&squad)),
    ];
    let copied = ["all.throng", "actors.txt", "soldiers.throng"].map(|name| (name, read(name)));
    fs::create_dir_all(folder).unwrap();
    saved.into_iter().chain(copied).for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
}

/// The texts of a snapshot, among which are the names of its fields.
pub fn words_of(snapshot: &[u8]) -> BTreeSet<&[u8]> {
    let take_number = |bytes: &mut &[u8]| {
        let digits = bytes.split_off(..=bytes.iter().position(|&byte| byte < 0x80).unwrap()).unwrap();
        digits.iter().rfold(0, |number, digit| number << 7 | usize::from(digit & 0x7f))
    };
    let mut texts = &snapshot[u32::from_le_bytes(snapshot[32..36].try_into().unwrap()) as usize..];
    // In layout 0 they have no count, and go on to the end.
    let (count, mut words) = (if snapshot[39] == 0 { usize::MAX } else { take_number(&mut texts) }, BTreeSet::new());
    while words.len() < count && !texts.is_empty() {
        let length = take_number(&mut texts);
        words.extend(texts.split_off(..length));
    }
    words
}
