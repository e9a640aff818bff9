//! The paths of files in one input, which have forward slashes.

/// A file's name without its folders and its ending.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// With the slash at its end, or empty at the top.
pub fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// How many folders, from the top, two files are both in.
pub fn shared_depth(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| folder(path).split_terminator('/'));
    one.zip(other).take_while(|(one, other)| one == other).count()
}

/// How the file `from` names the file `to`.
pub fn relative(from: &str, to: &str) -> String {
    let shared = shared_depth(from, to);
    "../".repeat(from.matches('/').count() - shared) + to.splitn(shared + 1, '/').last().unwrap_or(to)
}
