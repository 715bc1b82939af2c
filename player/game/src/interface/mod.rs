//! A game's interface: a retained tree of elements, and the quads that show it.

mod focus;
mod layout;
mod text;

use std::borrow::Cow;
use std::collections::BTreeMap;

use cookhouse_formats::game::{Align, Element, Font, Game, Label, Theme, unknown};
use cookhouse_formats::scene::Body;
use cookhouse_formats::settings::{PlayerSettings, Settings, Value};
use cookhouse_world::{Fill, Quad, Viewpoint};
use glam::{DAffine3, Vec2, Vec3};
pub use layout::Area;
use serde::{Deserialize, Serialize};

use self::layout::HEIGHT;
use self::text::Pen;

/// The element that the action `menu` shows and hides, and the one that says how a save or a load went.
pub(crate) const MENU: &str = "menu";
const STATUS: &str = "menu.status";

/// What no theme says.
const SIZE: f32 = 22.0;
const RADIUS: f32 = 8.0;
const COLOR: [f32; 4] = [1.0; 4];
const FILL: [f32; 4] = [1.0, 1.0, 1.0, 0.1];
const ACCENT: [f32; 4] = [0.13, 0.45, 0.62, 1.0];

struct Node {
    element: Element,
    parent: Option<usize>,
    /// With all that it inherits.
    theme: Theme,
    area: Area,
    /// What a setting's control shows: a choice, or the share of a slider.
    choice: Option<String>,
    share: Option<f32>,
    /// Shows in place of its text, and is no part of the game.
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

/// What the game can change in an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Changes {
    hidden: bool,
    text: Option<String>,
}

pub(crate) struct Interface {
    nodes: Vec<Node>,
    /// By name, as the scene has them.
    pristine: BTreeMap<String, (usize, Changes)>,
    fonts: Vec<(String, Font)>,
    theme: Theme,
    focus: Option<usize>,
    is_pointer_down: bool,
    /// The pixels in a unit, and the picture's width in units, as last laid out.
    scale: f32,
    width: f32,
    is_stale: bool,
}

impl Interface {
    /// A game that is played gets the usual menu, unless it has its own.
    pub(crate) fn new(game: &Game, fonts: Vec<(String, Font)>, is_played: bool) -> Self {
        let usual =
            (is_played && game.elements.iter().all(|own| own.name != MENU)).then(Element::menu);
        let mut nodes = Vec::<Node>::new();
        let mut pristine = BTreeMap::<String, (usize, Changes)>::new();
        for mut element in game
            .elements
            .iter()
            .cloned()
            .chain(usual.into_iter().flatten())
        {
            if element.name == "menu.title"
                && nodes.len() >= game.elements.len()
                && !game.name.is_empty()
            {
                element.text = Some(game.name.clone());
            }
            let parent = element
                .parent
                .as_ref()
                .and_then(|name| pristine.get(name))
                .map(|own| own.0);
            let theme = element
                .theme
                .over(parent.map_or(&game.theme, |parent| &nodes[parent].theme));
            let changes = Changes {
                hidden: element.hidden,
                text: element.text.clone(),
            };
            pristine.extend(
                (!element.name.is_empty()).then(|| (element.name.clone(), (nodes.len(), changes))),
            );
            nodes.push(Node {
                element,
                parent,
                theme,
                area: Area::default(),
                choice: None,
                share: None,
                notice: None,
            });
        }
        let theme = game.theme.clone();
        Self {
            nodes,
            pristine,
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
        self.pristine
            .get(name)
            .map(|own| own.0)
            .ok_or_else(|| unknown("element", name, self.pristine.keys().map(String::as_str)))
    }

    fn upwards(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&own| self.nodes[own].parent)
    }

    pub(crate) fn shows(&self, index: usize) -> bool {
        self.upwards(index)
            .all(|own| !self.nodes[own].element.hidden)
    }

    fn is_control(&self, index: usize) -> bool {
        self.nodes[index].element.press.is_some() || self.nodes[index].element.setting.is_some()
    }

    /// The last element that shows and pauses the game.
    pub(crate) fn modal(&self) -> Option<usize> {
        (0..self.nodes.len()).rfind(|&index| self.nodes[index].element.pauses && self.shows(index))
    }

