//! Passes the keyboard, the mouse and gamepads on to a game.

use cookhouse_formats::game::Control;
use cookhouse_formats::text::printable;
use cookhouse_game::Pads;
use glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

use crate::player::Player;

/// Scrolling this many pixels on a touchpad counts as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// The pointer position that the game is given while there is no pointer.
const OFF_SCREEN: Vec2 = Vec2::NEG_ONE;

/// The control for a key, found by rewriting winit's name: `ShiftLeft` becomes `key.left_shift`.
fn key_control(code: KeyCode) -> Option<Control> {
    let winit_name = format!("{code:?}");
    let stem = ["Key", "Digit", "Arrow"]
        .iter()
        .find_map(|prefix| winit_name.strip_prefix(prefix))
        .unwrap_or(&winit_name);
    let mut name = stem.replace("Page", "page_");
    for side in ["Left", "Right"] {
        if let Some(key) = stem.strip_suffix(side)
            && !key.is_empty()
        {
            name = format!("{side}_{key}");
        }
    }
    Control::named(&format!("key.{name}").to_lowercase()).ok()
}

fn set_named_control(player: &mut Player, name: &str, value: f32) {
    if let Some((game, _, settings)) = player.game_mut()
        && let Ok(control) = Control::named(name)
    {
        game.set_control(control, value, settings);
    }
}

fn set_cursor_captured(window: &Window, is_captured: bool) {
    // Each platform supports only one of locking and confining. If both fail, the cursor stays
    // free.
    if !is_captured {
        window.set_cursor_grab(CursorGrabMode::None).ok();
    } else if window.set_cursor_grab(CursorGrabMode::Locked).is_err() {
        window.set_cursor_grab(CursorGrabMode::Confined).ok();
    }
    window.set_cursor_visible(!is_captured);
}

/// The state of the devices that a game reads.
#[derive(Default)]
pub(super) struct GameInput {
    /// This is `None` until the gamepads are opened, and also if opening them failed.
    pads: Option<Pads>,
    /// The file of mappings with which opening the gamepads was last tried.
    pad_mappings: Option<String>,
    /// The pointer's position, in pixels.
    pointer: Vec2,
    is_pointer_down: bool,
    has_lost_focus: bool,
    /// Whether the mouse turns the camera, and so has no pointer.
    is_captured: bool,
}

impl GameInput {
    pub(super) fn handle_event(&mut self, player: &mut Player, event: &WindowEvent) {
        let Some((game, _, settings)) = player.game_mut() else {
            return;
        };
        match *event {
            WindowEvent::KeyboardInput {
                event: ref key,
                is_synthetic: false,
                ..
            } if !key.repeat => {
                if let PhysicalKey::Code(code) = key.physical_key
                    && let Some(control) = key_control(code)
                {
                    game.set_control(control, key.state.is_pressed().into(), settings);
                }
            }
            WindowEvent::CursorMoved { position, .. } if !self.is_captured => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32);
                game.point(self.pointer, self.is_pointer_down, settings);
            }
            WindowEvent::MouseInput { button, state, .. } => {
                if button == MouseButton::Left {
                    self.is_pointer_down = state.is_pressed() && !self.is_captured;
                    let pointer = if self.is_captured {
                        OFF_SCREEN
                    } else {
                        self.pointer
                    };
                    game.point(pointer, self.is_pointer_down, settings);
                }
                let name = format!("mouse.{button:?}").to_lowercase();
                set_named_control(player, &name, state.is_pressed().into());
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                };
                set_named_control(player, "mouse.wheel", notches);
            }
            WindowEvent::Focused(is_focused) => {
                self.has_lost_focus = !is_focused;
                game.release_controls();
            }
            _ => {}
        }
    }

    /// Handles raw movement of the mouse, which arrives even while the cursor is captured.
    pub(super) fn handle_mouse_motion(&self, player: &mut Player, right: f64, down: f64) {
        if self.is_captured {
            set_named_control(player, "mouse.x", right as f32);
            set_named_control(player, "mouse.y", -down as f32);
        }
    }

    /// Reads the gamepads, and captures the cursor while a game is being played. Call it once a
    /// frame.
    pub(super) fn poll(&mut self, player: &mut Player, window: &Window, is_panel_open: bool) {
        let Some((game, _, settings)) = player.game_mut() else {
            return;
        };
        if self.pad_mappings.as_ref() != Some(&settings.input.pad_mappings) {
            self.open_pads(&settings.input.pad_mappings);
        }
        if let Some(pads) = &mut self.pads {
            for (control, value) in pads.poll() {
                game.set_control(control, value, settings);
            }
        }

        let should_capture =
            game.takes_input() && !game.is_paused() && !is_panel_open && !self.has_lost_focus;
        if should_capture != self.is_captured {
            self.is_captured = should_capture;
            set_cursor_captured(window, should_capture);
        }
    }

    fn open_pads(&mut self, mappings: &str) {
        self.pad_mappings = Some(mappings.to_owned());
        self.pads = match Pads::open(mappings) {
            Ok(pads) => Some(pads),
            Err(error) => {
                eprintln!("warning: {}", printable(&error.to_string()));
                None
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_names_that_bindings_use() {
        use KeyCode::*;
        let codes = [
            KeyW,
            Digit3,
            ArrowLeft,
            ShiftRight,
            BracketLeft,
            PageUp,
            F11,
            Space,
        ];
        let names = codes.map(|code| key_control(code).unwrap().name());
        assert_eq!(
            names.join(" ").replace("key.", ""),
            "w 3 left right_shift left_bracket page_up f11 space"
        );
    }
}
