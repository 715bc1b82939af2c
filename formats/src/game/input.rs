//! Actions, and the keys, buttons and axes that are bound to them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::lists::one_or_more;
use crate::text::unknown_name;

/// The name of every control. Keys are named by their place on a US keyboard.
static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let keys = "space enter escape tab backspace delete insert home end page_up page_down left right up down left_shift \
        right_shift left_control right_control left_alt right_alt minus equal comma period slash semicolon quote \
        backquote backslash left_bracket right_bracket";
    let pad = "south east north west left_bumper right_bumper left_trigger right_trigger select start left_stick \
        right_stick up down left right left_x left_y right_x right_y";
    let mut names = Vec::new();
    names.extend(
        ('a'..='z')
            .chain('0'..='9')
            .map(|symbol| format!("key.{symbol}")),
    );
    names.extend((1..=12).map(|number| format!("key.f{number}")));
    for (device, controls) in [
        ("key", keys),
        ("mouse", "left right middle x y wheel"),
        ("pad", pad),
    ] {
        names.extend(controls.split(' ').map(|name| format!("{device}.{name}")));
    }
    names
});

/// A key, a button or an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Control(&'static str);

impl Control {
    /// Finds a control by its name, such as `key.w`, `mouse.left` or `pad.left_x`.
    pub fn named(name: &str) -> Result<Self, String> {
        let names = || NAMES.iter().map(String::as_str);
        names()
            .find(|&known| known == name)
            .map(Self)
            .ok_or_else(|| unknown_name("control", name, names()))
    }

    /// Returns the control's name.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// Whether the control reports movement, as the mouse does, rather than a position.
    pub fn is_relative(self) -> bool {
        matches!(self.0, "mouse.x" | "mouse.y" | "mouse.wheel")
    }
}

/// A control with an optional factor, written as `key.w`, `-key.s` or `mouse.x * 0.5`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[allow(missing_docs)]
pub struct Binding {
    pub control: Control,
    pub factor: f32,
}

impl TryFrom<String> for Binding {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (name, factor) = text.split_once('*').unwrap_or((&text, "1"));
        let factor = factor
            .trim()
            .parse()
            .ok()
            .filter(|factor: &f32| factor.abs() <= 1000.0);
        let factor = factor
            .ok_or_else(|| format!("in `{text}`, the factor is not a number within ±1,000"))?;
        let (name, sign) = name
            .trim()
            .strip_prefix('-')
            .map_or((name, 1.0), |name| (name, -1.0));
        Ok(Self {
            control: Control::named(&name.trim().to_lowercase())?,
            factor: sign * factor,
        })
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} * {}", self.control.0, self.factor)
    }
}

impl From<Binding> for String {
    fn from(binding: Binding) -> Self {
        binding.to_string()
    }
}

/// Each action's bindings.
pub type Actions = BTreeMap<String, Vec<Binding>>;

/// The actions that every game has.
pub fn default_actions() -> Actions {
    let rows = [
        ("move_x", "key.d, -key.a, pad.left_x"),
        ("move_y", "key.w, -key.s, pad.left_y"),
        ("look_x", "mouse.x, key.right, -key.left, pad.right_x"),
        ("look_y", "mouse.y, key.up, -key.down, pad.right_y"),
        ("zoom", "mouse.wheel, pad.right_bumper, -pad.left_bumper"),
        (
            "run",
            "key.left_shift, key.right_shift, pad.left_stick, pad.right_trigger",
        ),
        ("jump", "key.space, pad.south"),
        ("use", "key.e, mouse.left, pad.west"),
        ("menu", "key.escape, pad.start"),
        (
            "focus_x",
            "key.right, -key.left, key.d, -key.a, pad.right, -pad.left, pad.left_x",
        ),
        (
            "focus_y",
            "key.up, -key.down, key.w, -key.s, pad.up, -pad.down, pad.left_y",
        ),
        ("accept", "key.enter, key.space, pad.south"),
    ];
    let bindings = |list: &str| {
        list.split(',')
            .map(|text| text.to_owned().try_into().expect("they are valid"))
            .collect()
    };
    rows.map(|(name, list)| (name.to_owned(), bindings(list)))
        .into()
}

/// One action's bindings as people write them: a single binding, or a list.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bindings(
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "crate::lists::OneOrMore"))]
    pub Vec<Binding>,
);