    /// In pixels.
    pub(crate) fn area(&self, index: usize) -> Area {
        Area {
            corner: self.nodes[index].area.corner * self.scale,
            size: self.nodes[index].area.size * self.scale,
        }
    }

    /// What the control that has the focus says.
    pub(crate) fn focused(&self) -> Option<&str> {
        self.nodes[self.focus?].element.text.as_deref()
    }

    pub(crate) fn text(&self, index: usize) -> Option<&str> {
        self.nodes[index].element.text.as_deref()
    }

    pub(crate) fn show(&mut self, index: usize, shows: bool) {
        self.is_stale |= std::mem::replace(&mut self.nodes[index].element.hidden, !shows) == shows;
        if self.modal().is_none() {
            self.notify(None);
        }
        self.mend_focus();
    }

    /// Of an element that has text.
    pub(crate) fn set_text(&mut self, index: usize, text: String) {
        let shown = &mut self.nodes[index].element.text;
        self.is_stale |= shown.as_ref() != Some(&text);
        *shown = Some(text);
    }

    /// The number of elements.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Of all the elements' texts together.
    pub(crate) fn text_bytes(&self) -> usize {
        self.nodes
            .iter()
            .filter_map(|node| node.element.text.as_ref())
            .map(String::len)
            .sum()
    }

    pub(crate) fn notify(&mut self, notice: Option<&str>) {
        if let Ok(index) = self.find(STATUS) {
            self.is_stale |= self.nodes[index].notice.as_deref() != notice;
            self.nodes[index].notice = notice.map(String::from);
        }
    }

    /// By name, those that differ from the scene's.
    pub(crate) fn changes(&self) -> BTreeMap<String, Changes> {
        let now = |index: usize| Changes {
            hidden: self.nodes[index].element.hidden,
            text: self.nodes[index].element.text.clone(),
        };
        let changed = self
            .pristine
            .iter()
            .filter(|(_, (index, first))| now(*index) != *first);
        changed
            .map(|(name, &(index, _))| (name.clone(), now(index)))
            .collect()
    }

    pub(crate) fn restore(&mut self, changes: &BTreeMap<String, Changes>) {
        for (name, (index, first)) in &self.pristine {
            let Changes { hidden, text } = changes.get(name).unwrap_or(first);
            let element = &mut self.nodes[*index].element;
            element.hidden = *hidden;
            element.text = first
                .text
                .as_ref()
                .and(text.as_ref())
                .or(first.text.as_ref())
                .cloned();
        }
        self.is_stale = true;
        self.mend_focus();
    }

    fn font(&self, name: Option<&String>) -> Option<(u32, &Font)> {
        let index = name
            .and_then(|name| self.fonts.iter().position(|own| own.0 == *name))
            .unwrap_or(0);
        Some((index as u32, &self.fonts.get(index)?.1))
    }

    /// With its em, for an element that has text.
    fn font_of(&self, index: usize) -> Option<((u32, &Font), f32)> {
        let Node { element, theme, .. } = &self.nodes[index];
        element
            .text
            .as_ref()
            .and(self.font(theme.font.as_ref()))
            .map(|font| (font, theme.size.unwrap_or(SIZE).max(0.01)))
    }

    /// Follows the settings and the picture's size, if there is a new one, and lays out again if anything has changed.
    pub(crate) fn refresh(&mut self, size: Option<[u32; 2]>, settings: &mut PlayerSettings) {
        let bound: Vec<usize> = (0..self.nodes.len())
            .filter(|&index| self.nodes[index].element.setting.is_some() && self.shows(index))
            .collect();
        for field in (!bound.is_empty())
            .then(|| settings.fields())
            .into_iter()
            .flatten()
        {
            for &index in &bound {
                let node = &mut self.nodes[index];
                let (choice, share) = match &field.value {
                    _ if node.element.setting.as_deref() != Some(field.key) => continue,
                    Value::Number(value, range) => (
                        None,
                        Some((**value - range.start()) / (range.end() - range.start())),
                    ),
                    Value::Flag(flag) => (Some(if **flag { "on" } else { "off" }.to_owned()), None),
                    other => (Some(other.to_string()), None),
                };
                self.is_stale |= node.choice != choice;
                node.choice = choice;
                node.share = share;
            }
        }
        let (scale, width) = size.map_or((self.scale, self.width), |[x, y]| {
            (y as f32 / HEIGHT, x as f32 * HEIGHT / y as f32)
        });
        if std::mem::take(&mut self.is_stale) || (scale, width) != (self.scale, self.width) {
            self.scale = scale;
            self.width = width;
            self.lay_out(width).expect("every node is in the tree");
            self.mend_focus();
        }
    }

