//! Lays the elements out with taffy's flexbox.

use cookhouse_formats::game::{Align, Anchor};
use glam::Vec2;
use taffy::style_helpers::{auto, length};
use taffy::{AlignItems, AvailableSpace, Display, FlexDirection, Rect, Size, Style, TaffyTree};

use super::area::{Area, HEIGHT};
use super::text::IndexedFont;
use super::{Interface, text};

/// The padding around the text of a button or a slider, unless the element sets `padding`.
const CONTROL_PADDING: Vec2 = Vec2::new(16.0, 9.0);

impl Interface {
    pub(super) fn padding(&self, index: usize) -> Vec2 {
        let usual = if self.is_control(index) {
            CONTROL_PADDING
        } else {
            Vec2::ZERO
        };
        self.nodes[index].element.padding.map_or(usual, Vec2::splat)
    }

    fn style(&self, index: usize) -> Style {
        let element = &self.nodes[index].element;
        let padding = self.padding(index);
        let horizontal = length(padding.x);
        let vertical = length(padding.y);
        let margin = length(element.margin);
        let align = match element.align {
            Align::Start => AlignItems::FLEX_START,
            Align::Center => AlignItems::CENTER,
            Align::End => AlignItems::FLEX_END,
            _ => AlignItems::STRETCH,
        };
        Style {
            display: if element.hidden {
                Display::None
            } else {
                Display::Flex
            },
            flex_direction: if element.row {
                FlexDirection::Row
            } else {
                FlexDirection::Column
            },
            align_items: align,
            size: Size {
                width: element.width.map_or(auto(), length),
                height: element.height.map_or(auto(), length),
            },
            flex_grow: element.grow,
            padding: Rect {
                left: horizontal,
                right: horizontal,
                top: vertical,
                bottom: vertical,
            },
            margin: Rect {
                left: margin,
                right: margin,
                top: margin,
                bottom: margin,
            },
            gap: Size {
                width: length(element.gap),
                height: length(element.gap),
            },
            ..Style::default()
        }
    }

    /// The size of an element's text within the available width.
    fn measure(
        &self,
        index: usize,
        known: Size<Option<f32>>,
        available: Size<AvailableSpace>,
    ) -> Size<f32> {
        let Some((IndexedFont { font, .. }, em)) = self.font_of(index) else {
            return Size::ZERO;
        };
        let available = match available.width {
            AvailableSpace::Definite(available) => available,
            AvailableSpace::MinContent => 0.0,
            AvailableSpace::MaxContent => f32::MAX,
        };
        let caption = self.nodes[index].caption();
        let size = text::size(font, &text::lines(font, &caption, available / em)) * em;
        Size {
            width: known.width.unwrap_or(size.x),
            height: known.height.unwrap_or(size.y),
        }
    }

    /// Gives every element its area, for a picture of this width.
    pub(super) fn lay_out(&mut self, width: f32) -> Result<(), taffy::TaffyError> {
        let mut tree = TaffyTree::<usize>::new();
        let mut ids = Vec::new();
        tree.disable_rounding();
        for (index, node) in self.nodes.iter().enumerate() {
            ids.push(tree.new_leaf_with_context(self.style(index), index)?);
            if let Some(parent) = node.parent {
                tree.add_child(ids[parent], ids[index])?;
            }
        }
        for root in (0..ids.len()).filter(|&index| self.nodes[index].parent.is_none()) {
            let available = Size {
                width: AvailableSpace::Definite(width),
                height: AvailableSpace::Definite(HEIGHT),
            };
            tree.compute_layout_with_measure(ids[root], available, |inputs, _, index, style| {
                let index = index.map_or(0, |index| *index);
                taffy::compute_leaf_layout(
                    inputs,
                    style,
                    |_, _| 0.0,
                    |known, available| self.measure(index, known, available),
                )
            })?;
        }
        for (index, id) in ids.into_iter().enumerate() {
            let layout = tree.layout(id)?;
            let node = &self.nodes[index];
            let size = Vec2::new(layout.size.width, layout.size.height);
            let corner = match node.parent {
                Some(parent) => {
                    self.nodes[parent].area.corner + Vec2::new(layout.location.x, layout.location.y)
                }
                None => {
                    // The anchors are numbered row by row in a grid of three by three.
                    let anchor = node.element.anchor.unwrap_or(Anchor::Center) as u8;
                    let slack = Vec2::new(width, HEIGHT) - size - 2.0 * node.element.margin;
                    slack * Vec2::new((anchor % 3).into(), (anchor / 3).into()) / 2.0
                        + node.element.margin
                }
            };
            self.nodes[index].area = Area { corner, size };
        }
        Ok(())
    }
}
