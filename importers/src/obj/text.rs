//! The line syntax that OBJ and MTL share.

/// One logical line. A backslash at the end of a line continues it on the next.
pub(super) struct Statement<'a> {
    /// The number of its first line, counted from 1.
    pub(super) line: usize,
    pub(super) keyword: &'a [u8],
    /// The text after the keyword.
    pub(super) rest: &'a [u8],
}

impl<'a> Statement<'a> {
    /// The arguments, up to any comment.
    pub(super) fn words(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let words = self
            .rest
            .split(|&byte| byte.is_ascii_whitespace() || byte == b'\\');
        words
            .filter(|word| !word.is_empty())
            .take_while(|word| word[0] != b'#')
    }

    /// The arguments as one name, which may hold spaces, up to any comment.
    pub(super) fn name(&self) -> String {
        let comment = self
            .rest
            .array_windows()
            .position(|&[a, b]| a.is_ascii_whitespace() && b == b'#');
        String::from_utf8_lossy(self.rest[..comment.unwrap_or(self.rest.len())].trim_ascii())
            .into_owned()
    }
}

pub(super) fn statements(mut text: &[u8]) -> impl Iterator<Item = Statement<'_>> {
    let mut lines_read = 0;
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let line = lines_read + 1;
        let (end, lines) = end_of_statement(text, 0);
        lines_read += lines;
        let statement = text.split_off(..end)?.trim_ascii();
        let keyword_end = statement.iter().position(u8::is_ascii_whitespace);
        let (keyword, rest) = statement.split_at(keyword_end.unwrap_or(statement.len()));
        Some(Statement {
            line,
            keyword,
            rest: rest.trim_ascii_start(),
        })
    })
}

/// Cuts the text between statements, into blocks of a little over `size` bytes.
pub(super) fn blocks(mut text: &[u8], size: usize) -> Vec<&[u8]> {
    let mut blocks = Vec::new();
    while !text.is_empty() {
        let (end, _) = end_of_statement(text, size.min(text.len()));
        let (block, rest) = text.split_at(end);
        blocks.push(block);
        text = rest;
    }
    blocks
}

/// Returns the end of the statement that holds the byte at `start`, and its number of lines from
/// there on.
fn end_of_statement(text: &[u8], start: usize) -> (usize, usize) {
    let mut end = start;
    let mut lines = 0;
    loop {
        lines += 1;
        let line_feed = memchr::memchr(b'\n', &text[end..]);
        end = line_feed.map_or(text.len(), |offset| end + offset + 1);
        let is_continued = matches!(text[..end], [.., b'\\', b'\n'] | [.., b'\\', b'\r', b'\n']);
        if end == text.len() || !is_continued {
            return (end, lines);
        }
    }
}
