//! One emitter's particles on the GPU: copied from the world, or moved on the GPU by replaying the
//! fixed time steps that the world has recorded for the emitter.

use cookhouse_formats::scene::ParticleBackend;
use cookhouse_shaders::{particle_draw, particle_simulate};
use cookhouse_world::{ParticleStep, ParticleSystem};
use glam::{Mat4, UVec3, Vec2, Vec3, Vec4};

use super::modules::pack_modules;
use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::device::graph::{BufferHandle, FrameGraph, PassContext, Workgroups};
use crate::environment::billboards::Billboards;
use crate::error::RenderError;
use crate::scene::conditions::FrameConditions;

/// The number of samples of colour and size over a particle's life, as in `particles/draw.wgsl`.
const LIFE_KEYS: u32 = 121;

/// Keeps a dispatch's loops short, because some drivers abort long loops.
const MAX_STEPS_PER_DISPATCH: u32 = 128;

shared_struct! {
    struct Particle in particle_simulate as particle_matches_its_shader {
        position: Vec3,
        age: f32,
        velocity: Vec3,
        lifetime: f32,
        color: Vec3,
        size: f32,
    }
}

shared_struct! {
    struct Replay in particle_simulate as replay_matches_its_shader {
        capacity: u32,
        seed: u32,
        first_step: u32,
        end_step: u32,
        ends: UVec3,
        _end: u32,
    }
}

