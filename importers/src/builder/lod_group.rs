//! The levels of detail that a source file declares for one object.

/// The point at which a LOD replaces the previous one.
#[derive(Clone, Copy)]
pub enum LodThreshold {
    /// The distance from the camera, in metres.
    Distance(f64),
    /// The fraction of the screen's height that the object covers.
    ScreenCoverage(f64),
    /// The file gives no threshold, so one is derived from the object's size.
    Unspecified,
}

/// The LODs of one object, finest first, each with its node.
pub(crate) type LodGroup = Vec<(u32, LodThreshold)>;
