//! Brings the text of an OBJ or MTL file into the one form that the parsers expect.

use std::borrow::Cow;

use super::hash_signs;
use crate::error::{Result, ensure};
use crate::words::without_byte_order_mark;

/// The text without a byte order mark, and with line feeds if it had only carriage returns. The `#` in a name
/// is [protected](hash_signs).
pub(super) fn prepare(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let text = without_byte_order_mark(bytes);
    // ZBrush ends its files with a zero.
    let text = text.trim_ascii_end().strip_suffix(&[0]).unwrap_or(text);
    ensure!(!text.contains(&0), "the file is not ASCII or UTF-8 text");
    let mut text: Cow<[u8]> = if text.contains(&b'\n') {
        text.into()
    } else {
        text.iter()
            .map(|&byte| if byte == b'\r' { b'\n' } else { byte })
            .collect()
    };
    hash_signs::protect(&mut text);
    Ok(text)
}
