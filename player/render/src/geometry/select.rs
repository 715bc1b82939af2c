//! The compute pass that culls, picks the cut and writes the draws. See `geometry/select.wgsl`.

use cookhouse_shaders::SELECT;
use wgpu::BufferUsages;

use super::Geometry;
use super::tables::InstanceTables;
use crate::gpu::Bindable;
use crate::graph::{Graph, Handle};
use crate::{Gpu, RenderError};

/// `SCAN_SIZE` in `geometry/scan.wgsl`.
const WORKGROUP: u32 = 64;

/// The most workgroups that every GPU dispatches along one axis.
const MAX_WORKGROUPS: u32 = 65_535;

/// A list of clusters has room for this small a mean size. The roots of small meshes are that small.
const TRIANGLES_PER_CLUSTER: u32 = 8;

shared_struct! {
    struct Sizes in SELECT as sizes_match_their_shader {
        items: u32,
        batches: u32,
        candidate_room: u32,
        cluster_room: u32,
        triangle_room: u32,
    }
}

shared_struct! {
    /// What a view wanted, and the triangles that there was room for.
    pub(crate) struct Totals in SELECT as totals_match_their_shader {
        candidates: u32,
        pub(crate) clusters: u32,
        triangles: u32,
        pub(crate) triangles_drawn: u32,
    }
}

shared_struct! {
    pub(super) struct DrawnCluster in SELECT as drawn_cluster_matches_its_shader {
        pub(super) instance: u32,
        pub(super) group: u32,
        pub(super) header: u32,
        first_triangle: u32,
    }
}

/// The lists that selection fills.
pub(crate) struct Selection {
    pub(super) max_triangles: u32,
    sizes: Sizes,
    uniform: wgpu::Buffer,
    item_sums: wgpu::Buffer,
    candidate_sums: wgpu::Buffer,
    block_sums: wgpu::Buffer,
    pub(super) totals: wgpu::Buffer,
    dispatches: wgpu::Buffer,
    drawn: wgpu::Buffer,
    indices: wgpu::Buffer,
    draws: wgpu::Buffer,
}

/// This frame's selected geometry, for the passes that draw it.
#[derive(Clone)]
pub(crate) struct Draws<'a> {
    pub(crate) handle: Handle,
    /// The view, the tables and the lists.
    pub(crate) bindings: Vec<Bindable<'a>>,
    pub(crate) geometry: &'a Geometry,
}

impl Selection {
    pub(super) fn new(gpu: &Gpu, instances: &InstanceTables, max_triangles: u32) -> Result<Self, RenderError> {
        let (items, most) = (instances.item_count, MAX_WORKGROUPS * WORKGROUP);
        if items > most {
            return Err(RenderError::Limit(format!("the scene has {items} instance parts; the limit is {most}")));
        }
        // Every item has room for a root at least, however small the budget.
        let list_room = (max_triangles / TRIANGLES_PER_CLUSTER).max(items * 2).min(most);
        let room = |worst: u64, limit: u32| worst.clamp(1, limit.into()) as u32;
        let sizes = Sizes {
            items,
            batches: instances.batch_materials.len() as u32,
            candidate_room: room(instances.worst_case.candidates, (list_room * 2).clamp(1 << 16, most)),
            cluster_room: room(instances.worst_case.clusters, list_room),
            triangle_room: room(instances.worst_case.triangles, max_triangles),
        };
        let blocks = |count: u32| count.div_ceil(WORKGROUP) as usize;
        let (item_blocks, candidate_blocks) = (blocks(items), blocks(sizes.candidate_room));
        let (plain, width) = (BufferUsages::empty(), WORKGROUP as usize);
        Ok(Self {
            max_triangles,
            sizes,
            uniform: gpu.uniform("selection sizes", &sizes),
            item_sums: gpu.array::<u32>("item sums", item_blocks * width, plain)?,
            candidate_sums: gpu.array::<[u32; 2]>("candidate sums", candidate_blocks * width, plain)?,
            block_sums: gpu.array::<[u32; 2]>("block sums", item_blocks + candidate_blocks, plain)?,
            totals: gpu.array::<Totals>("totals", 1, plain)?,
            dispatches: gpu.array::<[u32; 4]>("dispatches", 3, BufferUsages::INDIRECT)?,
            drawn: gpu.array::<DrawnCluster>("drawn clusters", sizes.cluster_room as usize, plain)?,
            indices: gpu.array::<[u32; 3]>("drawn triangles", sizes.triangle_room as usize, BufferUsages::INDEX)?,
            draws: gpu.array::<wgpu::util::DrawIndexedIndirectArgs>(
                "draws",
                sizes.batches as usize,
                BufferUsages::INDIRECT,
            )?,
        })
    }

