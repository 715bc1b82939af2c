//! Turns the state of the keys, the mouse and the pads into named actions, once for each step.
//!
//! A control is one key, button or axis. An action, such as `jump`, is the weighted sum of the
//! controls that are bound to it.

mod pads;
mod recording;
mod step_input;

use std::collections::BTreeMap;

use cookhouse_formats::game::{Actions, Binding, Control};
use cookhouse_settings::InputSettings;
pub use pads::Pads;
pub(crate) use recording::{Recorder, Replay};
pub(crate) use step_input::{Command, StepInput};

/// The speeds that count as a fully deflected stick: pixels a second for the mouse, and notches a
/// second for its wheel.
const MOUSE_SPEED: f32 = 1100.0;
const WHEEL_SPEED: f32 = 8.0;

/// The mouse's speed is clamped to this, so that an action's value stays finite.
const MAX_ACTION_VALUE: f32 = 1e6;

/// An action counts as held when its magnitude is at least this.
pub(crate) const HELD_THRESHOLD: f32 = 0.5;

/// The state of every key, button and axis, and their bindings to actions.
pub(crate) struct Devices {
    pub(crate) actions: Actions,
    held: BTreeMap<Control, f32>,
    /// The controls that have been pressed since the last step, so that a tap between two steps is
    /// not lost.
    tapped: BTreeMap<Control, f32>,
    /// The movement of the relative controls, such as the mouse and its wheel, that no step has
    /// used yet.
    moved: BTreeMap<Control, f32>,
}

impl Devices {
    pub(crate) fn new(actions: Actions) -> Self {
        Self {
            actions,
            held: BTreeMap::new(),
            tapped: BTreeMap::new(),
            moved: BTreeMap::new(),
        }
    }

    pub(crate) fn set(&mut self, control: Control, value: f32) {
        if control.is_relative() {
            *self.moved.entry(control).or_default() += value;
            return;
        }
        let before = self.held.insert(control, value).unwrap_or(0.0);
        if before == 0.0 && value.abs() == 1.0 {
            self.tapped.insert(control, value);
        }
    }

    pub(crate) fn release_all(&mut self) {
        self.held.clear();
    }

    /// Adds up `value` over the controls that are bound to an action, each times its binding's
    /// factor.
    fn sum(&self, action: &str, value: impl Fn(Control) -> f32) -> f32 {
        self.actions
            .get(action)
            .into_iter()
            .flatten()
            .map(|&Binding { control, factor }| factor * value(control))
            .sum()
    }

    /// An action's value at this moment, without the mouse's movement.
    pub(crate) fn current_value(&self, action: &str) -> f32 {
        self.sum(action, |control| {
            self.held.get(&control).copied().unwrap_or(0.0)
        })
        .clamp(-1.0, 1.0)
    }

    /// Samples every action for a step of `seconds`. The mouse's movement is divided evenly among
    /// `steps` steps. Keys and sticks give values from -1 to 1, and the mouse adds its speed, which
    /// can exceed that range.
    pub(crate) fn sample_actions(
        &mut self,
        settings: &InputSettings,
        seconds: f32,
        steps: f32,
    ) -> BTreeMap<String, f32> {
        let level = |control: Control| {
            let value = self
                .tapped
                .get(&control)
                .or(self.held.get(&control))
                .copied()
                .unwrap_or(0.0);
            let past_dead_zone = (value.abs() - settings.dead_zone).max(0.0);
            (past_dead_zone / (1.0 - settings.dead_zone)).copysign(value)
        };
        let speed = |control: Control| {
            let full = if control.name() == "mouse.wheel" {
                WHEEL_SPEED
            } else {
                MOUSE_SPEED / settings.sensitivity
            };
            self.moved
                .get(&control)
                .map_or(0.0, |moved| moved / steps / seconds / full)
        };
        let mut values = BTreeMap::new();
        for name in self.actions.keys() {
            let deflection = self.sum(name, level).clamp(-1.0, 1.0);
            let mouse_speed = self.sum(name, speed);
            let mut value = (deflection + mouse_speed).clamp(-MAX_ACTION_VALUE, MAX_ACTION_VALUE);
            if name == "look_y" && settings.invert_y {
                value = -value;
            }
            // Adding 0 turns -0 into 0, which recordings would otherwise write as `-0`.
            values.insert(name.clone(), value + 0.0);
        }
        self.tapped.clear();
        for moved in self.moved.values_mut() {
            // This step has used one of `steps` equal shares of the movement. The rest is kept for
            // the others.
            *moved *= 1.0 - 1.0 / steps;
        }
        values
    }
}
