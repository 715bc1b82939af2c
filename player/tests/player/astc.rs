//! A mobile pack, drawn by an adapter that may have no ASTC.

use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::images::{clouds, png};
use cookhouse_fixtures::measure::psnr;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::{Gpu, Player};
use serde_json::json;

use crate::stage::{FRONT_CAMERA, GPU, MODEL, cook_file, render_scene, square_screenshot};

#[test]
fn astc_textures_of_every_role_draw_as_uncompressed_ones_do() {
    let folder = Folder::default();
    let mut material = plain([1.0; 3], 0.0, 1.0);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({ "index": 0 });
    material["normalTexture"] = json!({ "index": 1 });
    let bumps = |x, y| {
        let [red, green, ..] = clouds(y, x);
        [red / 2 + 64, green / 2 + 64, 240, 255]
    };
    folder
        .write(
            "model.glb",
            glb(&shapes::square(), &[material], &["a.png", "b.png"]),
        )
        .write("a.png", png(200, 136, clouds))
        .write("b.png", png(200, 136, bumps));
    let sun = "light = [{ kind = 'directional', direction = [1, -1, -1], intensity = 3 }]";
    let picture = |settings: &str| {
        folder.write("cookhouse.toml", format!("[cook.texture]\n{settings}"));
        let shot = render_scene(&folder, &[MODEL, FRONT_CAMERA, sun]);
        shot.picture.into_flattened()
    };
    let plain = picture("format = 'uncompressed'");
    for block in ["auto", "6x6"] {
        let astc = picture(&format!("family = 'astc'\nastc_block = '{block}'"));
        assert_ne!(astc, plain);
        let decibels = psnr(astc.into_iter().zip(plain.iter().copied()));
        assert!(decibels > 36.0, "{block}: {decibels}");
    }
}

#[test]
fn a_device_without_bc_draws_a_mobile_pack_and_refuses_a_desktop_one() {
    let adapter = GPU.adapter().clone();
    let mut descriptor = Gpu::device_descriptor(&adapter).unwrap();
    descriptor
        .required_features
        .remove(wgpu::Features::TEXTURE_COMPRESSION_BC);
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let gpu = Gpu::from_device(adapter, device, queue).unwrap();

    let folder = Folder::default();
    let mut material = plain([1.0; 3], 0.0, 1.0);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    folder
        .write("model.glb", glb(&shapes::square(), &[material], &["a.png"]))
        .write("a.png", png(200, 136, clouds));
    let open = |gpu: &Gpu| Player::open(gpu, &folder.path("a.pack"), &[]);
    cook_file(&folder, "model.glb");
    let error = open(&gpu).err().unwrap().to_string();
    assert!(
        error.contains("a.pack") && error.contains("--target mobile"),
        "{error}"
    );

    folder.write("cookhouse.toml", "cook.texture.family = 'astc'");
    cook_file(&folder, "model.glb");
    let picture = |gpu: &Gpu| square_screenshot(&mut open(gpu).unwrap()).picture;
    assert!(picture(&gpu) == picture(&GPU));
}
