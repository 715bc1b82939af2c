//! The lists that selection fills, and the draws that read them. See `geometry/lists.wgsl`.

use std::ops::{AddAssign, SubAssign};

use cookhouse_formats::limits;
use cookhouse_shaders::{BindingName, select, shared};
use wgpu::BufferUsages;
use wgpu::util::{DrawIndexedIndirectArgs, DrawIndirectArgs};

use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::device::graph::{BufferHandle, FrameGraph, PassContext};
use crate::error::RenderError;

// The byte offsets of the indirect arguments in `SelectionBuffers::dispatches`.
pub(super) const CLUSTER_DISPATCH_OFFSET: u64 = 0;
pub(super) const POSITION_DISPATCH_OFFSET: u64 = 16;
const EDGE_DRAW_OFFSET: u64 = 32;

/// A phase of two-phase occlusion culling, in which clusters are culled and then drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CullPhase {
    /// The only phase, when there is no occlusion culling on the GPU.
    Single,
    /// Draws the clusters that the last frame's depth does not occlude.
    Early,
    /// Tests the rejected clusters again, and draws those that the early phase's depth does not
    /// occlude.
    Late,
}

/// The size of the selection's workgroups, which is `SCAN_SIZE` in `geometry/scan.wgsl`.
pub(super) const WORKGROUP: u32 = 64;

/// The most items in a chunk. One workgroup processes a chunk, with a thread for each item.
pub(super) const CHUNK_SIZE: usize = WORKGROUP as usize;

/// The most workgroups that every GPU dispatches along one axis.
const MAX_WORKGROUPS: u32 = 65_535;

const _: () = {
    assert!(
        limits::PARTS.fits::<DrawItem>()
            && limits::PARTS.max_rows <= (MAX_WORKGROUPS * WORKGROUP) as u64
    );
    assert!(limits::MATERIALS.fits::<[DrawIndexedIndirectArgs; 2]>());
};

/// The list of clusters is sized for clusters with this few triangles on average, as the roots of
/// small meshes have.
const MIN_MEAN_CLUSTER_SIZE: u32 = 8;

/// A list with this much unused room is not worth shrinking.
const MIN_SHRUNK_LENGTH: u64 = 4096;

shared_struct! {
    /// How much a view asked for, and how much of that fitted in the lists.
    pub(crate) struct Totals in select as totals_match_their_shader {
        entries: u32,
        clusters: u32,
        triangles: u32,
        pub(crate) clusters_drawn: u32,
        pub(crate) triangles_drawn: u32,
        early_clusters: u32,
        early_triangles: u32,
        pub(crate) dropped: u32,
        pub(crate) root_triangles: u32,
    }
}

shared_struct! {
    pub(super) struct DrawnCluster in select as drawn_cluster_matches_its_shader {
        pub(super) instance: u32,
        group: u32,
        pub(super) header: u32,
        first_triangle: u32,
    }
}

impl DrawnCluster {
    /// Returns the cluster's page. It masks off the top bit, which is the shader's `STAND_IN` flag.
    pub(super) fn page(&self) -> u32 {
        self.group & (u32::MAX >> 1)
    }
}

/// A length for each of the three lists: entries, which are the hierarchy nodes that are still to
/// be visited, clusters and triangles.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ListSizes {
    pub(super) entries: u64,
    pub(super) clusters: u64,
    pub(super) triangles: u64,
}

impl ListSizes {
    /// Returns how full the fullest of lists with these capacities was. Above 1, it has overflowed.
    pub(super) fn load(&self, totals: &Totals) -> f64 {
        let ListSizes {
            entries,
            clusters,
            triangles,
        } = *self;
        let lists = [
            (totals.entries, entries),
            (totals.clusters, clusters),
            (totals.triangles, triangles),
        ];
        lists
            .into_iter()
            .map(|(wanted, capacity)| f64::from(wanted) / capacity.max(1) as f64)
            .fold(0.0, f64::max)
    }
}

impl AddAssign for ListSizes {
    fn add_assign(&mut self, other: Self) {
        self.entries += other.entries;
        self.clusters += other.clusters;
        self.triangles += other.triangles;
    }
}

impl SubAssign for ListSizes {
    fn sub_assign(&mut self, other: Self) {
        self.entries -= other.entries;
        self.clusters -= other.clusters;
        self.triangles -= other.triangles;
    }
}

