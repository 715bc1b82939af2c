//! The decoded form of a height map.

/// A height map, held as the codes of one image channel. A *code* is a sample as the file stores
/// it, before it is scaled to metres.
pub(crate) struct Elevations {
    pub(crate) size: (u32, u32),
    /// The codes, row after row. They are NaN where the file says that it has no data.
    pub(crate) codes: Vec<f32>,
    /// The lowest and the highest code that the sample type can hold, such as 0 and 65,535, whether
    /// or not the image uses them. For floats it is 0 and 1, and codes may lie outside it.
    pub(crate) code_range: [f64; 2],
    /// The heights in metres that the two ends of `code_range` stand for.
    pub(crate) metres: [f64; 2],
}

impl Elevations {
    /// Creates elevations whose codes are heights in metres.
    pub(crate) fn new(size: (u32, u32), codes: Vec<f32>, code_range: [f64; 2]) -> Self {
        Self {
            size,
            codes,
            code_range,
            metres: code_range,
        }
    }
}
