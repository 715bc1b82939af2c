//! The mouse and the keys. Steering makes the camera a free one, which starts from the current view.

use std::path::Path;

use cookhouse_formats::settings::DebugView;
use cookhouse_world::{FreeCamera, Viewpoint};
use egui::{Key, PointerButton};
use glam::{DVec2, DVec3};

use crate::guide::CLEARANCE;
use crate::{CameraChoice, Player, chrome_trace};

/// What the panel says of the controls.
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

const VIEWS: [(Key, DebugView); 9] = [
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

/// For a drag across the picture's height.
const RADIANS_PER_DRAG: f64 = 3.0;

/// Zoom, as a natural logarithm, for each point that the wheel scrolls.
const ZOOM_PER_POINT: f64 = 0.003;

/// The seconds of a guided camera's flight for each point that the wheel scrolls, and for each second of a key.
const SECONDS_PER_POINT: f64 = 0.02;
const TRAVEL_SPEED: f64 = 6.0;

/// In distances to the pivot a second.
const FLYING_SPEED: f64 = 0.6;
const FAST_FLYING_SPEED: f64 = 2.5;

#[derive(PartialEq)]
pub(super) enum Outcome {
    Play,
    Quit,
}

/// Writes the first of `trace-1.json`, `trace-2.json` and so on that does not exist, and prints its name.
fn write_trace(player: &Player) {
    let name = (1..)
        .map(|number: u64| format!("trace-{number}.json"))
        .find(|name| Path::new(name).symlink_metadata().is_err());
    let name = name.expect("the numbers never end");
    match std::fs::write(&name, chrome_trace(player.profile())) {
        Ok(()) => println!("{name}"),
        Err(cause) => eprintln!("warning: cannot write {name}: {cause}"),
    }
}

/// Applies the input that the panel did not take. `viewpoint` is the current view.
pub(super) fn apply(ui: &egui::Ui, player: &mut Player, viewpoint: Viewpoint) -> Outcome {
    let picture = ui.interact(
        ui.max_rect(),
        ui.scope_id().with("picture"),
        egui::Sense::DRAG,
    );
    let typing = ui.ctx().egui_wants_keyboard_input();
    let pressed = |key| !typing && ui.input(|input| input.key_pressed(key));
    let axis = |more, less| {
        ui.input(|input| f64::from(input.key_down(more)) - f64::from(input.key_down(less)))
    };
    let (shift, seconds, scroll) = ui.input(|input| {
        (
            input.modifiers.shift,
            input.unstable_dt,
            input.smooth_scroll_delta.y,
        )
    });

    let bounds = player.world().first_bounds();
    let before = if let CameraChoice::Free(camera) = player.camera {
        camera
    } else {
        FreeCamera::taking_over(viewpoint, bounds)
    };
    let mut camera = before;
    let drag = DVec2::new(picture.drag_delta().x.into(), picture.drag_delta().y.into())
        / f64::from(picture.rect.height());
    match drag {
        DVec2::ZERO => {}
        _ if picture.dragged_by(PointerButton::Secondary) => {
            camera.look(drag * RADIANS_PER_DRAG / 2.0)
        }
        _ if picture.dragged_by(PointerButton::Middle) || shift => camera.pan(drag),
        _ => camera.orbit(drag * RADIANS_PER_DRAG),
    }
    if picture.hovered() && scroll != 0.0 {
        camera.zoom((-f64::from(scroll) * ZOOM_PER_POINT).exp());
    }
    if !typing {
        let heading = DVec3::new(
            axis(Key::D, Key::A),
            axis(Key::E, Key::Q),
            axis(Key::W, Key::S),
        )
        .normalize_or_zero();
        camera.fly(
            heading
                * f64::from(seconds.min(0.25))
                * if shift {
                    FAST_FLYING_SPEED
                } else {
                    FLYING_SPEED
                },
        );
    }
    let has_terrain = player.world().surface().is_some();
    if pressed(Key::F) && !has_terrain {
        let fov_y = player.fov_y.unwrap_or(Viewpoint::DEFAULT_FOV_Y);
        camera = FreeCamera::taking_over(
            Viewpoint::framing(bounds, picture.rect.aspect_ratio().into(), fov_y),
            bounds,
        );
    }
    if pressed(Key::C) {
        player.camera = CameraChoice::Scene;
    } else if player.is_guided(&viewpoint) && !pressed(Key::V) {
        let seconds = if typing {
            0.0
        } else {
            f64::from(seconds.min(0.25))
        };
        let turn = DVec2::new(
            axis(Key::ArrowRight, Key::ArrowLeft),
            axis(Key::ArrowDown, Key::ArrowUp),
        ) * seconds;
        let wheel = if picture.hovered() {
            f64::from(scroll) * SECONDS_PER_POINT
        } else {
            0.0
        };
        player.steer(
            turn + drag * RADIANS_PER_DRAG / 2.0,
            axis(Key::W, Key::S) * seconds * TRAVEL_SPEED + wheel,
        );
    } else if camera != before || pressed(Key::V) {
        camera.move_to(
            player
                .world()
                .above_ground(camera.viewpoint().position, CLEARANCE),
        );
        player.camera = CameraChoice::Free(camera);
    }

    let debug = &mut player.settings.debug;
    // Of the keys within one slow frame, the last counts.
    let view_of = |event: &egui::Event| {
        VIEWS.into_iter().find(|(own, _)| {
            !typing && matches!(event, egui::Event::Key { key, pressed: true, .. } if key == own)
        })
    };
    debug.view = ui
        .input(|input| input.events.iter().rev().find_map(view_of))
        .map_or(debug.view, |(_, view)| view);
    debug.wireframe ^= pressed(Key::X) || (pressed(Key::F) && has_terrain);
    debug.patch_borders ^= pressed(Key::B);
    debug.freeze_culling ^= pressed(Key::Z);
    if pressed(Key::F9) {
        write_trace(player);
    }
    if pressed(Key::Escape) {
        Outcome::Quit
    } else {
        Outcome::Play
    }
}
