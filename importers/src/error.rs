//! Why a model could not be imported.

use std::fmt::Display;

/// The cause of a failed import, and where in the model or its referenced files it lies.
///
/// The message does not name the model itself, which the importer never learns.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ImportError {
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, ImportError>;

impl ImportError {
    /// An error with this message, which should start in lower case and say what is wrong.
    pub fn new(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
        }
    }

    /// Prefixes the message with the error's location, such as `mesh 3` or a file's name.
    #[must_use]
    pub fn context(self, location: impl Display) -> Self {
        Self::new(format_args!("{location}: {}", self.message))
    }
}

/// Returns an error with a formatted message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::error::ImportError::new(format_args!($($message)*)))
    };
}

/// Returns an error with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($message)*);
        }
    };
}

pub(crate) use {bail, ensure};

/// Parses a finite number, or reports the word that is not one.
pub(crate) fn parse_finite(word: &str) -> Result<f32> {
    match word.parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => bail!("`{word:.40}` is not a number"),
    }
}
