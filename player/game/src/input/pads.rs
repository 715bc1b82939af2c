//! Pads, which may be plugged in and out at any time. All act as one.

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

/// What an event does to the controls. A pad that is pulled out lets go of them all.
fn changes(event: EventType) -> Vec<(Control, f32)> {
    let names: Vec<(&str, f32)> = match event {
        EventType::ButtonChanged(button, value, _) => BUTTONS
            .iter()
            .filter(|own| own.0 == button)
            .map(|own| (own.1, value))
            .collect(),
        EventType::AxisChanged(axis, value, _) => AXES
            .iter()
            .filter(|own| own.0 == axis)
            .map(|own| (own.1, value))
            .collect(),
        EventType::Disconnected => BUTTONS
            .map(|own| own.1)
            .into_iter()
            .chain(AXES.map(|own| own.1))
            .map(|name| (name, 0.0))
            .collect(),
        _ => Vec::new(),
    };
    names
        .into_iter()
        .map(|(name, value)| (Control::named(name).expect("each is a control"), value))
        .collect()
}

impl Pads {
    /// `mappings` is a file in the form of SDL's `gamecontrollerdb.txt`, or empty for the built-in ones alone.
    pub fn open(mappings: &str) -> Result<Self, GameError> {
        let read = (!mappings.is_empty())
            .then(|| crate::files::read_text(mappings.as_ref()))
            .transpose()?
            .unwrap_or_default();
        let is_mapping = |line: &str| {
            line.split(',').count() > 2
                && line
                    .split(',')
                    .next()
                    .is_some_and(|id| id.len() == 32 || id == "xinput")
        };
        if let Some(line) = read
            .lines()
            .map(str::trim)
            .position(|line| !line.is_empty() && !line.starts_with('#') && !is_mapping(line))
        {
            return Err(GameError::in_file(
                mappings.as_ref(),
                format!(
                    "line {}: expected a pad's GUID, its name and its mapping",
                    line + 1
                ),
            ));
        }
        let built = GilrsBuilder::new().add_mappings(&read).build();
        built
            .map(Self)
            .map_err(|cause| GameError::Device(format!("pads cannot be read: {cause}")))
    }

    /// What has changed since the last call, in order.
    pub fn poll(&mut self) -> Vec<(Control, f32)> {
        std::iter::from_fn(|| self.0.next_event())
            .flat_map(|own| changes(own.event))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pad_that_is_pulled_out_lets_go_of_every_control() {
        let released = changes(EventType::Disconnected);
        assert!(released.len() == 20 && released.iter().all(|own| own.1 == 0.0));
    }
}
