//! Scene files: the TOML that people write, checked and turned into nodes.
//!
//! `docs/scenes.md` is the reference.

mod build;
mod schema;

use std::ops::Range;

use crate::scene::Node;
use crate::text::nearest;

/// The newest scene file version that this release reads. A file without `version` is version 1.
pub const VERSION: u32 = 1;

/// The largest scene file, in bytes: about two million placements.
pub const MAX_BYTES: usize = 256 << 20;

/// A checked scene file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneFile {
    /// A node for each entry, parents first.
    pub nodes: Vec<Node>,
    /// The models to place under those nodes.
    pub models: Vec<Placement>,
    /// The distant light, if the file declares any.
    pub environment: Option<EnvironmentEntry>,
    /// Valid keys and values for [`crate::settings::CookSettings`].
    pub cook_settings: Vec<(String, String)>,
    /// Valid keys and values for [`crate::settings::PlayerSettings`].
    pub player_settings: Vec<(String, String)>,
}

/// A file that a scene names.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Relative to the scene file, or absolute.
    pub path: String,
    /// The line that names it, from 1.
    pub line: usize,
}

/// One `[[model]]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The index in [`SceneFile::nodes`] that the model's own nodes hang under.
    pub node: u32,
    /// The model file.
    pub source: Reference,
    /// Multiplies the base colour of everything in the model.
    pub tint: [f32; 3],
}

/// The `[environment]` table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnvironmentEntry {
    /// An equirectangular image; without one the radiance is uniform.
    pub map: Option<Reference>,
    /// Multiplies the map, or is the uniform radiance in nits.
    pub scale: [f32; 3],
}

/// A fault in a scene file. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SceneError {
    /// From 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

/// Turns byte offsets into line numbers.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn line(&self, span: &Range<usize>) -> usize {
        self.0.partition_point(|&end| end < span.start) + 1
    }

    fn error(&self, span: &Range<usize>, message: impl ToString) -> SceneError {
        SceneError { line: self.line(span), message: message.to_string() }
    }
}

impl SceneFile {
    /// Parses and checks a scene file's text.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        let lines = Lines::of(text);
        if text.len() > MAX_BYTES {
            return Err(lines.error(&(0..0), format!("a scene file holds {} MiB at most", MAX_BYTES >> 20)));
        }
        let explain = |error: toml::de::Error| lines.error(&error.span().unwrap_or(0..0), suggest(error.message()));
        let document = toml::de::DeTable::parse(text).map_err(explain)?;
        // A newer file may have keys that this release lacks, so its version is the first complaint.
        if let Some(version) = document.get_ref().get("version") {
            let number = version.get_ref().as_integer().and_then(|number| number.as_str().parse().ok());
            if !number.is_some_and(|number| (1..=VERSION).contains(&number)) {
                return Err(lines.error(&version.span(), format!("this release reads scene versions up to {VERSION}")));
            }
        }
        let file = serde::Deserialize::deserialize(toml::Deserializer::from(document)).map_err(explain)?;
        build::build(file, &lines)
    }
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`" to name the nearest valid word.
fn suggest(message: &str) -> String {
    let unknown = [("unknown field `", "key"), ("unknown variant `", "value")].into_iter().find_map(|(start, what)| {
        let (word, expected) = message.strip_prefix(start)?.rsplit_once("`, expected ")?;
        let nearest = nearest(word, expected.split('`').skip(1).step_by(2))?;
        Some(format!("unknown {what} `{word}`; the nearest is `{nearest}`"))
    });
    unknown.unwrap_or_else(|| message.to_owned())
}
