//! The one-dimensional blend space that a state plays: its clock, stride matching and root motion.
//!
//! A phase runs from 0 to 1 over a clip. An unwrapped phase keeps counting past 1 as the clip
//! loops.
//!
//! A stride is one step with each foot. Stride matching plays a walk at the rate at which its feet
//! keep pace with the character's speed. Root motion is the reverse: the clip moves the character.

use cookhouse_formats::animation::{Clip, RootMotionMode, SkeletonPose, State};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::MIN_DIVISOR;
use super::clip_set::ClipSet;

/// Stride matching plays a clip at most this many times as fast as it was authored.
const MAX_PLAYBACK_RATE: f64 = 4.0;

/// Root motion is accumulated over at most this many loops of a clip in one step.
const MAX_LOOPS_PER_STEP: f64 = 1e3;

/// How a clip's phase follows the blend space's shared clock.
#[derive(Clone, Copy)]
struct PhaseSync {
    /// The clip's phase when the clock reads 0.
    start_phase: f64,
    /// How many cycles the clock counts while the clip plays once.
    cycles: f64,
}

/// A clip in a blend space.
struct Entry {
    clip: usize,
    /// The parameter value at which the clip has full weight. If it is `None`, the clip's authored
    /// speed is used.
    position: Option<f64>,
    /// This is `None` for an idle clip among walking ones, which plays at its authored rate.
    sync: Option<PhaseSync>,
}

/// The clips of a state.
///
/// If several clips are walk cycles, the clock counts strides from the middle of the left foot's
/// stance. Their feet are then down together, wherever in the walk cycle each clip was cut.
pub(super) struct BlendSpace {
    entries: Vec<Entry>,
    loops: bool,
    rate: f64,
    pub(super) motion: RootMotionMode,
}

/// The playback position of a blend space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// This drives the clips that are synchronised.
    cycles: f64,
    /// This drives the clips that are not.
    seconds: f64,
}

/// The entries on either side of the blend parameter, as (index in `BlendSpace::entries`, weight),
/// with the greater weight first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct BlendWeights([(usize, f64); 2]);

impl BlendWeights {
    fn single(entry: usize) -> Self {
        Self([(entry, 1.0), (entry, 0.0)])
    }

    /// The entry with the greater weight.
    fn leader(self) -> usize {
        let [(entry, _), _] = self.0;
        entry
    }

    /// The entries that contribute to the pose, each with its weight.
    fn active(self) -> impl Iterator<Item = (usize, f64)> {
        self.0.into_iter().filter(|&(_, weight)| weight > 0.0)
    }
}

/// How far a model moves, in its own space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RootMotion {
    pub(super) translation: DVec3,
    /// The rotation about Y, in radians.
    pub(super) yaw: f64,
}

impl RootMotion {
    pub(super) fn add_weighted(&mut self, other: Self, weight: f64) {
        self.translation += other.translation * weight;
        self.yaw += other.yaw * weight;
    }
}

impl BlendSpace {
    pub(super) fn from_state(state: &State, clip_set: &ClipSet) -> Self {
        let mut clips = Vec::new();
        for (name, position) in state.entries() {
            if let Some(clip) = clip_set.find(name) {
                clips.push((clip, position));
            }
        }
        Self {
            rate: state.rate,
            motion: state.motion,
            ..Self::from_clips(&clips, state.repeat, clip_set)
        }
    }

    /// Builds a blend space from (clip, position) pairs. It does not move the character.
    pub(super) fn from_clips(
        clips: &[(usize, Option<f64>)],
        loops: bool,
        clip_set: &ClipSet,
    ) -> Self {
        let any_walks = clips
            .iter()
            .any(|&(clip, _)| clip_set.clips[clip].gait.strides > 0);
        let syncs_strides = loops && clips.len() > 1 && any_walks;
        let mut entries = Vec::new();
        for &(clip, position) in clips {
            let gait = &clip_set.clips[clip].gait;
            let sync = if !syncs_strides {
                Some(PhaseSync {
                    start_phase: 0.0,
                    cycles: 1.0,
                })
            } else if gait.strides > 0 {
                Some(PhaseSync {
                    start_phase: gait.mid_stance(),
                    cycles: f64::from(gait.strides),
                })
            } else {
                None
            };
            entries.push(Entry {
                clip,
                position,
                sync,
            });
        }
        Self {
            entries,
            loops,
            rate: 1.0,
            motion: RootMotionMode::None,
        }
    }

    /// Whether weights, such as those from a saved game, refer only to entries that exist.
    pub(super) fn accepts_weights(&self, weights: BlendWeights) -> bool {
        weights
            .0
            .iter()
            .all(|&(entry, _)| entry < self.entries.len())
    }

