//! Shows a world that moves in fixed steps at a moment between two of them.
//!
//! For drawing, the nodes that the last step moved get interpolated transforms. Their real ones are
//! put back before the next step.

use std::collections::BTreeMap;

use cookhouse_formats::scene::Transform;

use super::World;
use crate::interpolation::interpolate_transform;
use crate::node::NodeId;

/// From this fraction of a step on, the step's end is shown exactly.
const WHOLE_STEP: f64 = 1.0 - 1e-6;

impl World {
    /// Starts a step. A node that moves during the step is interpolated from its current transform.
    pub fn begin_step(&mut self) {
        self.end_interpolation();
        self.interpolation.starts = Some(BTreeMap::new());
    }

    /// Remembers a node's transform, if this is the first time that it moves in the current step.
    pub(super) fn record_step_start(&mut self, node: NodeId) {
        let transform = self.node(node).transform;
        if let Some(starts) = &mut self.interpolation.starts {
            starts.entry(node).or_insert(transform);
        }
    }

    /// Marks a node as teleported in this step, so that it is drawn at its new position without
    /// interpolation.
    pub fn skip_interpolation(&mut self, node: NodeId) {
        let transform = self.node(node).transform;
        if let Some(starts) = &mut self.interpolation.starts {
            starts.insert(node, transform);
        }
    }

    /// Shows the nodes and the time a `fraction` of the way through the last step. A node that a
    /// program moves before the next step stays where it is put.
    pub fn interpolate_step(&mut self, fraction: f64, step_seconds: f64) {
        self.end_interpolation();
        if fraction < WHOLE_STEP {
            let mut interpolated = Vec::new();
            if let Some(starts) = &self.interpolation.starts {
                for (&node, &start) in starts {
                    let end = self.node(node).transform;
                    self.interpolation.ends.push((node, end));
                    interpolated.push((node, interpolate_transform(start, end, fraction)));
                }
            }
            self.overwrite_transforms(&interpolated);
            self.interpolation.lag = (1.0 - fraction) * step_seconds;
        }
    }

    /// Undoes [`Self::interpolate_step`], which puts everything where the last step left it.
    pub fn end_interpolation(&mut self) {
        let ends = std::mem::take(&mut self.interpolation.ends);
        self.overwrite_transforms(&ends);
        self.interpolation.lag = 0.0;
    }

    /// Sets transforms, which are sorted by node, without counting that as movement in the step.
    fn overwrite_transforms(&mut self, transforms: &[(NodeId, Transform)]) {
        let is_listed = |index: u32| {
            transforms
                .binary_search_by_key(&NodeId(index), |&(node, _)| node)
                .is_ok()
        };
        let mut roots = Vec::new();
        for &(node, transform) in transforms {
            self.node_mut(node).transform = transform;
            if !self.node(node).parent.is_some_and(is_listed) {
                roots.push(node);
            }
        }
        if !roots.is_empty() {
            self.propagate(roots, None);
        }
    }
}
