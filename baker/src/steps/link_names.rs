//! Gives each distinct text one index, so that the runtime compares names by number.

use std::collections::HashMap;
use throng_formats::bank::{Run, TablesBuf};

#[derive(Default)]
pub struct Names(HashMap<Box<str>, u32>);

impl Names {
    /// The index of `text` in `tables.names`, which never changes afterwards.
    pub fn intern(&mut self, tables: &mut TablesBuf, text: &str) -> u32 {
        if let Some(&name) = self.0.get(text) {
            return name;
        }
        let name = tables.names.len() as u32;
        tables.names.push(Run::append(&mut tables.text, text.bytes()));
        self.0.insert(text.into(), name);
        name
    }

    /// Every index, in byte order of the text.
    pub fn order(self) -> Vec<u32> {
        let mut names = Vec::from_iter(self.0);
        names.sort_unstable();
        names.into_iter().map(|(_, name)| name).collect()
    }
}