    pub(super) fn buffers(&self) -> [(&'static str, &wgpu::Buffer); 9] {
        [
            ("sizes", &self.uniform),
            ("item_sums", &self.item_sums),
            ("candidate_sums", &self.candidate_sums),
            ("block_sums", &self.block_sums),
            ("totals", &self.totals),
            ("dispatches", &self.dispatches),
            ("drawn", &self.drawn),
            ("indices", &self.indices),
            ("draws", &self.draws),
        ]
    }

    /// How full the fullest list was. Above 1, something was left out.
    pub(super) fn load(&self, totals: &Totals) -> f64 {
        let Sizes { candidate_room, cluster_room, triangle_room, .. } = self.sizes;
        let lists =
            [(totals.candidates, candidate_room), (totals.clusters, cluster_room), (totals.triangles, triangle_room)];
        lists.into_iter().map(|(wanted, room)| f64::from(wanted) / f64::from(room)).fold(0.0, f64::max)
    }

    pub(super) fn read_drawn(&self, gpu: &Gpu) -> Result<Vec<DrawnCluster>, RenderError> {
        let mut drawn = gpu.read_buffer(&self.drawn)?;
        drawn.truncate(gpu.read_buffer::<Totals>(&self.totals)?[0].clusters as usize);
        Ok(drawn)
    }

    /// Call once in a pass, before [`Selection::draw_batch`].
    pub(crate) fn set_indices(&self, pass: &mut wgpu::RenderPass) {
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    /// Draws one material's triangles.
    pub(crate) fn draw_batch(&self, pass: &mut wgpu::RenderPass, batch: usize) {
        pass.draw_indexed_indirect(&self.draws, (batch * size_of::<wgpu::util::DrawIndexedIndirectArgs>()) as u64);
    }

    /// Draws six vertices for each selected triangle, without indices.
    pub(crate) fn draw_edges(&self, pass: &mut wgpu::RenderPass) {
        pass.draw_indirect(&self.dispatches, 32);
    }
}

/// How many workgroups a kernel runs.
enum Over {
    Count(u32),
    /// As many as an earlier kernel wrote at this offset in `dispatches`.
    Indirect(u64),
}

impl Geometry {
    /// Adds the pass that selects what `view` sees.
    pub(crate) fn select<'a>(&'a self, graph: &mut Graph<'a>, view: &'a wgpu::Buffer) -> Draws<'a> {
        let mut bindings = self.bindings();
        bindings.push(("view", view.as_entire_binding()));
        let draws = Draws { handle: graph.external(), bindings: bindings.clone(), geometry: self };
        let Selection { sizes, dispatches, .. } = &self.selection;
        let kernels = [
            ("count_candidates", Over::Count(sizes.items)),
            ("sum_candidates", Over::Count(1)),
            ("count_clusters", Over::Indirect(0)),
            ("sum_clusters", Over::Count(1)),
            ("write_clusters", Over::Indirect(0)),
            ("write_indices", Over::Indirect(16)),
            ("write_draws", Over::Count(sizes.batches.max(1))),
        ];
        graph.pass("select", &[], &[draws.handle], move |context, encoder| {
            encoder.clear_buffer(&self.feedback.requests, 0, None);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (entry_point, over) in kernels {
                context.gpu.compute_pipeline(SELECT, entry_point).set(context.gpu, &mut pass, &bindings);
                match over {
                    Over::Count(count) => pass.dispatch_workgroups(count.div_ceil(WORKGROUP), 1, 1),
                    Over::Indirect(offset) => pass.dispatch_workgroups_indirect(dispatches, offset),
                }
            }
        });
        draws
    }
}
