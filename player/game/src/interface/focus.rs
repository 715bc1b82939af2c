//! Handles the interface's input from keys, pads and the pointer.
//!
//! A control is a button, or a widget that changes a setting. A modal element is one that pauses
//! the game while it is visible, such as the menu.

use cookhouse_settings::{PlayerSettings, Settings, Value};
use glam::Vec2;

use super::{Area, Interface};
use crate::input::Command;

/// The number of key presses that take a slider from end to end.
const SLIDER_STEPS: f32 = 20.0;

/// When the focus looks for the nearest control in a direction, the sideways gap between two
/// controls and the sideways offset between their centres count this much, relative to the gap
/// ahead.
const SIDE_GAP_WEIGHT: f32 = 3.0;
const SIDE_OFFSET_WEIGHT: f32 = 0.1;

/// A change to a setting's control.
#[derive(Clone, Copy)]
enum Adjustment {
    /// Sets a slider to this fraction of its range. Any other control goes on to its next choice.
    To(f32),
    /// Moves by this many slider steps or choices.
    By(i8),
}

/// How well a control suits a move of the focus. Controls that lie in the direction of the move
/// rank before those behind. Within each of those groups, a lower cost ranks first.
struct FocusRank {
    is_behind: bool,
    cost: f32,
}

impl FocusRank {
    /// Returns `None` if the areas overlap along `direction`.
    fn of(from: Area, to: Area, direction: Vec2) -> Option<Self> {
        let offset = to.center() - from.center();
        let half_sizes = (to.size + from.size) / 2.0;
        let ahead = offset.dot(direction);
        let touching_distance = half_sizes.dot(direction.abs());
        let gap = ahead - touching_distance.copysign(ahead);
        let side_gap = (offset.abs() - half_sizes)
            .dot(direction.perp().abs())
            .max(0.0);
        let side_offset = offset.dot(direction.perp()).abs();
        let cost = (gap + SIDE_GAP_WEIGHT * side_gap + SIDE_OFFSET_WEIGHT * side_offset).round();
        (ahead.abs() >= touching_distance - 0.5).then_some(Self {
            is_behind: ahead < 0.0,
            cost,
        })
    }

    fn compare(&self, other: &Self) -> std::cmp::Ordering {
        self.is_behind
            .cmp(&other.is_behind)
            .then(self.cost.total_cmp(&other.cost))
    }
}

impl Interface {
    /// The controls that take input. While a modal element is visible, only the controls within it
    /// do.
    fn controls(&self) -> impl Iterator<Item = usize> {
        let modal = self.modal();
        let is_within = move |&index: &usize| {
            modal.is_none_or(|modal| self.ancestors(index).any(|ancestor| ancestor == modal))
        };
        (0..self.nodes.len())
            .filter(|&index| self.is_control(index) && self.is_visible(index))
            .filter(is_within)
    }

    /// Keeps the focus on a control that takes input, and puts it on the first one when a menu
    /// opens.
    pub(super) fn repair_focus(&mut self) {
        let kept = self.controls().find(|&index| Some(index) == self.focus);
        self.focus = kept.or_else(|| self.modal().and_then(|_| self.controls().next()));
    }

    /// The control that keys and pads act on. They act only while a modal element is visible.
    fn modal_focus(&self) -> Option<usize> {
        self.modal().and(self.focus)
    }

    /// Moves the focus along an axis, with Y down, to the nearest control. It wraps around
    /// vertically. On a setting's control, left and right change the value instead.
    pub(crate) fn move_focus(
        &mut self,
        direction: Vec2,
        settings: &mut PlayerSettings,
    ) -> Option<Command> {
        let from = self.modal_focus()?;
        if direction.x != 0.0 && self.nodes[from].element.setting.is_some() {
            return self.adjust(from, Adjustment::By(direction.x as i8), settings);
        }
        let wraps = direction.y != 0.0;
        let mut candidates = Vec::new();
        for index in self.controls() {
            if let Some(rank) =
                FocusRank::of(self.nodes[from].area, self.nodes[index].area, direction)
                && (wraps || !rank.is_behind)
            {
                candidates.push((index, rank));
            }
        }
        if let Some(&(nearest, _)) = candidates.iter().min_by(|(_, a), (_, b)| a.compare(b)) {
            self.focus = Some(nearest);
        }
        None
    }

    /// Activates the control that has the focus.
    pub(crate) fn accept(&mut self, settings: &mut PlayerSettings) -> Option<Command> {
        let index = self.modal_focus()?;
        let node = &self.nodes[index];
        if let Some(name) = &node.element.press {
            return Some(Command::Press(name.clone()));
        }
        // On a slider this sets the value that it already has, to the nearest percent, so that
        // accepting does not move it.
        if let Some(fraction) = node.slider_fraction
            && let Some(command) = self.adjust(index, Adjustment::To(fraction), settings)
        {
            return Some(command);
        }
        self.adjust(index, Adjustment::By(1), settings)
    }

    /// Handles the pointer being at `pixel`, with its button down or up.
    pub(crate) fn point(
        &mut self,
        pixel: Vec2,
        is_down: bool,
        settings: &mut PlayerSettings,
    ) -> Option<Command> {
        let point = pixel / self.scale;
        let was_down = std::mem::replace(&mut self.is_pointer_down, is_down);
        let target = if is_down && was_down {
            // A drag stays with the slider that it began on, and does nothing to other controls.
            self.focus
                .filter(|&index| self.nodes[index].slider_fraction.is_some())
        } else {
            self.controls()
                .filter(|&index| self.nodes[index].area.contains(point))
                .last()
        };
        self.focus = target.or(self.modal_focus());
        if !is_down {
            return None;
        }
        let index = target?;
        let node = &self.nodes[index];
        if let Some(name) = &node.element.press {
            return Some(Command::Press(name.clone()));
        }
        let fraction = ((point.x - node.area.corner.x) / node.area.size.x).clamp(0.0, 1.0);
        self.adjust(index, Adjustment::To(fraction), settings)
    }

    /// Changes a control's setting at once, and returns the command that puts the change into a
    /// recording.
    fn adjust(
        &self,
        index: usize,
        adjustment: Adjustment,
        settings: &mut PlayerSettings,
    ) -> Option<Command> {
        let key = self.nodes[index].element.setting.as_ref()?;
        let field = settings
            .fields()
            .into_iter()
            .find(|field| field.key == key)?;
        let value = adjusted_value(field.value, adjustment)?;
        settings.set(key, &value).ok()?;
        Some(Command::Set(key.clone(), value))
    }
}

/// A setting's next value as text, if it is of a kind that a control can change.
fn adjusted_value(value: Value, adjustment: Adjustment) -> Option<String> {
    let steps = match adjustment {
        Adjustment::By(steps) => steps,
        Adjustment::To(_) => 1,
    };
    match value {
        Value::Number(value, range) => {
            let min = *range.start();
            let span = range.end() - range.start();
            let fraction = match adjustment {
                Adjustment::To(fraction) => fraction,
                Adjustment::By(_) => (*value - min) / span + f32::from(steps) / SLIDER_STEPS,
            };
            // Sliders snap to whole percentages.
            let snapped = min + span * (fraction * 100.0).round() / 100.0;
            Some(snapped.clamp(min, *range.end()).to_string())
        }
        Value::Flag(flag) => Some((!*flag).to_string()),
        Value::Choice(choice) => {
            let names = choice.names();
            let current = names.iter().position(|&name| name == choice.name())? as isize;
            let next = (current + isize::from(steps)).rem_euclid(names.len() as isize);
            Some(names[next as usize].to_owned())
        }
        _ => None,
    }
}
