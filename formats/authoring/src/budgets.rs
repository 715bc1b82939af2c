//! The `[[budget]]` entries of a project file, which limit what assets may cost.

use cookhouse_settings::toml_file::{Lines, TextError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reference::Reference;
use crate::spanned::Spanned;

/// Something that a budget limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The triangles at full detail, with each placement counted.
    Triangles,
    /// The longest side of any texture, in pixels.
    TextureSize,
    /// The bytes in a pack.
    DiskBytes,
    /// The bytes in memory, once every page and mip is loaded.
    ResidentBytes,
}

impl Measure {
    /// The measure's key in a project file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::TextureSize => "texture_size",
            Self::DiskBytes => "disk_bytes",
            Self::ResidentBytes => "resident_bytes",
        }
    }
}

/// A checked `[[budget]]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// The line on which the entry starts, counted from 1.
    pub line: usize,
    /// A path or a glob of the assets that it applies to. Without one it applies to all.
    pub path: Option<Reference>,
    /// Whether it limits those assets together, and not each by itself.
    pub is_sum: bool,
    /// The only target that it applies to, if it names one.
    pub target: Option<String>,
    /// The most that is allowed of each measure that it names.
    pub limits: Vec<(Measure, u64)>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BudgetTable {
    /// A path or a glob below the project file's folder. The default is every asset.
    path: Option<Spanned<String>>,
    /// Limits the matching assets together, and not each by itself.
    #[serde(default)]
    sum: bool,
    /// Applies the budget only to builds for this target.
    target: Option<String>,
    /// The most triangles at full detail.
    triangles: Option<u64>,
    /// The longest side of any texture, in pixels.
    texture_size: Option<u64>,
    /// The most bytes in the pack.
    disk_bytes: Option<Bytes>,
    /// The most bytes in memory, once every page and mip is loaded.
    resident_bytes: Option<Bytes>,
}

/// A number of bytes, or a size such as "1.5 MB" or "64 MiB".
#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a number of bytes, or a size such as \"64 MiB\""
)]
enum Bytes {
    Number(u64),
    Text(String),
}

impl Bytes {
    fn count(&self) -> Result<u64, String> {
        let text = match self {
            Self::Number(bytes) => return Ok(*bytes),
            Self::Text(text) => text,
        };
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit: Option<u32> = match text[number.len()..].to_ascii_lowercase().as_str() {
            "b" => Some(1),
            "kb" => Some(1_000),
            "mb" => Some(1_000_000),
            "gb" => Some(1_000_000_000),
            "kib" => Some(1 << 10),
            "mib" => Some(1 << 20),
            "gib" => Some(1 << 30),
            _ => None,
        };
        match (number.trim().parse::<f64>(), unit) {
            (Ok(number), Some(unit)) if number >= 0.0 => {
                Ok((number * f64::from(unit)).round() as u64)
            }
            _ => Err(format!(
                "`{text}` is not a number followed by B, KB, MB, GB, KiB, MiB or GiB"
            )),
        }
    }
}

pub(crate) fn check(table: &Spanned<BudgetTable>, lines: &Lines) -> Result<Budget, TextError> {
    let error = |why: String| lines.error(&table.span(), why);
    let entry = table.get_ref();
    let bytes = |size: &Option<Bytes>| size.as_ref().map(Bytes::count).transpose().map_err(error);
    let mut limits = Vec::new();
    for (measure, limit) in [
        (Measure::Triangles, entry.triangles),
        (Measure::TextureSize, entry.texture_size),
        (Measure::DiskBytes, bytes(&entry.disk_bytes)?),
        (Measure::ResidentBytes, bytes(&entry.resident_bytes)?),
    ] {
        if let Some(limit) = limit {
            limits.push((measure, limit));
        }
    }
    if limits.is_empty() {
        return Err(error(
            "a budget needs `triangles`, `texture_size`, `disk_bytes` or `resident_bytes`".into(),
        ));
    }
    Ok(Budget {
        line: lines.line(&table.span()),
        path: entry.path.as_ref().map(|path| Reference::new(path, lines)),
        is_sum: entry.sum,
        target: entry.target.clone(),
        limits,
    })
}
