//! Type-erased access to one setting.

use std::fmt;
use std::ops::RangeInclusive;

/// A setting's key, its description, and its value.
pub struct Field<'a> {
    /// The setting's key, such as `lod.error_px`.
    pub key: &'static str,
    /// The declaration's doc comment.
    pub doc: &'static str,
    /// A mutable reference to the setting's value.
    pub value: Value<'a>,
}

/// A mutable reference to a setting's value, with its allowed range.
pub enum Value<'a> {
    /// On or off.
    Flag(&'a mut bool),
    /// A number.
    Number(&'a mut f32, RangeInclusive<f32>),
    /// A number, or `auto`.
    NumberOrAuto(&'a mut Option<f32>, RangeInclusive<f32>),
    /// A whole number.
    Count(&'a mut u32, RangeInclusive<u32>),
    /// One of a few words.
    Choice(&'a mut dyn Choice),
    /// Linear red, green and blue, each from 0 to 1.
    Color(&'a mut [f32; 3]),
    /// Any text.
    Text(&'a mut String),
}

/// An enum whose variants have names.
pub trait Choice {
    /// Every variant's name.
    fn names(&self) -> &'static [&'static str];
    /// This variant's name.
    fn name(&self) -> &'static str;
    /// Switches to the variant called `name`. Returns `None` if there is no such variant.
    fn choose(&mut self, name: &str) -> Option<()>;
}

impl Value<'_> {
    /// Parses `text` and stores it as the value. Returns `None` if it is not allowed.
    pub(crate) fn parse(&mut self, text: &str) -> Option<()> {
        match self {
            Self::Flag(value) => **value = text.parse().ok()?,
            Self::Number(value, range) => {
                **value = text.parse().ok().filter(|number| range.contains(number))?
            }
            Self::NumberOrAuto(value, _) if text == "auto" => **value = None,
            Self::NumberOrAuto(value, range) => {
                **value = Some(text.parse().ok().filter(|number| range.contains(number))?)
            }
            Self::Count(value, range) => {
                **value = text.parse().ok().filter(|number| range.contains(number))?
            }
            Self::Choice(value) => value.choose(text)?,
            Self::Color(value) => {
                let list = text
                    .strip_prefix('[')
                    .and_then(|rest| rest.strip_suffix(']'))
                    .unwrap_or(text)
                    .trim();
                let channel = |text: &str| {
                    text.trim()
                        .parse()
                        .ok()
                        .filter(|number| (0.0..=1.0).contains(number))
                };
                let channels = list
                    .strip_suffix(',')
                    .unwrap_or(list)
                    .split(',')
                    .map(channel);
                **value = channels.collect::<Option<Vec<f32>>>()?.try_into().ok()?;
            }
            Self::Text(value) => text.clone_into(value),
        }
        Some(())
    }

    /// Describes the values that [`Value::parse`] allows, for messages and the settings reference.
    pub(crate) fn accepts(&self) -> String {
        match self {
            Self::Flag(_) => "`true`, `false`".into(),
            Self::Number(_, range) => format!("{} to {}", range.start(), range.end()),
            Self::NumberOrAuto(_, range) => {
                format!("`auto`, or {} to {}", range.start(), range.end())
            }
            Self::Count(_, range) => {
                format!("a whole number, {} to {}", range.start(), range.end())
            }
            Self::Choice(value) => format!("`{}`", value.names().join("`, `")),
            Self::Color(_) => "`[R, G, B]`, each 0 to 1".into(),
            Self::Text(_) => "text".into(),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(value) => value.fmt(f),
            Self::Number(value, _) => value.fmt(f),
            Self::NumberOrAuto(Some(value), _) => value.fmt(f),
            Self::NumberOrAuto(None, _) => f.write_str("auto"),
            Self::Count(value, _) => value.fmt(f),
            Self::Choice(value) => f.write_str(value.name()),
            Self::Color([r, g, b]) => write!(f, "[{r}, {g}, {b}]"),
            Self::Text(value) => f.write_str(value),
        }
    }
}
