//! The uber-shader against specialised shader variants, and Vulkan against GL.

use std::time::{Duration, Instant};

use cookhouse_fixtures::glb::{matte, plain, with_extensions};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_settings::{RenderPath, ShaderVariants};
use glam::{Affine3A, DVec3};
use serde_json::json;

use crate::assets::folder_with_model;
use crate::picture::count_differing;
use crate::stage::{MODEL, aim_at_origin, next_frame, play, screenshot_from};

const LIGHTS: &str = "environment.intensity = 1
light = [{ kind = 'directional', direction = [-1, -1, -1], intensity = 3 },
         { kind = 'point', position = [-1, 1, 2], intensity = 4, range = 6, shadows = true }]";

/// Returns a ball in five bands, each of which needs a different shader variant.
fn banded_ball() -> Folder {
    let mut cut_out = plain([0.9; 3], 0.0, 0.5);
    cut_out["alphaMode"] = json!("MASK");
    cut_out["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    // The ball has no texture coordinates, so this offset picks one opaque texel.
    cut_out["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [0.25, 0.5] } });
    let mut metal = plain([0.8, 0.5, 0.2], 1.0, 0.5);
    metal["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(0.1);
    let film = json!({ "iridescence": { "iridescenceFactor": 1 }, "anisotropy": { "anisotropyStrength": 0.7 } });
    let coat = json!({ "clearcoat": { "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3 }, "sheen": { "sheenColorFactor": [0, 1, 0] } });
    let unlit = with_extensions(matte([0.2, 0.2, 0.6]), json!({ "unlit": {} }));
    let materials = [
        cut_out,
        metal,
        with_extensions(plain([0.5; 3], 1.0, 0.4), film),
        with_extensions(matte([0.5, 0.1, 0.1]), coat),
        unlit,
    ];
    let ball = shapes::split_into_parts(shapes::sphere(8), |point| {
        (point.y * 2.5 + 2.5).clamp(0.0, 4.0) as u32
    });
    folder_with_model(
        &ball,
        &materials,
        &[png(8, 8, |x, _| [255, 128, 0, if x < 4 { 255 } else { 0 }])],
    )
}

#[test]
fn the_uber_shader_draws_the_same_picture_until_the_variants_are_ready() {
    let mut player = play(
        &banded_ball(),
        &[MODEL, LIGHTS, "player.render.variants = 'never'"],
    );
    for path in [RenderPath::Forward, RenderPath::Deferred] {
        player.settings.render.path = path;
        player.settings.render.variants = ShaderVariants::Never;
        let uber = screenshot_from(&mut player, DVec3::Z * 3.0).picture;
        assert!(player.stats().uber_draws >= 5);
        player.settings.render.variants = ShaderVariants::Background;
        aim_at_origin(&mut player, DVec3::Z * 3.0);
        let start = Instant::now();
        loop {
            assert_eq!(count_differing(&uber, &next_frame(&mut player), 2), 0);
            if player.stats().uber_draws == 0 {
                break;
            }
            assert!(
                start.elapsed() < Duration::from_secs(600),
                "the variants never arrive"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn vulkan_and_gl_draw_the_same_picture() {
    use crate::program::{pictures_on_vulkan_and_gl, run_player};
    use crate::stage::cook_scene;

    let folder = banded_ball();
    cook_scene(
        &folder,
        &[
            MODEL,
            LIGHTS,
            "player.shadow = { resolution = 256, lamp_resolution = 128 }",
        ],
    );
    let [vulkan, gl] = pictures_on_vulkan_and_gl(&folder);
    let only_background = vec![vulkan[0]; vulkan.len()];
    assert!(
        count_differing(&vulkan, &only_background, 40) > 1000,
        "the ball is in the picture"
    );
    let differing = count_differing(&vulkan, &gl, 4);
    assert!(differing < 10, "{differing} pixels differ");
    run_player(&folder, "a.pack --headless --backend metal").assert_exit(1, &["no usable"]);
}

/// A scene of four rings, with skin, hair, parallax-mapped and plain materials. It also has probes,
/// a decal and lens effects.
const RINGS_WITH_FINISHES: &str = "model = [
    { source = 'model.glb', position = [-1, 1, 0], materials = [{ subsurface = [0.02, 0.01, 0] }] },
    { source = 'model.glb', position = [1, 1, 0], materials = [{ hair = {} }] },
    { source = 'model.glb', position = [-1, -1, 0], materials = [{ relief = { map = '0.png', depth = 0.1 } }] },
    { source = 'model.glb', position = [1, -1, 0] }]
decal = [{ map = '0.png', position = [1, -1, 0], size = [2, 2, 3] }]
probe_volume = [{ min = [-3, -3, -2], max = [3, 3, 2], spacing = 1.5 }]
cook.texture.array_size = 16
player = { shadow.resolution = 256, shadow.lamp_resolution = 128, lens = { aperture = 1, focus = 1, flare = 0.1 }, film.contrast = 1.2 }";

#[test]
fn material_finishes_match_across_paths_shader_variants_and_apis() {
    let transform = Affine3A::from_rotation_x(1.2) * Affine3A::from_scale([0.7; 3].into());
    let ring = shapes::transformed(shapes::torus(16), transform);
    let ramp = png(16, 16, |x, _| [16 * x as u8, 128, 0, 255]);
    let folder = folder_with_model(&ring, &[plain([0.6; 3], 0.0, 0.4)], &[ramp]);
    let mut player = play(&folder, &[RINGS_WITH_FINISHES, LIGHTS]);
    let deferred = screenshot_from(&mut player, DVec3::Z * 5.0).picture;
    player.settings.render.path = RenderPath::Forward;
    player.settings.render.variants = ShaderVariants::Never;
    let forward_uber = screenshot_from(&mut player, DVec3::Z * 5.0).picture;
    assert!(count_differing(&deferred, &forward_uber, 3) < 20);
    #[cfg(target_os = "linux")]
    crate::program::assert_gl_matches_vulkan(&folder, 12, 60);
}
