//! One state as it plays: a blend space on one clock, its stride and its root motion.

use cookhouse_formats::animation::{Posture, State, Travel};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::cast::Repertoire;

/// Stride matching plays clips at most this much faster than they were made.
const FASTEST: f64 = 4.0;

struct Entry {
    clip: usize,
    at: Option<f64>,
    /// Its phase when the clock reads 0, and how far the clock goes while it plays once. Absent for a clip that
    /// stands among ones that walk: it keeps its own time, as nobody breathes in step.
    timing: Option<(f64, f64)>,
}

/// The clips of a state. Where several walk, the clock counts strides from the middle of the left foot's stance,
/// so that their feet are down together, wherever in the cycle each was cut.
pub(super) struct Space {
    entries: Vec<Entry>,
    repeats: bool,
    rate: f64,
    pub(super) motion: Travel,
}

/// Where a state's clocks stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Clock {
    pub(super) cycles: f64,
    pub(super) seconds: f64,
}

/// The two entries on either side of the parameter, the heavier first, with their shares.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mix([(usize, f64); 2]);

impl Mix {
    pub(super) const FIRST: Self = Self([(0, 1.0), (0, 0.0)]);

    fn shares(self) -> impl Iterator<Item = (usize, f64)> {
        self.0.into_iter().filter(|&(_, share)| share > 0.0)
    }
}

/// How far a model goes, in its own space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    pub(super) shift: DVec3,
    /// Radians about Y.
    pub(super) yaw: f64,
}

impl Step {
    pub(super) fn add(&mut self, other: Self, share: f64) {
        self.shift += other.shift * share;
        self.yaw += other.yaw * share;
    }
}

impl Space {
    pub(super) fn new(state: &State, repertoire: &Repertoire) -> Self {
        let clips = state
            .entries()
            .filter_map(|(name, at)| Some((repertoire.find(name)?, at)));
        Self {
            rate: state.rate,
            motion: state.motion,
            ..Self::of(clips.collect(), state.repeat, repertoire)
        }
    }

    /// Of clips, each with its place.
    pub(super) fn of(
        clips: Vec<(usize, Option<f64>)>,
        repeats: bool,
        repertoire: &Repertoire,
    ) -> Self {
        let gait = |clip: usize| &repertoire.clips[clip].gait;
        let in_step =
            repeats && clips.len() > 1 && clips.iter().any(|&(clip, _)| gait(clip).strides > 0);
        let timing = |clip: usize| match gait(clip).strides {
            _ if !in_step => Some((0.0, 1.0)),
            0 => None,
            strides => Some((gait(clip).mid_stance(), f64::from(strides))),
        };
        let entries = clips
            .iter()
            .map(|&(clip, at)| Entry {
                clip,
                at,
                timing: timing(clip),
            })
            .collect();
        Self {
            entries,
            repeats,
            rate: 1.0,
            motion: Travel::None,
        }
    }

    pub(super) fn has(&self, Mix(two): Mix) -> bool {
        two.iter().all(|&(entry, _)| entry < self.entries.len())
    }

    /// `scale` is the metres in one of the model's units.
    pub(super) fn mix(&self, repertoire: &Repertoire, value: f64, scale: f64) -> Mix {
        let place = |entry: &Entry| {
            entry
                .at
                .unwrap_or(f64::from(repertoire.clips[entry.clip].gait.speed) * scale)
        };
        let places = || self.entries.iter().map(place).enumerate();
        let below = places()
            .filter(|own| own.1 <= value)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let above = places()
            .filter(|own| own.1 > value)
            .min_by(|a, b| a.1.total_cmp(&b.1));
        match (below, above) {
            (Some((low, from)), Some((high, to))) => {
                let share = (value - from) / (to - from);
                let low = (low, 1.0 - share);
                let high = (high, share);
                Mix(if share > 0.5 {
                    [high, low]
                } else {
                    [low, high]
                })
            }
            (Some((only, _)), None) | (None, Some((only, _))) => Mix([(only, 1.0), (only, 0.0)]),
            (None, None) => Mix::FIRST,
        }
    }

    /// An entry's phase, which goes on past 1.
    fn run(&self, repertoire: &Repertoire, entry: usize, clock: Clock) -> f64 {
        let Entry { clip, timing, .. } = self.entries[entry];
        let own = || clock.seconds / repertoire.clips[clip].seconds().max(1e-9);
        timing.map_or_else(own, |(origin, cycles)| origin + clock.cycles / cycles)
    }

    fn phase(&self, repertoire: &Repertoire, entry: usize, clock: Clock) -> f64 {
        let run = self.run(repertoire, entry, clock);
        if self.repeats {
            run.rem_euclid(1.0)
        } else {
            run.min(1.0)
        }
    }

    /// The heavier clip, and its phase, which goes on past 1.
    pub(super) fn leader(
        &self,
        repertoire: &Repertoire,
        Mix([(entry, _), _]): Mix,
        clock: Clock,
    ) -> (usize, f64) {
        (self.entries[entry].clip, self.run(repertoire, entry, clock))
    }

    /// The clock at which the heavier clip has a phase.
    pub(super) fn clock_at(
        &self,
        repertoire: &Repertoire,
        Mix([(entry, _), _]): Mix,
        phase: f64,
    ) -> Clock {
        let Entry { clip, timing, .. } = self.entries[entry];
        let cycles = timing.map_or(phase, |(origin, cycles)| (phase - origin) * cycles);
        Clock {
            cycles,
            seconds: phase * repertoire.clips[clip].seconds(),
        }
    }

