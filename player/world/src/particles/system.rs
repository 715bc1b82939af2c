//! One emitter as it runs: it turns the world's time into steps, and keeps the CPU's particles.

use std::collections::VecDeque;

use cookhouse_formats::scene::{Emitter, Light, LightKind, ParticleBackend, Update};
use cookhouse_formats::terrain::TerrainSurface;
use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use super::particle::{Particle, ParticleStep, STEP_SECONDS, TERRAIN_SIDE};
use super::simulate::StepSimulator;
use crate::node::NodeId;

const STEPS_PER_SECOND: f64 = 60.0;

/// [`ParticleStep::time`] wraps around after this many seconds.
const TIME_WRAP_SECONDS: f64 = 3600.0;

/// Where there is no terrain, the terrain collider lies this far below.
const NO_TERRAIN_HEIGHT: f32 = -1e9;

/// An emitter and its particles.
pub struct ParticleSystem {
    /// The emitter's node.
    pub node: NodeId,
    /// Tells the system from one that a despawned instance had at the same node.
    pub serial: u64,
    /// The emitter, with its capacity reduced to what it can fill.
    pub emitter: Emitter,
    /// The node's first position. Particles are relative to it, so they are precise anywhere.
    pub origin: DVec3,
    /// With the CPU back end, this contains every slot. With the GPU back end, the CPU simulates
    /// only the slots whose particles carry lights, and this contains those.
    pub particles: Vec<Particle>,
    /// The most recent steps, as far back as any living particle can have been spawned.
    pub steps: VecDeque<ParticleStep>,
    /// The number of steps since the emitter started.
    pub steps_taken: u64,
    /// How often the emitter has lost its particles and started again.
    pub restarts: u64,
    /// The time since the last step.
    pub seconds_since_step: f32,
    /// The terrain collider's heights above the origin, row by row, on a square grid with
    /// [`Self::TERRAIN_SIDE`] samples a side. It is empty if the emitter has no such collider.
    pub terrain: Vec<f32>,
    /// Element `i` of `particles` is slot `i * slot_stride`.
    slot_stride: u32,
    /// How far the emitter's clock is ahead of the world's, in seconds.
    clock_offset: f64,
}

/// Interpolates keys that are evenly spaced from 0 to 1.
fn sample_keys<K: Copy>(keys: &[K], fraction: f32, to_vector: fn(K) -> Vec4) -> Vec4 {
    let last = keys.len() - 1;
    let position = fraction * last as f32;
    let before = position as usize;
    let after = (before + 1).min(last);
    to_vector(keys[before]).lerp(to_vector(keys[after]), position.fract())
}

fn light_count(emitter: &Emitter) -> u32 {
    emitter
        .light
        .map_or(0, |light| light.count.min(emitter.capacity))
}

impl ParticleSystem {
    /// The duration of a step, in seconds.
    pub const STEP: f32 = STEP_SECONDS;

    /// The number of samples along each side of [`Self::terrain`].
    pub const TERRAIN_SIDE: usize = TERRAIN_SIDE;

    pub(crate) fn new(node: NodeId, emitter: &Emitter, origin: DVec3) -> Self {
        // Unused slots would cost time, and lights would be attached to empty slots.
        let mut emitter = emitter.clone();
        emitter.capacity = emitter.capacity.min(emitter.max_alive() as u32).max(1);
        let cpu_slots = if emitter.backend == ParticleBackend::Cpu {
            emitter.capacity
        } else {
            light_count(&emitter)
        };
        Self {
            node,
            serial: 0,
            origin,
            particles: vec![Particle::default(); cpu_slots as usize],
            steps: VecDeque::new(),
            steps_taken: 0,
            restarts: 0,
            seconds_since_step: 0.0,
            terrain: Vec::new(),
            slot_stride: emitter.capacity / cpu_slots.max(1),
            clock_offset: 0.0,
            emitter,
        }
    }

    /// Makes a new emitter start at the world's `time`.
    pub(crate) fn start_at(&mut self, time: f64) {
        self.clock_offset = -time;
    }

    /// The most lights that the emitter has at once.
    pub fn max_lights(&self) -> usize {
        light_count(&self.emitter) as usize
    }

    /// The most [`Self::steps`] that are kept.
    pub fn max_steps(&self) -> usize {
        (self.emitter.lifetime() / STEP_SECONDS) as usize + 2
    }

    /// Fills [`Self::terrain`], if the emitter has a terrain collider.
    fn sample_terrain(&mut self, surface: Option<&TerrainSurface>) {
        let half_width = self.emitter.update.iter().find_map(|module| match *module {
            Update::Terrain { reach, .. } => Some(f64::from(reach)),
            _ => None,
        });
        let Some(half_width) = half_width else { return };
        for row in 0..TERRAIN_SIDE {
            for column in 0..TERRAIN_SIDE {
                let fraction = DVec2::new(column as f64, row as f64) / (TERRAIN_SIDE - 1) as f64;
                let position = self.origin.xz() + (fraction * 2.0 - 1.0) * half_width;
                let height = match surface.map(|surface| surface.sample(position)) {
                    Some(Ok(Some(ground))) => (f64::from(ground.height) - self.origin.y) as f32,
                    _ => NO_TERRAIN_HEIGHT,
                };
                self.terrain.push(height);
            }
        }
    }

