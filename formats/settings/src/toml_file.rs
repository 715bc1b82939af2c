//! Parsing that all of the TOML files share: versions, settings tables, and errors with line
//! numbers.

use std::collections::BTreeMap;
use std::ops::Range;

use cookhouse_formats::text::nearest;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::Settings;

/// The largest scene or project file, in bytes: about two million placed models.
pub const MAX_TEXT_BYTES: usize = 256 << 20;

/// An error in a scene file or a project file. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct TextError {
    /// The line number, counted from 1.
    pub line: usize,
    /// The message that describes the error.
    pub message: String,
}

/// Turns byte offsets into line numbers.
pub struct Lines(Vec<usize>);

impl Lines {
    /// Finds the line ends in `text`.
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    /// Returns the number, from 1, of the line on which `span` starts.
    pub fn line(&self, span: &Range<usize>) -> usize {
        self.0.partition_point(|&end| end < span.start) + 1
    }

    /// Makes an error for the line on which `span` starts.
    pub fn error(&self, span: &Range<usize>, message: impl ToString) -> TextError {
        TextError {
            line: self.line(span),
            message: message.to_string(),
        }
    }
}

/// Parses a TOML file whose `version` is at most `newest`. `kind` is the word for the file in error
/// messages.
pub fn parse<T: DeserializeOwned>(
    text: &str,
    lines: &Lines,
    kind: &str,
    newest: u32,
) -> Result<T, TextError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(lines.error(
            &(0..0),
            format!("a {kind} file holds {} MiB at most", MAX_TEXT_BYTES >> 20),
        ));
    }
    let explain = |error: toml::de::Error| {
        lines.error(&error.span().unwrap_or(0..0), suggest(error.message()))
    };
    let document = toml::de::DeTable::parse(text).map_err(explain)?;
    // A newer file may have keys that this release lacks, so the version is checked before the
    // keys.
    if let Some(version) = document.get_ref().get("version") {
        let number = version
            .get_ref()
            .as_integer()
            .and_then(|number| number.as_str().parse().ok());
        if !number.is_some_and(|number| (1..=newest).contains(&number)) {
            return Err(lines.error(
                &version.span(),
                format!("this release reads {kind} versions up to {newest}"),
            ));
        }
    }
    T::deserialize(toml::Deserializer::from(document)).map_err(explain)
}

/// Rewrites the messages of serde and the TOML reader, so that they suggest the valid word that is
/// spelt most like an unknown one.
fn suggest(message: &str) -> String {
    if message.starts_with("wanted exactly 1 element") {
        return "expected a table with one key".into();
    }
    suggest_for_serde(message, "unknown field `", "key")
        .or_else(|| suggest_for_serde(message, "unknown variant `", "value"))
        .or_else(|| suggest_for_variant_key(message))
        .unwrap_or_else(|| message.to_owned())
}

/// Handles serde's "unknown field `x`, expected one of `a`, `b`".
fn suggest_for_serde(message: &str, prefix: &str, noun: &str) -> Option<String> {
    let (word, expected) = message.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
    let quoted_words = expected.split('`').skip(1).step_by(2);
    let nearest = nearest(word, quoted_words)?;
    Some(format!(
        "unknown {noun} `{word}`; the nearest is `{nearest}`"
    ))
}

/// Handles the TOML reader's message for an unknown key within an enum's variant.
fn suggest_for_variant_key(message: &str) -> Option<String> {
    let rest = message.strip_prefix("unexpected keys in table: ")?;
    let (words, keys) = rest.rsplit_once(", available keys: ")?;
    let word = words.split(", ").next()?;
    let nearest = nearest(word, keys.split(", "))?;
    Some(format!("unknown key `{word}`; the nearest is `{nearest}`"))
}

/// Settings by section and name, so that `lod.error_px = 2` is an ordinary dotted key.
pub type SettingsTable = BTreeMap<String, BTreeMap<String, Spanned<toml::Value>>>;

/// A table's keys and values as `--set` takes them, each checked against `S`.
pub fn settings<S: Settings>(
    table: SettingsTable,
    lines: &Lines,
) -> Result<Vec<(String, String)>, TextError> {
    let mut scratch = S::default();
    let mut pairs = Vec::new();
    for (section, values) in table {
        for (name, value) in values {
            let key = format!("{section}.{name}");
            let text = value
                .get_ref()
                .as_str()
                .map_or_else(|| value.get_ref().to_string(), str::to_owned);
            scratch
                .set(&key, &text)
                .map_err(|why| lines.error(&value.span(), why))?;
            pairs.push((key, text));
        }
    }
    // A table has no order. The preset goes first, so that the other keys refine it.
    pairs.sort_by_key(|(key, _)| key != crate::PRESET_KEY);
    Ok(pairs)
}