    fn clip<'a>(&self, clip_set: &'a ClipSet, entry: usize) -> &'a Clip {
        &clip_set.clips[self.entries[entry].clip]
    }

    /// The weights for a value of the blend parameter. `scale` is the metres in a model unit.
    pub(super) fn weights(&self, clip_set: &ClipSet, value: f64, scale: f64) -> BlendWeights {
        let positions = self.entries.iter().enumerate().map(|(index, entry)| {
            let clip_speed = f64::from(clip_set.clips[entry.clip].gait.speed) * scale;
            (index, entry.position.unwrap_or(clip_speed))
        });
        let below = positions
            .clone()
            .filter(|&(_, position)| position <= value)
            .max_by(|(_, a), (_, b)| a.total_cmp(b));
        let above = positions
            .filter(|&(_, position)| position > value)
            .min_by(|(_, a), (_, b)| a.total_cmp(b));
        match (below, above) {
            (Some((low_entry, low_position)), Some((high_entry, high_position))) => {
                let fraction = (value - low_position) / (high_position - low_position);
                let low = (low_entry, 1.0 - fraction);
                let high = (high_entry, fraction);
                if fraction > 0.5 {
                    BlendWeights([high, low])
                } else {
                    BlendWeights([low, high])
                }
            }
            (Some((entry, _)), None) | (None, Some((entry, _))) => BlendWeights::single(entry),
            (None, None) => BlendWeights::single(0),
        }
    }

    fn unwrapped_phase(&self, clip_set: &ClipSet, entry: usize, clock: Clock) -> f64 {
        match self.entries[entry].sync {
            Some(sync) => sync.start_phase + clock.cycles / sync.cycles,
            None => clock.seconds / self.clip(clip_set, entry).seconds().max(MIN_DIVISOR),
        }
    }

    fn phase(&self, clip_set: &ClipSet, entry: usize, clock: Clock) -> f64 {
        let unwrapped = self.unwrapped_phase(clip_set, entry, clock);
        if self.loops {
            unwrapped.rem_euclid(1.0)
        } else {
            unwrapped.min(1.0)
        }
    }

    /// The index in the clip set of the clip with the greater weight.
    pub(super) fn leader_clip(&self, weights: BlendWeights) -> usize {
        self.entries[weights.leader()].clip
    }

    /// The unwrapped phase of the clip with the greater weight.
    pub(super) fn leader_phase(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        clock: Clock,
    ) -> f64 {
        self.unwrapped_phase(clip_set, weights.leader(), clock)
    }

    /// The clock at which the clip with the greater weight is at `phase`.
    pub(super) fn clock_at_phase(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        phase: f64,
    ) -> Clock {
        let leader = weights.leader();
        let cycles = match self.entries[leader].sync {
            Some(sync) => (phase - sync.start_phase) * sync.cycles,
            None => phase,
        };
        Clock {
            cycles,
            seconds: phase * self.clip(clip_set, leader).seconds(),
        }
    }

    /// The fraction of a stride since the middle of the left foot's stance, if this is a looping
    /// walk.
    pub(super) fn stride_phase(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        clock: Clock,
    ) -> Option<f64> {
        let gait = &self.looping_walk(clip_set, weights)?.gait;
        let since_mid_stance = self.leader_phase(clip_set, weights, clock) - gait.mid_stance();
        Some((since_mid_stance * f64::from(gait.strides)).rem_euclid(1.0))
    }

    /// The clock at which [`Self::stride_phase`] has a given value, if this is a looping walk.
    pub(super) fn clock_at_stride_phase(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        stride_phase: f64,
    ) -> Option<Clock> {
        let gait = &self.looping_walk(clip_set, weights)?.gait;
        let phase = gait.mid_stance() + stride_phase / f64::from(gait.strides);
        Some(self.clock_at_phase(clip_set, weights, phase))
    }

    /// The clip with the greater weight, if it loops and has strides.
    fn looping_walk<'a>(&self, clip_set: &'a ClipSet, weights: BlendWeights) -> Option<&'a Clip> {
        if !self.loops {
            return None;
        }
        let clip = self.clip(clip_set, weights.leader());
        (clip.gait.strides > 0).then_some(clip)
    }

    /// The direction in which the blend walks, as a unit vector in the model's space.
    pub(super) fn heading(&self, clip_set: &ClipSet, weights: BlendWeights) -> DVec3 {
        let mut velocity = DVec3::ZERO;
        for (entry, weight) in weights.active() {
            let gait = &self.clip(clip_set, entry).gait;
            let (sine, cosine) = f64::from(gait.heading).sin_cos();
            velocity += DVec3::new(sine, 0.0, cosine) * weight * f64::from(gait.speed);
        }
        velocity
            .try_normalize()
            .unwrap_or_else(|| clip_set.skeleton.facing() * DVec3::Z)
    }

    /// Returns the clock after `seconds` of moving at `speed`, which is in model units per second.
    pub(super) fn advance(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        clock: Clock,
        seconds: f64,
        speed: f64,
    ) -> Clock {
        // The duration and distance of a cycle are blended, rather than the clips' speeds, because
        // it is the positions of the feet that blend.
        let mut total_weight = 0.0;
        let mut cycle_seconds = 0.0;
        let mut cycle_distance = 0.0;
        for (entry, weight) in weights.active() {
            let Some(sync) = self.entries[entry].sync else {
                continue;
            };
            let clip = self.clip(clip_set, entry);
            let weighted_seconds = weight * clip.seconds() / sync.cycles;
            total_weight += weight;
            cycle_seconds += weighted_seconds;
            cycle_distance += weighted_seconds * f64::from(clip.gait.speed);
        }
        let authored_rate = if total_weight > 0.0 {
            total_weight / f64::max(cycle_seconds, 1e-6)
        } else {
            0.0
        };

        let mut cycles_per_second = authored_rate;
        if self.motion == RootMotionMode::Stride && cycle_distance > 0.0 {
            cycles_per_second =
                (speed.abs() / cycle_distance).min(MAX_PLAYBACK_RATE * authored_rate);
            if self.loops {
                // A negative speed plays the walk backwards.
                cycles_per_second = cycles_per_second.copysign(speed);
            }
        }
        Clock {
            cycles: clock.cycles + cycles_per_second * self.rate * seconds,
            seconds: clock.seconds + self.rate * seconds,
        }
    }

    /// Blends how far each clip's root moves between two readings of the clock.
    pub(super) fn root_motion(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        start: Clock,
        end: Clock,
    ) -> RootMotion {
        let mut blended = RootMotion::default();
        for (entry, weight) in weights.active() {
            let start_phase = self.unwrapped_phase(clip_set, entry, start);
            let end_phase = self.unwrapped_phase(clip_set, entry, end);
            let root_at = |unwrapped: f64| {
                let phase = if self.loops {
                    (unwrapped - start_phase.floor()).min(MAX_LOOPS_PER_STEP)
                } else {
                    unwrapped.min(1.0)
                };
                self.clip(clip_set, entry).gait.root_motion(phase)
            };
            let delta = root_at(start_phase).inverse() * root_at(end_phase);
            let motion = RootMotion {
                translation: delta.translation,
                yaw: delta.z_axis.x.atan2(delta.z_axis.z),
            };
            blended.add_weighted(motion, weight);
        }
        blended
    }

    pub(super) fn pose(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        clock: Clock,
    ) -> SkeletonPose {
        let [(leader, _), (follower, follower_weight)] = weights.0;
        let mut pose = self.sample_entry(clip_set, leader, clock);
        if follower_weight > 0.0 {
            pose.blend(&self.sample_entry(clip_set, follower, clock), |_| {
                follower_weight
            });
        }
        pose
    }

    fn sample_entry(&self, clip_set: &ClipSet, entry: usize, clock: Clock) -> SkeletonPose {
        let clip = self.clip(clip_set, entry);
        let phase = self.phase(clip_set, entry, clock);
        let mut pose = clip_set.sample(self.entries[entry].clip, clip.time_at(phase));
        if self.motion != RootMotionMode::None {
            // The character's node does the moving, so the root's motion is taken out of the pose.
            clip.gait
                .remove_root_motion(&clip_set.skeleton, &mut pose, phase);
        }
        pose
    }

    /// Whether a foot is down. If two blended clips put it down or lift it at different times, the
    /// blend does so between those times.
    pub(super) fn is_planted(
        &self,
        clip_set: &ClipSet,
        weights: BlendWeights,
        clock: Clock,
        foot: usize,
    ) -> bool {
        let any_synced = weights
            .active()
            .any(|(entry, _)| self.entries[entry].sync.is_some());
        let mut blended_depth = 0.0;
        for (entry, weight) in weights.active() {
            let cycles = match self.entries[entry].sync {
                Some(sync) => sync.cycles,
                // An idle clip must not hold down a foot that a walk lifts, however short the
                // stride.
                None if any_synced => continue,
                None => 1.0,
            };
            let phase = self.phase(clip_set, entry, clock);
            // The contact depth is positive while the foot is down and negative while it is up, so
            // the blend's sign changes between the clips' times.
            let depth = self.clip(clip_set, entry).gait.contact_depth(foot, phase);
            blended_depth += weight * depth * cycles;
        }
        blended_depth >= 0.0
    }

    /// Whether the blend walks on the spot, so that its planted feet are meant to slide.
    pub(super) fn walks_in_place(&self, clip_set: &ClipSet, weights: BlendWeights) -> bool {
        self.motion != RootMotionMode::Stride
            && weights.active().any(|(entry, _)| {
                let gait = &self.clip(clip_set, entry).gait;
                gait.speed > 0.0 && gait.path.is_empty()
            })
    }
}
