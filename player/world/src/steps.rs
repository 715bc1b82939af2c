//! For a world that moves in fixed steps: drawing it between two of them, and keeping its clock in a saved game.

use std::collections::BTreeMap;

use cookhouse_formats::animation::Local;
use cookhouse_formats::scene::{Body, Transform};
use cookhouse_formats::settings::PlayerSettings;
use glam::{DAffine3, DMat3};
use serde::{Deserialize, Serialize};

use crate::{Climate, NodeId, World};

#[derive(Default)]
pub(crate) struct Trail {
    /// The transform that each node had before it moved in this step; absent unless the world moves in steps.
    starts: Option<BTreeMap<NodeId, Transform>>,
    /// Those that they ended it with, while they show others.
    ends: Vec<(NodeId, Transform)>,
    /// The seconds by which what shows is behind the last step.
    pub(crate) lag: f64,
}

/// The world's clocks and its weather.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    time: f64,
    lead: f64,
    climate: Climate,
    /// How far the surf is through its set.
    turns: f64,
}

fn between(start: Transform, end: Transform, share: f64) -> Transform {
    let Transform::Matrix(end) = end else {
        return Local::from(start).towards(&end.into(), share).into();
    };
    let start = start.affine();
    let (turn, stretch) = Body::split(&end);
    let turn = DMat3::from_quat(Body::split(&start).0.slerp(turn, share));
    Transform::Matrix(DAffine3::from_mat3_translation(
        turn * stretch,
        start.translation.lerp(end.translation, share),
    ))
}

impl World {
    pub(crate) fn note_start(&mut self, node: NodeId) {
        if let Some(starts) = &mut self.trail.starts {
            starts
                .entry(node)
                .or_insert(self.scene.nodes[node.0 as usize].transform);
        }
    }

    /// Sets nodes that are in order, without noting it.
    fn show(&mut self, places: &[(NodeId, Transform)]) {
        for &(node, place) in places.iter() {
            self.scene.nodes[node.0 as usize].transform = place;
        }
        let is_listed = |node: u32| {
            places
                .binary_search_by_key(&NodeId(node), |own| own.0)
                .is_ok()
        };
        let tops: Vec<_> = places
            .iter()
            .map(|own| own.0)
            .filter(|&node| !self.node(node).parent.is_some_and(is_listed))
            .collect();
        if !tops.is_empty() {
            self.spread(tops, None);
        }
    }

    /// Puts everything where the last step left it, after [`Self::show_between`].
    pub fn show_last_step(&mut self) {
        let ends = std::mem::take(&mut self.trail.ends);
        self.show(&ends);
        self.trail.lag = 0.0;
    }

    /// What moves from now on is the next step's movement.
    pub fn begin_step(&mut self) {
        self.show_last_step();
        self.trail.starts = Some(BTreeMap::new());
    }

    /// Says that a node has been put somewhere else in this step, and was never on the way there.
    pub fn snap(&mut self, node: NodeId) {
        for starts in self.trail.starts.iter_mut() {
            _ = starts.insert(node, self.scene.nodes[node.0 as usize].transform)
        }
    }

    /// Shows the nodes and the time a `share` of the way through the last step, which took `seconds`. A node that a
    /// program moves meanwhile stays where it is put.
    pub fn show_between(&mut self, share: f64, seconds: f64) {
        self.show_last_step();
        let starts = self
            .trail
            .starts
            .iter()
            .flatten()
            .filter(|_| share < 1.0 - 1e-6);
        let moves: Vec<_> = starts
            .map(|(&node, &start)| (node, start, self.node(node).transform))
            .collect();
        self.trail.ends = moves.iter().map(|&(node, _, end)| (node, end)).collect();
        self.show(&Vec::from_iter(
            moves
                .into_iter()
                .map(|(node, start, end)| (node, between(start, end, share))),
        ));
        self.trail.lag = if share < 1.0 - 1e-6 {
            (1.0 - share) * seconds
        } else {
            0.0
        };
    }

    pub(crate) fn forget_end(&mut self, node: NodeId) {
        self.trail.ends.retain(|own| own.0 != node);
    }

    /// Its clocks and its weather.
    pub fn memory(&self) -> Memory {
        let turns = self.sea.as_ref().map_or(0.0, |sea| sea.turns);
        Memory {
            time: self.time,
            lead: self.lead,
            climate: self.climate.clone(),
            turns,
        }
    }

    /// Puts those back. `settings` are the ones that went with them.
    pub fn recall(&mut self, memory: &Memory, settings: &PlayerSettings) {
        self.show_last_step();
        self.time = memory.time;
        self.lead = memory.lead;
        self.climate = memory.climate.clone();
        self.advance(0.0);
        self.sea = self.sea_under(settings);
        for sea in self.sea.iter_mut() {
            sea.turns = memory.turns;
        }
        self.restart_particles();
    }
}
