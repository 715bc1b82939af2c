//! Reads text as words with white space between them, and knows the line that it is on.

use crate::error::{ImportError, Result, bail};

/// The bytes without the byte order mark that some editors put before UTF-8 text.
pub(crate) fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The number, counted from 1, of the line that holds the byte at `offset`.
pub(crate) fn line_number(text: &[u8], offset: usize) -> usize {
    let count = |ending: u8| {
        text[..offset]
            .iter()
            .filter(|&&byte| byte == ending)
            .count()
    };
    // Lines end with a line feed, a carriage return or both.
    1 + count(b'\n').max(count(b'\r'))
}

/// A position in a text.
#[derive(Clone)]
pub(crate) struct Words<'a> {
    text: &'a [u8],
    offset: usize,
}

impl<'a> Words<'a> {
    /// Starts to read `text` at the byte `offset`.
    pub(crate) fn new(text: &'a [u8], offset: usize) -> Self {
        Self { text, offset }
    }

    /// The next word on this line or a later one, or `None` at the end of the text.
    pub(crate) fn next_word(&mut self) -> Option<&'a [u8]> {
        self.take_while(|byte| byte.is_ascii_whitespace());
        let word = self.take_while(|byte| !byte.is_ascii_whitespace());
        if word.is_empty() { None } else { Some(word) }
    }

    /// The next word, which must be a number.
    pub(crate) fn number(&mut self) -> Result<f64> {
        let Some(word) = self.next_word() else {
            bail!("the file is cut off");
        };
        match str::from_utf8(word).map(str::parse) {
            Ok(Ok(number)) => Ok(number),
            _ => bail!("`{:.40}` is not a number", String::from_utf8_lossy(word)),
        }
    }

    /// What is left of the line, without white space around it.
    pub(crate) fn rest_of_line(&mut self) -> &'a [u8] {
        self.take_while(|byte| byte != b'\n' && byte != b'\r')
            .trim_ascii()
    }

    /// Prefixes an error with the current line.
    pub(crate) fn locate(&self, error: ImportError) -> ImportError {
        error.context(format_args!("line {}", line_number(self.text, self.offset)))
    }

    /// The number of bytes before this position.
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.offset;
        while self.offset < self.text.len() && is_wanted(self.text[self.offset]) {
            self.offset += 1;
        }
        &self.text[start..self.offset]
    }
}
