//! Values that remember where in their file they were written.

use std::borrow::{Borrow, Cow};
use std::ops::Range;

use cookhouse_settings::toml_file::{Lines, TextError};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// Wraps [`toml::Spanned`] to give it a JSON Schema, which is that of the value within.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub(crate) struct Spanned<T>(toml::Spanned<T>);

impl<T> Spanned<T> {
    /// Returns the value's byte range in the file.
    pub(crate) fn span(&self) -> Range<usize> {
        self.0.span()
    }

    /// Runs `check` on the value, and gives its error the value's line.
    pub(crate) fn check<R, E: ToString>(
        &self,
        lines: &Lines,
        check: impl FnOnce(&T) -> Result<R, E>,
    ) -> Result<R, TextError> {
        check(self.get_ref()).map_err(|why| lines.error(&self.span(), why))
    }

    pub(crate) fn get_ref(&self) -> &T {
        self.0.get_ref()
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    pub(crate) fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

impl Borrow<str> for Spanned<String> {
    fn borrow(&self) -> &str {
        self.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for Spanned<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}
