//! The compute passes that cull, pick the cut and write the draws. See `geometry/traverse.wgsl` and
//! `geometry/select.wgsl`.
//!
//! Occlusion is culled in two phases, after Haar and Aaltonen, "GPU-Driven Rendering Pipelines" (2015).

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{SELECT, TERRAIN_SELECT, TRAVERSE};
use glam::{DVec3, Mat4, Vec3};

use super::Geometry;
use super::chunks::{Batch, Slot, Submission};
use super::lists::WORKGROUP;
use crate::gpu::Bindable;
use crate::graph::{FrameGraph, Handle, PassContext, Workgroups};
use crate::view::{RenderView, View};
use crate::{Gpu, RenderError};

/// `SLOT_ROW` in `geometry/traverse.wgsl`.
const SLOT_ROW: usize = 4096;

/// How many slots a dispatch over `chunks` reads.
fn padded_slots(chunks: usize) -> usize {
    if chunks > SLOT_ROW {
        chunks.next_multiple_of(SLOT_ROW)
    } else {
        chunks
    }
}

shared_struct! {
    pub(super) struct Phase in SELECT as phase_matches_its_shader {
        pyramid_from_relative: Mat4,
        pyramid_size: [u32; 2],
        pixel_least: f32,
        pixel_per_metre: f32,
        corner_cosine: f32,
        late: u32,
        frustum: u32,
        cone: u32,
        front_to_back: u32,
        positions: u32,
        batches: u32,
        stamp: u32,
        pages: u32,
        entry_room: u32,
        cluster_room: u32,
        triangle_room: u32,
        camera: Vec3,
        shadow: u32,
    }
}

/// A round of selecting and drawing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CullPhase {
    /// The only one, when no depth pyramid is built.
    Single,
    /// What the last frame's depth does not hide.
    Early,
    /// Of the rest, what the early stage's depth does not hide.
    Late,
}

/// What one view hands to selection. Views take turns at the lists, so each draws before the next selects.
pub(crate) struct Selection {
    pub(crate) view: wgpu::Buffer,
    phases: [wgpu::Buffer; 2],
    slots: wgpu::Buffer,
    batches: wgpu::Buffer,
    /// The first work list's workgroups and length.
    start: wgpu::Buffer,
    pub(crate) submission: Submission,
    pub(crate) stages: &'static [CullPhase],
}

impl Selection {
    pub(crate) fn new(gpu: &Gpu, chunks: usize) -> Result<Self, RenderError> {
        let plain = wgpu::BufferUsages::empty();
        Ok(Self {
            view: gpu.uniform("selecting view", &View::default()),
            phases: [(); 2].map(|()| gpu.uniform("phase", &Phase::default())),
            slots: gpu.array::<Slot>("chunks", padded_slots(chunks), plain)?,
            batches: gpu.array::<Batch>("materials", chunks, plain)?,
            start: gpu.array::<[u32; 4]>("dispatches", 1, plain)?,
            submission: Submission::default(),
            stages: &[CullPhase::Single],
        })
    }

    pub(super) fn submit(&mut self, gpu: &Gpu, mut submission: Submission) {
        submission
            .slots
            .resize(padded_slots(submission.slots.len()), Slot::default());
        gpu.write(&self.slots, 0, &submission.slots);
        gpu.write(&self.batches, 0, &submission.batches);
        gpu.write(
            &self.start,
            0,
            &[
                submission.positions.div_ceil(WORKGROUP),
                1,
                1,
                submission.positions,
            ],
        );
        self.submission = submission;
    }
}

/// Whom a selection is for.
#[derive(Clone, Copy)]
pub(super) enum Viewer {
    /// With the view whose depth the pyramid holds.
    Camera(Option<RenderView>),
    /// With the camera's position.
    Light(DVec3),
}

/// One view's selected geometry, for the passes that draw it.
#[derive(Clone)]
pub(crate) struct DrawContext<'a> {
    pub(crate) shared_buffers: Handle,
    /// The view, the tables and the lists.
    pub(crate) bindings: Vec<Bindable<'a>>,
    pub(crate) geometry: &'a Geometry,
    pub(crate) selection: &'a Selection,
}

