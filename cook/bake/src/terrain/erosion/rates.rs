//! The settings as one iteration's coefficients. Lengths are in cells, and times in iterations.

use cookhouse_formats::terrain::Erosion;

/// The usual depth of an iteration's rain, and so the unit of discharge. It is far less than the
/// ground's roughness, so that streams stay narrow.
pub(super) const RAIN: f32 = 1e-5;

/// The fraction of the iterations, at the end, over which the streams drop their load.
const SETTLING_PHASE: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub cells_per_metre: f32,
    pub rain: f32,
    /// The fraction of the water that does not evaporate.
    pub retention: f32,
    /// The fraction of the sediment's volume that counts towards a stream's depth. While it is
    /// small, streams keep to their beds. It ends at 1, so that the last of the load has levelled
    /// itself before it settles.
    pub sediment_bulk: f32,
    /// The rate at which streams erode their beds.
    pub cutting: f32,
    /// The sediment that a unit of discharge can carry on a unit of slope.
    pub capacity: f32,
    /// The fraction of the excess sediment that is deposited.
    pub settling: f32,
    /// The tangent of the talus angle.
    pub talus: f32,
    /// The rate at which ground above the talus angle slides.
    pub sliding: f32,
    /// The rate at which all ground diffuses downhill.
    pub creep: f32,
}

impl Rates {
    pub(super) fn new(settings: &Erosion, cell_size: f32, iteration: u32) -> Self {
        let remaining = (settings.iterations - 1 - iteration) as f32 / settings.iterations as f32;
        // This is 1 until the settling phase, and then falls to 0.
        let carrying = (remaining / SETTLING_PHASE).min(1.0);
        // Erosion is slowed on maps whose cells are over 1.5 m wide, which already show their
        // valleys. Rates are in cells, so at the full rate such a map would move enough soil to
        // bury them.
        let pace = (1.5 / cell_size).min(1.0).sqrt();
        Self {
            cells_per_metre: 1.0 / cell_size,
            rain: RAIN * settings.rain,
            retention: 1.0 - settings.evaporation,
            sediment_bulk: 1.0 - 0.9 * carrying,
            // Cutting slows over time, so that water with less sediment opens channels in the
            // earlier deposits.
            cutting: 0.0045 * settings.cutting * pace * (0.5 + remaining),
            capacity: 0.045 * settings.capacity * carrying,
            settling: settings.settling,
            talus: libm::tanf(settings.talus_degrees.to_radians()),
            sliding: 0.1 * settings.sliding,
            creep: 0.0006 * settings.creep * pace,
        }
    }
}
