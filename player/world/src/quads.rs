//! What an interface hands to the renderer.

use glam::{DVec3, Vec3};

/// What fills a quad.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fill {
    /// All of it, but for corners of this radius.
    Rounded(f32),
    /// A glyph of one of the pack's fonts.
    Glyph {
        /// Index into the pack's.
        font: u32,
        /// Its field's first byte.
        first: u32,
        /// Its field's columns and rows.
        size: [u16; 2],
    },
}

/// A rectangle that is drawn after tone mapping, in its order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// Whether it is in the world, where surfaces hide it, or in pixels from the picture's top left.
    pub in_world: bool,
    /// Its top left.
    pub corner: DVec3,
    /// From there to the right, and down.
    pub sides: [Vec3; 2],
    /// sRGB from 0 to 1, and opacity.
    pub color: [f32; 4],
    /// Its shape.
    pub fill: Fill,
}
