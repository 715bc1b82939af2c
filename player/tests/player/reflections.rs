//! Reflections and bounced light from the screen, and reflection probes.

use cookhouse_fixtures::glb::{glb, layered, matte, plain};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::path_tracer::glowing;
use crate::stage::{
    SIZE, apply_settings, assert_color, center_radiance, folder_with_model, next_frame, play,
    rays_along, screenshot_along,
};

const EYE: Vec3 = Vec3::new(0.3, 1.0, 3.0);

/// A floor at Y = 0 under a blue sky, and a red square of 4 nits in the plane Z = -1, from Y = 0.2 to 1.2.
fn showroom(floor: Value, line: &str) -> Player {
    let folder: Folder = folder_with_model(&shapes::square(), &[floor], &[]);
    folder.write(
        "sign.glb",
        glb(
            &shapes::square(),
            &[glowing([0.0; 3], [1.0, 0.0, 0.0], 4.0)],
            &[],
        ),
    );
    let models = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 3 },
        { name = 'sign', source = 'sign.glb', position = [0, 0.7, -1], scale = 0.5 }]";
    play(
        &folder,
        &[
            models,
            "environment.color = [0, 0, 1]",
            "player.exposure.ev100 = 2",
            line,
        ],
    )
}

/// Asserts that the floor shows this share of the sign just where its mirror image lies, and elsewhere of the sky.
#[track_caller]
fn assert_mirrored(player: &mut Player, along: Vec3, share: impl Fn(Vec3) -> f32) {
    let mut seen = 0;
    for (ray, _, got) in rays_along(player, EYE.as_dvec3(), along, 30.0) {
        let image = EYE + ray * (-1.0 - EYE.z) / ray.z;
        let foot = EYE - ray * EYE.y / ray.y;
        let off = (image - Vec3::new(0.0, -0.7, -1.0)).abs().max_element() - 0.5;
        if ray.y < 0.0 && foot.z > -1.0 && off.abs() > 0.11 {
            seen += u32::from(off < 0.0);
            assert_color(
                got,
                if off < 0.0 { Vec3::X * 4.0 } else { Vec3::Z } * share(ray),
                0.06,
            );
        }
    }
    assert!(seen > 300, "{seen}");
}

#[test]
fn a_mirror_floor_puts_a_reflection_where_geometry_says_on_both_paths_and_in_a_coat() {
    let mut player = showroom(
        plain([1.0; 3], 1.0, 0.0),
        "player.reflections.screen = true",
    );
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        assert_mirrored(&mut player, Vec3::new(-0.3, -0.85, -4.0), |_| 1.0);
    }
    let coated = layered(
        matte([0.0; 3]),
        json!({ "clearcoat": { "clearcoatFactor": 1 } }),
    );
    let mut player = showroom(coated, "player.reflections.screen = true");
    assert_mirrored(&mut player, Vec3::new(-0.3, -0.85, -4.0), |ray| {
        0.04 + 0.96 * (1.0 + ray.y).powi(5)
    });
}

#[test]
fn a_rough_floor_spreads_the_reflection_without_noise_and_past_its_limit_shows_the_sky() {
    let mut player = showroom(
        plain([1.0; 3], 1.0, 0.3),
        "player.reflections.screen = true",
    );
    let row = |player: &mut Player| {
        let shot = screenshot_along(
            player,
            DVec3::new(0.0, 1.0, 3.0),
            Vec3::new(0.0, -1.0, -4.0),
            40.0,
        );
        Vec::from_iter(shot.radiance[44 * 65..][32..65].iter().map(|own| own[0]))
    };
    let spread = row(&mut player);
    let blurred = spread
        .iter()
        .filter(|&&red| (0.1..0.9).contains(&(red / spread[0])))
        .count();
    assert!(
        spread[0] > 2.0 && blurred >= 3 && spread.is_sorted_by(|a, b| *b < a + 0.25),
        "{spread:?}"
    );
    apply_settings(&mut player, "reflections.max_roughness=0.25");
    assert!(row(&mut player).iter().all(|&red| red == 0.0));
}

const PROBE: &str =
    "reflection_probe = [{ position = [-0.4, 0.9, 0.5], min = [-3, -0.9, -1.5], max = [3, 3, 3] }]";

#[test]
fn a_probe_shows_what_is_off_screen_where_its_box_says_and_takes_it_again_in_time() {
    let mut player = showroom(plain([1.0; 3], 1.0, 0.0), PROBE);
    // The sign is above the picture, so the screen has nothing to add.
    let down = Vec3::new(-0.3, -2.1, -4.0);
    for settings in [
        "render.path=forward",
        "render.path=deferred reflections.screen=true",
    ] {
        apply_settings(&mut player, settings);
        assert_mirrored(&mut player, down, |_| 1.0);
    }
    let sign = player.world().find("sign").unwrap();
    player
        .world_mut()
        .set_transform(sign, Transform::at(DVec3::Y * 50.0));
    let mut is_red_after = |seconds| {
        player.advance(seconds).unwrap();
        (0..8).map(|_| next_frame(&mut player)).last().unwrap()
            [(SIZE[0] * (SIZE[1] / 2 - 8) + SIZE[0] / 2) as usize][0]
            > 128
    };
    assert_eq!([is_red_after(5.0), is_red_after(6.0)], [true, false]);
}

