//! ufbx takes a `#` in an OBJ or MTL file for the start of a comment. A `#` that belongs to a name
//! therefore passes through it as a placeholder.

pub(crate) const PLACEHOLDER: char = '\u{1}';

/// Turns the placeholders in a name back into `#`.
pub(crate) fn restore_hash_signs(name: &str) -> String {
    name.replace(PLACEHOLDER, "#")
}
