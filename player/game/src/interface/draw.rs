//! Turns the interface's elements, and the labels in the world, into quads.

use cookhouse_formats::game::{Align, Label};
use cookhouse_formats::scene::Body;
use cookhouse_world::{Fill, Quad, Viewpoint};
use glam::{DAffine3, Vec2, Vec3};

use super::Interface;
use super::text::{self, TextPen};

/// The corner radius and the colours where no theme gives them.
const DEFAULT_RADIUS: f32 = 8.0;
const DEFAULT_COLOR: [f32; 4] = [1.0; 4];
const DEFAULT_FILL: [f32; 4] = [1.0, 1.0, 1.0, 0.1];
const DEFAULT_ACCENT: [f32; 4] = [0.13, 0.45, 0.62, 1.0];

/// The reciprocal of the fraction of a label's range over which it fades out. At 4, that is the
/// last quarter.
const LABEL_FADE_RATE: f32 = 4.0;

impl Interface {
    /// Adds the quads of the visible elements, parents first.
    pub(crate) fn draw(&self, quads: &mut Vec<Quad>) {
        for index in 0..self.nodes.len() {
            if self.is_visible(index) {
                self.draw_boxes(index, quads);
                self.draw_text(index, quads);
            }
        }
    }

    /// Adds an element's background, and its button or slider.
    fn draw_boxes(&self, index: usize, quads: &mut Vec<Quad>) {
        let node = &self.nodes[index];
        let area = self.area(index);
        let is_focused = self.focus == Some(index);
        let radius = node.theme.radius.unwrap_or(DEFAULT_RADIUS) * self.scale;
        let mut add_rectangle = |color: [f32; 4], size: Vec2| {
            if size.min_element() > 0.0 {
                quads.push(Quad {
                    in_world: false,
                    corner: area.corner.extend(0.0).as_dvec3(),
                    sides: [Vec3::X * size.x, Vec3::Y * size.y],
                    color,
                    fill: Fill::Rounded(radius),
                });
            }
        };
        let fill = node.theme.fill.unwrap_or(DEFAULT_FILL);
        let accent = node.theme.accent.unwrap_or(DEFAULT_ACCENT);
        let [r, g, b, a] = accent;
        if let Some(color) = node.element.background {
            add_rectangle(color, area.size);
        }
        if let Some(fraction) = node.slider_fraction {
            let track_color = if is_focused { [r, g, b, 0.4 * a] } else { fill };
            let bar_color = if is_focused {
                accent
            } else {
                [r, g, b, 0.35 * a]
            };
            add_rectangle(track_color, area.size);
            add_rectangle(bar_color, area.size * Vec2::new(fraction, 1.0));
        } else if self.is_control(index) {
            add_rectangle(if is_focused { accent } else { fill }, area.size);
        }
    }

    fn draw_text(&self, index: usize, quads: &mut Vec<Quad>) {
        let Some((font, em)) = self.font_of(index) else {
            return;
        };
        let node = &self.nodes[index];
        let is_control = self.is_control(index);
        // This is the fraction of the free width that lies to the left of the text.
        let alignment = match node.element.align {
            Align::Center => 0.5,
            Align::End => 1.0,
            Align::Stretch if is_control => 0.5,
            _ => 0.0,
        };
        let available = node.area.size.x - 2.0 * self.padding(index).x;
        let caption = node.caption();
        let point = (node.area.center() + Vec2::X * available * (alignment - 0.5)) * self.scale;
        let pen = TextPen {
            font,
            in_world: false,
            axes: [Vec3::X, Vec3::Y].map(|axis| axis * em * self.scale),
            color: node.theme.color.unwrap_or(DEFAULT_COLOR),
        };
        let lines = text::lines(font.font, &caption, available / em);
        pen.write(&lines, point.extend(0.0).as_dvec3(), alignment, quads);
    }

    /// Adds the quads of a label at a node.
    pub(crate) fn draw_label(
        &self,
        label: &Label,
        to_world: &DAffine3,
        view: &Viewpoint,
        quads: &mut Vec<Quad>,
    ) {
        let distance = to_world.translation.distance(view.position) as f32;
        let fade = (LABEL_FADE_RATE - LABEL_FADE_RATE * distance / label.range).min(1.0);
        if fade <= 0.0 {
            return;
        }
        let Some(font) = self.font(label.font.as_ref().or(self.theme.font.as_ref())) else {
            return;
        };
        let rotation = if label.billboard {
            view.rotation
        } else {
            Body::split_rotation(to_world).0
        };
        let [r, g, b, a] = label.color.or(self.theme.color).unwrap_or(DEFAULT_COLOR);
        let pen = TextPen {
            font,
            in_world: true,
            axes: [Vec3::X, Vec3::NEG_Y].map(|axis| rotation.as_quat() * axis * label.size),
            color: [r, g, b, a * fade],
        };
        let lines = text::lines(font.font, &label.text, f32::MAX);
        pen.write(&lines, to_world.translation, 0.5, quads);
    }
}
