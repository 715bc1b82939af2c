//! The state machine: transitions, crossfades, override layers and the events that clips pass.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::animation::{Condition, Posture, SPEED, State, Travel};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::cast::Cast;
use super::playback::{Clock, Mix, Step};

/// The most states that fade at once. Beyond that the oldest, which has the least share, is dropped.
const MOST_FADING: usize = 8;

/// The seconds in which blends and strides follow a jump in a parameter, by a factor of e.
const EASING: f64 = 0.15;

/// What the conditions and the blend spaces read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Inputs {
    pub(super) parameters: BTreeMap<String, f64>,
    /// The same, and `speed`, as blends and strides have followed them so far.
    pub(super) eased: BTreeMap<String, f64>,
    pub(super) triggers: BTreeSet<String>,
    /// How fast the character has been seen to move, which is its `speed` while nothing sets that.
    pub(super) measured_speed: f64,
    pub(super) is_grounded: bool,
    /// A controller moves it, and says whether it is on the ground.
    pub(super) is_carried: bool,
    pub(super) ragdoll_rests: bool,
    /// The metres in one of the model's units.
    pub(super) scale: f64,
}

impl Inputs {
    pub(super) fn value(&self, name: &str) -> f64 {
        self.parameters
            .get(name)
            .copied()
            .unwrap_or(self.measured_speed)
    }

    fn eased(&self, name: &str) -> f64 {
        self.eased.get(name).copied().unwrap_or(0.0)
    }

    pub(super) fn ease(&mut self, seconds: f64) {
        for (name, eased) in &mut self.eased {
            let wanted = self
                .parameters
                .get(name)
                .copied()
                .unwrap_or(self.measured_speed);
            let left = (*eased - wanted) * (-seconds / EASING).exp();
            *eased = if left.abs() < 1e-4 {
                wanted
            } else {
                wanted + left
            };
        }
    }
}

/// A state that is playing or fading out.
#[derive(Clone, Serialize, Deserialize)]
struct Playing {
    state: usize,
    mix: Mix,
    clock: Clock,
    /// The times that its leading clip has played.
    rounds: f64,
    seconds: f64,
    fade: f64,
    /// A ragdoll's pose.
    held: Option<Posture>,
}