shared_struct! {
    struct Step in particle_simulate as step_matches_its_shader {
        transform: [Vec4; 3],
        moved: Vec3,
        time: f32,
        wind: Vec3,
        serial: u32,
        first_slot: u32,
        spawn_count: u32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct ParticleAppearance in particle_draw as particle_appearance_matches_its_shader {
        origin: Vec3,
        extrapolation: f32,
        render_scale: Vec2,
        capacity: u32,
        oldest: u32,
        emission: f32,
        soft_distance: f32,
        stretch: f32,
        wisps: f32,
    }
}

shared_struct! {
    struct LifeKey in particle_draw as life_key_matches_its_shader {
        color: Vec4,
        size: f32,
        _end: [u32; 3],
    }
}

impl Step {
    fn new(step: &ParticleStep) -> Self {
        Self {
            transform: [0, 1, 2].map(|row| Mat4::from(step.placement).row(row)),
            moved: step.moved,
            time: step.time,
            wind: step.wind,
            serial: step.first_serial,
            first_slot: step.first_slot,
            spawn_count: step.spawn_count,
            _end: [0; 2],
        }
    }
}

impl Particle {
    fn new(particle: &cookhouse_world::Particle) -> Self {
        Self {
            position: particle.position,
            age: particle.age,
            velocity: particle.velocity,
            lifetime: particle.lifetime,
            color: particle.color,
            size: particle.size,
        }
    }
}

pub(crate) struct Emitter {
    particles: wgpu::Buffer,
    modules: wgpu::Buffer,
    life: wgpu::Buffer,
    steps: wgpu::Buffer,
    terrain: wgpu::Buffer,
    replay: Replay,
    appearance: ParticleAppearance,
    /// The number of the world's steps that the GPU has been given. `pending_steps` of them are
    /// replayed in this frame.
    steps_taken: u64,
    pending_steps: u32,
    /// The last value of [`ParticleSystem::restarts`] that has been seen.
    restarts: u64,
    /// The distance from the eye to the emitter's node, in metres.
    pub(crate) distance: f64,
}

impl Emitter {
    pub(crate) fn new(gpu: &Gpu, source: &ParticleSystem) -> Result<Self, RenderError> {
        let emitter = &source.emitter;
        let (modules, ends) = pack_modules(emitter, source.origin);
        let key = |index: u32| {
            let (color, size) = source.over_life(index as f32 / (LIFE_KEYS - 1) as f32);
            LifeKey {
                color,
                size,
                _end: [0; 3],
            }
        };
        let &cookhouse_formats::scene::Emitter {
            capacity,
            seed,
            glow,
            soft,
            stretch,
            wisps,
            ..
        } = emitter;
        Ok(Self {
            particles: gpu.array::<Particle>("particles", capacity as usize)?,
            modules: gpu.table("modules", &modules)?,
            life: gpu.table(
                "keys over a life",
                &(0..LIFE_KEYS).map(key).collect::<Vec<_>>(),
            )?,
            steps: gpu.array::<Step>("steps of particles", source.max_steps())?,
            terrain: gpu.table("heights under particles", &source.terrain)?,
            replay: Replay {
                capacity,
                seed,
                ends,
                ..Replay::default()
            },
            appearance: ParticleAppearance {
                capacity,
                emission: glow,
                soft_distance: soft,
                stretch,
                wisps,
                ..ParticleAppearance::default()
            },
            steps_taken: 0,
            pending_steps: 0,
            restarts: source.restarts,
            distance: 0.0,
        })
    }

    /// Uploads the particles for the CPU backend, or the pending simulation steps for the compute
    /// backend.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        source: &ParticleSystem,
        conditions: &FrameConditions,
    ) {
        // When the emitter has restarted, its particles are zeroed, which makes them dead.
        if std::mem::replace(&mut self.restarts, source.restarts) != source.restarts {
            self.steps_taken = 0;
            let dead = vec![0u32; self.particles.size() as usize / size_of::<u32>()];
            gpu.write(&self.particles, 0, &dead);
        }
        let new_step_count = source.steps_taken - self.steps_taken;
        self.steps_taken = source.steps_taken;
        let new_steps = source
            .steps
            .range(source.steps.len().saturating_sub(new_step_count as usize)..);
        if source.emitter.backend == ParticleBackend::Compute {
            let rows: Vec<_> = new_steps.map(Step::new).collect();
            self.pending_steps = rows.len() as u32;
            gpu.write(&self.steps, 0, &rows);
        } else if new_step_count > 0 {
            let rows: Vec<_> = source.particles.iter().map(Particle::new).collect();
            gpu.write(&self.particles, 0, &rows);
        }
        // The slots are a ring buffer, so the oldest particle follows the newest.
        let oldest = source
            .steps
            .back()
            .map_or(0, |last| last.first_slot + last.spawn_count);
        let origin = (source.origin - conditions.eye).as_vec3();
        self.appearance = ParticleAppearance {
            origin,
            extrapolation: source.seconds_since_step,
            render_scale: conditions.render_scale,
            oldest,
            ..self.appearance
        };
        self.distance = conditions
            .world
            .to_world(source.node)
            .translation
            .distance(conditions.eye);
    }

    pub(crate) fn import_particles(&self, graph: &mut FrameGraph) -> BufferHandle {
        graph.import_buffer(&self.particles)
    }

    pub(crate) fn bindings(&self) -> Vec<Bindable<'_>> {
        vec![
            bind_buffer(particle_simulate::Buffer::Particles, &self.particles),
            bind_buffer(particle_simulate::Buffer::Modules, &self.modules),
            bind_buffer(particle_draw::Buffer::Life, &self.life),
            bind_buffer(particle_simulate::Buffer::Steps, &self.steps),
            bind_buffer(particle_simulate::Buffer::TerrainHeights, &self.terrain),
        ]
    }

    pub(crate) fn has_pending_steps(&self) -> bool {
        self.pending_steps > 0
    }

    pub(crate) fn replay(&self, context: &PassContext, pass: &mut wgpu::ComputePass) {
        for first_step in (0..self.pending_steps).step_by(MAX_STEPS_PER_DISPATCH as usize) {
            let replay = Replay {
                first_step,
                end_step: self.pending_steps.min(first_step + MAX_STEPS_PER_DISPATCH),
                ..self.replay
            };
            let parameters = context.parameters(bytemuck::bytes_of(&replay));
            let mut resources = self.bindings();
            resources.push(bind_buffer(
                particle_simulate::Buffer::Parameters,
                &parameters,
            ));
            let workgroups = Workgroups::Grid(replay.capacity.div_ceil(64), 1);
            context.dispatch(
                pass,
                particle_simulate::Kernel::Replay,
                &resources,
                workgroups,
            );
        }
    }

    pub(crate) fn billboards(&self) -> Billboards<'_> {
        Billboards {
            shader: particle_draw::SHADER,
            count: self.appearance.capacity,
            bindings: self.bindings(),
            parameters: bytemuck::bytes_of(&self.appearance).into(),
            blend: wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
        }
    }
}
