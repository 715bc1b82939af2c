//! Cooks a small scene and plays it.

use std::sync::LazyLock;

use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, Mesh, shapes};
use cookhouse_player::formats::settings::Settings;
use cookhouse_player::{CameraChoice, Gpu, Player, Screenshot};
use glam::{DVec3, Vec3};
use serde_json::Value;

/// The side of a test picture. It is odd, so that a pixel lies on the axis.
pub(crate) const SIDE: u32 = 65;

/// A camera on +Z that sees from -1 to 1 in X and Y.
pub(crate) const FRONT_CAMERA: &str = "camera = [{ position = [0, 0, 5], height = 2 }]";

/// The model of [`with_model`], at the origin.
pub(crate) const MODEL: &str = "model = [{ source = 'model.glb' }]";

/// The picture and the field of view of [`look_from`].
pub(crate) const SIZE: [u32; 2] = [192, 128];
pub(crate) const FOV: f32 = 0.9;

pub(crate) const NO_CULLING: &str =
    "player.culling = { frustum = false, cone = false, occlusion = false }";

/// Effects are off unless a scene asks for them, so that each pixel has one answer.
const BARE: [(&str, &str); 5] = [
    ("render.variants", "wait"),
    ("render.antialiasing", "none"),
    ("ao.method", "none"),
    ("bloom.intensity", "0"),
    ("shadow.enabled", "false"),
];

/// One device for all tests, so each shader compiles once.
static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// A folder with `model.glb`, whose textures are `0.png`, `1.png` and so on.
pub(crate) fn folder_with_model(mesh: &Mesh, materials: &[Value], images: &[Vec<u8>]) -> Folder {
    let folder = Folder::default();
    let names: Vec<String> = (0..images.len())
        .map(|index| format!("{index}.png"))
        .collect();
    for (name, image) in names.iter().zip(images) {
        folder.write(name, image);
    }
    folder.write(
        "model.glb",
        glb(
            mesh,
            materials,
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
        ),
    );
    folder
}

/// A model of 43,200 triangles in two parts.
pub(crate) fn rock() -> Folder {
    static ROCK: LazyLock<Mesh> =
        LazyLock::new(|| shapes::in_parts(shapes::boulder(60), |p| u32::from(p.y > 0.3)));
    folder_with_model(&ROCK, &[matte([0.7; 3]), matte([0.3; 3])], &[])
}

/// Cooks `input` into `a.pack`, and opens that.
#[track_caller]
pub(crate) fn play_file(folder: &Folder, input: &str) -> Player {
    let options = BuildOptions::new(
        vec![folder.path(input)],
        folder.path("a.pack"),
        folder.path("cache"),
    );
    assert_eq!(build(&options, |_| {}).unwrap().failed, [""; 0]);
    let mut player = Player::open(&GPU, &options.output, &[]).unwrap();
    let chosen = player.pack().manifest().scene.settings.clone();
    for (key, value) in BARE
        .into_iter()
        .filter(|(key, _)| chosen.iter().all(|own| own.0 != *key))
    {
        player.settings.set(key, value).unwrap();
    }
    player
}

/// Plays the scene file that has these lines.
#[track_caller]
pub(crate) fn play(folder: &Folder, lines: &[&str]) -> Player {
    play_file(
        folder.write("a.scene.toml", lines.join("\n")),
        "a.scene.toml",
    )
}

#[track_caller]
pub(crate) fn render_scene(folder: &Folder, lines: &[&str]) -> Screenshot {
    play(folder, lines).screenshot([SIDE; 2]).unwrap()
}

/// Points the camera at the origin.
pub(crate) fn aim_at_origin(player: &mut Player, eye: DVec3) {
    player.camera = CameraChoice::LookAt {
        eye,
        target: DVec3::ZERO,
    };
    player.fov_y = Some(FOV);
}

pub(crate) fn screenshot_from(player: &mut Player, eye: DVec3) -> Screenshot {
    aim_at_origin(player, eye);
    player.screenshot(SIZE).unwrap()
}

/// Changes settings, given as `KEY=VALUE` with spaces between them.
#[track_caller]
pub(crate) fn apply_settings(player: &mut Player, assignments: &str) {
    for assignment in assignments.split_whitespace() {
        player.settings.assign(assignment).unwrap();
    }
}

/// A square picture from `eye` along a direction, over this many degrees.
pub(crate) fn screenshot_along(
    player: &mut Player,
    eye: DVec3,
    along: Vec3,
    degrees: f32,
) -> Screenshot {
    player.camera = CameraChoice::LookAt {
        eye,
        target: eye + along.as_dvec3(),
    };
    player.fov_y = Some(degrees.to_radians());
    player.screenshot([SIDE; 2]).unwrap()
}

/// For each pixel of such a picture: its ray, its solid angle, and its radiance.
pub(crate) fn rays_along(
    player: &mut Player,
    eye: DVec3,
    along: Vec3,
    degrees: f32,
) -> Vec<(Vec3, f32, Vec3)> {
    let shot = screenshot_along(player, eye, along, degrees);
    let half = (degrees.to_radians() / 2.0).tan();
    let turn = player.viewpoint(shot.size).unwrap().rotation.as_quat();
    let ray = |(point, radiance): (Vec3, Vec3)| {
        let (ray, length) = (point * half - Vec3::Z).normalize_and_length();
        (
            turn * ray,
            (2.0 * half / SIDE as f32).powi(2) / length.powi(3),
            radiance,
        )
    };
    samples(&shot).map(ray).collect()
}

/// The picture of the very next frame, in which nothing settles.
pub(crate) fn next_frame(player: &mut Player) -> Vec<[u8; 4]> {
    let target = GPU
        .target("", wgpu::TextureFormat::Rgba8Unorm, SIZE)
        .unwrap();
    player
        .render(&target.create_view(&Default::default()))
        .unwrap();
    GPU.read_texture(&target).unwrap()
}

/// The pixels in which some channel differs by more than `codes`.
pub(crate) fn count_differing(a: &[[u8; 4]], b: &[[u8; 4]], codes: u8) -> usize {
    a.iter()
        .zip(b)
        .filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > codes))
        .count()
}

/// For each pixel under [`FRONT`], the point that it sees in the plane Z = 0, and its radiance.
pub(crate) fn samples(shot: &Screenshot) -> impl Iterator<Item = (Vec3, Vec3)> {
    let along = |pixel: u32| (pixel as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0;
    let point = move |index: u32| Vec3::new(along(index % SIDE), -along(index / SIDE), 0.0);
    (0..)
        .map(point)
        .zip(shot.radiance.iter().map(|texel| Vec3::from_slice(texel)))
}

/// The radiance on the axis.
pub(crate) fn center_radiance(shot: &Screenshot) -> Vec3 {
    Vec3::from_slice(&shot.radiance[shot.radiance.len() / 2])
}

/// The share of the picture that geometry covers.
pub(crate) fn coverage(shot: &Screenshot) -> f32 {
    shot.radiance.iter().map(|texel| texel[3]).sum::<f32>() / shot.radiance.len() as f32
}

/// Asserts that no channel is off by more than `share` of the largest that is wanted.
#[track_caller]
pub(crate) fn assert_color(got: Vec3, wanted: impl Into<Vec3>, share: f32) {
    let wanted = wanted.into();
    assert!(
        got.abs_diff_eq(wanted, share * wanted.max_element() + 1e-4),
        "got {got}, wanted {wanted}"
    );
}
