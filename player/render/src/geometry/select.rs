//! The compute passes that cull, pick the cut and write the draws. See `geometry/traverse.wgsl` and
//! `geometry/select.wgsl`.
//!
//! Occlusion is culled in two phases, after Haar and Aaltonen, "GPU-Driven Rendering Pipelines" (2015).

use cookhouse_formats::settings::PlayerSettings;
use cookhouse_shaders::{SELECT, TRAVERSE};
use glam::{DMat4, Mat4};

use super::Geometry;
use super::lists::WORKGROUP;
use crate::Gpu;
use crate::gpu::Bindable;
use crate::graph::{Graph, Handle, Workgroups};
use crate::view::Sight;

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
    }
}

/// A round of selecting and drawing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// The only one, when no depth pyramid is built.
    Sole,
    /// What the last frame's depth does not hide.
    Early,
    /// Of the rest, what the early stage's depth does not hide.
    Late,
}

/// This frame's selected geometry, for the passes that draw it.
#[derive(Clone)]
pub(crate) struct Draws<'a> {
    pub(crate) handle: Handle,
    /// The view, the tables and the lists.
    pub(crate) bindings: Vec<Bindable<'a>>,
    pub(crate) geometry: &'a Geometry,
}

impl Geometry {
    /// Writes both stages' parameters. `history` is the view whose depth the pyramid holds.
    pub(super) fn write_phases(&self, gpu: &Gpu, sight: &Sight, history: Option<Sight>, settings: &PlayerSettings) {
        let ((pixel_least, pixel_per_metre), room) = (sight.least_pixel(), self.lists.room);
        for (late, seen) in [(0, history), (1, Some(*sight))] {
            let moved = |seen: Sight| DMat4::from_translation(sight.viewpoint.position - seen.viewpoint.position);
            let phase = Phase {
                pyramid_from_relative: seen
                    .map_or(DMat4::IDENTITY, |seen| seen.clip_from_relative * moved(seen))
                    .as_mat4(),
                pyramid_size: seen.map_or([0; 2], |seen| seen.size),
                pixel_least: pixel_least as f32,
                pixel_per_metre: pixel_per_metre as f32,
                corner_cosine: sight.corner_cosine() as f32,
                late,
                frustum: settings.culling.frustum.into(),
                cone: settings.culling.cone.into(),
                front_to_back: settings.render.front_to_back.into(),
                positions: self.submission.positions,
                batches: self.submission.batches.len() as u32,
                stamp: self.stamp,
                pages: self.residency.stream.page_count() as u32,
                entry_room: room.entries as u32,
                cluster_room: room.clusters as u32,
                triangle_room: room.triangles as u32,
            };
            gpu.write(&self.phases[late as usize], 0, &[phase]);
        }
    }

    /// What the passes that draw from `view` need.
    pub(crate) fn draws<'a>(&'a self, graph: &mut Graph<'a>, view: &'a wgpu::Buffer) -> Draws<'a> {
        Draws { handle: graph.external(), bindings: self.bindings(&[("view", view)]), geometry: self }
    }

    /// Adds the pass that selects one stage's clusters.
    pub(crate) fn select<'a>(&'a self, graph: &mut Graph<'a>, stage: Stage, handle: Handle) {
        let (late, lists, depth) = (stage == Stage::Late, &self.lists, self.tables.depth as usize);
        // The work lists change places every round, and the late stage starts where the early one ended.
        let turn = move |round: usize| {
            let [this, next] = [0, 1].map(|ahead| &lists.work[(usize::from(late) * depth + round + ahead) % 2]);
            let offered = self.bindings(&[
                ("view", &self.view),
                ("phase", &self.phases[usize::from(late)]),
                ("entries", &this.entries),
                ("next_entries", &next.entries),
                ("next_dispatch", &next.dispatch),
            ]);
            (offered, Workgroups::Indirect(&this.dispatch, 0))
        };
        graph.pass(if late { "select late" } else { "select" }, &[handle], &[handle], move |context, encoder| {
            if !late {
                encoder.clear_buffer(&self.feedback.requests, 0, None);
                encoder.clear_buffer(&lists.totals, 0, None);
            }
            let mut pass = encoder.begin_compute_pass(&Default::default());
            let mut run = |shader, offered: &[Bindable], kernels: &[(&'static str, Workgroups)]| {
                kernels.iter().for_each(|&(name, over)| context.dispatch(&mut pass, (shader, name), offered, over));
            };
            let (once, submission) = (Workgroups::Grid(1, 1), &self.submission);
            if !late {
                run(TRAVERSE, &turn(0).0, &[("open_items", Workgroups::Grid(submission.slots.len() as u32, 1))]);
            }
            for (offered, entries) in (0..depth).map(turn) {
                run(TRAVERSE, &offered, &[("test_nodes", entries), ("sum_nodes", once), ("write_nodes", entries)]);
            }
            let (offered, entries) = turn(depth);
            let [clusters, positions] = [0, 16].map(|offset| Workgroups::Indirect(&lists.dispatches, offset));
            let batches = Workgroups::Grid((submission.batches.len() as u32).div_ceil(WORKGROUP), 1);
            run(SELECT, &offered, &[("test_clusters", entries), ("sum_clusters", once), ("write_clusters", entries)]);
            run(SELECT, &offered, &[("write_indices", clusters), ("write_draws", batches)]);
            if lists.can_overflow && stage != Stage::Early {
                run(SELECT, &offered, &[("mark_overflows", positions), ("keep_overflows", positions)]);
            }
        });
    }

    /// Adds the pass that turns the depth after `stage` into the pyramid, if anything will read it.
    pub(crate) fn build_pyramid<'a>(&'a self, graph: &mut Graph<'a>, stage: Stage, depth: Handle, handle: Handle) {
        match stage {
            Stage::Sole => {}
            Stage::Early => self.pyramid.build(graph, "depth pyramid", depth, handle),
            Stage::Late => self.pyramid.build(graph, "depth pyramid late", depth, handle),
        }
    }
}