    /// How far it is through a stride, from the middle of the left foot's stance, if it walks on and on.
    pub(super) fn stride(&self, repertoire: &Repertoire, mix: Mix, clock: Clock) -> Option<f64> {
        let (clip, run) = self.repeats.then(|| self.leader(repertoire, mix, clock))?;
        let gait = &repertoire.clips[clip].gait;
        (gait.strides > 0)
            .then(|| ((run - gait.mid_stance()) * f64::from(gait.strides)).rem_euclid(1.0))
    }

    /// The clock at which that is so far, if it walks on and on.
    pub(super) fn clock_in_stride(
        &self,
        repertoire: &Repertoire,
        mix: Mix,
        stride: f64,
    ) -> Option<Clock> {
        let gait = &repertoire.clips[self.entries[mix.0[0].0].clip].gait;
        let phase = || gait.mid_stance() + stride / f64::from(gait.strides);
        (self.repeats && gait.strides > 0).then(|| self.clock_at(repertoire, mix, phase()))
    }

    /// The way that it walks, in the model's space.
    pub(super) fn heading(&self, repertoire: &Repertoire, mix: Mix) -> DVec3 {
        let ways = mix.shares().map(|(entry, share)| {
            let gait = &repertoire.clips[self.entries[entry].clip].gait;
            let (sine, cosine) = f64::from(gait.heading).sin_cos();
            DVec3::new(sine, 0.0, cosine) * share * f64::from(gait.speed)
        });
        ways.sum::<DVec3>()
            .try_normalize()
            .unwrap_or_else(|| repertoire.skeleton.facing() * DVec3::Z)
    }

    /// The clock after some seconds at `speed`, in the model's units a second.
    pub(super) fn advance(
        &self,
        repertoire: &Repertoire,
        mix: Mix,
        clock: Clock,
        seconds: f64,
        speed: f64,
    ) -> Clock {
        // What a cycle takes and covers are blended, rather than the speeds: it is the feet's places that blend.
        let mut shares = 0.0;
        let mut period = 0.0;
        let mut distance = 0.0;
        for (entry, share) in mix.shares() {
            let Entry {
                clip,
                timing: Some((_, cycles)),
                ..
            } = self.entries[entry]
            else {
                continue;
            };
            let own = share * repertoire.clips[clip].seconds() / cycles;
            shares = shares + share;
            period = period + own;
            distance += own * f64::from(repertoire.clips[clip].gait.speed);
        }
        let natural = if shares > 0.0 {
            shares / period.max(1e-6)
        } else {
            0.0
        };
        let matches = self.motion == Travel::Stride && distance > 0.0;
        let rate = if matches {
            (speed.abs() / distance).min(FASTEST * natural)
        } else {
            natural
        };
        let rate = if matches && self.repeats {
            rate.copysign(speed)
        } else {
            rate
        };
        Clock {
            cycles: clock.cycles + rate * self.rate * seconds,
            seconds: clock.seconds + self.rate * seconds,
        }
    }

    /// The blend of how far each entry's own root goes between two readings of the clock.
    pub(super) fn root_motion(
        &self,
        repertoire: &Repertoire,
        mix: Mix,
        clocks: [Clock; 2],
    ) -> Step {
        let mut step = Step::default();
        for (entry, share) in mix.shares() {
            let runs = clocks.map(|clock| self.run(repertoire, entry, clock));
            let within = |run: f64| {
                if self.repeats {
                    (run - runs[0].floor()).min(1e3)
                } else {
                    run.min(1.0)
                }
            };
            let [from, to] = runs.map(|run| {
                repertoire.clips[self.entries[entry].clip]
                    .gait
                    .travel(within(run))
            });
            let gone = from.inverse() * to;
            step.add(
                Step {
                    shift: gone.translation,
                    yaw: gone.z_axis.x.atan2(gone.z_axis.z),
                },
                share,
            );
        }
        step
    }

    pub(super) fn posture(&self, repertoire: &Repertoire, mix: Mix, clock: Clock) -> Posture {
        let sample = |entry: usize| {
            let clip = self.entries[entry].clip;
            let phase = self.phase(repertoire, entry, clock);
            let mut posture = repertoire.sample(clip, repertoire.clips[clip].time_at(phase));
            if self.motion != Travel::None {
                repertoire.clips[clip].gait.hold_in_place(
                    &repertoire.skeleton,
                    &mut posture,
                    phase,
                );
            }
            posture
        };
        let Mix([(heavier, _), (lighter, share)]) = mix;
        let mut posture = sample(heavier);
        if share > 0.0 {
            posture.blend(&sample(lighter), |_| share);
        }
        posture
    }

    /// Whether a foot is down. In a blend, the moments at which it lands and lifts lie between those of the clips.
    pub(super) fn is_planted(
        &self,
        repertoire: &Repertoire,
        mix: Mix,
        clock: Clock,
        foot: usize,
    ) -> bool {
        // However short the stride, a clip that stands does not hold down a foot that another lifts.
        let steps = mix
            .shares()
            .any(|(entry, _)| self.entries[entry].timing.is_some());
        let counted = mix
            .shares()
            .filter(|&(entry, _)| !steps || self.entries[entry].timing.is_some());
        let depths = counted.map(|(entry, share)| {
            let Entry { clip, timing, .. } = self.entries[entry];
            let depth = repertoire.clips[clip]
                .gait
                .contact_depth(foot, self.phase(repertoire, entry, clock));
            share * depth * timing.map_or(1.0, |(_, cycles)| cycles)
        });
        depths.sum::<f64>() >= 0.0
    }

    /// Whether it walks on the spot, so that its planted feet are meant to slide.
    pub(super) fn treads(&self, repertoire: &Repertoire, mix: Mix) -> bool {
        let mut gaits = mix
            .shares()
            .map(|(entry, _)| &repertoire.clips[self.entries[entry].clip].gait);
        self.motion != Travel::Stride && gaits.any(|gait| gait.speed > 0.0 && gait.path.is_empty())
    }
}
