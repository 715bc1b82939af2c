//! One emitter's particles on the GPU: copied from the world, or moved by replaying its steps.

use std::ops::Range;

use cookhouse_formats::scene::ParticleBackend;
use cookhouse_shaders::{PARTICLE_DRAW, PARTICLE_SIMULATE};
use cookhouse_world::{ParticleStep, Particles};
use glam::{Mat4, UVec3, Vec2, Vec3, Vec4};

use super::{Billboards, modules};
use crate::elements::FrameConditions;
use crate::gpu::Bindable;
use crate::graph::{PassContext, Workgroups};
use crate::{Gpu, RenderError};

/// As in `particles/draw.wgsl`.
const LIFE_KEYS: u32 = 121;

/// Keeps a dispatch's loops short, as some drivers end long ones.
const STEPS_AT_ONCE: u32 = 128;

shared_struct! {
    struct Particle in PARTICLE_SIMULATE as particle_matches_its_shader {
        position: Vec3,
        age: f32,
        velocity: Vec3,
        lifetime: f32,
        color: Vec3,
        size: f32,
    }
}

shared_struct! {
    struct Replay in PARTICLE_SIMULATE as replay_matches_its_shader {
        capacity: u32,
        seed: u32,
        first_step: u32,
        end_step: u32,
        ends: UVec3,
        _end: u32,
    }
}

shared_struct! {
    struct Step in PARTICLE_SIMULATE as step_matches_its_shader {
        placement: [Vec4; 3],
        moved: Vec3,
        time: f32,
        wind: Vec3,
        serial: u32,
        place: u32,
        born: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct Look in PARTICLE_DRAW as look_matches_its_shader {
        origin: Vec3,
        lead: f32,
        zoom: Vec2,
        capacity: u32,
        oldest: u32,
        glow: f32,
        soft: f32,
        stretch: f32,
        wisps: f32,
    }
}

shared_struct! {
    struct LifeKey in PARTICLE_DRAW as life_key_matches_its_shader {
        color: Vec4,
        size: f32,
        _end: [u32; 3],
    }
}

pub(crate) struct Emitter {
    places: wgpu::Buffer,
    modules: wgpu::Buffer,
    life: wgpu::Buffer,
    steps: wgpu::Buffer,
    terrain: wgpu::Buffer,
    replay: Replay,
    look: Look,
    /// The world's steps that the places have taken, and how many of those this frame replays.
    steps_taken: u64,
    due: u32,
    /// From the eye to the node, in metres.
    pub(crate) distance: f64,
}

impl Emitter {
    pub(crate) fn new(gpu: &Gpu, source: &Particles) -> Result<Self, RenderError> {
        let emitter = &source.emitter;
        let plain = wgpu::BufferUsages::empty();
        let (modules, ends) = modules::pack(emitter, source.origin);
        let key = |index: u32| {
            let (color, size) = source.over_life(index as f32 / (LIFE_KEYS - 1) as f32);
            LifeKey {
                color,
                size,
                _end: [0; 3],
            }
        };
        let capacity = emitter.capacity;
        let seed = emitter.seed;
        let glow = emitter.glow;
        let soft = emitter.soft;
        let stretch = emitter.stretch;
        let wisps = emitter.wisps;
        Ok(Self {
            places: gpu.array::<Particle>("particles", capacity as usize, plain)?,
            modules: gpu.table("modules", &modules)?,
            life: gpu.table(
                "keys over a life",
                &(0..LIFE_KEYS).map(key).collect::<Vec<_>>(),
            )?,
            steps: gpu.array::<Step>("steps of particles", source.most_steps(), plain)?,
            terrain: gpu.table("heights under particles", &source.terrain)?,
            replay: Replay {
                capacity,
                seed,
                ends,
                ..Replay::default()
            },
            look: Look {
                capacity,
                glow,
                soft,
                stretch,
                wisps,
                ..Look::default()
            },
            steps_taken: 0,
            due: 0,
            distance: 0.0,
        })
    }

    /// Uploads the particles, or the steps that they have yet to take.
    pub(crate) fn update(&mut self, gpu: &Gpu, source: &Particles, conditions: &FrameConditions) {
        let behind =
            source.steps_taken - std::mem::replace(&mut self.steps_taken, source.steps_taken);
        let new = source
            .steps
            .range(source.steps.len().saturating_sub(behind as usize)..);
        if source.emitter.backend == ParticleBackend::Compute {
            let row = |&ParticleStep {
                           serial,
                           place,
                           born,
                           placement,
                           moved,
                           wind,
                           time,
                           ..
                       }: &ParticleStep| {
                let placement = [0, 1, 2].map(|row| Mat4::from(placement).row(row));
                Step {
                    placement,
                    moved,
                    time,
                    wind,
                    serial,
                    place,
                    born,
                    _end: [0; 2],
                }
            };
            self.due = new.len() as u32;
            gpu.write(&self.steps, 0, &new.map(row).collect::<Vec<_>>());
        } else if behind > 0 {
            let row = |&cookhouse_world::Particle {
                           position,
                           age,
                           velocity,
                           lifetime,
                           color,
                           size,
                           ..
                       }: &_| {
                Particle {
                    position,
                    age,
                    velocity,
                    lifetime,
                    color,
                    size,
                }
            };
            gpu.write(
                &self.places,
                0,
                &source.particles.iter().map(row).collect::<Vec<_>>(),
            );
        }
        let oldest = source.steps.back().map_or(0, |last| last.place + last.born);
        let origin = (source.origin - conditions.eye).as_vec3();
        self.look = Look {
            origin,
            lead: source.lead,
            zoom: conditions.zoom,
            oldest,
            ..self.look
        };
        self.distance = conditions
            .world
            .to_world(source.node)
            .translation
            .distance(conditions.eye);
    }

    fn bindings(&self) -> Vec<Bindable<'_>> {
        let all = [
            &self.places,
            &self.modules,
            &self.life,
            &self.steps,
            &self.terrain,
        ];
        let names = ["places", "modules", "life", "steps", "terrain_heights"];
        names
            .into_iter()
            .zip(all.map(wgpu::Buffer::as_entire_binding))
            .collect()
    }

    /// The runs of steps that this frame replays.
    pub(crate) fn replays(&self) -> impl Iterator<Item = Range<u32>> {
        (0..self.due)
            .step_by(STEPS_AT_ONCE as usize)
            .map(|first| first..self.due.min(first + STEPS_AT_ONCE))
    }

    pub(crate) fn replay(&self, context: &PassContext, pass: &mut wgpu::ComputePass) {
        for steps in self.replays() {
            let replay = Replay {
                first_step: steps.start,
                end_step: steps.end,
                ..self.replay
            };
            let parameters = context.parameters(bytemuck::bytes_of(&replay));
            let resources = [
                self.bindings(),
                vec![("parameters", parameters.as_entire_binding())],
            ]
            .concat();
            let over = Workgroups::Grid(replay.capacity.div_ceil(64), 1);
            context.dispatch(pass, (PARTICLE_SIMULATE, "replay"), &resources, over);
        }
    }

    pub(crate) fn billboards(&self) -> Billboards<'_> {
        Billboards {
            shader: PARTICLE_DRAW,
            count: self.look.capacity,
            bindings: self.bindings(),
            parameters: bytemuck::bytes_of(&self.look).into(),
            blend: wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
        }
    }
}