fn ease(seconds: f64, fade: f64) -> f64 {
    let t = if seconds >= fade {
        1.0
    } else {
        (seconds / fade).max(0.0)
    };
    t * t * (3.0 - 2.0 * t)
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Machine {
    /// The present state is the last. Each fades in over all before it.
    playing: Vec<Playing>,
    /// For each layer that plays, the seconds that it has.
    layers: Vec<Option<f64>>,
    /// Counts the states that it has entered.
    pub(super) entered: u32,
}

impl Machine {
    pub(super) fn new(cast: &Cast, inputs: &Inputs, (state, phase): (usize, f64)) -> Self {
        let mut machine = Self {
            playing: Vec::new(),
            layers: vec![None; cast.layers.len()],
            entered: 0,
        };
        if let Some(first) = cast.animator.states.get(state) {
            machine.enter(cast, inputs, state, 0.0);
            let own = &mut machine.playing[0];
            if !first.ragdoll {
                own.clock = cast.spaces[state].clock_at(&cast.repertoire, own.mix, phase);
                own.rounds = if first.repeat { 0.0 } else { phase };
            }
        }
        machine
    }

    /// Whether all that it indexes is there.
    pub(super) fn fits(&self, cast: &Cast) -> bool {
        let fits = |own: &Playing| {
            let plays = |state: &State| state.ragdoll || cast.spaces[own.state].has(own.mix);
            cast.animator.states.get(own.state).is_some_and(plays)
                && own.held.iter().all(|held| cast.repertoire.fits(held))
        };
        self.playing.iter().all(fits)
            && self.playing.len() <= MOST_FADING
            && self.layers.len() == cast.layers.len()
    }

    pub(super) fn state(&self) -> Option<usize> {
        self.playing.last().map(|own| own.state)
    }

    pub(super) fn is_limp(&self, cast: &Cast) -> bool {
        self.state()
            .is_some_and(|state| cast.animator.states[state].ragdoll)
    }

    /// Those that play clips, each with its share of the pose.
    fn shares<'a>(&'a self, cast: &'a Cast) -> impl Iterator<Item = (&'a Playing, f64)> {
        let all = self
            .playing
            .iter()
            .enumerate()
            .rev()
            .scan(1.0, |left, (index, own)| {
                let share = if index == 0 {
                    *left
                } else {
                    *left * self.weight(cast, own)
                };
                *left -= share;
                Some((own, share))
            });
        all.filter(|(own, share)| *share > 0.0 && !cast.animator.states[own.state].ragdoll)
    }

    /// A ragdoll takes over at once, but not until it has been given the pose that it starts from.
    fn weight(&self, cast: &Cast, own: &Playing) -> f64 {
        match cast.animator.states[own.state].ragdoll {
            true => f64::from(own.held.is_some()),
            false => ease(own.seconds, own.fade),
        }
    }

    /// A state that walks falls into step with one that walked before it.
    fn enter(&mut self, cast: &Cast, inputs: &Inputs, state: usize, fade: f64) {
        let space = &cast.spaces[state];
        let repertoire = &*cast.repertoire;
        let mix = space.mix(
            repertoire,
            inputs.eased(&cast.animator.states[state].by),
            inputs.scale,
        );
        let before = self
            .playing
            .last()
            .filter(|_| !self.is_limp(cast) && !cast.animator.states[state].ragdoll);
        let stride =
            before.and_then(|own| cast.spaces[own.state].stride(repertoire, own.mix, own.clock));
        let clock = stride
            .and_then(|stride| space.clock_in_stride(repertoire, mix, stride))
            .unwrap_or_default();
        if self.playing.len() == MOST_FADING {
            self.playing.remove(0);
        }
        self.playing.push(Playing {
            state,
            mix,
            clock,
            rounds: 0.0,
            seconds: 0.0,
            fade,
            held: None,
        });
        self.entered = self.entered.wrapping_add(1);
    }

    fn holds(&self, cast: &Cast, inputs: &Inputs, when: &[Condition]) -> bool {
        let (seconds, rounds) = self
            .playing
            .last()
            .map_or((0.0, 0.0), |own| (own.seconds, own.rounds));
        when.iter().all(|condition| match condition {
            Condition::Above(name, value) => inputs.value(name) > *value,
            Condition::Below(name, value) => inputs.value(name) < *value,
            Condition::On(name) => inputs.triggers.contains(name),
            Condition::After(least) => seconds >= least - 1e-9,
            Condition::Finished if self.is_limp(cast) => inputs.ragdoll_rests,
            Condition::Finished => rounds >= 1.0 - 1e-9,
            Condition::Grounded => inputs.is_grounded,
            Condition::Airborne => !inputs.is_grounded,
            _ => false,
        })
    }

    /// Takes the first transition that holds, and starts the layers whose conditions do.
    pub(super) fn decide(&mut self, cast: &Cast, inputs: &Inputs) {
        for (index, layer) in cast.animator.layers.iter().enumerate() {
            if self.layers[index].is_none()
                && !self.is_limp(cast)
                && self.holds(cast, inputs, &layer.when)
            {
                self.layers[index] = Some(0.0);
            }
        }
        let Some(state) = self.state() else { return };
        let leaves = |(from, to): &(Vec<usize>, usize)| {
            from.contains(&state) || from.is_empty() && *to != state
        };
        let mut ways = cast.ways.iter().zip(&cast.animator.transitions);
        if let Some((&(_, to), way)) =
            ways.find(|(ends, way)| leaves(ends) && self.holds(cast, inputs, &way.when))
        {
            self.enter(cast, inputs, to, way.fade);
        }
    }

    /// Runs the clocks on, adds the events that they pass, and returns how far that takes the character.
    pub(super) fn advance(
        &mut self,
        cast: &Cast,
        inputs: &Inputs,
        seconds: f64,
        events: &mut Vec<String>,
    ) -> Step {
        let is_driven = inputs.parameters.contains_key(SPEED) && !inputs.is_carried;
        let speed = if is_driven {
            inputs.eased(SPEED)
        } else {
            inputs.measured_speed
        } / inputs.scale;
        let repertoire = &*cast.repertoire;
        let mut step = Step::default();
        let present = self.playing.len().saturating_sub(1);
        for index in 0..self.playing.len() {
            let own = &mut self.playing[index];
            let space = &cast.spaces[own.state];
            let state = &cast.animator.states[own.state];
            let mut gone = Step::default();
            own.seconds += seconds;
            if !state.ragdoll {
                own.mix = space.mix(repertoire, inputs.eased(&state.by), inputs.scale);
                let clocks = [
                    own.clock,
                    space.advance(repertoire, own.mix, own.clock, seconds, speed),
                ];
                let [(clip, from), (_, to)] =
                    clocks.map(|clock| space.leader(repertoire, own.mix, clock));
                (own.clock, own.rounds) = (clocks[1], own.rounds + (to - from).abs());
                if index == present {
                    events.extend(
                        cast.passed(clip, [from, to], state.repeat)
                            .map(String::from),
                    );
                }
                match space.motion {
                    Travel::Root => gone = space.root_motion(repertoire, own.mix, clocks),
                    Travel::Stride if is_driven => {
                        gone.shift = space.heading(repertoire, own.mix) * speed * seconds;
                    }
                    _ => {}
                }
            }
            let before = step;
            let weight = if index == 0 {
                1.0
            } else {
                self.weight(cast, &self.playing[index])
            };
            step.add(before, -weight);
            step.add(gone, weight);
        }
        let covers = self
            .playing
            .iter()
            .rposition(|own| self.weight(cast, own) >= 1.0);
        self.playing.drain(..covers.unwrap_or(0));

        for (played, &(clip, _)) in self.layers.iter_mut().zip(&cast.layers) {
            let (Some(before), length) = (*played, repertoire.clips[clip].seconds().max(1e-9))
            else {
                continue;
            };
            events.extend(
                cast.passed(clip, [before / length, (before + seconds) / length], false)
                    .map(String::from),
            );
            *played = Some(before + seconds).filter(|&played| played < length);
        }
        step
    }

    /// Gives the present state, a ragdoll, its pose. That has the layers in it, so they end.
    pub(super) fn hold(&mut self, posture: Posture) {
        self.playing.drain(..self.playing.len() - 1);
        self.playing[0].held = Some(posture);
        self.layers.fill(None);
    }

    /// The pose of the ragdoll, if the present state is one and has been given one.
    pub(super) fn held(&mut self) -> Option<&mut Posture> {
        self.playing.last_mut()?.held.as_mut()
    }

    pub(super) fn posture(&self, cast: &Cast) -> Posture {
        let repertoire = &*cast.repertoire;
        let mut postures = self.playing.iter().filter_map(|own| {
            let posture = match cast.animator.states[own.state].ragdoll {
                true => own.held.clone()?,
                false => cast.spaces[own.state].posture(repertoire, own.mix, own.clock),
            };
            Some((posture, self.weight(cast, own)))
        });
        let mut posture = postures
            .next()
            .map_or_else(|| repertoire.rest.clone(), |(first, _)| first);
        postures.for_each(|(next, weight)| posture.blend(&next, |_| weight));

        for ((played, (clip, mask)), layer) in self
            .layers
            .iter()
            .zip(&cast.layers)
            .zip(&cast.animator.layers)
        {
            let (Some(played), own) = (*played, &repertoire.clips[*clip]) else {
                continue;
            };
            let fade = layer.fade.min(own.seconds() / 2.0);
            let weight = ease(played, fade).min(ease(own.seconds() - played, fade));
            let over = repertoire.sample(*clip, f64::from(own.start) + played);
            posture.blend(&over, |bone| if mask[bone] { weight } else { 0.0 });
        }
        posture
    }

    /// The share of the pose in which each foot is down.
    pub(super) fn contacts(&self, cast: &Cast) -> [f64; 2] {
        let contact = |own: &Playing, foot| {
            f64::from(cast.spaces[own.state].is_planted(&cast.repertoire, own.mix, own.clock, foot))
        };
        [0, 1].map(|foot| {
            self.shares(cast)
                .map(|(own, share)| share * contact(own, foot))
                .sum()
        })
    }

    /// Whether any of the pose walks on the spot.
    pub(super) fn treads(&self, cast: &Cast) -> bool {
        self.shares(cast)
            .any(|(own, _)| cast.spaces[own.state].treads(&cast.repertoire, own.mix))
    }

    /// The share of the pose that clips make, rather than a ragdoll.
    pub(super) fn upright(&self, cast: &Cast) -> f64 {
        self.shares(cast).map(|(_, share)| share).sum()
    }

    /// The way that it walks in the model's space, times the share of the pose that moves the character.
    pub(super) fn heading(&self, cast: &Cast) -> DVec3 {
        let moving = self
            .shares(cast)
            .filter(|(own, _)| cast.spaces[own.state].motion != Travel::None);
        moving
            .map(|(own, share)| cast.spaces[own.state].heading(&cast.repertoire, own.mix) * share)
            .sum()
    }
}
