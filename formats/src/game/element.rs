//! The elements of a game's interface. Lengths are in 1/720 of the picture's height, and colours are sRGB.

use serde::{Deserialize, Serialize};

use super::{Names, need};
use crate::lists::paint;
use crate::text::unknown;

/// The most elements, and the most that lie one within another.
const MOST: usize = 2000;
const DEEPEST: usize = 32;

/// How elements look. Whatever is absent is inherited.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Theme {
    /// The name of a `[[font]]`.
    pub font: Option<String>,
    /// The em.
    pub size: Option<f32>,
    /// Of text.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub color: Option<[f32; 4]>,
    /// Of buttons and sliders.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub fill: Option<[f32; 4]>,
    /// Of the one that has the focus.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub accent: Option<[f32; 4]>,
    /// Of corners.
    pub radius: Option<f32>,
}

impl Theme {
    /// This, with the gaps filled from `parent`.
    pub fn over(&self, parent: &Self) -> Self {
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
        for font in self.font.iter() {
            Names::among("font", font, names.fonts)?;
        }
        need(
            self.size
                .iter()
                .chain(&self.radius)
                .all(|own| (0.0..=1000.0).contains(own)),
            "`size` and `radius` are from 0 to 1,000",
        )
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

/// Where children lie across their parent, and lines across their text.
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
    /// Unique, unless it is empty.
    pub name: String,
    /// An earlier element.
    pub parent: Option<String>,
    /// It wraps at spaces. An element with text has no children.
    pub text: Option<String>,
    /// Makes it a button that sends this.
    pub press: Option<String>,
    /// Makes it the control of a player setting: a slider for a number, or a button that goes through the choices.
    pub setting: Option<String>,
    /// Only without a parent.
    pub anchor: Option<Anchor>,
    /// Whether its children lie side by side, or one below another.
    pub row: bool,
    /// Where they lie across that.
    pub align: Align,
    /// That of its content, if absent.
    pub width: Option<f32>,
    /// The same.
    pub height: Option<f32>,
    /// Its share of the room that its parent has left.
    pub grow: f32,
    /// Within its edges.
    pub padding: Option<f32>,
    /// Around them.
    pub margin: f32,
    /// Between its children.
    pub gap: f32,
    /// Behind it.
    #[serde(deserialize_with = "paint")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::lists::Rgba>"))]
    pub background: Option<[f32; 4]>,
    /// Until a script shows it.
    pub hidden: bool,
    /// Whether the game stands still while it shows.
    pub pauses: bool,
    /// For it and all within it.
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

    /// Says what is wrong with the element, given the elements before it.
    pub fn check(&self, earlier: &[Self], names: Names) -> Result<(), String> {
        need(
            earlier.len() < MOST,
            "an interface has 2,000 elements at most",
        )?;
        need(
            self.name.is_empty() || earlier.iter().all(|own| own.name != self.name),
            "another element has this `name`",
        )?;
        let find = |name: &String| {
            earlier
                .iter()
                .find(|own| own.name == *name && !name.is_empty())
        };
        if let Some(name) = &self.parent {
            let parent = find(name).ok_or_else(|| {
                unknown(
                    "earlier element",
                    name,
                    earlier.iter().map(|own| own.name.as_str()),
                )
            })?;
            need(
                parent.text.is_none() && self.anchor.is_none(),
                "a parent has no `text`, and a child no `anchor`",
            )?;
            let depth =
                std::iter::successors(Some(parent), |own| find(own.parent.as_ref()?)).count();
            need(depth < DEEPEST, "elements lie 32 deep at most")?;
        }
        need(
            self.press.is_none() || self.setting.is_none(),
            "an element has `press` or `setting`, not both",
        )?;
        need(
            self.press
                .as_ref()
                .is_none_or(|own| !own.is_empty() && !own.contains(char::is_whitespace)),
            "`press` is one word",
        )?;
        if let Some(key) = &self.setting {
            (names.check_setting)(key)?;
            need(
                self.text.is_some(),
                "an element with a `setting` needs a `text`",
            )?;
        }
        let mut lengths = [self.width, self.height, self.padding]
            .into_iter()
            .flatten()
            .chain([self.grow, self.margin, self.gap]);
        need(
            lengths.all(|own| (0.0..=10_000.0).contains(&own)),
            "an element's lengths are from 0 to 10,000",
        )?;
        self.theme.check(names)
    }
}
