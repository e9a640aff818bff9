//! Gives the baker a digest of its own code, so that it never reuses work that other code did.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // The last two are there in a checkout, where they can change while the version does not.
    let paths = ["src", "../formats/src", "../Cargo.lock"].map(Path::new);
    let is_packaged = Path::new("Cargo.toml.orig").exists();
    for path in paths.into_iter().take(if is_packaged { 1 } else { 3 }).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        digest(path, &mut hasher)?;
    }
    println!("cargo::rustc-env=THRONG_BAKER_DIGEST={:016x}", hasher.finish());
    Ok(())
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut entries = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| digest(entry, hasher));
    }
    fs::read(path).ok().hash(hasher);
    Ok(())
}