#[test]
fn the_smallest_probe_counts_and_fades_into_the_next_over_its_blend() {
    // One sees only the sky. The other stands within a glowing box, far above its own floor.
    let folder = folder_with_model(&shapes::square(), &[plain([1.0; 3], 1.0, 0.0)], &[]);
    let mut shade = glowing([0.0; 3], [1.0, 0.0, 0.0], 1.0);
    shade["doubleSided"] = true.into();
    folder.write("shade.glb", glb(&shapes::cube(), &[shade], &[]));
    let models = "model = [{ source = 'model.glb', rotation = [-90, 0, 0], scale = 9 }, { source = 'shade.glb', position = [0, 9, 0], scale = 0.1 }]";
    let probes =
        "reflection_probe = [{ position = [6, 1, 0], min = [-19, -2, -19], max = [19, 19, 19] },
        { position = [0, 9, 0], min = [-1, -10, -1], max = [1, 1, 1], blend = 2 }]";
    let mut player = play(
        &folder,
        &[
            models,
            probes,
            "environment.color = [0, 0, 1]",
            "player.reflections.probe_size = 32",
        ],
    );
    for (x, red) in [(0.5, 1.0), (1.5, 0.75), (2.5, 0.25), (3.5, 0.0)] {
        assert_color(
            center_radiance(&screenshot_along(
                &mut player,
                DVec3::new(x, 1.0, 1.0),
                Vec3::new(0.0, -1.0, -1.0),
                2.0,
            )),
            [red, 0.0, 1.0 - red],
            0.02,
        );
    }
    apply_settings(&mut player, "reflections.probes=false");
    assert_color(
        center_radiance(&screenshot_along(
            &mut player,
            DVec3::ONE,
            Vec3::NEG_ONE,
            2.0,
        )),
        Vec3::Z,
        0.01,
    );
}

#[test]
fn a_wall_on_screen_gives_the_floor_its_form_factor_of_light_and_takes_as_much_of_the_sky() {
    let mut player = showroom(
        matte([1.0; 3]),
        "player.gi = { screen = true, rays = 8, radius = 0.8 }",
    );
    let wall = Transform::Trs {
        translation: DVec3::ZERO,
        rotation: Default::default(),
        scale: DVec3::splat(3.0),
    };
    let sign = player.world().find("sign").unwrap();
    player.world_mut().set_transform(sign, wall);
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        let eye = Vec3::new(0.0, 2.0, 2.0);
        for (ray, _, got) in
            rays_along(&mut player, eye.as_dvec3(), Vec3::NEG_ONE.with_x(0.0), 40.0)
        {
            // The rays that reach the wall fill a segment of the unit disc.
            let foot = eye - ray * eye.y / ray.y;
            let cosine = (foot.z / 0.8).min(1.0);
            let share =
                (cosine.acos() - cosine * (1.0 - cosine * cosine).sqrt()) / std::f32::consts::PI;
            if ray.y < 0.0 && foot.z > 0.2 && foot.x.abs() < 0.3 {
                assert!(
                    Vec3::new(got.x / 4.0, share, 1.0 - got.z)
                        .abs_diff_eq(Vec3::splat(share), 0.08),
                    "{got} at {foot}"
                );
            }
        }
    }
}

#[test]
fn with_every_effect_off_the_frame_has_only_its_plain_passes_and_each_adds_its_own() {
    let mut player = showroom(
        plain([1.0; 3], 1.0, 0.2),
        "light = [{ kind = 'point', position = [0, 1, 0], intensity = 1 }]",
    );
    let plain = [
        "froxels",
        "select",
        "gbuffer",
        "depth pyramid",
        "select late",
        "gbuffer late",
        "depth pyramid late",
        "lighting",
        "tone",
    ];
    let defaults = player.settings.clone();
    for (settings, added) in [
        ("", ""),
        ("shadow.enabled=true shadow.contact=1", "nearest depths"),
        (
            "gi.screen=true",
            "nearest depths,ssgi,ssgi accumulate,ssgi denoise,keep light",
        ),
        (
            "reflections.screen=true",
            "nearest depths,ssr,ssr accumulate,ssr denoise,keep light",
        ),
        ("lens.aperture=2", "blur circles,bokeh tiles,bokeh,focus"),
        ("lens.shutter=0.01", "velocities,motion tiles,motion blur"),
        ("lens.flare=0.1", "flare source,flare"),
        ("render.transparency=moments film.grain=0.1", ""),
    ] {
        player.settings = defaults.clone();
        apply_settings(&mut player, settings);
        player.advance(0.01).unwrap();
        next_frame(&mut player);
        let (own, more): (Vec<_>, Vec<_>) = player
            .stats()
            .passes
            .into_iter()
            .partition(|pass| plain.contains(pass));
        assert_eq!((own, more.join(",")), (plain.into(), added.into()));
    }
}
