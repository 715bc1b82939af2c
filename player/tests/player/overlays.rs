//! Overlays, which are masked layers and UV-space decals from the scene's image array.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::images::png;
use glam::Vec3;

use crate::assets::square_model;
use crate::picture::{assert_color, samples};
use crate::stage::{FRONT_CAMERA, play, square_screenshot};

#[test]
fn masked_layers_and_uv_decals_blend_over_only_their_instance() {
    let folder = square_model(matte([1.0, 0.0, 0.0]));
    let mask = png(6, 2, |x, _| {
        if x < 3 {
            [64, 64, 64, 255]
        } else {
            [0, 0, 0, 255]
        }
    });
    folder.write("mask.png", mask);
    folder.write("sign.png", png(32, 32, |_, _| [0, 0, 255, 255]));
    // A second placement of the same model, without overlays, hides everything below Y = -0.5.
    let models = "model = [{ source = 'model.glb', overlays = [
            { mask = 'mask.png', color = [0, 1, 0] },
            { map = 'sign.png', corner = [0.25, 0], size = [0.75, 0.5], repeat = false, opacity = 0.5 }] },
        { source = 'model.glb', position = [0, -1.5, 0.1] }]";
    for path in ["deferred", "forward"] {
        let path = format!("player.render.path = '{path}'");
        let mut player = play(
            &folder,
            &[
                FRONT_CAMERA,
                models,
                "environment.intensity = 1",
                "cook.texture.array_size = 20",
                &path,
            ],
        );
        assert_eq!(player.world().scene().images.len(), 2);
        // The array's size is rounded up to a power of two.
        let (texture, _) = player.pack().texture(0).unwrap();
        assert_eq!(texture.shape.width, 32);

        for (point, radiance) in samples(&square_screenshot(&mut player)) {
            if point.x.abs() > 0.5 && point.y != 0.0 {
                let green_weight = if point.x < 0.0 && point.y > -0.5 {
                    0.25
                } else {
                    0.0
                };
                let blue_weight = if point.x > -0.5 && point.y > 0.0 {
                    0.5
                } else {
                    0.0
                };
                let expected = Vec3::X
                    .lerp(Vec3::Y, green_weight)
                    .lerp(Vec3::Z, blue_weight);
                assert_color(radiance, expected, 0.03);
            }
        }
    }
}