impl Geometry {
    /// Writes both stages' parameters.
    pub(super) fn write_phase_uniforms(
        &self,
        gpu: &Gpu,
        own: &Selection,
        render_view: &RenderView,
        viewer: Viewer,
        settings: &PlayerSettings,
    ) {
        let (pixel_least, pixel_per_metre) = render_view.least_pixel();
        let room = self.lists.room;
        let eye = render_view.viewpoint.position;
        let (history, camera, shadow) = match viewer {
            Viewer::Camera(history) => (history, eye, false),
            Viewer::Light(camera) => (None, camera, true),
        };
        for (late, seen) in [(0, history), (1, Some(*render_view))] {
            let phase = Phase {
                pyramid_from_relative: seen
                    .map_or(Mat4::IDENTITY, |seen| seen.clip_from_relative_to(eye)),
                pyramid_size: seen.map_or([0; 2], |seen| seen.size),
                pixel_least: pixel_least as f32,
                pixel_per_metre: pixel_per_metre as f32,
                corner_cosine: render_view.corner_cosine() as f32,
                late,
                frustum: settings.culling.frustum.into(),
                // A one-sided wall casts a shadow from both sides.
                cone: (settings.culling.cone && !shadow).into(),
                front_to_back: settings.render.front_to_back.into(),
                positions: own.submission.positions,
                batches: own.submission.batches.len() as u32,
                stamp: self.stamp,
                pages: self.residency.page_count() as u32,
                entry_room: room.entries as u32,
                cluster_room: room.clusters as u32,
                triangle_room: room.triangles as u32,
                camera: (camera - eye).as_vec3(),
                shadow: shadow.into(),
            };
            gpu.write(&own.phases[late as usize], 0, &[phase]);
        }
    }

    /// What the passes that draw a selection from `view` need.
    pub(crate) fn draws<'a>(
        &'a self,
        shared_buffers: Handle,
        selection: &'a Selection,
        view: &'a wgpu::Buffer,
    ) -> DrawContext<'a> {
        DrawContext {
            shared_buffers,
            bindings: self.bindings(&[("view", view)]),
            geometry: self,
            selection,
        }
    }

    /// Selects one stage's clusters.
    pub(crate) fn select(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        own: &Selection,
        stage: CullPhase,
    ) {
        let late = stage == CullPhase::Late;
        let lists = &self.lists;
        let depth = self.tables.depth as usize;
        // The work lists change places every round, and the late stage starts where the early one ended.
        let turn = move |round: usize| {
            let [this, next] =
                [0, 1].map(|ahead| &lists.work[(usize::from(late) * depth + round + ahead) % 2]);
            let resources = self.bindings(&[
                ("view", &own.view),
                ("slots", &own.slots),
                ("batches", &own.batches),
                ("phase", &own.phases[usize::from(late)]),
                ("entries", &this.entries),
                ("next_entries", &next.entries),
                ("next_dispatch", &next.dispatch),
            ]);
            (resources, Workgroups::Indirect(&this.dispatch, 0))
        };
        if !late {
            encoder.copy_buffer_to_buffer(&own.start, 0, &lists.work[0].dispatch, 0, 12);
            encoder.copy_buffer_to_buffer(&own.start, 12, &lists.work[0].entries, 0, 4);
            encoder.clear_buffer(&lists.totals, 0, None);
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let mut run = |shader, resources: &[Bindable], kernels: &[(&'static str, Workgroups)]| {
            for &(name, over) in kernels.iter() {
                context.dispatch(&mut pass, (shader, name), resources, over)
            }
        };
        let once = Workgroups::Grid(1, 1);
        let submission = &own.submission;
        if !late {
            for terrain in self.terrain.iter() {
                run(TERRAIN_SELECT, &turn(0).0, &terrain.kernels());
            }
            let slots = submission.slots.len();
            let grid =
                Workgroups::Grid(slots.min(SLOT_ROW) as u32, slots.div_ceil(SLOT_ROW) as u32);
            run(TRAVERSE, &turn(0).0, &[("open_items", grid)]);
        }
        for (resources, entries) in (0..depth).map(turn) {
            run(
                TRAVERSE,
                &resources,
                &[
                    ("test_nodes", entries),
                    ("sum_nodes", once),
                    ("write_nodes", entries),
                ],
            );
        }
        let (resources, entries) = turn(depth);
        let [clusters, positions] =
            [0, 16].map(|offset| Workgroups::Indirect(&lists.dispatches, offset));
        let batches = Workgroups::Grid((submission.batches.len() as u32).div_ceil(WORKGROUP), 1);
        run(
            SELECT,
            &resources,
            &[
                ("test_clusters", entries),
                ("sum_clusters", once),
                ("write_clusters", entries),
            ],
        );
        run(
            SELECT,
            &resources,
            &[("write_indices", clusters), ("write_draws", batches)],
        );
        if lists.can_overflow && stage != CullPhase::Early {
            run(
                SELECT,
                &resources,
                &[("mark_overflows", positions), ("keep_overflows", positions)],
            );
        }
    }

    /// Adds the pass that turns the depth after `stage` into the pyramid, if anything will read it.
    pub(crate) fn build_pyramid<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        stage: CullPhase,
        depth: Handle,
        shared_buffers: Handle,
    ) {
        match stage {
            CullPhase::Single => {}
            CullPhase::Early => self
                .pyramid
                .build(graph, "depth pyramid", depth, shared_buffers),
            CullPhase::Late => {
                self.pyramid
                    .build(graph, "depth pyramid late", depth, shared_buffers)
            }
        }
    }
}
