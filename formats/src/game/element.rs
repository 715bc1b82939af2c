//! The elements of a game's interface. Lengths are in 1/720 of the picture's height, and colours
//! are sRGB.

use serde::{Deserialize, Serialize};

use super::Names;
use crate::check::{ensure, ensure_all_within};
use crate::lists::paint;
use crate::text::unknown_name;

/// The maximum number of elements in an interface.
const MAX_ELEMENTS: usize = 2000;

/// The maximum depth to which elements are nested.
const MAX_DEPTH: usize = 32;

/// The style of interface elements. Absent properties are inherited from the parent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Theme {
    /// The name of a `[[font]]`.
    pub font: Option<String>,
    /// The font's size, which is one em.
    pub size: Option<f32>,
    /// The colour of text.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub color: Option<[f32; 4]>,
    /// The colour of buttons and sliders.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub fill: Option<[f32; 4]>,
    /// The colour of the control that has the focus.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub accent: Option<[f32; 4]>,
    /// The radius of corners.
    pub radius: Option<f32>,
}

impl Theme {
    /// Returns this theme, with its absent properties taken from `parent`.
    pub fn inheriting(&self, parent: &Self) -> Self {
        Self {
            font: self.font.clone().or_else(|| parent.font.clone()),
            size: self.size.or(parent.size),
            color: self.color.or(parent.color),
            fill: self.fill.or(parent.fill),
            accent: self.accent.or(parent.accent),
            radius: self.radius.or(parent.radius),
        }
    }

    pub(super) fn check(&self, names: Names) -> Result<(), String> {
        if let Some(font) = &self.font {
            names.check_font(font)?;
        }
        let lengths = [self.size.unwrap_or(0.0), self.radius.unwrap_or(0.0)];
        ensure_all_within(
            &lengths,
            0.0..=1000.0,
            "`size` and `radius` must be from 0 to 1,000",
        )?;
        Ok(())
    }
}

/// Where an element without a parent lies in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Anchor {
    TopLeft,
    Top,
    TopRight,
    Left,
    #[default]
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

/// How children are aligned across their parent's row or column, and how lines of text are aligned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Align {
    #[default]
    Stretch,
    Start,
    Center,
    End,
}

/// A box, a text, a button or a setting's control.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Element {
    /// The element's name, which is unique unless it is empty.
    pub name: String,
    /// The name of the element that contains this one. It must come earlier in the file.
    pub parent: Option<String>,
    /// The caption, which wraps at spaces. An element with text has no children.
    pub text: Option<String>,
    /// Makes the element a button that sends this event.
    pub press: Option<String>,
    /// Makes the element control this player setting. A number gets a slider, and a choice gets a
    /// button that cycles through its values.
    pub setting: Option<String>,
    /// Where an element without a parent lies in the picture.
    pub anchor: Option<Anchor>,
    /// Whether the children are laid out in a row instead of a column.
    pub row: bool,
    /// How its children are aligned across their row or column.
    pub align: Align,
    /// The element's width. If absent, it is as wide as its content.
    pub width: Option<f32>,
    /// The element's height. If absent, it is as high as its content.
    pub height: Option<f32>,
    /// The element's share of the free space in its parent.
    pub grow: f32,
    /// The space between the element's edges and its content.
    pub padding: Option<f32>,
    /// The space around the element.
    pub margin: f32,
    /// The space between the element's children.
    pub gap: f32,
    /// The background colour.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub background: Option<[f32; 4]>,
    /// Whether the element is hidden until a script shows it.
    pub hidden: bool,
    /// Whether the game is paused while the element is shown.
    pub pauses: bool,
    /// The theme for the element and its descendants.
    pub theme: Theme,
}

impl Element {
    /// Returns the pause menu for a game that has no element named `menu`.
    pub fn menu() -> Vec<Self> {
        let text = |parent: &str, text: &str| Self {
            parent: Some(parent.into()),
            text: Some(text.into()),
            ..Self::default()
        };
        let button = |parent, caption, event: &str| Self {
            press: Some(event.into()),
            ..text(parent, caption)
        };
        let control = |caption, key: &str| Self {
            setting: Some(key.into()),
            ..text("menu", caption)
        };
        let centered = |name: &str, caption, size| Self {
            name: name.into(),
            align: Align::Center,
            theme: Theme {
                size: Some(size),
                ..Theme::default()
            },
            ..text("menu", caption)
        };
        vec![
            Self {
                name: "menu".into(),
                hidden: true,
                pauses: true,
                width: Some(380.0),
                padding: Some(22.0),
                gap: 8.0,
                background: Some([0.05, 0.07, 0.09, 0.88]),
                ..Self::default()
            },
            Self {
                padding: Some(6.0),
                ..centered("menu.title", "Paused", 36.0)
            },
            button("menu", "Resume", "resume"),
            Self {
                name: "menu.saves".into(),
                parent: Some("menu".into()),
                row: true,
                gap: 8.0,
                ..Self::default()
            },
            Self {
                grow: 1.0,
                ..button("menu.saves", "Save", "save")
            },
            Self {
                grow: 1.0,
                ..button("menu.saves", "Load", "load")
            },
            control("Volume", "audio.master"),
            control("Music", "audio.music"),
            control("Window", "window.mode"),
            button("menu", "Quit", "quit"),
            centered("menu.status", "", 16.0),
        ]
    }

    /// Validates the element, given the elements before it.
    pub fn check(&self, earlier: &[Self], names: Names) -> Result<(), String> {
        ensure(
            earlier.len() < MAX_ELEMENTS,
            "an interface has 2,000 elements at most",
        )?;
        ensure(
            self.name.is_empty() || earlier.iter().all(|element| element.name != self.name),
            "another element has this `name`",
        )?;
        let find = |name: &String| {
            earlier
                .iter()
                .find(|element| element.name == *name && !name.is_empty())
        };
        if let Some(name) = &self.parent {
            let parent = find(name).ok_or_else(|| {
                unknown_name(
                    "earlier element",
                    name,
                    earlier.iter().map(|element| element.name.as_str()),
                )
            })?;
            ensure(
                parent.text.is_none() && self.anchor.is_none(),
                "a parent has no `text`, and a child no `anchor`",
            )?;
            let depth =
                std::iter::successors(Some(parent), |element| find(element.parent.as_ref()?))
                    .count();
            ensure(depth < MAX_DEPTH, "elements lie 32 deep at most")?;
        }
        ensure(
            self.press.is_none() || self.setting.is_none(),
            "an element has `press` or `setting`, not both",
        )?;
        ensure(
            self.press
                .as_ref()
                .is_none_or(|event| !event.is_empty() && !event.contains(char::is_whitespace)),
            "`press` must be one word",
        )?;
        if let Some(key) = &self.setting {
            (names.check_setting)(key)?;
            ensure(
                self.text.is_some(),
                "an element with a `setting` needs a `text`",
            )?;
        }
        let mut lengths = [self.width, self.height, self.padding]
            .into_iter()
            .flatten()
            .chain([self.grow, self.margin, self.gap]);
        ensure(
            lengths.all(|length| (0.0..=10_000.0).contains(&length)),
            "an element's lengths must be from 0 to 10,000",
        )?;
        self.theme.check(names)
    }
}
