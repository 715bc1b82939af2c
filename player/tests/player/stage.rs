//! The harness: it cooks a small scene, opens the pack in a player, and takes screenshots.
//!
//! To play a scene is to cook it and open it. A scene line is a line of TOML for the scene file. A
//! screenshot holds both the tone-mapped 8-bit `picture` and the linear `radiance`.

use std::sync::LazyLock;

use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::Folder;
use cookhouse_player::formats::scene::{Camera, Projection, Transform};
use cookhouse_player::world::Viewpoint;
use cookhouse_player::{CameraChoice, Gpu, Player, Screenshot};
use cookhouse_settings::Settings;
use glam::{DVec3, Vec3};

use crate::picture::{Pixel, center_radiance, samples};

/// The side of a square test picture, in pixels. It is odd, so that one pixel lies on the view
/// axis.
pub(crate) const SIDE: u32 = 65;

/// The size of the pictures of [`screenshot_from`] and [`next_frame`], in pixels.
pub(crate) const SIZE: [u32; 2] = [192, 128];

/// The vertical field of view that [`aim_at_origin`] sets, in radians.
pub(crate) const FOV: f32 = 0.9;

/// A scene line for an orthographic camera on +Z that sees from -1 to 1 in X and Y.
pub(crate) const FRONT_CAMERA: &str = "camera = [{ position = [0, 0, 5], height = 2 }]";

/// A scene line that places `model.glb` at the origin.
pub(crate) const MODEL: &str = "model = [{ source = 'model.glb' }]";

/// A scene line that turns off frustum, normal cone and occlusion culling.
pub(crate) const NO_CULLING: &str =
    "player.culling = { frustum = false, cone = false, occlusion = false }";

/// Effects are off unless a scene asks for them, so that each pixel has one right answer.
const TEST_DEFAULTS: [(&str, &str); 5] = [
    ("render.variants", "wait"),
    ("render.antialiasing", "none"),
    ("ao.method", "none"),
    ("bloom.intensity", "0"),
    ("shadow.enabled", "false"),
];

/// All tests share one device, so that each shader compiles once.
pub(crate) static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// Cooks `input` into `a.pack` in `folder`, and asserts that no asset failed.
#[track_caller]
pub(crate) fn cook_file(folder: &Folder, input: &str) {
    let options = BuildOptions::new(
        vec![folder.path(input)],
        folder.path("a.pack"),
        folder.path("cache"),
    );
    assert_eq!(build(&options, |_| {}).unwrap().failed, [""; 0]);
}

/// Cooks `input` into `a.pack` in `folder`, and opens that pack with [`TEST_DEFAULTS`].
#[track_caller]
pub(crate) fn play_file(folder: &Folder, input: &str) -> Player {
    cook_file(folder, input);
    let mut player = Player::open(&GPU, &folder.path("a.pack"), &[]).unwrap();
    let scene_settings = player.pack().manifest().scene.settings.clone();
    for (key, value) in TEST_DEFAULTS {
        let is_set_by_scene = scene_settings
            .iter()
            .any(|(scene_key, _)| *scene_key == key);
        if !is_set_by_scene {
            player.settings.set(key, value).unwrap();
        }
    }
    player
}

/// Writes a scene file of these lines and cooks it into `a.pack`, without opening the pack.
#[track_caller]
pub(crate) fn cook_scene(folder: &Folder, lines: &[&str]) {
    folder.write("a.scene.toml", lines.join("\n"));
    cook_file(folder, "a.scene.toml");
}

/// Writes a scene file of these lines, cooks it into `a.pack`, and opens that pack.
#[track_caller]
pub(crate) fn play(folder: &Folder, lines: &[&str]) -> Player {
    folder.write("a.scene.toml", lines.join("\n"));
    play_file(folder, "a.scene.toml")
}

/// Plays a scene of these lines, and returns a square screenshot of it.
#[track_caller]
pub(crate) fn render_scene(folder: &Folder, lines: &[&str]) -> Screenshot {
    square_screenshot(&mut play(folder, lines))
}

/// Changes settings, which are given as `KEY=VALUE` with spaces between them.
#[track_caller]
pub(crate) fn apply_settings(player: &mut Player, assignments: &str) {
    for assignment in assignments.split_whitespace() {
        player.settings.assign(assignment).unwrap();
    }
}

