//! The errors that the image decoders share.

use std::fmt::Display;

use crate::BakeError;

pub(super) fn image_error(cause: impl Display) -> BakeError {
    BakeError::Image(cause.to_string())
}

pub(super) fn truncated() -> BakeError {
    image_error("the file is cut off")
}
