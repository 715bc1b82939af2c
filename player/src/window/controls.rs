//! The viewer's mouse and keyboard controls. Moving the camera switches to a free camera, which
//! starts from the current view.

use std::path::Path;

use cookhouse_settings::DebugView;
use cookhouse_world::{FreeCamera, Viewpoint};
use egui::{Key, PointerButton};
use glam::{DVec2, DVec3};

use crate::camera::CameraChoice;
use crate::guided_camera::GROUND_CLEARANCE;
use crate::player::Player;
use crate::trace::chrome_trace;

/// The table of controls that the panel shows.
pub(super) const HELP: [(&str, &str); 11] = [
    ("Left drag", "orbit"),
    ("Middle or Shift drag", "pan"),
    ("Wheel", "zoom"),
    ("Right drag", "look"),
    ("W A S D, Q E", "fly; Shift is faster"),
    (
        "F, C",
        "frame the scene, or over terrain the wireframe; the scene's camera",
    ),
    (
        "Guided camera",
        "drag or arrows look; W, S or wheel travel; V leaves",
    ),
    ("1 to 9, X, B", "views; wireframe; patch borders"),
    ("Z", "freeze culling"),
    ("F9", "write a Chrome trace"),
    ("Esc", "quit"),
];

const DEBUG_VIEW_KEYS: [(Key, DebugView); 9] = [
    (Key::Num1, DebugView::Lit),
    (Key::Num2, DebugView::Clusters),
    (Key::Num3, DebugView::Levels),
    (Key::Num4, DebugView::Albedo),
    (Key::Num5, DebugView::Normals),
    (Key::Num6, DebugView::Residency),
    (Key::Num7, DebugView::Overdraw),
    (Key::Num8, DebugView::Cascades),
    (Key::Num9, DebugView::Morph),
];

/// The angle by which a drag across the picture's height orbits the camera. Looking around turns it
/// half as far.
const RADIANS_PER_DRAG: f64 = 3.0;

/// The natural logarithm of the zoom for each point that the wheel scrolls.
const ZOOM_PER_POINT: f64 = 0.003;

/// The seconds that a guided camera moves along its path for each point that the wheel scrolls.
const PATH_SECONDS_PER_POINT: f64 = 0.02;

/// The seconds that a guided camera moves along its path for each second that a key is held.
const PATH_SPEED: f64 = 6.0;

/// How fast a free camera flies, in distances to its pivot per second.
const FLYING_SPEED: f64 = 0.6;
const FAST_FLYING_SPEED: f64 = 2.5;

/// The frame time is clamped to this, so that a slow frame does not make the camera jump.
const MAX_FRAME_SECONDS: f32 = 0.25;

#[derive(PartialEq)]
pub(super) enum Outcome {
    Continue,
    Quit,
}

/// One frame's input, except for the events that the panel has consumed.
struct ViewportInput<'a> {
    ui: &'a egui::Ui,
    /// The mouse's interaction with the picture behind the panel.
    picture: egui::Response,
    /// Whether a text field has the keyboard.
    is_typing: bool,
}

impl<'a> ViewportInput<'a> {
    fn new(ui: &'a egui::Ui) -> Self {
        let id = ui.scope_id().with("picture");
        Self {
            ui,
            picture: ui.interact(ui.max_rect(), id, egui::Sense::DRAG),
            is_typing: ui.ctx().egui_wants_keyboard_input(),
        }
    }

    fn pressed(&self, key: Key) -> bool {
        !self.is_typing && self.ui.input(|input| input.key_pressed(key))
    }

    /// Reads a pair of held keys as 1, 0 or -1.
    fn axis(&self, positive: Key, negative: Key) -> f64 {
        if self.is_typing {
            return 0.0;
        }
        self.ui.input(|input| {
            f64::from(input.key_down(positive)) - f64::from(input.key_down(negative))
        })
    }

    fn is_shift_down(&self) -> bool {
        self.ui.input(|input| input.modifiers.shift)
    }

    fn frame_seconds(&self) -> f64 {
        let seconds = self.ui.input(|input| input.unstable_dt);
        f64::from(seconds.min(MAX_FRAME_SECONDS))
    }

    /// How far the mouse was dragged right and down, in picture heights.
    fn drag(&self) -> DVec2 {
        let delta = self.picture.drag_delta();
        DVec2::new(delta.x.into(), delta.y.into()) / f64::from(self.picture.rect.height())
    }

    /// How far the wheel scrolled over the picture, in points.
    fn scroll(&self) -> f64 {
        if !self.picture.hovered() {
            return 0.0;
        }
        self.ui.input(|input| input.smooth_scroll_delta.y.into())
    }