/// What a scene asks of the lists.
#[derive(Clone, Copy)]
pub(super) struct ListDemand {
    pub(super) items: usize,
    /// The number of materials that the items may have.
    pub(super) batches: usize,
    pub(super) instances: usize,
    /// The largest list sizes that any view could need.
    pub(super) worst_case: ListSizes,
}

impl ListDemand {
    fn counts(&self) -> [u64; 6] {
        [
            self.items as u64,
            self.batches as u64,
            self.instances as u64,
            self.worst_case.entries,
            self.worst_case.clusters,
            self.worst_case.triangles,
        ]
    }

    /// Whether lists that were made for this demand hold `needed`, without being far too large.
    pub(super) fn is_right_size_for(&self, needed: &Self) -> bool {
        let mut pairs = self.counts().into_iter().zip(needed.counts());
        pairs.all(|(room, needed)| (needed..=4 * needed + MIN_SHRUNK_LENGTH).contains(&room))
    }

    /// Half as much again, so that a scene that grows bit by bit seldom needs new lists.
    pub(super) fn with_headroom(self) -> Self {
        let grown = |count: u64| count + count / 2;
        let max_items = self.items.max(limits::PARTS.max_rows as usize);
        Self {
            items: max_items.min(grown(self.items as u64) as usize),
            batches: grown(self.batches as u64) as usize,
            instances: grown(self.instances as u64) as usize,
            worst_case: ListSizes {
                entries: grown(self.worst_case.entries),
                clusters: grown(self.worst_case.clusters),
                triangles: grown(self.worst_case.triangles),
            },
        }
    }
}

/// A list of hierarchy nodes to visit, and the indirect dispatch that covers it. Each round of the
/// traversal reads one such list and writes the other.
pub(super) struct WorkList {
    pub(super) entries: wgpu::Buffer,
    pub(super) dispatch: wgpu::Buffer,
}

pub(crate) struct SelectionBuffers {
    pub(super) sized_for: ListDemand,
    pub(super) max_triangles: u32,
    pub(super) capacity: ListSizes,
    /// Whether some view could overflow the lists.
    pub(super) can_overflow: bool,
    pub(super) work_lists: [WorkList; 2],
    pub(super) totals: wgpu::Buffer,
    pub(super) dispatches: wgpu::Buffer,
    drawn: wgpu::Buffer,
    indices: wgpu::Buffer,
    draws: wgpu::Buffer,
    root_draws: wgpu::Buffer,
    /// The buffers that only shaders use, under their names in WGSL.
    scratch: [(BindingName, wgpu::Buffer); 4],
}

impl SelectionBuffers {
    pub(super) fn new(
        gpu: &Gpu,
        demand: ListDemand,
        max_triangles: u32,
    ) -> Result<Self, RenderError> {
        let ListDemand {
            items,
            batches,
            instances,
            worst_case,
        } = demand;
        if items as u64 > limits::PARTS.max_rows {
            let limits::Table { rows, max_rows, .. } = limits::PARTS;
            return Err(RenderError::Limit(format!(
                "the scene has {items} {rows}; the limit is {max_rows}"
            )));
        }
        // A view that wants more than a buffer holds overflows, and is then drawn coarser.
        let max_drawn_triangles =
            u64::from(max_triangles).min(gpu.storage_limit() / size_of::<[u32; 3]>() as u64);
        let max_list_length = (max_drawn_triangles / u64::from(MIN_MEAN_CLUSTER_SIZE)).max(1024);
        let capacity = ListSizes {
            entries: worst_case
                .entries
                .min(max_list_length.max(items as u64 * 2))
                .min((MAX_WORKGROUPS * WORKGROUP).into()),
            clusters: worst_case.clusters.min(max_list_length),
            triangles: worst_case.triangles.min(max_drawn_triangles),
        };
        let indirect = BufferUsages::INDIRECT;
        let blocks = capacity.entries.div_ceil(WORKGROUP.into()).max(1) as usize;
        let new_work_list = || -> Result<_, RenderError> {
            // The first row is a header that holds the counts.
            let entries =
                gpu.array::<[u32; 4]>("hierarchy entries", 1 + blocks * WORKGROUP as usize)?;
            Ok(WorkList {
                entries,
                dispatch: gpu.array_with_usage::<[u32; 4]>("dispatches", 1, indirect)?,
            })
        };
        Ok(Self {
            sized_for: demand,
            max_triangles,
            capacity,
            can_overflow: capacity != worst_case,
            work_lists: [new_work_list()?, new_work_list()?],
            totals: gpu.array::<Totals>("totals", 1)?,
            dispatches: gpu.array_with_usage::<[u32; 4]>("dispatches", 3, indirect)?,
            drawn: gpu.array::<DrawnCluster>("drawn clusters", capacity.clusters as usize)?,
            indices: gpu.array_with_usage::<[u32; 3]>(
                "drawn triangles",
                capacity.triangles as usize,
                BufferUsages::INDEX,
            )?,
            draws: gpu.array_with_usage::<DrawIndexedIndirectArgs>(
                "draws",
                // Each batch has one draw for the early or single phase, and one for the late
                // phase.
                batches * 2,
                indirect,
            )?,
            root_draws: gpu.array_with_usage::<DrawIndirectArgs>("draws", batches, indirect)?,
            scratch: [
                (
                    shared::Buffer::OrderedItems.into(),
                    gpu.array::<DrawItem>("instance parts", items)?,
                ),
                (
                    select::Buffer::Overflows.into(),
                    gpu.array::<u32>("instances", instances)?,
                ),
                (
                    shared::Buffer::PrefixSums.into(),
                    gpu.array::<[u32; 2]>("sums", blocks * WORKGROUP as usize)?,
                ),
                (
                    shared::Buffer::BlockSums.into(),
                    gpu.array::<[u32; 2]>("sums", blocks)?,
                ),
            ],
        })
    }

