//! The decoded form of a height map.

/// A height map, held as the raw sample values of one image channel.
pub(crate) struct Elevations {
    pub(crate) size: (u32, u32),
    /// The values, row after row. They are NaN where the file says that it has no data.
    pub(crate) codes: Vec<f32>,
    /// The lowest and the highest value, or 0 and 1 for floats.
    pub(crate) code_range: [f64; 2],
    /// The heights in metres that those two values stand for.
    pub(crate) metres: [f64; 2],
}

impl Elevations {
    /// Creates elevations whose sample values are heights in metres.
    pub(crate) fn new(size: (u32, u32), codes: Vec<f32>, code_range: [f64; 2]) -> Self {
        Self {
            size,
            codes,
            code_range,
            metres: code_range,
        }
    }
}
