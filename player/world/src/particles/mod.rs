//! Emitters at play. Time passes in fixed steps, and a particle's course follows from its serial number and the
//! steps alone. So the CPU and the GPU, which replays the steps, give the same particles.

mod curl;
mod motion;

use std::collections::VecDeque;

use cookhouse_formats::scene::{Emitter, Light, LightKind, ParticleBackend, Update};
use cookhouse_formats::terrain::Surface;
use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use crate::NodeId;

/// One particle, or an empty place for one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// From [`Particles::origin`].
    pub position: Vec3,
    /// In seconds.
    pub age: f32,
    /// In metres a second.
    pub velocity: Vec3,
    /// The age at which it ends.
    pub lifetime: f32,
    /// As it was born.
    pub color: Vec3,
    /// As it was born, in metres.
    pub size: f32,
}

impl Particle {
    /// Whether the place is taken.
    pub fn is_alive(&self) -> bool {
        self.age < self.lifetime
    }
}

/// All that happens to an emitter in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleStep {
    /// The serial number of the first that is born.
    pub serial: u32,
    /// Its place. The others follow it, round to the start.
    pub place: u32,
    /// How many are born.
    pub born: u32,
    /// From the node's space to that around the origin, at the step's end.
    pub placement: Affine3A,
    /// How far the node has moved in the step.
    pub moved: Vec3,
    /// In metres a second.
    pub wind: Vec3,
    /// The seconds for which the emitter has run, within the hour.
    pub time: f32,
}

/// An emitter and its particles.
pub struct Particles {
    /// The emitter's node.
    pub node: NodeId,
    /// The emitter, with no more capacity than it can fill.
    pub emitter: Emitter,
    /// Where the node was at first. Positions count from here, so that they are fine anywhere in the world.
    pub origin: DVec3,
    /// With the CPU back end, every place. With the other, only those that carry lights.
    pub particles: Vec<Particle>,
    /// The last steps, as far back as any particle can have been born.
    pub steps: VecDeque<ParticleStep>,
    /// The number of steps so far.
    pub steps_taken: u64,
    /// The seconds since the last step.
    pub lead: f32,
    /// For a terrain collider: the heights over the origin on a square of [`Self::TERRAIN_SIDE`], row after row.
    pub terrain: Vec<f32>,
    /// The places from each of `particles` to the next.
    stride: u32,
    /// The seconds by which its own clock, which never goes back, is ahead of the world's.
    ahead: f64,
}

/// Blends keys that are evenly spaced from 0 to 1.
fn along_keys(keys: &[Vec4], share: f32) -> Vec4 {
    let at = share * (keys.len() - 1) as f32;
    keys[at as usize].lerp(keys[(at as usize + 1).min(keys.len() - 1)], at.fract())
}

impl Particles {
    /// The seconds in a step.
    pub const STEP: f32 = 1.0 / 60.0;

    /// The samples along each side of [`Self::terrain`].
    pub const TERRAIN_SIDE: usize = 129;

    pub(crate) fn new(node: NodeId, emitter: &Emitter, origin: DVec3) -> Self {
        // Spare places would cost time, and the lights would ride on empty ones.
        let mut emitter = emitter.clone();
        emitter.capacity = emitter.capacity.min(emitter.most_alive() as u32).max(1);
        let kept = if emitter.backend == ParticleBackend::Cpu {
            emitter.capacity
        } else {
            Self::lights_of(&emitter)
        };
        Self {
            node,
            origin,
            particles: vec![Particle::default(); kept as usize],
            steps: VecDeque::new(),
            steps_taken: 0,
            lead: 0.0,
            terrain: Vec::new(),
            stride: emitter.capacity / kept.max(1),
            ahead: 0.0,
            emitter,
        }
    }

    fn lights_of(emitter: &Emitter) -> u32 {
        emitter
            .light
            .map_or(0, |light| light.count.min(emitter.capacity))
    }

    /// The most lights that it has at once.
    pub fn most_lights(&self) -> usize {
        Self::lights_of(&self.emitter) as usize
    }

    /// The most [`Self::steps`] that it keeps.
    pub fn most_steps(&self) -> usize {
        (self.emitter.lifetime() / Self::STEP) as usize + 2
    }

    /// Where there is no terrain, the collider lies far below.
    fn survey(&mut self, surface: Option<&Surface>, reach: f32) {
        let side = Self::TERRAIN_SIDE;
        let height = |index: usize| {
            let share =
                DVec2::new((index % side) as f64, (index / side) as f64) / (side - 1) as f64;
            let ground = surface?
                .sample(self.origin.xz() + (share * 2.0 - 1.0) * f64::from(reach))
                .ok()??;
            Some((f64::from(ground.height) - self.origin.y) as f32)
        };
        self.terrain = (0..side * side)
            .map(|index| height(index).unwrap_or(-1e9))
            .collect();
    }

