//! A game's interface: a retained tree of elements, and the quads that show it.
//!
//! A control is an element that takes input: a button, or a widget that changes a setting. Lengths
//! are in the interface's own units rather than pixels. The picture is always [`HEIGHT`] units
//! high.

mod area;
mod draw;
mod focus;
mod layout;
mod text;

use std::borrow::Cow;
use std::collections::BTreeMap;

use cookhouse_formats::game::{Element, Game, Theme};
use cookhouse_formats::text::unknown_name;
use cookhouse_settings::{PlayerSettings, Settings, Value};
use cookhouse_world::Fonts;
use serde::{Deserialize, Serialize};

pub use self::area::Area;
use self::area::HEIGHT;
use self::text::IndexedFont;

/// The element that the action `menu` shows and hides, and the one that says how a save or a load
/// went.
pub(crate) const MENU: &str = "menu";
const STATUS: &str = "menu.status";

/// The font size where no theme gives one.
const DEFAULT_FONT_SIZE: f32 = 22.0;

struct Node {
    element: Element,
    parent: Option<usize>,
    /// The element's theme, with everything that it inherits filled in.
    theme: Theme,
    area: Area,
    /// The current value of a setting's control. `choice` is the value as text, unless the setting
    /// is a number. In that case `slider_fraction` is the slider's position from 0 to 1.
    choice: Option<String>,
    slider_fraction: Option<f32>,
    /// A message that replaces the element's text. It is not saved.
    notice: Option<String>,
}

impl Node {
    fn caption(&self) -> Cow<'_, str> {
        let text = self
            .notice
            .as_deref()
            .or(self.element.text.as_deref())
            .unwrap_or_default();
        self.choice
            .as_ref()
            .map_or(text.into(), |choice| format!("{text}: {choice}").into())
    }
}

/// The parts of an element that the game can change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ElementState {
    hidden: bool,
    text: Option<String>,
}

impl ElementState {
    fn of(element: &Element) -> Self {
        Self {
            hidden: element.hidden,
            text: element.text.clone(),
        }
    }
}

pub(crate) struct Interface {
    nodes: Vec<Node>,
    /// The index and the initial state of each element that has a name.
    initial: BTreeMap<String, (usize, ElementState)>,
    fonts: Fonts,
    theme: Theme,
    focus: Option<usize>,
    is_pointer_down: bool,
    /// The pixels in a unit, and the picture's width in units, as last laid out.
    scale: f32,
    width: f32,
    /// Whether the layout must be computed again.
    is_stale: bool,
}

impl Interface {
    /// A game that takes input gets the default menu, unless it declares a menu.
    pub(crate) fn new(game: &Game, fonts: Fonts, takes_input: bool) -> Self {
        let mut elements = game.elements.clone();
        if takes_input && elements.iter().all(|element| element.name != MENU) {
            for mut element in Element::menu() {
                if element.name == "menu.title" && !game.name.is_empty() {
                    element.text = Some(game.name.clone());
                }
                elements.push(element);
            }
        }
        let mut nodes = Vec::<Node>::new();
        let mut initial = BTreeMap::<String, (usize, ElementState)>::new();
        for element in elements {
            let parent = element
                .parent
                .as_ref()
                .and_then(|name| initial.get(name))
                .map(|&(index, _)| index);
            let theme = element
                .theme
                .inheriting(parent.map_or(&game.theme, |parent| &nodes[parent].theme));
            if !element.name.is_empty() {
                initial.insert(
                    element.name.clone(),
                    (nodes.len(), ElementState::of(&element)),
                );
            }
            nodes.push(Node {
                element,
                parent,
                theme,
                area: Area::default(),
                choice: None,
                slider_fraction: None,
                notice: None,
            });
        }
        let theme = game.theme.clone();
        Self {
            nodes,
            initial,
            fonts,
            theme,
            focus: None,
            is_pointer_down: false,
            scale: 1.0,
            width: 1280.0,
            is_stale: true,
        }
    }

    pub(crate) fn find(&self, name: &str) -> Result<usize, String> {
        self.initial
            .get(name)
            .map(|&(index, _)| index)
            .ok_or_else(|| unknown_name("element", name, self.initial.keys().map(String::as_str)))
    }

