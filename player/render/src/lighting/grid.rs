//! The froxel grid. See `lighting/grid.wgsl`.

use cookhouse_formats::limits;
use cookhouse_shaders::FROXELS;
use cookhouse_world::Bounds;
use glam::{DAffine3, DVec3, Vec3, Vec4};

use crate::gpu::Bindable;
use crate::graph::{FrameGraph, Handle, Workgroups};
use crate::view::RenderView;
use crate::{Gpu, RenderError};

const SLICES: usize = 24;
const CELLS: usize = 16 * 8 * SLICES;
const _: () = assert!(limits::FROXEL_ENTRIES.fits::<[u8; CELLS / 8]>());

shared_struct! {
    struct Grid in FROXELS as grid_matches_its_shader {
        near: f32,
        step: f32,
        density: f32,
        light_words: u32,
        room_words: u32,
        probe_words: u32,
        words: u32,
    }
}

/// In the world. Its radius may be infinite.
#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub(crate) center: DVec3,
    pub(crate) radius: f64,
}

impl Sphere {
    /// Around the cube from -1 to 1 in this place, and some metres more.
    pub(crate) fn around(to_world: DAffine3, margin: f64) -> Self {
        let bounds = Bounds::placed([Vec3::NEG_ONE, Vec3::ONE], &to_world);
        Self {
            center: bounds.center(),
            radius: bounds.radius() + margin,
        }
    }

    pub(crate) fn is_in(&self, render_view: &RenderView) -> bool {
        self.radius.is_infinite()
            || render_view.contains(&Bounds {
                min: self.center - self.radius,
                max: self.center + self.radius,
            })
    }
}

pub(super) struct Froxels {
    grid: wgpu::Buffer,
    spheres: wgpu::Buffer,
    bits: wgpu::Buffer,
    words: u32,
}

impl Froxels {
    /// With room for this many lights, interiors, reflection probes and decals.
    pub(super) fn new(gpu: &Gpu, counts: [usize; 4]) -> Result<Self, RenderError> {
        let words = counts.iter().map(|count| count.div_ceil(32)).sum::<usize>();
        let plain = wgpu::BufferUsages::empty();
        Ok(Self {
            grid: gpu.uniform("grid", &[Vec4::ZERO; 2]),
            spheres: gpu.array::<Vec4>("lights, interiors and decals", words * 32, plain)?,
            bits: gpu.array::<[u32; CELLS]>(
                "groups of 32 lights, interiors or decals",
                words,
                plain,
            )?,
            words: 0,
        })
    }

    /// Fits the slices to the depths that the spheres span, and uploads those.
    pub(super) fn update(&mut self, gpu: &Gpu, render_view: &RenderView, kinds: [&[Sphere]; 4]) {
        let eye = render_view.viewpoint.position;
        let forward = render_view.viewpoint.forward();
        let mut rows = Vec::new();
        let mut near = f64::MAX;
        let mut far = f64::MIN;
        let [light_words, room_words, probe_words, words] = kinds.map(|spheres| {
            rows.extend(
                spheres
                    .iter()
                    .map(|own| (own.center - eye).extend(own.radius.min(1e29)).as_vec4()),
            );
            rows.resize(rows.len().next_multiple_of(32), Vec4::NEG_W);
            for sphere in spheres.iter().filter(|sphere| sphere.radius.is_finite()) {
                let depth = (sphere.center - eye).dot(forward);
                near = near.min(depth - sphere.radius);
                far = far.max(depth + sphere.radius);
            }
            rows.len() as u32 / 32
        });
        let near = near.min(far).max(render_view.viewpoint.camera.near.into());
        let span = (far - near).max(1e-3);
        let step = near.max(span / 64.0);
        self.words = words;
        let density = (SLICES as f64 / (span / step + 1.0).log2()).min(1e6) as f32;
        gpu.write(
            &self.grid,
            0,
            &[Grid {
                near: near as f32,
                step: step as f32,
                density,
                light_words,
                room_words,
                probe_words,
                words,
            }],
        );
        gpu.write(&self.spheres, 0, &rows);
    }

    pub(super) fn fill<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        view: &'a wgpu::Buffer,
        shared_buffers: Handle,
    ) {
        if self.words > 0 {
            graph.pass(
                "froxels",
                &[shared_buffers],
                &[shared_buffers],
                move |context, encoder| {
                    let buffers = [
                        ("view", view),
                        ("grid", &self.grid),
                        ("spheres", &self.spheres),
                        ("froxel_bits", &self.bits),
                    ];
                    let resources = buffers.map(|(name, own)| (name, own.as_entire_binding()));
                    let over = Workgroups::Grid(CELLS as u32 / 64, self.words);
                    context.dispatch(
                        &mut encoder.begin_compute_pass(&Default::default()),
                        (FROXELS, "mark_spheres"),
                        &resources,
                        over,
                    );
                },
            );
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 2] {
        [
            ("grid", self.grid.as_entire_binding()),
            ("froxels", self.bits.as_entire_binding()),
        ]
    }
}
