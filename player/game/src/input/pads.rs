//! Gamepads, which may be plugged in and out at any time. They all act as one.

use cookhouse_formats::game::Control;
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};

use crate::GameError;

const BUTTONS: [(Button, &str); 16] = [
    (Button::South, "pad.south"),
    (Button::East, "pad.east"),
    (Button::North, "pad.north"),
    (Button::West, "pad.west"),
    (Button::LeftTrigger, "pad.left_bumper"),
    (Button::RightTrigger, "pad.right_bumper"),
    (Button::LeftTrigger2, "pad.left_trigger"),
    (Button::RightTrigger2, "pad.right_trigger"),
    (Button::Select, "pad.select"),
    (Button::Start, "pad.start"),
    (Button::LeftThumb, "pad.left_stick"),
    (Button::RightThumb, "pad.right_stick"),
    (Button::DPadUp, "pad.up"),
    (Button::DPadDown, "pad.down"),
    (Button::DPadLeft, "pad.left"),
    (Button::DPadRight, "pad.right"),
];

const AXES: [(Axis, &str); 4] = [
    (Axis::LeftStickX, "pad.left_x"),
    (Axis::LeftStickY, "pad.left_y"),
    (Axis::RightStickX, "pad.right_x"),
    (Axis::RightStickY, "pad.right_y"),
];

/// The system's pads.
pub struct Pads(Gilrs);

/// Returns the control values that an event changes. Unplugging a pad releases every control.
fn changes(event: EventType) -> Vec<(Control, f32)> {
    let mut changes = Vec::new();
    let mut set = |name: &str, value: f32| {
        changes.push((Control::named(name).expect("each is a control"), value))
    };
    match event {
        EventType::ButtonChanged(button, value, _) => {
            if let Some((_, name)) = BUTTONS.iter().find(|(known, _)| *known == button) {
                set(name, value);
            }
        }
        EventType::AxisChanged(axis, value, _) => {
            if let Some((_, name)) = AXES.iter().find(|(known, _)| *known == axis) {
                set(name, value);
            }
        }
        EventType::Disconnected => {
            for (_, name) in BUTTONS {
                set(name, 0.0);
            }
            for (_, name) in AXES {
                set(name, 0.0);
            }
        }
        _ => {}
    }
    changes
}

/// Whether a line of `gamecontrollerdb.txt` is blank, a comment, or a GUID with a name and a
/// mapping.
fn is_valid_mapping_line(line: &str) -> bool {
    if line.is_empty() || line.starts_with('#') {
        return true;
    }
    let fields: Vec<&str> = line.split(',').collect();
    fields.len() > 2 && (fields[0].len() == 32 || fields[0] == "xinput")
}

impl Pads {
    /// `mappings` is a file in the form of SDL's `gamecontrollerdb.txt`, or empty for the built-in
    /// ones alone.
    pub fn open(mappings: &str) -> Result<Self, GameError> {
        let text = if mappings.is_empty() {
            String::new()
        } else {
            crate::files::read_text(mappings.as_ref())?
        };
        if let Some(line) = text
            .lines()
            .position(|line| !is_valid_mapping_line(line.trim()))
        {
            return Err(GameError::in_file(
                mappings.as_ref(),
                format!(
                    "line {}: expected a pad's GUID, its name and its mapping",
                    line + 1
                ),
            ));
        }
        let built = GilrsBuilder::new().add_mappings(&text).build();
        built
            .map(Self)
            .map_err(|cause| GameError::Device(format!("pads cannot be read: {cause}")))
    }

    /// What has changed since the last call, in order.
    pub fn poll(&mut self) -> Vec<(Control, f32)> {
        std::iter::from_fn(|| self.0.next_event())
            .flat_map(|event| changes(event.event))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unplugging_a_pad_releases_every_control() {
        let released = changes(EventType::Disconnected);
        assert!(released.len() == 20);
        assert!(released.iter().all(|&(_, value)| value == 0.0));
    }
}