    /// Adds the quads of the elements that show, parents first.
    pub(crate) fn draw(&self, quads: &mut Vec<Quad>) {
        for (index, node) in self
            .nodes
            .iter()
            .enumerate()
            .filter(|&(index, _)| self.shows(index))
        {
            let area = self.area(index);
            let Theme {
                color,
                fill,
                accent,
                radius,
                ..
            } = &node.theme;
            let is_focused = self.focus == Some(index);
            let is_control = self.is_control(index);
            let mut paint = |color: [f32; 4], size: Vec2| {
                let corner = area.corner.extend(0.0).as_dvec3();
                let sides = [Vec3::X * size.x, Vec3::Y * size.y];
                let fill = Fill::Rounded(radius.unwrap_or(RADIUS) * self.scale);
                quads.extend((size.min_element() > 0.0).then_some(Quad {
                    in_world: false,
                    corner,
                    sides,
                    color,
                    fill,
                }));
            };
            let fill = fill.unwrap_or(FILL);
            let accent @ [r, g, b, a] = accent.unwrap_or(ACCENT);
            if let Some(color) = node.element.background {
                paint(color, area.size);
            }
            match node.share {
                Some(share) => {
                    paint(
                        if is_focused { [r, g, b, 0.4 * a] } else { fill },
                        area.size,
                    );
                    paint(
                        if is_focused {
                            accent
                        } else {
                            [r, g, b, 0.35 * a]
                        },
                        area.size * Vec2::new(share, 1.0),
                    );
                }
                None if is_control => paint(if is_focused { accent } else { fill }, area.size),
                None => {}
            }
            let Some((font, em)) = self.font_of(index) else {
                continue;
            };
            let across = match node.element.align {
                Align::Center => 0.5,
                Align::End => 1.0,
                Align::Stretch if is_control => 0.5,
                _ => 0.0,
            };
            let room = node.area.size.x - 2.0 * self.padding(index).x;
            let caption = node.caption();
            let point = (node.area.middle() + Vec2::X * room * (across - 0.5)) * self.scale;
            let pen = Pen {
                font,
                in_world: false,
                axes: [Vec3::X, Vec3::Y].map(|axis| axis * em * self.scale),
                color: color.unwrap_or(COLOR),
            };
            pen.write(
                &text::lines(font.1, &caption, room / em),
                point.extend(0.0).as_dvec3(),
                across,
                quads,
            );
        }
    }

    /// Adds the quads of a label at a node.
    pub(crate) fn draw_label(
        &self,
        label: &Label,
        to_world: &DAffine3,
        view: &Viewpoint,
        quads: &mut Vec<Quad>,
    ) {
        let fade = (4.0 - 4.0 * to_world.translation.distance(view.position) as f32 / label.range)
            .min(1.0);
        let Some(font) = self
            .font(label.font.as_ref().or(self.theme.font.as_ref()))
            .filter(|_| fade > 0.0)
        else {
            return;
        };
        let turn = if label.billboard {
            view.rotation
        } else {
            Body::split(to_world).0
        }
        .as_quat();
        let [r, g, b, a] = label.color.or(self.theme.color).unwrap_or(COLOR);
        let pen = Pen {
            font,
            in_world: true,
            axes: [Vec3::X, Vec3::NEG_Y].map(|axis| turn * axis * label.size),
            color: [r, g, b, a * fade],
        };
        pen.write(
            &text::lines(font.1, &label.text, f32::MAX),
            to_world.translation,
            0.5,
            quads,
        );
    }
}
