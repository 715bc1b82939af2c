//! Links the constraints (physics joints) of placed scenes, and deals with those whose bodies are
//! hidden or missing.
//!
//! `mod.rs` defines the linker's terms.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec2, DVec3};

use super::linker::{Linker, NodeState};
use crate::game::{Constraint, ConstraintKind};
use crate::mesh::max_scale;
use crate::scene::{Node, find_node};

/// The largest length that a valid constraint may have in its limits or its motor's target, in
/// metres.
const MAX_LENGTH: f32 = 1000.0;

/// Converts a constraint of a placed scene for the linked scene. The instance's scope is put before
/// its names, and its points, axis and lengths go from the placed scene's space to the world's.
pub(super) fn scoped_constraint(
    stored: &Constraint,
    scope: &str,
    to_world: &DAffine3,
) -> Constraint {
    let mut constraint = stored.clone();
    if !constraint.name.is_empty() {
        constraint.name.insert_str(0, scope);
    }
    constraint.body.insert_str(0, scope);
    if let Some(to) = &mut constraint.to {
        to.insert_str(0, scope);
    }
    for point in [&mut constraint.point, &mut constraint.end]
        .into_iter()
        .flatten()
    {
        *point = to_world.transform_point3(*point);
    }
    constraint.axis = to_world.transform_vector3(constraint.axis);
    let is_mirrored = to_world.matrix3.determinant() < 0.0;
    match constraint.kind {
        // A mirror reverses the sense of a turn, so a hinge's axis is reversed to keep its limits.
        ConstraintKind::Hinge if is_mirrored => constraint.axis = -constraint.axis,
        ConstraintKind::Hinge | ConstraintKind::Fixed => {}
        ConstraintKind::Slider => {
            let scale = constraint.axis.length() / stored.axis.length();
            scale_lengths(&mut constraint, scale);
        }
        ConstraintKind::Distance => scale_lengths(&mut constraint, max_scale(&to_world.matrix3)),
        ConstraintKind::SixDegree => {
            scale_lengths(&mut constraint, max_scale(&to_world.matrix3));
            // The axis fixes only the frame's X. The roll about it is chosen so that the frame's Y
            // turns with the scene too.
            let second_axis = to_world.transform_vector3(stored.frame() * DVec3::Y);
            let in_frame = constraint.frame().inverse() * second_axis;
            constraint.roll = DVec2::new(in_frame.y, in_frame.z).to_angle();
            if is_mirrored {
                mirror_freedoms(&mut constraint);
            }
        }
    }
    constraint
}

fn scale_lengths(constraint: &mut Constraint, scale: f64) {
    let scaled = |length: f32| (length * scale as f32).clamp(-MAX_LENGTH, MAX_LENGTH);
    let ranges = constraint.limits.iter_mut().chain(&mut constraint.travel);
    for length in ranges.flatten() {
        *length = scaled(*length);
    }
    if let Some(motor) = &mut constraint.motor {
        motor.target = motor.target.map(scaled);
    }
}

/// A constraint's frame stays right-handed in a mirror, so its third axis points the other way.
/// That reverses travel along that axis, and turns about the other two.
fn mirror_freedoms(constraint: &mut Constraint) {
    let travel = constraint.travel.iter_mut().skip(2);
    for range in travel.chain(constraint.turn.iter_mut().take(2)) {
        let [min, max] = *range;
        *range = [-max, -min];
    }
    if let Some(motor) = &mut constraint.motor {
        motor.linear[2] = -motor.linear[2];
        motor.angular[0] = -motor.angular[0];
        motor.angular[1] = -motor.angular[1];
    }
}

impl Linker<'_> {
    /// Drops each constraint whose `body` or `to` an override hides, and attaches to the world
    /// those whose `to` has ended up without a body.
    pub(super) fn mend_joints(&mut self) {
        let scene = &mut self.imports.manifest.scene;
        let Some(game) = &mut scene.game else { return };
        if !game.constraints.is_empty() && self.states.iter().any(|state| state.is_hidden) {
            let hidden = HiddenNodes::new(&scene.nodes, &self.states);
            game.constraints.retain(|constraint| {
                !hidden.contains(&constraint.body)
                    && !constraint.to.as_ref().is_some_and(|to| hidden.contains(to))
            });
        }
        // A static placement has no body of its own if all its collision is in moving parts.
        // Clearing `to` attaches the constraint to the world instead.
        let bodiless = self.bodiless_nodes.iter();
        let bodiless: HashSet<&String> = bodiless
            .map(|&node| &scene.nodes[node as usize].name)
            .collect();
        for constraint in &mut game.constraints {
            constraint.to.take_if(|name| bodiless.contains(name));
        }
    }
}

/// Tells whether a name or a path leads to something that an override hides.
struct HiddenNodes<'a> {
    nodes: &'a [Node],
    states: &'a [NodeState],
    /// The first node of each name.
    by_name: HashMap<&'a str, usize>,
}

impl<'a> HiddenNodes<'a> {
    fn new(nodes: &'a [Node], states: &'a [NodeState]) -> Self {
        let mut by_name = HashMap::new();
        for (index, node) in nodes.iter().enumerate() {
            by_name.entry(node.name.as_str()).or_insert(index);
        }
        Self {
            nodes,
            states,
            by_name,
        }
    }

    fn contains(&self, path: &str) -> bool {
        let is_hidden = |node: usize| self.states[node].is_hidden;
        if let Some(&node) = self.by_name.get(path) {
            return is_hidden(node);
        }
        // What a hidden entry would place has no nodes, so the longest start of the path that names
        // a node is tested too. A `.` starts the number of a copy, as in `doors.2/leaf`.
        let mut ends = path.rmatch_indices(['/', '.']);
        let entry = ends.find_map(|(end, _)| self.by_name.get(&path[..end]).copied());
        entry.is_some_and(is_hidden) || find_node(self.nodes, path).is_some_and(is_hidden)
    }
}
