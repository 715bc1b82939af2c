//! Layers and decals from the scene's image array.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::shapes;
use glam::Vec3;

use crate::stage::{FRONT_CAMERA, SIDE, assert_color, folder_with_model, play, samples};

#[test]
fn a_masked_layer_and_a_decal_cover_their_own_shares_of_one_placement() {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0, 0.0, 0.0])], &[]);
    folder.write(
        "mask.png",
        png(6, 2, |x, _| {
            if x < 3 {
                [64, 64, 64, 255]
            } else {
                [0, 0, 0, 255]
            }
        }),
    );
    folder.write("sign.png", png(32, 32, |_, _| [0, 0, 255, 255]));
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
        assert_eq!(player.pack().texture(0).unwrap().0.shape.width, 32);
        for (point, radiance) in samples(&player.screenshot([SIDE; 2]).unwrap()) {
            let masked = Vec3::X.lerp(
                Vec3::Y,
                if point.x < 0.0 && point.y > -0.5 {
                    0.25
                } else {
                    0.0
                },
            );
            if point.x.abs() > 0.5 && point.y != 0.0 {
                assert_color(
                    radiance,
                    masked.lerp(
                        Vec3::Z,
                        if point.x > -0.5 && point.y > 0.0 {
                            0.5
                        } else {
                            0.0
                        },
                    ),
                    0.03,
                );
            }
        }
    }
}
