//! Contact shadows, moment shadow maps, and shadows of what light passes through.

use cookhouse_fixtures::glb::{glb, layered, matte, plain};
use cookhouse_fixtures::shapes;
use glam::Vec3;
use serde_json::{Value, json};

use crate::lighting::white_wall;
use crate::stage::{FRONT_CAMERA, SIDE, apply_settings, assert_color, play, samples};

const SUN: &str = "kind = 'directional', direction = [1, 0, -1], intensity = 10";
const LAMP: &str = "kind = 'point', position = [-20, 0, 20], intensity = 10000";

/// Along the wall's middle row, where no caster hides it: X, and the share of the light that `settings` leave.
/// Each caster is a square from X = -0.8 to -0.4, or a block, at some height.
fn shares(light: &str, casters: &[(Value, f32)], settings: &str) -> Vec<(f32, Vec3)> {
    let folder = white_wall();
    let mut models = String::from("model = [{ source = 'model.glb' }");
    for (index, (material, height)) in casters.iter().enumerate() {
        let (mesh, depth) = if *height == 0.0 {
            (shapes::cube(), 0.4)
        } else {
            (shapes::square(), 1.0)
        };
        folder.write(
            &format!("{index}.glb"),
            glb(&mesh, std::slice::from_ref(material), &[]),
        );
        models += &format!(
            ", {{ source = '{index}.glb', position = [-0.6, 0, {height}], scale = [0.2, 0.5, {depth}] }}"
        );
    }
    let mut player = play(
        &folder,
        &[
            FRONT_CAMERA,
            &(models + "]"),
            &format!("light = [{{ {light} }}]"),
        ],
    );
    let open = player.screenshot([SIDE; 2]).unwrap();
    apply_settings(
        &mut player,
        &format!("shadow.enabled=true shadow.resolution=1024 {settings}"),
    );
    let shaded = player.screenshot([SIDE; 2]).unwrap();
    let pairs = samples(&open)
        .zip(samples(&shaded))
        .filter(|((point, _), _)| point.y == 0.0 && point.x > -0.36);
    pairs
        .map(|((point, open), (_, shaded))| (point.x, shaded / open))
        .collect()
}

#[track_caller]
fn assert_shadow(shares: &[(f32, Vec3)], [from, to]: [f32; 2], wanted: Vec3) {
    for &(x, share) in shares
        .iter()
        .filter(|own| (own.0 - from).abs().min((own.0 - to).abs()) > 0.07)
    {
        assert_color(
            share + 1.0,
            1.0 + if (from..to).contains(&x) {
                wanted
            } else {
                Vec3::ONE
            },
            0.02,
        );
    }
}

#[test]
fn a_block_on_screen_shadows_lights_without_maps_as_far_as_geometry_and_the_setting_say() {
    let block = [(matte([1.0; 3]), 0.0)];
    for (light, path) in [(SUN, "deferred"), (LAMP, "deferred"), (LAMP, "forward")] {
        let light = format!("{light}, shadows = false");
        assert_shadow(
            &shares(
                &light,
                &block,
                &format!("shadow.contact=1.2 render.path={path}"),
            ),
            [-0.5, 0.0],
            Vec3::ZERO,
        );
    }
    assert_shadow(&shares(LAMP, &block, ""), [-0.5, 0.0], Vec3::ONE);
    assert!(
        shares(LAMP, &block, "shadow.contact=0.2")
            .iter()
            .all(|own| own.0 < -0.2 || own.1.x > 0.99)
    );
}

#[test]
fn moments_give_a_shadow_its_place_and_do_not_bleed_where_casters_overlap() {
    // The upper one's edge falls within the lower one's shadow, where two moments would let light through.
    let casters = [(matte([1.0; 3]), 0.6), (matte([1.0; 3]), 0.85)];
    assert_shadow(
        &shares(SUN, &casters, "shadow.filter=moments"),
        [-0.2, 0.45],
        Vec3::ZERO,
    );
    let spot = "kind = 'spot', position = [-8, 0, 8], direction = [1, 0, -1], outer_angle = 15, intensity = 1000, shadows = true";
    assert_shadow(
        &shares(
            spot,
            &casters,
            "shadow.filter=moments shadow.lamp_resolution=1024",
        ),
        [-0.216, 0.503],
        Vec3::ZERO,
    );
    let edge = |filter| {
        let shares = shares(
            SUN,
            &casters,
            &format!("shadow.resolution=128 shadow.cascades=1 shadow.filter={filter}"),
        );
        shares
            .iter()
            .filter(|own| (0.1..0.9).contains(&own.1.x))
            .count()
    };
    assert!(edge("moments") > edge("pcf"));
}

#[test]
fn translucent_casters_multiply_the_light_by_what_each_lets_through() {
    let glass = layered(
        plain([0.9, 0.5, 0.1], 0.0, 0.0),
        json!({ "transmission": { "transmissionFactor": 1 } }),
    );
    let mut veil = matte([1.0; 3]);
    (
        veil["alphaMode"],
        veil["pbrMetallicRoughness"]["baseColorFactor"][3],
    ) = ("BLEND".into(), 0.4.into());
    let tint = Vec3::new(0.9, 0.5, 0.1) * 0.96;
    let casters = [(glass, 0.6), (veil, 0.61)];
    assert_shadow(&shares(SUN, &casters[..1], ""), [-0.2, 0.2], tint);
    assert_shadow(
        &shares(SUN, &casters, "render.path=forward"),
        [-0.2, 0.2],
        tint * 0.6,
    );
    assert_shadow(
        &shares(
            &format!("{LAMP}, shadows = true"),
            &casters,
            "shadow.lamp_resolution=2048",
        ),
        [-0.2, 0.2],
        tint * 0.6,
    );
    assert_shadow(
        &shares(SUN, &casters, "shadow.translucent=false"),
        [-0.2, 0.2],
        Vec3::ONE,
    );
    // Glass behind the wall leaves it alone.
    assert_shadow(
        &shares(SUN, &[(casters[0].0.clone(), -0.6)], ""),
        [-0.2, 0.2],
        Vec3::ONE,
    );
}
