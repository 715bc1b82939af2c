//! What keys, pads and the pointer do to the interface.

use cookhouse_formats::settings::{PlayerSettings, Settings, Value};
use glam::Vec2;

use super::Interface;
use crate::input::Command;

/// The presses of a key that take a slider from end to end.
const NOTCHES: f32 = 20.0;

/// How much further a unit aside counts than one ahead, when the focus looks for where to go.
const ASIDE: f32 = 3.0;

/// A change to a setting's control.
#[derive(Clone, Copy)]
enum Nudge {
    /// To this share of a slider. Any other control goes on to its next choice.
    To(f32),
    By(i8),
}

impl Interface {
    /// The controls that answer: while something pauses the game, only those within the last that does.
    fn controls(&self) -> impl Iterator<Item = usize> {
        let modal = self.modal();
        let is_within = move |&index: &usize| {
            modal.is_none_or(|modal| self.upwards(index).any(|own| own == modal))
        };
        (0..self.nodes.len())
            .filter(|&index| self.is_control(index) && self.shows(index))
            .filter(is_within)
    }

    /// Keeps the focus on a control that answers, and on the first of them as a menu opens.
    pub(super) fn mend_focus(&mut self) {
        let kept = self.controls().find(|&index| Some(index) == self.focus);
        self.focus = kept.or_else(|| self.modal().and_then(|_| self.controls().next()));
    }

    /// Moves the focus along an axis, with Y down, to the control whose edge lies nearest that way. From the last it
    /// goes round to the first. To the sides, a setting's control is changed instead.
    pub(crate) fn steer(&mut self, way: Vec2, settings: &mut PlayerSettings) -> Option<Command> {
        let from = self.focus.filter(|_| self.modal().is_some())?;
        if way.x != 0.0 && self.nodes[from].element.setting.is_some() {
            return self.nudge(from, Nudge::By(way.x as i8), settings);
        }
        let here = self.nodes[from].area;
        let cost = |index: usize| {
            let area = self.nodes[index].area;
            let offset = area.middle() - here.middle();
            let reach = (area.size + here.size) / 2.0;
            let ahead = offset.dot(way);
            let aside = (offset.abs() - reach).dot(way.perp().abs()).max(0.0);
            let cost = (ahead - reach.dot(way.abs()).copysign(ahead)
                + ASIDE * aside
                + 0.1 * offset.dot(way.perp()).abs())
            .round();
            (ahead.abs() >= reach.dot(way.abs()) - 0.5).then_some((ahead < 0.0, cost, index))
        };
        let ranked = self
            .controls()
            .filter_map(cost)
            .filter(|&(is_behind, ..)| !is_behind || way.y != 0.0);
        self.focus = ranked
            .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|own| own.2)
            .or(self.focus);
        None
    }

    pub(crate) fn accept(&mut self, settings: &mut PlayerSettings) -> Option<Command> {
        let index = self.focus.filter(|_| self.modal().is_some())?;
        let node = &self.nodes[index];
        node.element
            .press
            .clone()
            .map(Command::Press)
            .or_else(|| self.nudge(index, Nudge::To(node.share?), settings))
            .or_else(|| self.nudge(index, Nudge::By(1), settings))
    }

    /// The pointer is at `pixel`, with its button down or up.
    pub(crate) fn point(
        &mut self,
        pixel: Vec2,
        is_down: bool,
        settings: &mut PlayerSettings,
    ) -> Option<Command> {
        let point = pixel / self.scale;
        let was_down = std::mem::replace(&mut self.is_pointer_down, is_down);
        let is_dragged = |index: &usize| is_down && was_down && self.nodes[*index].share.is_some();
        let under = self
            .controls()
            .filter(|&index| self.nodes[index].area.holds(point))
            .last();
        let index = self
            .focus
            .filter(is_dragged)
            .or(under.filter(|_| !was_down || !is_down));
        self.focus = index.or(self.focus.filter(|_| self.modal().is_some()));
        let (index, node) = index
            .filter(|_| is_down)
            .map(|index| (index, &self.nodes[index]))?;
        let share = ((point.x - node.area.corner.x) / node.area.size.x).clamp(0.0, 1.0);
        node.element
            .press
            .clone()
            .map(Command::Press)
            .or_else(|| self.nudge(index, Nudge::To(share), settings))
    }

    /// It shows at once, and the command that it returns puts it into the game's record.
    fn nudge(&self, index: usize, nudge: Nudge, settings: &mut PlayerSettings) -> Option<Command> {
        let key = self.nodes[index].element.setting.as_ref()?;
        let steps = if let Nudge::By(steps) = nudge {
            steps
        } else {
            1
        };
        let value = match settings
            .fields()
            .into_iter()
            .find(|field| field.key == key)?
            .value
        {
            Value::Number(value, range) => {
                let least = *range.start();
                let span = range.end() - range.start();
                let share = if let Nudge::To(share) = nudge {
                    share
                } else {
                    (*value - least) / span + f32::from(steps) / NOTCHES
                };
                (least + span * (share * 100.0).round() / 100.0)
                    .clamp(least, *range.end())
                    .to_string()
            }
            Value::Flag(flag) => (!*flag).to_string(),
            Value::Choice(choice) => {
                let now = choice
                    .names()
                    .iter()
                    .position(|&name| name == choice.name())? as isize;
                choice.names()
                    [(now + isize::from(steps)).rem_euclid(choice.names().len() as isize) as usize]
                    .to_owned()
            }
            _ => return None,
        };
        settings
            .set(key, &value)
            .ok()
            .map(|()| Command::Set(key.clone(), value))
    }
}
