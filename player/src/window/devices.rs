//! Hands the window's keys, mouse and the system's pads to a game.

use cookhouse_formats::game::Control;
use cookhouse_formats::text::printable;
use cookhouse_game::Pads;
use glam::Vec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

use crate::Player;

/// The pixels of a touchpad's scrolling that count as a notch of a wheel.
const NOTCH: f32 = 40.0;

/// Such as `key.left_shift` for winit's `ShiftLeft`.
fn key(code: KeyCode) -> Option<Control> {
    let own = format!("{code:?}");
    let own = ["Key", "Digit", "Arrow"]
        .iter()
        .find_map(|prefix| own.strip_prefix(prefix))
        .unwrap_or(&own);
    let sided = ["Left", "Right"].into_iter().find_map(|side| {
        Some(format!(
            "{side}_{}",
            own.strip_suffix(side).filter(|rest| !rest.is_empty())?
        ))
    });
    Control::named(
        &format!(
            "key.{}",
            sided.unwrap_or_else(|| own.replace("Page", "page_"))
        )
        .to_lowercase(),
    )
    .ok()
}

#[derive(Default)]
pub(super) struct Devices {
    /// With the file of mappings that they were opened with; absent within if they cannot be.
    pads: Option<(String, Option<Pads>)>,
    pointer: Vec2,
    is_down: bool,
    is_away: bool,
    /// Whether the mouse looks around, and has no pointer.
    is_captured: bool,
}

fn set(player: &mut Player, name: &str, value: f32) {
    if let Some(((game, _, settings), control)) = player.game_mut().zip(Control::named(name).ok()) {
        game.set_control(control, value, settings);
    }
}

impl Devices {
    pub(super) fn handle(&mut self, player: &mut Player, event: &WindowEvent) {
        let Some((game, _, settings)) = player.game_mut() else {
            return;
        };
        match *event {
            WindowEvent::KeyboardInput {
                ref event,
                is_synthetic: false,
                ..
            } if !event.repeat => {
                let PhysicalKey::Code(code) = event.physical_key else {
                    return;
                };
                if let Some(control) = key(code) {
                    game.set_control(control, event.state.is_pressed().into(), settings)
                }
            }
            WindowEvent::CursorMoved { position, .. } if !self.is_captured => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32);
                game.point(self.pointer, self.is_down, settings);
            }
            WindowEvent::MouseInput { button, state, .. } => {
                if button == MouseButton::Left {
                    self.is_down = state.is_pressed() && !self.is_captured;
                    game.point(
                        if self.is_captured {
                            Vec2::NEG_ONE
                        } else {
                            self.pointer
                        },
                        self.is_down,
                        settings,
                    );
                }
                set(
                    player,
                    &format!("mouse.{button:?}").to_lowercase(),
                    state.is_pressed().into(),
                );
            }
            WindowEvent::MouseWheel {
                delta: MouseScrollDelta::LineDelta(_, notches),
                ..
            } => set(player, "mouse.wheel", notches),
            WindowEvent::MouseWheel {
                delta: MouseScrollDelta::PixelDelta(pixels),
                ..
            } => set(player, "mouse.wheel", pixels.y as f32 / NOTCH),
            WindowEvent::Focused(is_focused) => {
                self.is_away = !is_focused;
                game.release_controls();
            }
            _ => {}
        }
    }

    /// The mouse itself has moved, right and down.
    pub(super) fn look(&mut self, player: &mut Player, (x, y): (f64, f64)) {
        if self.is_captured {
            for (name, pixels) in [("mouse.x", x), ("mouse.y", -y)] {
                set(player, name, pixels as f32);
            }
        }
    }

    /// Once a frame: reads the pads, and takes the pointer away while a game is being played.
    pub(super) fn poll(&mut self, player: &mut Player, window: &Window, has_panel: bool) {
        let Some((game, _, settings)) = player.game_mut() else {
            return;
        };
        let mappings = &settings.input.pad_mappings;
        if self.pads.as_ref().is_none_or(|own| own.0 != *mappings) {
            let pads = Pads::open(mappings)
                .map_err(|why| eprintln!("warning: {}", printable(&why.to_string())));
            self.pads = Some((mappings.clone(), pads.ok()));
        }
        let changes = self
            .pads
            .iter_mut()
            .flat_map(|own| &mut own.1)
            .flat_map(Pads::poll);
        changes.for_each(|(control, value)| game.set_control(control, value, settings));

        let captures = game.takes_input() && !game.is_paused() && !has_panel && !self.is_away;
        if std::mem::replace(&mut self.is_captured, captures) != captures {
            // Each platform has one of the two.
            let modes = if captures {
                [CursorGrabMode::Locked, CursorGrabMode::Confined]
            } else {
                [CursorGrabMode::None; 2]
            };
            modes
                .into_iter()
                .find(|&mode| window.set_cursor_grab(mode).is_ok());
            window.set_cursor_visible(!captures);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_names_that_bindings_use() {
        use KeyCode::*;
        let names = [
            KeyW,
            Digit3,
            ArrowLeft,
            ShiftRight,
            BracketLeft,
            PageUp,
            F11,
            Space,
        ]
        .map(|code| key(code).unwrap().name());
        assert_eq!(
            names.join(" ").replace("key.", ""),
            "w 3 left right_shift left_bracket page_up f11 space"
        );
    }
}
