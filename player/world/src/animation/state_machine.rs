//! The state machine: transitions, crossfades, override layers and the events that clips send.

use cookhouse_formats::animation::{Condition, RootMotionMode, SPEED, SkeletonPose};
use cookhouse_math::curve::cubic_ease_f64;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::blend_space::{BlendWeights, Clock, RootMotion};
use super::graph::AnimationGraph;
use super::inputs::Inputs;
use super::{EPSILON, MIN_DIVISOR};

/// The most states that crossfade at once. Beyond that the oldest, which weighs least, is dropped.
const MAX_ACTIVE_STATES: usize = 8;

/// A state that is playing or fading out.
#[derive(Clone, Serialize, Deserialize)]
struct ActiveState {
    /// An index into the animator's states.
    state: usize,
    #[serde(rename = "mix")]
    weights: BlendWeights,
    clock: Clock,
    /// How many times the leading clip, the one with the greater weight, has played.
    #[serde(rename = "rounds")]
    loops_played: f64,
    /// The time since the state was entered.
    seconds: f64,
    /// The duration of the crossfade into the state, in seconds.
    fade: f64,
    /// In a ragdoll state, the pose that the physics drives.
    #[serde(rename = "held")]
    ragdoll_pose: Option<SkeletonPose>,
}

/// The weight of a smoothstep fade-in that lasts `duration`, after `seconds`.
fn fade_weight(seconds: f64, duration: f64) -> f64 {
    let t = if seconds >= duration {
        1.0
    } else {
        (seconds / duration).max(0.0)
    };
    cubic_ease_f64(t)
}

impl ActiveState {
    /// The weight with which this state is blended over the earlier ones. A ragdoll takes over at
    /// once, but not before it has been given its starting pose.
    fn crossfade_weight(&self, graph: &AnimationGraph) -> f64 {
        if graph.is_ragdoll_state(self.state) {
            f64::from(self.ragdoll_pose.is_some())
        } else {
            fade_weight(self.seconds, self.fade)
        }
    }

    fn is_valid_for(&self, graph: &AnimationGraph) -> bool {
        let Some(state) = graph.animator.states.get(self.state) else {
            return false;
        };
        let can_play =
            state.ragdoll || graph.blend_spaces[self.state].accepts_weights(self.weights);
        can_play
            && self
                .ragdoll_pose
                .as_ref()
                .is_none_or(|pose| graph.clip_set.accepts_pose(pose))
    }

    /// Plays the state's clips for `seconds`. Its events are added to `events`, if that is given.
    fn play(
        &mut self,
        graph: &AnimationGraph,
        inputs: &Inputs,
        seconds: f64,
        events: Option<&mut Vec<String>>,
    ) -> RootMotion {
        self.seconds += seconds;
        let state = &graph.animator.states[self.state];
        if state.ragdoll {
            return RootMotion::default();
        }
        // Unless a controller moves the character, a `speed` parameter says how fast it should go.
        // Otherwise the clips match the speed that it really has.
        let is_speed_driven = inputs.parameters.contains_key(SPEED) && !inputs.has_controller;
        let world_speed = if is_speed_driven {
            inputs.smoothed_value(SPEED)
        } else {
            inputs.measured_speed
        };
        let speed = world_speed / inputs.scale;

        let clip_set = &*graph.clip_set;
        let space = &graph.blend_spaces[self.state];
        self.weights = space.weights(clip_set, inputs.smoothed_value(&state.by), inputs.scale);
        let start = self.clock;
        self.clock = space.advance(clip_set, self.weights, start, seconds, speed);

        let start_phase = space.leader_phase(clip_set, self.weights, start);
        let end_phase = space.leader_phase(clip_set, self.weights, self.clock);
        self.loops_played += (end_phase - start_phase).abs();
        if let Some(events) = events {
            let clip = space.leader_clip(self.weights);
            events.extend(graph.events_between(clip, start_phase, end_phase, state.repeat));
        }
        match space.motion {
            RootMotionMode::Root => space.root_motion(clip_set, self.weights, start, self.clock),
            RootMotionMode::Stride if is_speed_driven => RootMotion {
                translation: space.heading(clip_set, self.weights) * speed * seconds,
                yaw: 0.0,
            },
            _ => RootMotion::default(),
        }
    }

