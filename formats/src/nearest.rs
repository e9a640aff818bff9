//! The suggestion in every "no such name" error.

/// Longer names are compared by their ends, where paths differ, so that a huge one cannot make an error slow.
const COMPARED: usize = 128;

/// The candidate most like `wanted`, ignoring letter case; the first of equals. One that merely adds folders or a file
/// in front of `wanted` counts as nearly the same.
pub fn nearest_name<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = |name: &str| name.as_bytes()[name.len().saturating_sub(COMPARED)..].to_ascii_lowercase();
    let wanted = folded(wanted);
    candidates.into_iter().filter(|candidate| !candidate.is_empty()).min_by_key(|candidate| {
        let candidate = folded(candidate);
        let prefixed =
            candidate.strip_suffix(&wanted[..]).is_some_and(|front| matches!(front.last(), Some(b'/' | b'#')));
        if prefixed { 1 } else { strsim::generic_levenshtein(&wanted, &candidate) }
    })
}

/// The end of a message about a name that is not one of `known`: the nearest that is, if there are any.
pub fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest_name(wanted, known).map_or_else(String::new, |name| format!("; the nearest is `{name}`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_a_capital_or_a_missing_folder_finds_the_name_that_was_meant() {
        let names = ["walk", "run", "units/athen/archer", "marcher_b"];
        assert_eq!(nearest_name("wlak", names), Some("walk"));
        assert_eq!(nearest_name("RUN", names), Some("run"));
        assert_eq!(nearest_name("archer", names), Some("units/athen/archer"));
        assert_eq!(nearest_name("walk", []), None);
    }
}