    /// Takes the steps up to the world's `time`, at which the node is at `to_world`.
    pub(crate) fn advance_to(
        &mut self,
        time: f64,
        to_world: DAffine3,
        wind: Vec3,
        surface: Option<&Surface>,
    ) {
        let reach = |module: &Update| {
            if let Update::Terrain { reach, .. } = *module {
                Some(reach)
            } else {
                None
            }
        };
        if let Some(reach) = self
            .emitter
            .update
            .iter()
            .find_map(reach)
            .filter(|_| self.terrain.is_empty())
        {
            self.survey(surface, reach);
        }
        let rate = f64::from(Self::STEP).recip().round();
        let run = time + self.ahead + f64::from(self.emitter.prewarm);
        // Sixtieths of a second do not add up exactly.
        let last = (run * rate + 1e-4) as u64;
        let window = self.most_steps() as u64;
        let goal = DAffine3::from_translation(-self.origin) * to_world;
        let goal =
            Affine3A::from_mat3_translation(goal.matrix3.as_mat3(), goal.translation.as_vec3());
        let from = self
            .steps
            .back()
            .map_or(goal.translation, |step| step.placement.translation);
        let moved = (goal.translation - from) / last.saturating_sub(self.steps_taken).max(1) as f32;
        for step in self.steps_taken.max(last.saturating_sub(window))..last {
            let made = |step: u64| -> u64 {
                self.emitter
                    .spawn
                    .iter()
                    .map(|own| (own.count_by(step as f64 / rate) + 1e-6) as u64)
                    .sum()
            };
            let end = made(step + 1);
            let capacity = u64::from(self.emitter.capacity);
            let first = made(step).max(end.saturating_sub(capacity));
            let step = ParticleStep {
                serial: first as u32,
                place: (first % capacity) as u32,
                born: (end - first) as u32,
                placement: Affine3A {
                    translation: goal.translation - moved * (last - 1 - step) as f32,
                    ..goal
                },
                moved: moved.into(),
                wind,
                time: (step as f64 / rate % 3600.0) as f32,
            };
            let course = motion::Course {
                emitter: &self.emitter,
                origin: self.origin,
                terrain: &self.terrain,
                step,
            };
            for (index, own) in (0..).zip(&mut self.particles) {
                course.advance(own, index * self.stride);
            }
            self.steps.push_back(step);
        }
        self.steps
            .drain(..self.steps.len().saturating_sub(window as usize));
        self.steps_taken = last.max(self.steps_taken);
        self.lead = (run - last as f64 / rate).max(0.0) as f32;
    }

    /// Goes on from where it is, though the world's clock has been set to `time`.
    pub(crate) fn resume_at(&mut self, time: f64) {
        self.ahead = self.steps_taken as f64 / f64::from(Self::STEP).recip().round()
            - f64::from(self.emitter.prewarm)
            - time;
    }

    /// What multiplies a particle's colour and opacity, and its size, at this share of its life.
    pub fn over_life(&self, share: f32) -> (Vec4, f32) {
        self.emitter.update.iter().fold(
            (self.emitter.tint.extend(1.0), 1.0),
            |(color, size), module| match module {
                Update::ColorOverLife(keys) => (
                    color
                        * along_keys(
                            &keys.iter().map(|&key| key.into()).collect::<Vec<_>>(),
                            share,
                        ),
                    size,
                ),
                Update::SizeOverLife(keys) => (
                    color,
                    size * along_keys(
                        &keys.iter().map(|&key| Vec4::splat(key)).collect::<Vec<_>>(),
                        share,
                    )
                    .x,
                ),
                _ => (color, size),
            },
        )
    }

    /// The lights that its particles carry now, and where in the world.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DVec3)> {
        let count = self.most_lights();
        let carriers = self
            .particles
            .iter()
            .step_by((self.particles.len() / count.max(1)).max(1))
            .take(count);
        carriers.filter(|own| own.is_alive()).filter_map(|own| {
            let carried = self.emitter.light?;
            let (color, _) = self.over_life(own.age / own.lifetime);
            let mut light = Light::new(LightKind::Point, carried.intensity * color.w);
            light.color = (own.color * color.truncate()).into();
            light.range = Some(carried.range);
            Some((
                light,
                self.origin + (own.position + own.velocity * self.lead).as_dvec3(),
            ))
        })
    }
}