    /// The debug view whose key was pressed. If several were pressed in one frame, the last one
    /// wins.
    fn picked_debug_view(&self) -> Option<DebugView> {
        if self.is_typing {
            return None;
        }
        self.ui.input(|input| {
            for event in input.events.iter().rev() {
                if let egui::Event::Key {
                    key, pressed: true, ..
                } = event
                    && let Some(&(_, view)) =
                        DEBUG_VIEW_KEYS.iter().find(|(view_key, _)| view_key == key)
                {
                    return Some(view);
                }
            }
            None
        })
    }
}

/// Applies the input that the panel did not take. `viewpoint` is the current view.
pub(super) fn handle_input(ui: &egui::Ui, player: &mut Player, viewpoint: Viewpoint) -> Outcome {
    let input = ViewportInput::new(ui);
    let has_terrain = player.world().surface().is_some();
    // A terrain is too large to frame, so there the F key toggles the wireframe instead.
    let frames_scene = input.pressed(Key::F) && !has_terrain;
    update_camera(&input, player, viewpoint, frames_scene);

    let debug = &mut player.settings.debug;
    if let Some(view) = input.picked_debug_view() {
        debug.view = view;
    }
    debug.wireframe ^= input.pressed(Key::X) || (input.pressed(Key::F) && has_terrain);
    debug.patch_borders ^= input.pressed(Key::B);
    debug.freeze_culling ^= input.pressed(Key::Z);
    if input.pressed(Key::F9) {
        write_trace(player);
    }
    if input.pressed(Key::Escape) {
        Outcome::Quit
    } else {
        Outcome::Continue
    }
}

fn update_camera(
    input: &ViewportInput,
    player: &mut Player,
    viewpoint: Viewpoint,
    frames_scene: bool,
) {
    if input.pressed(Key::C) {
        player.camera = CameraChoice::Scene;
        return;
    }
    let leaves_guide = input.pressed(Key::V);
    if player.is_guided(&viewpoint) && !leaves_guide {
        steer_guided_camera(input, player);
        return;
    }

    let bounds = player.world().initial_bounds();
    let unmoved = match player.camera {
        CameraChoice::Free(camera) => camera,
        _ => FreeCamera::from_viewpoint(viewpoint, bounds),
    };
    let mut camera = unmoved;
    if frames_scene {
        let fov_y = player.fov_y.unwrap_or(Viewpoint::DEFAULT_FOV_Y);
        let aspect = input.picture.rect.aspect_ratio().into();
        camera = FreeCamera::from_viewpoint(Viewpoint::framing(bounds, aspect, fov_y), bounds);
    } else {
        steer_free_camera(input, &mut camera);
    }
    if camera != unmoved || leaves_guide {
        let position = camera.viewpoint().position;
        camera.move_to(player.world().above_ground(position, GROUND_CLEARANCE));
        player.camera = CameraChoice::Free(camera);
    }
}

fn steer_free_camera(input: &ViewportInput, camera: &mut FreeCamera) {
    let drag = input.drag();
    if drag != DVec2::ZERO {
        if input.picture.dragged_by(PointerButton::Secondary) {
            camera.look(drag * RADIANS_PER_DRAG / 2.0);
        } else if input.picture.dragged_by(PointerButton::Middle) || input.is_shift_down() {
            camera.pan(drag);
        } else {
            camera.orbit(drag * RADIANS_PER_DRAG);
        }
    }
    if input.scroll() != 0.0 {
        camera.zoom((-input.scroll() * ZOOM_PER_POINT).exp());
    }
    let right = input.axis(Key::D, Key::A);
    let up = input.axis(Key::E, Key::Q);
    let forward = input.axis(Key::W, Key::S);
    let direction = DVec3::new(right, up, forward).normalize_or_zero();
    let speed = if input.is_shift_down() {
        FAST_FLYING_SPEED
    } else {
        FLYING_SPEED
    };
    camera.fly(direction * input.frame_seconds() * speed);
}

fn steer_guided_camera(input: &ViewportInput, player: &mut Player) {
    let seconds = input.frame_seconds();
    let arrows = DVec2::new(
        input.axis(Key::ArrowRight, Key::ArrowLeft),
        input.axis(Key::ArrowDown, Key::ArrowUp),
    );
    let turn = arrows * seconds + input.drag() * RADIANS_PER_DRAG / 2.0;
    let by_keys = input.axis(Key::W, Key::S) * seconds * PATH_SPEED;
    let by_wheel = input.scroll() * PATH_SECONDS_PER_POINT;
    player.steer_guided_camera(turn, by_keys + by_wheel);
}

/// Writes the first of `trace-1.json`, `trace-2.json` and so on that does not exist, and prints its
/// name.
fn write_trace(player: &Player) {
    let name = (1u64..)
        .map(|number| format!("trace-{number}.json"))
        .find(|name| Path::new(name).symlink_metadata().is_err())
        .expect("the numbers never end");
    match std::fs::write(&name, chrome_trace(player.profile())) {
        Ok(()) => println!("{name}"),
        Err(cause) => eprintln!("warning: cannot write {name}: {cause}"),
    }
}
