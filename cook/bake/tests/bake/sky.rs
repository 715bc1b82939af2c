//! The sky's embedded textures.

use cookhouse_bake::sky::{cloud_map, cloud_noise, foam, moon};
use cookhouse_fixtures::expected::assert_file;
use cookhouse_formats::texture::Texture;

#[test]
fn embedded_sky_textures_are_up_to_date() {
    assert_file("player/render/tables/cloud_noise.texture", &cloud_noise());
    assert_file("player/render/tables/cloud_map.texture", &cloud_map());
    assert_file("player/render/tables/moon.texture", &moon());
    assert_file("player/render/tables/foam.texture", &foam());
}

#[test]
fn cloud_noise_tiles_seamlessly() {
    let artefact = cloud_noise();
    let texels = Texture::open(&&artefact[..])
        .unwrap()
        .read_mip(&&artefact[..], 0)
        .unwrap();
    // The noise is a cube of texels with two bytes each. Each stride steps along one axis.
    const SIDE: usize = 64;
    const TEXEL_BYTES: usize = 2;
    for stride in [TEXEL_BYTES, TEXEL_BYTES * SIDE, TEXEL_BYTES * SIDE * SIDE] {
        // Sums the absolute differences between two slices across this axis.
        let slice_difference = |first: usize, second: usize| {
            let mut sum = 0;
            for start in (0..texels.len()).filter(|offset| offset / stride % SIDE == 0) {
                let a = texels[start + first * stride];
                let b = texels[start + second * stride];
                sum += u32::from(a.abs_diff(b));
            }
            sum
        };
        let across_edge = slice_difference(SIDE - 1, 0);
        let between_neighbors = slice_difference(30, 31);
        let between_distant_slices = slice_difference(31, 0);
        assert!(across_edge < between_neighbors * 5 / 4);
        assert!(across_edge < between_distant_slices / 2);
    }
}
