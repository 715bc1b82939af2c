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
        let mut end = 0;
        loop {
            lines_read += 1;
            let line_feed = text[end..].iter().position(|&byte| byte == b'\n');
            end = line_feed.map_or(text.len(), |offset| end + offset + 1);
            let is_continued =
                matches!(text[..end], [.., b'\\', b'\n'] | [.., b'\\', b'\r', b'\n']);
            if end == text.len() || !is_continued {
                break;
            }
        }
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
