//! The effects below a hidden node, such as a spare that has not been spawned, are not drawn.

use cookhouse_fixtures::Folder;
use cookhouse_player::Player;

use crate::picture::count_differing;
use crate::stage::{FRONT_CAMERA, play, square_screenshot};

#[test]
fn a_hidden_emitter_loses_its_particles_and_starts_again_when_shown() {
    let emitter = "emitter = [{ name = 'sparks', backend = 'compute', glow = 1000, \
        spawn = [{ burst = { count = 5 } }], initialise = [{ lifetime = 9 }, { size = 1 }] }]";
    let folder = Folder::default();
    let mut player = play(&folder, &[emitter, FRONT_CAMERA]);
    let sparks = player.world().find("sparks").unwrap();
    let empty = square_screenshot(&mut player).picture;
    let shows_sparks = |player: &mut Player, is_hidden: bool| {
        player.world_mut().set_hidden(sparks, is_hidden);
        player.advance(0.1).unwrap();
        count_differing(&square_screenshot(player).picture, &empty, 0) > 0
    };
    for is_hidden in [false, true, false] {
        assert_eq!(shows_sparks(&mut player, is_hidden), !is_hidden);
    }
}
