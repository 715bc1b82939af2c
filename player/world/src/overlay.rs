//! The lines and quads that the renderer draws over the finished picture.

use glam::{DVec3, Vec3};

/// A debug line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// The two end points, in world space.
    pub ends: [DVec3; 2],
    /// The colour as 8-bit sRGB, and the opacity.
    pub color: [u8; 4],
}

/// The shape that a quad is filled with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fill {
    /// A solid rectangle whose corners are rounded with this radius.
    Rounded(f32),
    /// A glyph from one of the pack's fonts.
    Glyph {
        /// An index into the pack's fonts.
        font: u32,
        /// The offset, in bytes, of the glyph's distance field within the font's data.
        field_offset: u32,
        /// The number of columns and rows in the glyph's distance field.
        size: [u16; 2],
    },
}

/// A rectangle of a game's interface. Quads are drawn after tone mapping, in the order given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// If true, the quad is in world space and surfaces can hide it. If false, it is in pixels from
    /// the top left of the picture.
    pub in_world: bool,
    /// The top left corner.
    pub corner: DVec3,
    /// The edges that run right and down from that corner.
    pub sides: [Vec3; 2],
    /// The colour as sRGB from 0 to 1, and the opacity.
    pub color: [f32; 4],
    /// The shape that fills the quad.
    pub fill: Fill,
}