    /// The state's pose. A ragdoll has none until it has been given one.
    fn pose(&self, graph: &AnimationGraph) -> Option<SkeletonPose> {
        if graph.is_ragdoll_state(self.state) {
            return self.ragdoll_pose.clone();
        }
        Some(graph.blend_spaces[self.state].pose(&graph.clip_set, self.weights, self.clock))
    }
}

/// One character's progress through an [`AnimationGraph`].
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StateMachine {
    /// The current state is the last. Each state fades in over all those before it.
    playing: Vec<ActiveState>,
    /// For each layer, the seconds for which it has played, if it is playing.
    layers: Vec<Option<f64>>,
    /// How many states have been entered so far.
    pub(crate) entered: u32,
}

impl StateMachine {
    /// Starts in `state`, with its leading clip at `phase`.
    pub(super) fn new(graph: &AnimationGraph, inputs: &Inputs, state: usize, phase: f64) -> Self {
        let mut machine = Self {
            playing: Vec::new(),
            layers: vec![None; graph.layers.len()],
            entered: 0,
        };
        if let Some(definition) = graph.animator.states.get(state) {
            machine.enter(graph, inputs, state, 0.0);
            if !definition.ragdoll {
                let active = &mut machine.playing[0];
                active.clock = graph.blend_spaces[state].clock_at_phase(
                    &graph.clip_set,
                    active.weights,
                    phase,
                );
                active.loops_played = if definition.repeat { 0.0 } else { phase };
            }
        }
        machine
    }

    /// Whether every index in the machine is in range, which a saved game does not guarantee.
    pub(super) fn is_valid_for(&self, graph: &AnimationGraph) -> bool {
        self.playing.iter().all(|active| active.is_valid_for(graph))
            && self.playing.len() <= MAX_ACTIVE_STATES
            && self.layers.len() == graph.layers.len()
    }

    pub(crate) fn current_state(&self) -> Option<usize> {
        self.playing.last().map(|active| active.state)
    }

    pub(crate) fn is_ragdoll(&self, graph: &AnimationGraph) -> bool {
        self.current_state()
            .is_some_and(|state| graph.is_ragdoll_state(state))
    }

