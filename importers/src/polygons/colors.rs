//! Vertex colours as sculpting and scanning tools write them: in sRGB, from 0 to 1 or from 0 to 255.

use cookhouse_math::color::srgb_to_linear;

/// The range of one set of vertex colours.
pub(crate) struct VertexColors {
    white: f64,
}

impl VertexColors {
    /// The colours count as bytes if all are whole numbers up to 255, and some exceed 1.
    pub(crate) fn new(colors: impl Iterator<Item = [f32; 4]>) -> Self {
        let mut are_whole = true;
        let mut exceed_one = false;
        for color in colors {
            for &channel in &color[..3] {
                are_whole &= channel == f32::from(channel as u8);
                exceed_one |= channel > 1.0;
            }
        }
        let white = if are_whole && exceed_one { 255.0 } else { 1.0 };
        Self { white }
    }

    pub(crate) fn to_linear(&self, mut color: [f32; 4]) -> [f32; 4] {
        for channel in &mut color[..3] {
            *channel = srgb_to_linear(f64::from(*channel) / self.white) as f32;
        }
        color
    }
}
