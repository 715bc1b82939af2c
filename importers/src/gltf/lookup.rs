//! Finds the items of a file's lists, and names them in messages.

use crate::error::{ImportError, Result};

/// Looks up an index from the file in one of its lists. `kind` names the list's items in the error.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| {
        ImportError::new(format_args!(
            "{kind} {index} is out of range: the file has {}",
            list.len()
        ))
    })
}

/// Names an item in a message.
pub(super) fn label(kind: &str, index: usize, name: &str) -> String {
    if name.is_empty() {
        format!("{kind} {index}")
    } else {
        format!("{kind} {index} ({name:?})")
    }
}