    /// Takes every step up to the world's `time`, at which the node has the transform `to_world`.
    pub(crate) fn advance_to(
        &mut self,
        time: f64,
        to_world: DAffine3,
        wind: Vec3,
        surface: Option<&TerrainSurface>,
    ) {
        if self.terrain.is_empty() {
            self.sample_terrain(surface);
        }
        let emitter_time = time + self.clock_offset + f64::from(self.emitter.prewarm);
        // Sixtieths of a second do not add up exactly, so a step that is due within rounding error
        // is taken.
        let end_step = (emitter_time * STEPS_PER_SECOND + 1e-4) as u64;
        let max_steps = self.max_steps();
        // Older steps are skipped, because every particle that they spawn would be dead by now.
        let first_step = self
            .steps_taken
            .max(end_step.saturating_sub(max_steps as u64));

        // The node is taken to have moved in a straight line since the last step.
        let relative = DAffine3::from_translation(-self.origin) * to_world;
        let end_placement = Affine3A::from_mat3_translation(
            relative.matrix3.as_mat3(),
            relative.translation.as_vec3(),
        );
        let start_placement = self
            .steps
            .back()
            .map_or(end_placement, |step| step.placement);
        let elapsed_steps = end_step.saturating_sub(self.steps_taken).max(1);
        let moved =
            (end_placement.translation - start_placement.translation) / elapsed_steps as f32;

        let capacity = u64::from(self.emitter.capacity);
        for index in first_step..end_step {
            let end_serial = self.spawned_before(index + 1);
            let first_serial = self
                .spawned_before(index)
                .max(end_serial.saturating_sub(capacity));
            let mut placement = end_placement;
            placement.translation -= moved * (end_step - 1 - index) as f32;
            self.take_step(ParticleStep {
                first_serial: first_serial as u32,
                first_slot: (first_serial % capacity) as u32,
                spawn_count: (end_serial - first_serial) as u32,
                placement,
                moved: moved.into(),
                wind,
                time: (index as f64 / STEPS_PER_SECOND % TIME_WRAP_SECONDS) as f32,
            });
        }
        self.steps
            .drain(..self.steps.len().saturating_sub(max_steps));
        self.steps_taken = end_step.max(self.steps_taken);
        self.seconds_since_step =
            (emitter_time - end_step as f64 / STEPS_PER_SECOND).max(0.0) as f32;
    }

    /// The total number of particles that are spawned before a step.
    fn spawned_before(&self, step: u64) -> u64 {
        let seconds = step as f64 / STEPS_PER_SECOND;
        self.emitter
            .spawn
            .iter()
            // The small term keeps a whole count from being rounded down.
            .map(|module| (module.count_by(seconds) + 1e-6) as u64)
            .sum()
    }

    fn take_step(&mut self, step: ParticleStep) {
        let simulator = StepSimulator {
            emitter: &self.emitter,
            origin: self.origin,
            terrain: &self.terrain,
            step,
        };
        for (index, particle) in (0..).zip(&mut self.particles) {
            simulator.advance(particle, index * self.slot_stride);
        }
        self.steps.push_back(step);
    }

    /// Removes the particles, and makes the world's `time` the start of the emitter's clock.
    pub(crate) fn restart_at(&mut self, time: f64) {
        self.particles.fill(Particle::default());
        self.steps.clear();
        self.steps_taken = 0;
        self.seconds_since_step = 0.0;
        self.clock_offset = -time;
        self.restarts += 1;
    }

    /// Lets the emitter carry on from where it is after the world's clock has jumped to `time`.
    pub(crate) fn resume_at(&mut self, time: f64) {
        let emitter_time = self.steps_taken as f64 / STEPS_PER_SECOND;
        self.clock_offset = emitter_time - f64::from(self.emitter.prewarm) - time;
    }

    /// The factors for a particle's colour and opacity, and for its size, at a fraction of its
    /// life.
    pub fn over_life(&self, fraction: f32) -> (Vec4, f32) {
        let mut color = self.emitter.tint.extend(1.0);
        let mut size = 1.0;
        for module in &self.emitter.update {
            match module {
                Update::ColorOverLife(keys) => color *= sample_keys(keys, fraction, Vec4::from),
                Update::SizeOverLife(keys) => size *= sample_keys(keys, fraction, Vec4::splat).x,
                _ => {}
            }
        }
        (color, size)
    }

    /// The lights that the particles carry now, each with its position in world space.
    pub fn lights(&self) -> impl Iterator<Item = (Light, DVec3)> {
        let count = self.max_lights();
        let spacing = (self.particles.len() / count.max(1)).max(1);
        let carriers = self.particles.iter().step_by(spacing).take(count);
        carriers.filter_map(|particle| self.light_of(particle))
    }

    fn light_of(&self, particle: &Particle) -> Option<(Light, DVec3)> {
        if !particle.is_alive() {
            return None;
        }
        let settings = self.emitter.light?;
        let (color, _) = self.over_life(particle.age / particle.lifetime);
        let mut light = Light::new(LightKind::Point, settings.intensity * color.w);
        light.color = (particle.color * color.truncate()).into();
        light.range = Some(settings.range);
        let extrapolated = particle.position + particle.velocity * self.seconds_since_step;
        Some((light, self.origin + extrapolated.as_dvec3()))
    }
}
