//! Errors and warnings about a script, with their line numbers.

use std::fmt;

use rhai::EvalAltResult;

/// What Rhai's callbacks return.
pub(crate) type RhaiResult<T> = Result<T, Box<EvalAltResult>>;

/// A script can throw a value of any size, and a message quotes at most this many bytes of it.
const MAX_CAUSE_BYTES: usize = 1000;

/// An error or a warning about a script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// The line number, counted from 1.
    pub line: Option<usize>,
    /// The message that describes the problem.
    pub cause: String,
}

impl Fault {
    pub(crate) fn new(line: Option<usize>, cause: impl fmt::Display) -> Self {
        let mut cause = cause.to_string();
        if cause.len() > MAX_CAUSE_BYTES {
            cause = format!(
                "{}...",
                &cause[..cause.floor_char_boundary(MAX_CAUSE_BYTES)]
            );
        }
        Self { line, cause }
    }

    /// The innermost error and its line. `line` is the fallback where Rhai gives none.
    pub(crate) fn of(mut error: EvalAltResult, mut line: Option<usize>) -> Self {
        loop {
            line = error.take_position().line().or(line);
            match error {
                EvalAltResult::ErrorInFunctionCall(.., inner, _) => error = *inner,
                EvalAltResult::ErrorRuntime(value, _) => return Self::new(line, value),
                other => return Self::new(line, other),
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Fault {}
