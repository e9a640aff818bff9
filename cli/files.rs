//! How the program reads and writes the files that it is given.

use crate::Outcome;
use std::io::Read;
use std::path::{Path, PathBuf};
use throng::Bank;
use throng_formats::source::scene::MODEL_EXTENSIONS;

/// Beside those of models, the endings of the files that an input may lead to.
const SOURCE_EXTENSIONS: [&str; 9] = ["adb", "atr", "json", "pmd", "psa", "pyromod", "toml", "xml", "zip"];

/// Opens a bank and checks all of it, so that a damaged key is an error and not a strange number.
pub fn open_bank(path: &Path) -> Outcome<Bank> {
    verified(Bank::open(path)?, path)
}

/// The same for the commands that time a bank, which play it in place as a shipped game would.
pub fn map_bank(path: &Path) -> Outcome<Bank> {
    // SAFETY: the program's own bakes rename a new file over the old, and the help of these commands forbids any other
    // change to the file while they run.
    verified(unsafe { Bank::map(path) }?, path)
}

fn verified(bank: Bank, path: &Path) -> Outcome<Bank> {
    bank.verify().map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(bank)
}

/// All of a stream, so that a script can pipe it in.
pub fn read(name: &str, source: std::io::Result<impl Read>, max_bytes: u64) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(max_bytes + 1).read_to_end(&mut bytes));
    read.map_err(|error| format!("{name}: cannot be read: {error}"))?;
    check_size(name, bytes.len(), max_bytes).map(|()| bytes)
}

pub fn check_size(name: &str, bytes: usize, max_bytes: u64) -> Outcome {
    if bytes as u64 > max_bytes {
        return Err(format!("{name}: it can have {} MiB at most", max_bytes >> 20).into());
    }
    Ok(())
}

/// A file is replaced whole. A device or a pipe takes the bytes as they come.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Outcome {
    let is_stream = path.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir());
    let written =
        if is_stream { std::fs::write(path, bytes) } else { throng_baker::replace_file(path, bytes.as_ref()) };
    Ok(written.map_err(|error| format!("{}: cannot be written: {error}", path.display()))?)
}

/// Refuses a bank or another output that would replace an input, one of the others, or a file that ends like a source.
pub fn check_outputs(inputs: &[&PathBuf], bank: Option<&PathBuf>, others: &[&PathBuf]) -> Outcome {
    let mut earlier = Vec::new();
    for (path, is_bank) in bank.map(|path| (path, true)).into_iter().chain(others.iter().map(|&path| (path, false))) {
        let ends_in = |ending: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let is_like_source =
            MODEL_EXTENSIONS.iter().chain(&SOURCE_EXTENSIONS).any(ends_in) || !is_bank && ends_in(&"throng");
        let whole = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.clone());
        let replaced = if earlier.contains(&whole) {
            "another output"
        } else if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == whole)) {
            "this input"
        } else if is_like_source && path.is_file() {
            "a source file"
        } else {
            earlier.push(whole);
            continue;
        };
        return Err(format!("{}: the output would replace {replaced}; give it another name", path.display()).into());
    }
    Ok(())
}
