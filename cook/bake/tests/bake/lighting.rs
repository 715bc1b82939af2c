//! Prefiltered environments and the embedded tables.

use cookhouse_bake::lighting::{brdf_table, environment, ltc_table, skin_table, studio};
use cookhouse_fixtures::expected::assert_file;
use cookhouse_fixtures::images;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_formats::texture::Texture;
use cookhouse_math::color::unpack_rgb9e5;
use glam::Vec3;

/// The width and height of the BRDF table and of the skin table, in texels.
const TABLE_SIDE: usize = 32;

/// Decodes the half float in the low 16 bits of a word.
fn low_half(word: u32) -> f32 {
    half::f16::from_bits(word as u16).to_f32()
}

/// Reads each mip of a cooked texture as 32-bit words.
fn mips(artefact: &[u8]) -> Vec<Vec<u32>> {
    let texture = Texture::open(&artefact).unwrap();
    (0..texture.mips.len() as u32)
        .map(|level| bytemuck::pod_collect_to_vec(&texture.read_mip(&artefact, level).unwrap()))
        .collect()
}

#[test]
fn embedded_lighting_tables_are_up_to_date() {
    assert_file("player/render/tables/brdf.texture", &brdf_table());
    assert_file("player/render/tables/ltc.texture", &ltc_table());
    assert_file("player/render/tables/skin.texture", &skin_table());
    assert_file("player/render/tables/studio.texture", &studio());
}

#[test]
fn a_uniform_environment_is_the_same_at_every_roughness() {
    let color = Vec3::new(2.0, 1.0, 0.5);
    let levels = mips(&environment(&images::environment(512, |_| color)).unwrap());
    assert_eq!(levels.len(), 5);
    assert!(
        levels
            .concat()
            .into_iter()
            .all(|texel| unpack_rgb9e5(texel).abs_diff_eq(color, 0.01))
    );
}

#[test]
fn the_last_mip_is_the_irradiance_over_pi() {
    // Convolving 1 + d·a with a cosine gives 1 + (2/3) n·a.
    let gradient = images::environment(256, |direction| direction + 1.0);
    let levels = mips(&environment(&gradient).unwrap());
    // A face of the last mip has 8 by 8 texels. These four surround its centre.
    const CENTRAL_TEXELS: [usize; 4] = [27, 28, 35, 36];
    for (face, texels) in levels.last().unwrap().chunks(8 * 8).enumerate() {
        let colors = CENTRAL_TEXELS.map(|texel| unpack_rgb9e5(texels[texel]));
        let middle = colors.iter().sum::<Vec3>() / 4.0;
        // Their directions are slightly off the face's axis, so their mean is shorter than 1.
        let normal = Vec3::AXES[face / 2] * if face % 2 == 0 { 0.985 } else { -0.985 };
        assert!(
            middle.abs_diff_eq(normal * (2.0 / 3.0) + 1.0, 0.015),
            "face {face}: {middle}"
        );
    }
}

#[test]
fn the_brdf_table_matches_analytic_values() {
    // Each texel is two words: the split sum's scale and bias, and then the sheen's albedo.
    let words = &mips(&brdf_table())[0];
    let first_word = |view: usize, roughness: usize| (roughness * TABLE_SIDE + view) * 2;
    let scale_and_bias = |view: usize, roughness: usize| {
        let word = words[first_word(view, roughness)];
        [low_half(word), low_half(word >> 16)]
    };
    // A mirror loses no energy, and its scale and bias follow Schlick's Fresnel term.
    let [scale, bias] = scale_and_bias(15, 0);
    assert_near(scale + bias, 1.0, 0.002);
    assert_near(bias, (1.0 - 15.5 / 32.0f32).powi(5), 0.02);
    // At roughness 1 and square on, the sheen's albedo is 3/4 of the integral of c √((1 - c) / 2),
    // or √2 / 10.
    assert_near(
        low_half(words[first_word(31, 31) + 1]),
        2f32.sqrt() / 10.0,
        0.05,
    );
    // Seen square on at roughness 1, the albedo is 1 - ln 2. The last texel is at 0.984.
    let [scale, bias] = scale_and_bias(31, 31);
    assert_near(scale + bias, 1.0 - 2f32.ln(), 0.09);
}

#[test]
fn the_skin_table_wraps_light_and_conserves_energy() {
    // The table holds what scattering adds to Lambert's cosine. The cosine varies along a row, and
    // the scattering distance grows from row to row.
    let words = &mips(&skin_table())[0];
    let added: Vec<f32> = words.iter().copied().map(low_half).collect();
    // Equal steps of the cosine hold equal areas, over which Lambert's cosine has a mean of 1/4.
    for row in added.chunks(TABLE_SIDE) {
        let trapezoid_mean = (row.iter().sum::<f32>() - (row[0] + row[31]) / 2.0) / 31.0;
        assert!(trapezoid_mean.abs() < 0.001, "{row:?}");
    }
    // Where light goes far, every chord is as likely, and the far pole gets the mean of c² / 2 - 1
    // where that is positive.
    assert_near(added[31 * TABLE_SIDE], (2f32.sqrt() - 1.0) / 3.0, 0.06);
    // Without scattering nothing is added. With some, light crosses the terminator.
    assert_eq!(added[..TABLE_SIDE], [0.0; TABLE_SIDE]);
    assert!(added[8 * TABLE_SIDE + 15] > 0.04);
}
