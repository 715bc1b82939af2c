//! Prefiltered environments and the embedded tables.

use cookhouse_bake::lighting::{brdf_table, environment, studio};
use cookhouse_fixtures::expected::assert_file;
use cookhouse_fixtures::images;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_formats::color::unpack_rgb9e5;
use cookhouse_formats::texture::Texture;
use glam::Vec3;

fn mips(artefact: &[u8]) -> Vec<Vec<u32>> {
    let texture = Texture::open(&artefact).unwrap();
    (0..texture.mips.len() as u32)
        .map(|level| bytemuck::pod_collect_to_vec(&texture.read_mip(&artefact, level).unwrap()))
        .collect()
}

#[test]
fn the_players_tables_are_what_the_code_makes() {
    assert_file("player/render/tables/brdf.texture", &brdf_table());
    assert_file(
        "player/render/tables/ltc.texture",
        &cookhouse_bake::lighting::ltc_table(),
    );
    assert_file(
        "player/render/tables/skin.texture",
        &cookhouse_bake::lighting::skin_table(),
    );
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
    let levels =
        mips(&environment(&images::environment(256, |direction| direction + 1.0)).unwrap());
    for (face, texels) in levels.last().unwrap().chunks(64).enumerate() {
        let middle = [27, 28, 35, 36]
            .map(|texel| unpack_rgb9e5(texels[texel]))
            .iter()
            .sum::<Vec3>()
            / 4.0;
        let normal = Vec3::AXES[face / 2] * if face % 2 == 0 { 0.985 } else { -0.985 };
        assert!(
            middle.abs_diff_eq(normal * (2.0 / 3.0) + 1.0, 0.015),
            "face {face}: {middle}"
        );
    }
}

#[test]
fn the_brdf_table_meets_its_closed_forms() {
    let texels = &mips(&brdf_table())[0];
    let at = |view: usize, roughness: usize| {
        [0, 16].map(|shift| {
            half::f16::from_bits((texels[(roughness * 32 + view) * 2] >> shift) as u16).to_f32()
        })
    };
    // A mirror loses nothing, and splits it as Schlick's term does.
    let [scale, bias] = at(15, 0);
    assert_near(scale + bias, 1.0, 0.002);
    assert_near(bias, (1.0 - 15.5 / 32.0f32).powi(5), 0.02);
    // At roughness 1 and square on, the sheen's albedo is 3/4 of the integral of c √((1 - c) / 2),
    // or √2 / 10.
    assert_near(
        half::f16::from_bits(texels[2047] as u16).to_f32(),
        2f32.sqrt() / 10.0,
        0.05,
    );
    // Seen square on at roughness 1, the albedo is 1 - ln 2. The last texel is at 0.984.
    assert_near(at(31, 31).iter().sum::<f32>(), 1.0 - 2f32.ln(), 0.09);
}

#[test]
fn scattering_moves_light_round_a_sphere_and_neither_makes_nor_loses_any() {
    let added = Vec::from_iter(
        mips(&cookhouse_bake::lighting::skin_table())[0]
            .iter()
            .map(|&texel| half::f16::from_bits(texel as u16).to_f32()),
    );
    // Equal steps of the cosine hold equal areas, over which Lambert's cosine has a mean of 1/4.
    for row in added.chunks(32) {
        assert!(
            ((row.iter().sum::<f32>() - (row[0] + row[31]) / 2.0) / 31.0).abs() < 0.001,
            "{row:?}"
        );
    }
    // Where light goes far, every chord is as likely, and the far pole gets the mean of c² / 2 - 1
    // where that is positive.
    assert_near(added[31 * 32], (2f32.sqrt() - 1.0) / 3.0, 0.06);
    assert!(added[..32] == [0.0; 32] && added[8 * 32 + 15] > 0.04);
}
