//! The froxel grid. See `lighting/grid.wgsl`.

use cookhouse_shaders::FROXELS;
use cookhouse_world::Bounds;
use glam::{DVec3, Vec4};

use crate::gpu::Bindable;
use crate::graph::{Graph, Handle, Workgroups};
use crate::view::Sight;
use crate::{Gpu, RenderError};

const SLICES: usize = 24;
const CELLS: usize = 16 * 8 * SLICES;

shared_struct! {
    struct Grid in FROXELS as grid_matches_its_shader {
        near: f32,
        step: f32,
        density: f32,
        light_words: u32,
        words: u32,
    }
}

/// In the world. Its radius may be infinite.
#[derive(Clone, Copy)]
pub(super) struct Sphere {
    pub(super) center: DVec3,
    pub(super) radius: f64,
}

impl Sphere {
    pub(super) fn is_in(&self, sight: &Sight) -> bool {
        self.radius.is_infinite()
            || sight.contains(&Bounds { min: self.center - self.radius, max: self.center + self.radius })
    }
}

pub(super) struct Froxels {
    grid: wgpu::Buffer,
    spheres: wgpu::Buffer,
    bits: wgpu::Buffer,
    words: u32,
}

impl Froxels {
    /// With room for this many lights and interiors.
    pub(super) fn new(gpu: &Gpu, counts: [usize; 2]) -> Result<Self, RenderError> {
        let (words, plain) = (counts[0].div_ceil(32) + counts[1].div_ceil(32), wgpu::BufferUsages::empty());
        Ok(Self {
            grid: gpu.uniform("grid", &[Vec4::ZERO; 2]),
            spheres: gpu.array::<Vec4>("lights and interiors", words * 32, plain)?,
            bits: gpu.array::<[u32; CELLS]>("groups of 32 lights or interiors", words, plain)?,
            words: 0,
        })
    }

    /// Fits the slices to the depths that the spheres span, and uploads those.
    pub(super) fn update(&mut self, gpu: &Gpu, sight: &Sight, lights: &[Sphere], rooms: &[Sphere]) {
        let (eye, forward) = (sight.viewpoint.position, sight.viewpoint.forward());
        let (mut rows, mut near, mut far) = (Vec::new(), f64::MAX, f64::MIN);
        for spheres in [lights, rooms] {
            rows.extend(spheres.iter().map(|own| (own.center - eye).extend(own.radius.min(1e29)).as_vec4()));
            rows.resize(rows.len().next_multiple_of(32), Vec4::NEG_W);
            for sphere in spheres.iter().filter(|sphere| sphere.radius.is_finite()) {
                let depth = (sphere.center - eye).dot(forward);
                (near, far) = (near.min(depth - sphere.radius), far.max(depth + sphere.radius));
            }
        }
        let near = near.min(far).max(sight.viewpoint.camera.near.into());
        let span = (far - near).max(1e-3);
        let step = near.max(span / 64.0);
        self.words = rows.len() as u32 / 32;
        let density = (SLICES as f64 / (span / step + 1.0).log2()).min(1e6) as f32;
        let light_words = lights.len().div_ceil(32) as u32;
        gpu.write(
            &self.grid,
            0,
            &[Grid { near: near as f32, step: step as f32, density, light_words, words: self.words }],
        );
        gpu.write(&self.spheres, 0, &rows);
    }

    pub(super) fn fill<'a>(&'a self, graph: &mut Graph<'a>, view: &'a wgpu::Buffer, handle: Handle) {
        if self.words > 0 {
            graph.pass("froxels", &[handle], &[handle], move |context, encoder| {
                let buffers =
                    [("view", view), ("grid", &self.grid), ("spheres", &self.spheres), ("froxel_bits", &self.bits)];
                let (offered, over) = (
                    buffers.map(|(name, own)| (name, own.as_entire_binding())),
                    Workgroups::Grid(CELLS as u32 / 64, self.words),
                );
                context.dispatch(
                    &mut encoder.begin_compute_pass(&Default::default()),
                    (FROXELS, "mark_spheres"),
                    &offered,
                    over,
                );
            });
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 2] {
        [("grid", self.grid.as_entire_binding()), ("froxels", self.bits.as_entire_binding())]
    }
}
