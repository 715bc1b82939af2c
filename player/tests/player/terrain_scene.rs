//! A small terrain, for tests that need ground.

use cookhouse_fixtures::Folder;
use cookhouse_player::Player;
use glam::DVec2;

use crate::stage::play;

/// Scene settings that keep few terrain tiles resident and use no layer cache, for speed.
pub(crate) const SMALL_TERRAIN: &str = "player.terrain = { window = 4, cache = 'none' }";

/// The terrain key that generates ridged hills.
pub(crate) const HILLS: &str =
    "generator = { kind = 'ridged', amplitude = 12, wavelength = 40, octaves = 5 }";

/// Plays ridged hills under a uniform sky. `before` holds top-level scene lines, and `terrain`
/// holds further keys of the terrain's table.
pub(crate) fn hills(folder: &Folder, before: &str, terrain: &str) -> Player {
    play(
        folder,
        &[
            SMALL_TERRAIN,
            "environment.intensity = 1",
            before,
            "[terrain]",
            HILLS,
            terrain,
        ],
    )
}

/// Samples the terrain's height on the CPU.
pub(crate) fn ground_height(player: &Player, position: DVec2) -> f64 {
    let surface = player.world().surface().unwrap();
    surface.sample(position).unwrap().unwrap().height.into()
}
