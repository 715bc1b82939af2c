//! The settings as one iteration's coefficients. Lengths are in cells, and times in iterations.

use cookhouse_formats::terrain::Erosion;

/// The usual depth of an iteration's rain, and so the unit of discharge. It is far less than the ground's
/// roughness, so that streams stay narrow.
pub(super) const RAIN: f32 = 1e-5;

/// The share of the iterations, at the end, over which the streams drop their load.
const ENDING: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Rates {
    pub cells_per_metre: f32,
    pub rain: f32,
    /// The share of the water that does not evaporate.
    pub staying: f32,
    /// The share of the sediment's volume that counts towards a stream's depth. While it is small, streams keep
    /// to their beds. It ends at 1, so that the last of the load has levelled itself before it settles.
    pub bulk: f32,
    pub cutting: f32,
    pub capacity: f32,
    pub settling: f32,
    /// The tangent of the talus angle.
    pub talus: f32,
    pub sliding: f32,
    pub creep: f32,
}

impl Rates {
    pub(super) fn new(settings: &Erosion, cell_size: f32, iteration: u32) -> Self {
        let left = (settings.iterations - 1 - iteration) as f32 / settings.iterations as f32;
        let carrying = (left / ENDING).min(1.0);
        // Coarse maps show their valleys already, and as many cells of change would bury them.
        let pace = (1.5 / cell_size).min(1.0).sqrt();
        Self {
            cells_per_metre: 1.0 / cell_size,
            rain: RAIN * settings.rain,
            staying: 1.0 - settings.evaporation,
            bulk: 1.0 - 0.9 * carrying,
            // Cutting slackens, so that clearer water opens channels in the early fill.
            cutting: 0.0045 * settings.cutting * pace * (0.5 + left),
            capacity: 0.045 * settings.capacity * carrying,
            settling: settings.settling,
            talus: libm::tanf(settings.talus_degrees.to_radians()),
            sliding: 0.1 * settings.sliding,
            creep: 0.0006 * settings.creep * pace,
        }
    }
}
