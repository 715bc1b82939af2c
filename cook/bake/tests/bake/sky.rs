//! The sky's embedded textures.

use cookhouse_bake::sky::{cloud_map, cloud_noise, foam, moon};
use cookhouse_fixtures::expected::assert_file;
use cookhouse_formats::texture::Texture;

#[test]
fn the_players_sky_textures_are_what_the_code_makes() {
    assert_file("player/render/tables/cloud_noise.texture", &cloud_noise());
    assert_file("player/render/tables/cloud_map.texture", &cloud_map());
    assert_file("player/render/tables/moon.texture", &moon());
    assert_file("player/render/tables/foam.texture", &foam());
}

#[test]
fn cloud_noise_is_as_smooth_across_its_edges_as_within() {
    let artefact = cloud_noise();
    let texels = Texture::open(&&artefact[..])
        .unwrap()
        .read_mip(&&artefact[..], 0)
        .unwrap();
    for stride in [2, 2 * 64, 2 * 64 * 64] {
        let steps = |from: usize, to: usize| {
            let starts = (0..texels.len()).filter(|at| at / stride % 64 == 0);
            starts
                .map(|at| u32::from(texels[at + from * stride].abs_diff(texels[at + to * stride])))
                .sum::<u32>()
        };
        assert!(steps(63, 0) < steps(30, 31) * 5 / 4 && steps(63, 0) < steps(31, 0) / 2);
    }
}