    pub(super) fn bindings(&self) -> Vec<Bindable<'_>> {
        let mut bindings = vec![
            bind_buffer(shared::Buffer::Totals, &self.totals),
            bind_buffer(select::Buffer::Dispatches, &self.dispatches),
            bind_buffer(shared::Buffer::DrawnClusters, &self.drawn),
            bind_buffer(select::Buffer::Indices, &self.indices),
            bind_buffer(select::Buffer::Draws, &self.draws),
            bind_buffer(select::Buffer::RootDraws, &self.root_draws),
        ];
        for (name, buffer) in &self.scratch {
            bindings.push((*name, buffer.as_entire_binding()));
        }
        bindings
    }

    /// Declares every buffer that a selection writes.
    pub(super) fn import(&self, graph: &mut FrameGraph) -> Vec<BufferHandle> {
        let mut buffers = vec![
            &self.totals,
            &self.dispatches,
            &self.drawn,
            &self.indices,
            &self.draws,
            &self.root_draws,
        ];
        for list in &self.work_lists {
            buffers.extend([&list.entries, &list.dispatch]);
        }
        for (_, buffer) in &self.scratch {
            buffers.push(buffer);
        }
        buffers
            .into_iter()
            .map(|buffer| graph.import_buffer(buffer))
            .collect()
    }

    pub(super) fn read_drawn(&self, gpu: &Gpu) -> Result<Vec<DrawnCluster>, RenderError> {
        let mut drawn = gpu.read_buffer(&self.drawn)?;
        drawn.truncate(gpu.read_buffer::<Totals>(&self.totals)?[0].clusters_drawn as usize);
        Ok(drawn)
    }

    /// Call once in a pass, before [`SelectionBuffers::draw_batch`].
    pub(crate) fn set_indices(&self, pass: &mut wgpu::RenderPass) {
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    /// Draws what one phase selected of one material, which is number `batch` of `batches`.
    /// Instances that overflowed the lists follow in a second draw, at their coarsest LOD.
    pub(crate) fn draw_batch(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        phase: CullPhase,
        batch: usize,
        batches: usize,
    ) {
        let row = if phase == CullPhase::Late {
            batches + batch
        } else {
            batch
        };
        pass.draw_indexed_indirect(
            &self.draws,
            (row * size_of::<DrawIndexedIndirectArgs>()) as u64,
        );
        context.count_draw();
        if self.can_overflow && phase != CullPhase::Early {
            pass.draw_indirect(
                &self.root_draws,
                (batch * size_of::<DrawIndirectArgs>()) as u64,
            );
            context.count_draw();
        }
    }

    /// Draws the wireframe: three lines, or six vertices, for each selected triangle, without
    /// indices.
    pub(crate) fn draw_edges(&self, context: &PassContext, pass: &mut wgpu::RenderPass) {
        pass.draw_indirect(&self.dispatches, EDGE_DRAW_OFFSET);
        context.count_draw();
    }
}

shared_struct! {
    /// One submesh (`part`) of one instance, with its material.
    pub(super) struct DrawItem in traverse as draw_item_matches_its_shader {
        pub(super) instance: u32,
        pub(super) part: u32,
        pub(super) material: u32,
        pub(super) flags: u32,
    }
}
