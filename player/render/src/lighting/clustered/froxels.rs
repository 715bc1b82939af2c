//! Clustered shading: the view is divided into froxels, and each has a bit for every light,
//! interior, reflection probe and effect's object that reaches it. See `lighting/grid.wgsl`.

use std::ops::Range;

use cookhouse_formats::limits;
use cookhouse_shaders::{froxels, shared};
use glam::Vec4;

use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::device::graph::{FrameGraph, Workgroups};
use crate::error::RenderError;
use crate::scene::bounds::Sphere;
use crate::scene::view::RenderView;

/// The number of depth slices.
const SLICES: usize = 24;

/// The finite radius that replaces an infinite one on the GPU.
const MAX_RADIUS: f64 = 1e29;
/// The number of froxels: 16 columns by 8 rows in each depth slice.
const CELLS: usize = 16 * 8 * SLICES;
const _: () = assert!(limits::FROXEL_ENTRIES.fits::<[u8; CELLS / 8]>());

const SPHERES_LABEL: &str = "lights, interiors and decals";
const BITS_LABEL: &str = "groups of 32 lights, interiors or decals";

shared_struct! {
    /// Each of the fields that end in `words` is where one kind's words end, among a froxel's
    /// words. It is not their number.
    struct FroxelGrid in froxels as froxel_grid_matches_its_shader {
        near: f32,
        step: f32,
        density: f32,
        light_words: u32,
        room_words: u32,
        probe_words: u32,
        words: u32,
    }
}

/// The bounding spheres of what the froxel grid lists, in the order of each kind's table.
#[derive(Default)]
pub(crate) struct FroxelEntries {
    pub(super) lights: Vec<Sphere>,
    pub(super) rooms: Vec<Sphere>,
    pub(crate) reflection_probes: Vec<Sphere>,
    effects: Vec<Vec<Sphere>>,
}

impl FroxelEntries {
    /// Lists one effect's objects. Returns the words that hold their bits, counted from the address
    /// that `effect_words_address` in `lighting/grid.wgsl` returns.
    pub(crate) fn add_effect(&mut self, spheres: Vec<Sphere>) -> Range<u32> {
        let word_count = |spheres: &Vec<Sphere>| spheres.len().div_ceil(32) as u32;
        let first_word = self.effects.iter().map(word_count).sum();
        let words = first_word..first_word + word_count(&spheres);
        self.effects.push(spheres);
        words
    }
}

pub(super) struct Froxels {
    grid: wgpu::Buffer,
    spheres: wgpu::Buffer,
    bits: wgpu::Buffer,
    /// The number of 32-bit words that each froxel uses in this frame.
    words: u32,
}

impl Froxels {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            grid: gpu.uniform("grid", &[Vec4::ZERO; 2]),
            spheres: gpu.array::<Vec4>(SPHERES_LABEL, 0)?,
            bits: gpu.array::<[u32; CELLS]>(BITS_LABEL, 0)?,
            words: 0,
        })
    }

    /// Uploads the spheres, and fits the grid's slices to the depths that they span.
    pub(super) fn update(
        &mut self,
        gpu: &Gpu,
        render_view: &RenderView,
        entries: &FroxelEntries,
    ) -> Result<(), RenderError> {
        let eye = render_view.viewpoint.position;
        let forward = render_view.viewpoint.forward();
        let mut rows = Vec::new();
        let mut near = f64::MAX;
        let mut far = f64::MIN;
        // Each kind starts at a whole word of a froxel's bits. This returns the word at which it
        // ends.
        let mut append = |spheres: &[Sphere]| {
            for sphere in spheres {
                let center = sphere.center - eye;
                rows.push(center.extend(sphere.radius.min(MAX_RADIUS)).as_vec4());
                if sphere.radius.is_finite() {
                    let depth = center.dot(forward);
                    near = near.min(depth - sphere.radius);
                    far = far.max(depth + sphere.radius);
                }
            }
            // The padding has a negative radius, so it reaches no froxel.
            rows.resize(rows.len().next_multiple_of(32), Vec4::NEG_W);
            rows.len() as u32 / 32
        };
        let light_words = append(&entries.lights);
        let room_words = append(&entries.rooms);
        let probe_words = append(&entries.reflection_probes);
        self.words = probe_words;
        for spheres in &entries.effects {
            self.words = append(spheres);
        }

        let near = near.min(far).max(render_view.viewpoint.camera.near.into());
        let span = (far - near).max(1e-3);
        // The slice at a depth is `log2((depth - near) / step + 1) * slices_per_octave`.
        let step = near.max(span / 64.0);
        let slices_per_octave = (SLICES as f64 / (span / step + 1.0).log2()).min(1e6);
        let grid = FroxelGrid {
            near: near as f32,
            step: step as f32,
            density: slices_per_octave as f32,
            light_words,
            room_words,
            probe_words,
            words: self.words,
        };
        gpu.write(&self.grid, 0, &[grid]);
        gpu.refill(&mut self.spheres, SPHERES_LABEL, &rows)?;
        gpu.fit::<[u32; CELLS]>(&mut self.bits, BITS_LABEL, self.words as usize)?;
        Ok(())
    }

    pub(super) fn add_pass<'a>(&'a self, graph: &mut FrameGraph<'a>, view: &'a wgpu::Buffer) {
        if self.words > 0 {
            let resources = [
                bind_buffer(shared::Buffer::View, view),
                bind_buffer(shared::Buffer::Grid, &self.grid),
                bind_buffer(froxels::Buffer::Spheres, &self.spheres),
                bind_buffer(froxels::Buffer::FroxelBits, &self.bits),
            ];
            let bits = graph.import_buffer(&self.bits);
            graph
                .pass("froxels")
                .reads(&resources)
                .writes(bits)
                .record(move |context, encoder| {
                    // There is a thread for each word of each froxel, in workgroups of 64.
                    let workgroups = Workgroups::Grid(CELLS as u32 / 64, self.words);
                    context.dispatch(
                        &mut encoder.begin_compute_pass(&Default::default()),
                        froxels::Kernel::MarkSpheres,
                        &resources,
                        workgroups,
                    );
                });
        }
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 2] {
        [
            bind_buffer(shared::Buffer::Grid, &self.grid),
            bind_buffer(shared::Buffer::Froxels, &self.bits),
        ]
    }
}
