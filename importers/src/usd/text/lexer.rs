//! Splits the text of a layer into words, numbers, strings, paths and punctuation.

use crate::error::{ImportError, Result, bail, ensure};
use crate::usd::path::Token;
use crate::words::line_number;

/// A position in the text. It always rests on the start of a lexeme, or at the end.
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let mut lexer = Self { text, offset: 0 };
        lexer.advance(0);
        lexer
    }

    /// The first byte of the next lexeme, or `None` at the end.
    pub(super) fn peek(&self) -> Option<u8> {
        self.text.get(self.offset).copied()
    }

    /// Moves past the next lexeme if it is `punctuation`, and says whether it was.
    pub(super) fn accept(&mut self, punctuation: u8) -> bool {
        let is_next = self.peek() == Some(punctuation);
        if is_next {
            self.advance(1);
        }
        is_next
    }

    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.accept(punctuation) {
            return Ok(());
        }
        Err(self.unexpected(&format!("`{}`", char::from(punctuation))))
    }

    /// The keyword, type or name that comes next. It is empty if something else does.
    pub(super) fn peek_word(&self) -> &'a str {
        if self
            .peek()
            .is_some_and(|byte| byte.is_ascii_digit() || byte == b':')
        {
            return "";
        }
        self.peek_while(|byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':') || !byte.is_ascii()
        })
    }

    /// Moves past the next lexeme if it is `keyword`, and says whether it was.
    pub(super) fn accept_word(&mut self, keyword: &str) -> bool {
        let is_next = self.peek_word() == keyword;
        if is_next {
            self.advance(keyword.len());
        }
        is_next
    }

    pub(super) fn word(&mut self) -> Result<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.unexpected("a name"));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// Reads a number. A truth value counts as 1 or 0.
    pub(super) fn number(&mut self) -> Result<f64> {
        let word = self
            .peek_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+'));
        let number = match word.parse() {
            Ok(number) => number,
            Err(_) if word.eq_ignore_ascii_case("true") => 1.0,
            Err(_) if word.eq_ignore_ascii_case("false") => 0.0,
            Err(_) => return Err(self.unexpected("a number")),
        };
        self.advance(word.len());
        Ok(number)
    }

    /// Whether a string comes next.
    pub(super) fn is_at_string(&self) -> bool {
        matches!(self.peek(), Some(b'"' | b'\''))
    }

    /// Reads a string in single, double or tripled quotes.
    pub(super) fn string(&mut self) -> Result<Token> {
        if !self.is_at_string() {
            return Err(self.unexpected("a string"));
        }
        let quote = self.delimiter();
        let mut bytes = Vec::new();
        let mut end = self.offset + quote.len();
        while !self.text[end..].starts_with(quote) {
            match self.text[end..] {
                // The strings that matter are names, which have no escaped control characters.
                [b'\\', escaped, ..] => {
                    bytes.push(escaped);
                    end += 2;
                }
                [byte, ..] if quote.len() == 3 || byte != b'\n' => {
                    bytes.push(byte);
                    end += 1;
                }
                _ => bail!("a string has no closing quote"),
            }
        }
        self.advance(end + quote.len() - self.offset);
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// Reads the path of a file, between single or tripled `@` signs.
    pub(super) fn asset(&mut self) -> Result<Token> {
        if self.peek() != Some(b'@') {
            return Err(self.unexpected("a path between `@` signs"));
        }
        self.enclosed(self.delimiter())
    }

    /// Reads the path of a prim or a property, between angle brackets.
    pub(super) fn path(&mut self) -> Result<Token> {
        if self.peek() != Some(b'<') {
            return Err(self.unexpected("a path between `<` and `>`"));
        }
        self.enclosed(b">")
    }

    /// Passes over a bracket of any shape and all that it encloses.
    pub(super) fn skip_brackets(&mut self) -> Result<()> {
        let mut depth = 0_isize;
        loop {
            match self.peek() {
                None => bail!("the file is cut off"),
                Some(b'"' | b'\'') => drop(self.string()?),
                Some(b'@') => drop(self.asset()?),
                Some(b'<') => drop(self.path()?),
                Some(byte) => {
                    depth += isize::from(b"([{".contains(&byte));
                    depth -= isize::from(b")]}".contains(&byte));
                    self.advance(1);
                }
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    /// The text from here to the next `]`, unless a comment could hide that bracket or a comma.
    pub(super) fn peek_plain_array(&self) -> Option<&'a [u8]> {
        let rest = &self.text[self.offset..];
        let length = memchr::memchr3(b']', b'#', b'/', rest)?;
        (rest[length] == b']').then(|| &rest[..length])
    }

    /// The error for when `expected` should come next.
    pub(super) fn unexpected(&self, expected: &str) -> ImportError {
        if self.peek().is_none() {
            return ImportError::new("the file is cut off");
        }
        let found = self.peek_while(|byte| !byte.is_ascii_whitespace());
        ImportError::new(format_args!("expected {expected}, but found `{found:.40}`"))
    }

    /// Prefixes an error with the current line.
    pub(super) fn locate(&self, error: ImportError) -> ImportError {
        error.context(format_args!("line {}", line_number(self.text, self.offset)))
    }

    /// The next byte, or the next three if they are all the same.
    fn delimiter(&self) -> &'a [u8] {
        let rest = &self.text[self.offset..];
        let is_tripled = rest.starts_with(&[rest[0]; 3]);
        &rest[..if is_tripled { 3 } else { 1 }]
    }

    /// Reads the text up to `closing` on the same line. The opening delimiter is equally long.
    fn enclosed(&mut self, closing: &[u8]) -> Result<Token> {
        let rest = &self.text[self.offset + closing.len()..];
        let mut length = 0;
        while !rest[length..].starts_with(closing) {
            let is_on_line = rest.get(length).is_some_and(|&byte| byte != b'\n');
            ensure!(is_on_line, "a path is not closed");
            length += 1;
        }
        self.advance(length + 2 * closing.len());
        Ok(String::from_utf8_lossy(&rest[..length]).into())
    }

    /// The next bytes that are all wanted. The result is empty if they are not UTF-8.
    fn peek_while(&self, is_wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text[self.offset..];
        let mut length = 0;
        while length < rest.len() && is_wanted(rest[length]) {
            length += 1;
        }
        str::from_utf8(&rest[..length]).unwrap_or_default()
    }

    /// Moves past `length` bytes, and then past any white space and comments.
    pub(super) fn advance(&mut self, length: usize) {
        self.offset += length;
        loop {
            let rest = &self.text[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => {
                    let line_end = rest.iter().position(|byte| b"\n\r".contains(byte));
                    line_end.unwrap_or(rest.len())
                }
                [b'/', b'*', comment @ ..] => {
                    let end = comment.array_windows().position(|pair| pair == b"*/");
                    end.map_or(rest.len(), |end| end + "/**/".len())
                }
                _ => return,
            };
        }
    }
}
