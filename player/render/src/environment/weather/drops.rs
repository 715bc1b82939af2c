//! The raindrops or the snowflakes around the camera. See `weather/drops.wgsl`.

use cookhouse_shaders::{drop_draw, drop_fall, shared};
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::device::gpu::{Bindable, Gpu, OVER_KEEPING_ALPHA, bind_buffer};
use crate::device::graph::{FrameGraph, Workgroups};
use crate::environment::billboards::Billboards;
use crate::error::RenderError;
use crate::scene::conditions::FrameConditions;

/// A longer frame counts as this many seconds.
const MAX_STEP_SECONDS: f64 = 0.25;

shared_struct! {
    struct Precipitation in drop_fall as precipitation_matches_its_shader {
        size: Vec3,
        count: u32,
        velocity: Vec3,
        flutter: f32,
        eye_movement: Vec3,
        delta_seconds: f32,
        rest_seconds: f32,
        seconds: f32,
        first_new: u32,
        is_snow: u32,
        render_scale: Vec2,
        _end: [u32; 2],
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DropKind {
    Rain,
    Snow,
}

struct DropMotion {
    /// The size of the box around the camera in which drops fall, in metres.
    size: Vec3,
    /// The terminal speed, in metres a second.
    speed: f32,
    flutter: f32,
    /// How long a drop stays where it lands, in seconds.
    rest: f32,
}

impl DropKind {
    fn motion(self) -> DropMotion {
        match self {
            Self::Rain => DropMotion {
                size: Vec3::new(24.0, 16.0, 24.0),
                speed: 8.0,
                flutter: 0.0,
                rest: 0.12,
            },
            Self::Snow => DropMotion {
                size: Vec3::new(28.0, 18.0, 28.0),
                speed: 1.1,
                flutter: 0.45,
                rest: 1.5,
            },
        }
    }
}

pub(super) struct Drops {
    drops: wgpu::Buffer,
    uniform: wgpu::Buffer,
    capacity: u32,
    // The drop count, eye position and time of the last update.
    count: u32,
    eye: DVec3,
    time: f64,
}

impl Drops {
    /// Updates the last frame's drops, or creates them. The fraction `falling_fraction` of
    /// `capacity` is falling. Returns `None` if that is no drops at all.
    pub(super) fn update(
        last: Option<Self>,
        gpu: &Gpu,
        conditions: &FrameConditions,
        kind: DropKind,
        falling_fraction: f32,
        capacity: u32,
    ) -> Result<Option<Self>, RenderError> {
        let count = (falling_fraction.min(1.0) * capacity as f32) as u32;
        let eye = conditions.eye;
        let time = conditions.world.time();
        if count == 0 {
            return Ok(None);
        }
        let last = match last {
            Some(last) if last.capacity == capacity => last,
            _ => Self {
                drops: gpu.array::<Vec4>("drops", capacity as usize)?,
                uniform: gpu.uniform("fall", &Precipitation::default()),
                capacity,
                count: 0,
                eye,
                time,
            },
        };
        let DropMotion {
            size,
            speed,
            flutter,
            rest,
        } = kind.motion();
        let shift = eye - last.eye;
        let precipitation = Precipitation {
            size,
            count,
            // Near the ground the wind is half as strong.
            velocity: 0.5 * conditions.outdoors.wind - Vec3::Y * speed,
            flutter,
            eye_movement: shift.as_vec3(),
            delta_seconds: (time - last.time).clamp(0.0, MAX_STEP_SECONDS) as f32,
            rest_seconds: rest,
            seconds: conditions.seconds(),
            // Drops from this index on are spawned afresh. That is all of them if the eye has
            // jumped out of the box.
            first_new: if shift.length() > size.length().into() {
                0
            } else {
                last.count
            },
            is_snow: (kind == DropKind::Snow).into(),
            render_scale: conditions.render_scale,
            _end: [0; 2],
        };
        gpu.write(&last.uniform, 0, &[precipitation]);
        Ok(Some(Self {
            count,
            eye,
            time,
            ..last
        }))
    }

    fn bindings(&self) -> Vec<Bindable<'_>> {
        vec![
            bind_buffer(drop_fall::Buffer::Drops, &self.drops),
            bind_buffer(shared::Buffer::Precipitation, &self.uniform),
        ]
    }

    /// Adds the pass that moves the drops. `shelter` includes the bindings of the shelter map, the
    /// overhead depth map that tells where drops land.
    pub(super) fn add_fall_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shelter: Vec<Bindable<'a>>,
    ) {
        let resources = [self.bindings(), shelter].concat();
        let drops = graph.import_buffer(&self.drops);
        graph
            .pass("drops fall")
            .reads(&resources)
            .modifies(drops)
            .record(move |context, encoder| {
                context.dispatch(
                    &mut encoder.begin_compute_pass(&Default::default()),
                    drop_fall::key()
                        .with(drop_fall::Switch::Shelter, true)
                        .kernel(drop_fall::Kernel::Advance),
                    &resources,
                    Workgroups::Grid(self.count.div_ceil(64), 1),
                );
            });
    }

    pub(super) fn billboards(&self) -> Billboards<'_> {
        Billboards {
            shader: drop_draw::SHADER,
            count: self.count,
            bindings: self.bindings(),
            parameters: Vec::new(),
            blend: OVER_KEEPING_ALPHA,
        }
    }
}
