//! The closed set of conditions under which an animator changes state or starts a layer.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A condition of a transition or a layer, written as text such as `speed > 0.1`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Condition {
    /// `NAME > NUMBER` holds while the parameter is above the number.
    Above(String, f64),
    /// `NAME < NUMBER` holds while the parameter is below the number.
    Below(String, f64),
    /// `on NAME` holds if a cue, a program or a clip's event has fired this trigger since the last
    /// frame.
    On(String),
    /// `after SECONDS` holds once the current state has lasted that long.
    After(f64),
    /// `finished`: the state's clip has played once, or its ragdoll has come to rest.
    Finished,
    /// `grounded` holds while there is ground within half a leg's length below the character.
    Grounded,
    /// `airborne` holds while there is no ground within half a leg's length below the character.
    Airborne,
}

impl Condition {
    /// Returns the name of the parameter that the condition reads.
    pub fn parameter(&self) -> Option<&str> {
        if let Self::Above(name, _) | Self::Below(name, _) = self {
            Some(name)
        } else {
            None
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let number = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
        };
        let name = |text: &str| Some(text.trim().to_owned()).filter(|name| !name.is_empty());
        match text.split_once(char::is_whitespace).unwrap_or((text, "")) {
            ("finished", "") => Some(Self::Finished),
            ("grounded", "") => Some(Self::Grounded),
            ("airborne", "") => Some(Self::Airborne),
            _ if let Some((left, right)) = text.split_once('>') => {
                Some(Self::Above(name(left)?, number(right)?))
            }
            _ if let Some((left, right)) = text.split_once('<') => {
                Some(Self::Below(name(left)?, number(right)?))
            }
            ("on", rest) => name(rest).map(Self::On),
            ("after", rest) => number(rest).map(Self::After),
            _ => None,
        }
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let forms = "`NAME > NUMBER`, `NAME < NUMBER`, `on NAME`, `after SECONDS`, `finished`, `grounded` or `airborne`";
        Self::parse(text.trim())
            .ok_or_else(|| format!("`{text}` is not a condition; one is {forms}"))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Above(name, value) => write!(f, "{name} > {value}"),
            Self::Below(name, value) => write!(f, "{name} < {value}"),
            Self::On(name) => write!(f, "on {name}"),
            Self::After(seconds) => write!(f, "after {seconds}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}
