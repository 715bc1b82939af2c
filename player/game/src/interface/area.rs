//! The interface's units and rectangles.

use glam::Vec2;

/// The height of the picture, in the interface's units.
pub(super) const HEIGHT: f32 = 720.0;

/// The rectangle that an element covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    /// The top left corner.
    pub corner: Vec2,
    /// The width and the height.
    pub size: Vec2,
}

impl Area {
    pub(super) fn center(&self) -> Vec2 {
        self.corner + self.size / 2.0
    }

    pub(super) fn contains(&self, point: Vec2) -> bool {
        (point.cmpge(self.corner) & point.cmplt(self.corner + self.size)).all()
    }
}