    /// The element itself, then its parent, and so on.
    fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&ancestor| self.nodes[ancestor].parent)
    }

    pub(crate) fn is_visible(&self, index: usize) -> bool {
        self.ancestors(index)
            .all(|ancestor| !self.nodes[ancestor].element.hidden)
    }

    fn is_control(&self, index: usize) -> bool {
        self.nodes[index].element.press.is_some() || self.nodes[index].element.setting.is_some()
    }

    /// Of the visible elements that pause the game, the one that is declared last.
    pub(crate) fn modal(&self) -> Option<usize> {
        (0..self.nodes.len())
            .rfind(|&index| self.nodes[index].element.pauses && self.is_visible(index))
    }

    /// An element's area in pixels.
    pub(crate) fn area(&self, index: usize) -> Area {
        Area {
            corner: self.nodes[index].area.corner * self.scale,
            size: self.nodes[index].area.size * self.scale,
        }
    }

    /// The text of the control that has the focus.
    pub(crate) fn focused(&self) -> Option<&str> {
        self.nodes[self.focus?].element.text.as_deref()
    }

    pub(crate) fn text(&self, index: usize) -> Option<&str> {
        self.nodes[index].element.text.as_deref()
    }

    pub(crate) fn show(&mut self, index: usize, is_visible: bool) {
        let was_visible = !std::mem::replace(&mut self.nodes[index].element.hidden, !is_visible);
        self.is_stale |= was_visible != is_visible;
        if self.modal().is_none() {
            self.notify(None);
        }
        self.repair_focus();
    }

    /// Replaces the text of an element that has text.
    pub(crate) fn set_text(&mut self, index: usize, text: String) {
        let shown = &mut self.nodes[index].element.text;
        self.is_stale |= shown.as_ref() != Some(&text);
        *shown = Some(text);
    }

    /// The number of elements.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The total length of all the elements' texts.
    pub(crate) fn text_bytes(&self) -> usize {
        self.nodes
            .iter()
            .filter_map(|node| node.element.text.as_ref())
            .map(String::len)
            .sum()
    }

    /// Shows a message in the menu's status line, or clears it.
    pub(crate) fn notify(&mut self, notice: Option<&str>) {
        if let Ok(index) = self.find(STATUS) {
            self.is_stale |= self.nodes[index].notice.as_deref() != notice;
            self.nodes[index].notice = notice.map(String::from);
        }
    }

    /// The states of the elements that differ from their initial states, by name.
    pub(crate) fn changes(&self) -> BTreeMap<String, ElementState> {
        let mut changes = BTreeMap::new();
        for (name, (index, initial)) in &self.initial {
            let current = ElementState::of(&self.nodes[*index].element);
            if current != *initial {
                changes.insert(name.clone(), current);
            }
        }
        changes
    }

    /// Resets every named element to its state in `changes`, or else to its initial state.
    pub(crate) fn restore(&mut self, changes: &BTreeMap<String, ElementState>) {
        for (name, (index, initial)) in &self.initial {
            let saved = changes.get(name).unwrap_or(initial);
            let element = &mut self.nodes[*index].element;
            element.hidden = saved.hidden;
            // The scene decides whether an element has text at all.
            element.text = match (&initial.text, &saved.text) {
                (Some(_), Some(text)) => Some(text.clone()),
                _ => initial.text.clone(),
            };
        }
        self.is_stale = true;
        self.repair_focus();
    }

    /// Resets every named element, and then applies what the game has changed in another interface.
    /// An element that has only been shown or hidden there keeps the text that it has here.
    pub(crate) fn take_changes_of(&mut self, other: &Self) {
        let mut changes = other.changes();
        for (name, changed) in &mut changes {
            let (_, other_initial) = &other.initial[name];
            changed
                .text
                .take_if(|text| Some(&*text) == other_initial.text.as_ref());
            if let Some((_, initial)) = self.initial.get(name)
                && changed.hidden == other_initial.hidden
            {
                changed.hidden = initial.hidden;
            }
        }
        self.restore(&changes);
    }

    /// The font of this name, or else the first font.
    fn font(&self, name: Option<&String>) -> Option<IndexedFont<'_>> {
        let index = name.and_then(|name| self.fonts.by_name.get(name).copied());
        let index = index.unwrap_or(0);
        let font = self.fonts.list.get(index as usize)?;
        Some(IndexedFont { index, font })
    }

    /// Replaces the fonts, after prefabs have been loaded or freed.
    pub(crate) fn set_fonts(&mut self, fonts: Fonts) {
        self.fonts = fonts;
        self.is_stale = true;
    }

    /// The font of an element that has text, and the size of its em.
    fn font_of(&self, index: usize) -> Option<(IndexedFont<'_>, f32)> {
        let Node { element, theme, .. } = &self.nodes[index];
        element.text.as_ref()?;
        let em = theme.size.unwrap_or(DEFAULT_FONT_SIZE).max(0.01);
        Some((self.font(theme.font.as_ref())?, em))
    }

    /// Updates the controls from the settings, takes the picture's size if given, and lays out
    /// again if anything changed.
    pub(crate) fn refresh(&mut self, size: Option<[u32; 2]>, settings: &mut PlayerSettings) {
        self.read_settings(settings);
        let mut scale = self.scale;
        let mut width = self.width;
        if let Some([x, y]) = size {
            scale = y as f32 / HEIGHT;
            width = x as f32 * HEIGHT / y as f32;
        }
        if std::mem::take(&mut self.is_stale) || (scale, width) != (self.scale, self.width) {
            self.scale = scale;
            self.width = width;
            self.lay_out(width).expect("every node is in the tree");
            self.repair_focus();
        }
    }

    /// Copies each setting's value to the visible controls that are bound to it.
    fn read_settings(&mut self, settings: &mut PlayerSettings) {
        let bound: Vec<usize> = (0..self.nodes.len())
            .filter(|&index| self.nodes[index].element.setting.is_some() && self.is_visible(index))
            .collect();
        if bound.is_empty() {
            return;
        }
        for field in settings.fields() {
            for &index in &bound {
                let node = &mut self.nodes[index];
                if node.element.setting.as_deref() != Some(field.key) {
                    continue;
                }
                let mut choice = None;
                let mut slider_fraction = None;
                match &field.value {
                    Value::Number(value, range) => {
                        slider_fraction =
                            Some((**value - range.start()) / (range.end() - range.start()))
                    }
                    Value::Flag(flag) => {
                        choice = Some(if **flag { "on" } else { "off" }.to_owned())
                    }
                    other => choice = Some(other.to_string()),
                }
                self.is_stale |= node.choice != choice;
                node.choice = choice;
                node.slider_fraction = slider_fraction;
            }
        }
    }
}