    /// The states that play clips, newest first, each with its weight in the final pose.
    fn weighted_states<'a>(
        &'a self,
        graph: &'a AnimationGraph,
    ) -> impl Iterator<Item = (&'a ActiveState, f64)> {
        let mut remaining = 1.0;
        let newest_first = self.playing.iter().enumerate().rev();
        newest_first.filter_map(move |(index, active)| {
            let weight = if index == 0 {
                remaining
            } else {
                remaining * active.crossfade_weight(graph)
            };
            remaining -= weight;
            let plays_clips = weight > 0.0 && !graph.is_ragdoll_state(active.state);
            plays_clips.then_some((active, weight))
        })
    }

    fn enter(&mut self, graph: &AnimationGraph, inputs: &Inputs, state: usize, fade: f64) {
        let blend_value = inputs.smoothed_value(&graph.animator.states[state].by);
        let weights = graph.blend_spaces[state].weights(&graph.clip_set, blend_value, inputs.scale);
        let clock = self
            .stride_matched_clock(graph, state, weights)
            .unwrap_or_default();
        if self.playing.len() == MAX_ACTIVE_STATES {
            self.playing.remove(0);
        }
        self.playing.push(ActiveState {
            state,
            weights,
            clock,
            loops_played: 0.0,
            seconds: 0.0,
            fade,
            ragdoll_pose: None,
        });
        self.entered = self.entered.wrapping_add(1);
    }

    /// The clock at which `state` has its feet in phase with the current state's, if both are
    /// looping walks.
    fn stride_matched_clock(
        &self,
        graph: &AnimationGraph,
        state: usize,
        weights: BlendWeights,
    ) -> Option<Clock> {
        let current = self.playing.last()?;
        if graph.is_ragdoll_state(current.state) || graph.is_ragdoll_state(state) {
            return None;
        }
        let clip_set = &*graph.clip_set;
        let stride_phase = graph.blend_spaces[current.state].stride_phase(
            clip_set,
            current.weights,
            current.clock,
        )?;
        graph.blend_spaces[state].clock_at_stride_phase(clip_set, weights, stride_phase)
    }

    fn conditions_hold(
        &self,
        graph: &AnimationGraph,
        inputs: &Inputs,
        conditions: &[Condition],
    ) -> bool {
        let current = self.playing.last();
        let seconds = current.map_or(0.0, |active| active.seconds);
        let loops_played = current.map_or(0.0, |active| active.loops_played);
        conditions.iter().all(|condition| match condition {
            Condition::Above(name, value) => inputs.value(name) > *value,
            Condition::Below(name, value) => inputs.value(name) < *value,
            Condition::On(name) => inputs.triggers.contains(name),
            Condition::After(min_seconds) => seconds >= min_seconds - EPSILON,
            Condition::Finished if self.is_ragdoll(graph) => inputs.ragdoll_rests,
            Condition::Finished => loops_played >= 1.0 - EPSILON,
            Condition::Grounded => inputs.is_grounded,
            Condition::Airborne => !inputs.is_grounded,
            _ => false,
        })
    }

    /// Starts each layer whose conditions are met, and takes the first transition whose conditions
    /// are met.
    pub(super) fn evaluate_conditions(&mut self, graph: &AnimationGraph, inputs: &Inputs) {
        for (index, layer) in graph.animator.layers.iter().enumerate() {
            if self.layers[index].is_none()
                && !self.is_ragdoll(graph)
                && self.conditions_hold(graph, inputs, &layer.when)
            {
                self.layers[index] = Some(0.0);
            }
        }
        let Some(state) = self.current_state() else {
            return;
        };
        for (bound, transition) in graph.transitions.iter().zip(&graph.animator.transitions) {
            if bound.can_leave(state) && self.conditions_hold(graph, inputs, &transition.when) {
                self.enter(graph, inputs, bound.to, transition.fade);
                return;
            }
        }
    }

    /// Advances the clocks, adds the events that they pass, and returns how far the character
    /// moves.
    pub(super) fn advance(
        &mut self,
        graph: &AnimationGraph,
        inputs: &Inputs,
        seconds: f64,
        events: &mut Vec<String>,
    ) -> RootMotion {
        let mut blended = RootMotion::default();
        let current = self.playing.len().saturating_sub(1);
        for (index, active) in self.playing.iter_mut().enumerate() {
            // States that are fading out send no events.
            let sink = if index == current {
                Some(&mut *events)
            } else {
                None
            };
            let motion = active.play(graph, inputs, seconds, sink);
            let weight = if index == 0 {
                1.0
            } else {
                active.crossfade_weight(graph)
            };
            // Together, these two lines interpolate from the earlier states' motion to this state's
            // motion.
            blended.add_weighted(blended, -weight);
            blended.add_weighted(motion, weight);
        }
        // A state that has fully faded in hides all the states before it.
        if let Some(opaque) = self
            .playing
            .iter()
            .rposition(|active| active.crossfade_weight(graph) >= 1.0)
        {
            self.playing.drain(..opaque);
        }
        self.advance_layers(graph, seconds, events);
        blended
    }

    fn advance_layers(&mut self, graph: &AnimationGraph, seconds: f64, events: &mut Vec<String>) {
        for (played, layer) in self.layers.iter_mut().zip(&graph.layers) {
            let Some(start) = *played else { continue };
            let end = start + seconds;
            let duration = graph.clip_set.clips[layer.clip].seconds().max(MIN_DIVISOR);
            events.extend(graph.events_between(
                layer.clip,
                start / duration,
                end / duration,
                false,
            ));
            *played = (end < duration).then_some(end);
        }
    }

    /// Gives the current state, a ragdoll, its starting pose. That pose already includes the
    /// earlier states and the layers, so they end.
    pub(super) fn start_ragdoll(&mut self, pose: SkeletonPose) {
        self.playing.drain(..self.playing.len() - 1);
        self.playing[0].ragdoll_pose = Some(pose);
        self.layers.fill(None);
    }

    /// The ragdoll's pose, if the current state is a ragdoll that has been started.
    pub(super) fn ragdoll_pose_mut(&mut self) -> Option<&mut SkeletonPose> {
        self.playing.last_mut()?.ragdoll_pose.as_mut()
    }

    /// Blends the active states, and then the layers over them.
    pub(super) fn pose(&self, graph: &AnimationGraph) -> SkeletonPose {
        let mut blended: Option<SkeletonPose> = None;
        for active in &self.playing {
            let Some(state_pose) = active.pose(graph) else {
                continue;
            };
            match &mut blended {
                Some(pose) => {
                    let weight = active.crossfade_weight(graph);
                    pose.blend(&state_pose, |_| weight);
                }
                None => blended = Some(state_pose),
            }
        }
        let mut pose = blended.unwrap_or_else(|| graph.clip_set.rest_pose.clone());
        self.apply_layers(graph, &mut pose);
        pose
    }

    fn apply_layers(&self, graph: &AnimationGraph, pose: &mut SkeletonPose) {
        for (index, layer) in graph.layers.iter().enumerate() {
            let Some(played) = self.layers[index] else {
                continue;
            };
            let clip = &graph.clip_set.clips[layer.clip];
            let fade = graph.animator.layers[index].fade.min(clip.seconds() / 2.0);
            let fade_in = fade_weight(played, fade);
            let fade_out = fade_weight(clip.seconds() - played, fade);
            let weight = fade_in.min(fade_out);
            let layer_pose = graph
                .clip_set
                .sample(layer.clip, f64::from(clip.start) + played);
            pose.blend(
                &layer_pose,
                |bone| if layer.mask[bone] { weight } else { 0.0 },
            );
        }
    }

    /// For the left and the right foot, the total weight of the states that have it down.
    pub(super) fn foot_contacts(&self, graph: &AnimationGraph) -> [f64; 2] {
        let mut contacts = [0.0; 2];
        for (active, weight) in self.weighted_states(graph) {
            let space = &graph.blend_spaces[active.state];
            for (foot, contact) in contacts.iter_mut().enumerate() {
                if space.is_planted(&graph.clip_set, active.weights, active.clock, foot) {
                    *contact += weight;
                }
            }
        }
        contacts
    }

    /// Whether any state in the pose walks on the spot.
    pub(super) fn walks_in_place(&self, graph: &AnimationGraph) -> bool {
        self.weighted_states(graph).any(|(active, _)| {
            graph.blend_spaces[active.state].walks_in_place(&graph.clip_set, active.weights)
        })
    }

    /// The fraction of the pose that comes from clips rather than from a ragdoll.
    pub(super) fn animated_weight(&self, graph: &AnimationGraph) -> f64 {
        self.weighted_states(graph).map(|(_, weight)| weight).sum()
    }

    /// The walking direction in the model's space, scaled by the weight of the states that move.
    pub(super) fn heading(&self, graph: &AnimationGraph) -> DVec3 {
        let mut heading = DVec3::ZERO;
        for (active, weight) in self.weighted_states(graph) {
            let space = &graph.blend_spaces[active.state];
            if space.motion != RootMotionMode::None {
                heading += space.heading(&graph.clip_set, active.weights) * weight;
            }
        }
        heading
    }
}
