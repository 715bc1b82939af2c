//! Images that are sampled without filtering, from a source file to radiance.

use cookhouse_fixtures::glb::{Glb, matte};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::{Folder, shapes};
use glam::Vec3;
use serde_json::json;

use crate::picture::samples;
use crate::stage::{FRONT_CAMERA, MODEL, SIDE, render_scene};

/// Renders `image` as an unlit cut-out that fills the picture, and returns each pixel's radiance.
fn render_unfiltered(image: Vec<u8>) -> Vec<Vec3> {
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material["alphaMode"] = json!("MASK");
    material["extensions"] = json!({ "KHR_materials_unlit": {} });
    const NEAREST: u32 = 9728;
    let mut model = Glb::of(&shapes::square(), &[material], &["art.png"]);
    model.document["samplers"] = json!([{ "magFilter": NEAREST }]);
    model.document["textures"][0]["sampler"] = json!(0);
    let folder = Folder::default();
    folder
        .write("model.glb", model.bytes())
        .write("art.png", image);
    samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL]))
        .map(|(_, radiance)| radiance)
        .collect()
}

#[test]
fn an_odd_sized_unfiltered_image_shows_each_texel_exactly() {
    // Any block of 4×4 has all eight corners of the colour cube, which no block-compressed format
    // can represent.
    let corner = |x: u32, y: u32| [1, 2, 4].map(|bit| (x + 3 * y) & bit != 0);
    let picture = render_unfiltered(png(SIDE, SIDE, |x, y| {
        let [red, green, blue] = corner(x, y).map(|on| u8::from(on) * 255);
        [red, green, blue, 255]
    }));
    // Texel 7 has all three bits set, so it is white.
    let white = picture[7].x;
    for (index, radiance) in (0..).zip(picture) {
        let expected = Vec3::from(corner(index % SIDE, index / SIDE).map(f32::from));
        assert!(
            (radiance / white).abs_diff_eq(expected, 0.02),
            "{radiance} at {index}"
        );
    }
}

#[test]
fn transparent_texels_do_not_bleed_into_a_minified_sprite() {
    let picture = render_unfiltered(png(81, 81, |x, _| {
        if x % 3 == 0 {
            [255, 0, 0, 0]
        } else {
            [0, 255, 0, 255]
        }
    }));
    assert!(picture.iter().filter(|radiance| radiance.y > 0.0).count() > picture.len() / 2);
    assert!(
        picture
            .iter()
            .all(|radiance| radiance.x <= 0.01 * radiance.y)
    );
}
