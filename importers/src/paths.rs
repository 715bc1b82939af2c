//! References to other files, as tools on any machine write them.

/// Splits a reference into its folder, with the closing separator, and its file name.
pub(crate) fn split(reference: &str) -> (&str, &str) {
    reference.split_at(
        reference
            .rfind(['/', '\\'])
            .map_or(0, |separator| separator + 1),
    )
}

/// Puts a folder from [`split`] in front of `reference`, unless that is absolute on some system.
pub(crate) fn join(folder: &str, reference: &str) -> String {
    // An absolute path starts with a separator, or with a drive letter such as `C:`.
    let absolute = matches!(reference.as_bytes(), [b'/' | b'\\', ..] | [_, b':', ..]);
    if absolute {
        reference.to_owned()
    } else {
        format!("{folder}{reference}")
    }
}