/// Replaces the transform of the node called `name`.
#[track_caller]
pub(crate) fn move_node(player: &mut Player, name: &str, transform: Transform) {
    let node = player.world().find(name).unwrap();
    player.world_mut().set_transform(node, transform);
}

/// Puts the camera at `eye` and points it at `target`.
pub(crate) fn look_at(player: &mut Player, eye: DVec3, target: DVec3) {
    player.camera = CameraChoice::LookAt { eye, target };
}

/// Puts the camera at `eye` and points it at the origin, with a field of view of [`FOV`].
pub(crate) fn aim_at_origin(player: &mut Player, eye: DVec3) {
    look_at(player, eye, DVec3::ZERO);
    player.fov_y = Some(FOV);
}

/// Points an orthographic camera straight down from `eye`. It sees a square of `side` metres.
pub(crate) fn look_down(player: &mut Player, eye: DVec3, side: f32) {
    let mut viewpoint = Viewpoint::looking_at(eye, eye - DVec3::Y, 1.0);
    viewpoint.camera = Camera::new(Projection::Orthographic { height: side }, 0.0, Some(500.0));
    player.camera = CameraChoice::Fixed(viewpoint);
}

/// Takes a screenshot of [`SIDE`] by [`SIDE`] pixels. Like every screenshot, it waits until
/// streaming and temporal effects have converged.
#[track_caller]
pub(crate) fn square_screenshot(player: &mut Player) -> Screenshot {
    player.screenshot([SIDE; 2]).unwrap()
}

/// Takes a screenshot of [`SIZE`] from `eye` towards the origin.
pub(crate) fn screenshot_from(player: &mut Player, eye: DVec3) -> Screenshot {
    aim_at_origin(player, eye);
    player.screenshot(SIZE).unwrap()
}

/// Takes a square screenshot from `eye` along `direction`.
pub(crate) fn screenshot_along(
    player: &mut Player,
    eye: DVec3,
    direction: Vec3,
    fov_degrees: f32,
) -> Screenshot {
    look_at(player, eye, eye + direction.as_dvec3());
    player.fov_y = Some(fov_degrees.to_radians());
    square_screenshot(player)
}

/// Returns the radiance of the centre pixel of [`screenshot_along`].
pub(crate) fn radiance_along(
    player: &mut Player,
    eye: DVec3,
    direction: Vec3,
    fov_degrees: f32,
) -> Vec3 {
    center_radiance(&screenshot_along(player, eye, direction, fov_degrees))
}

/// One pixel of a perspective screenshot.
#[derive(Clone, Copy)]
pub(crate) struct PixelRay {
    /// The unit vector from the eye through the pixel, in world space.
    pub(crate) direction: Vec3,
    /// The solid angle that the pixel covers, in steradians.
    pub(crate) solid_angle: f32,
    /// The pixel's radiance, in nits.
    pub(crate) radiance: Vec3,
}

/// Returns the ray through each pixel of [`screenshot_along`], row after row.
pub(crate) fn rays_along(
    player: &mut Player,
    eye: DVec3,
    direction: Vec3,
    fov_degrees: f32,
) -> Vec<PixelRay> {
    let shot = screenshot_along(player, eye, direction, fov_degrees);
    let tan_half_fov = (fov_degrees.to_radians() / 2.0).tan();
    let pixel_area = (2.0 * tan_half_fov / SIDE as f32).powi(2);
    let view_to_world = player.viewpoint(shot.size).unwrap().rotation.as_quat();
    let mut rays = Vec::new();
    for (point, radiance) in samples(&shot) {
        let (in_view_space, distance) = (point * tan_half_fov - Vec3::Z).normalize_and_length();
        rays.push(PixelRay {
            direction: view_to_world * in_view_space,
            solid_angle: pixel_area / distance.powi(3),
            radiance,
        });
    }
    rays
}

/// Renders exactly one frame of [`SIZE`] and returns its pixels. Unlike a screenshot, it does not
/// wait for streaming or temporal effects.
pub(crate) fn next_frame(player: &mut Player) -> Vec<Pixel> {
    let target = GPU
        .target("", wgpu::TextureFormat::Rgba8Unorm, SIZE)
        .unwrap();
    let view = target.create_view(&Default::default());
    player.render(&view).unwrap();
    GPU.read_texture(&target).unwrap()
}

/// Tells whether the last frame ran the pass called `name`.
pub(crate) fn ran_pass(player: &Player, name: &str) -> bool {
    player.stats().passes.contains(&name)
}
