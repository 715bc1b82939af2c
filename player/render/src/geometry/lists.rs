//! The lists that selection fills, and the draws that read them. See `geometry/lists.wgsl`.

use cookhouse_formats::limits;
use wgpu::BufferUsages;
use wgpu::util::{DrawIndexedIndirectArgs, DrawIndirectArgs};

use super::CullPhase;
use super::chunks::{Chunks, Item};
use crate::graph::PassContext;
use crate::{Gpu, RenderError};

/// `SCAN_SIZE` in `geometry/scan.wgsl`.
pub(super) const WORKGROUP: u32 = 64;

/// The most workgroups that every GPU dispatches along one axis.
const MAX_WORKGROUPS: u32 = 65_535;

const _: () = {
    assert!(
        limits::PARTS.fits::<Item>()
            && limits::PARTS.max_rows <= (MAX_WORKGROUPS * WORKGROUP) as u64
    );
    assert!(limits::MATERIALS.fits::<[DrawIndexedIndirectArgs; 2]>());
};

/// A list of clusters has room for this small a mean size. The roots of small meshes are that small.
const TRIANGLES_PER_CLUSTER: u32 = 8;

shared_struct! {
    /// What a view wanted, and what there was room for.
    pub(crate) struct Totals in SELECT as totals_match_their_shader {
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
    pub(super) struct DrawnCluster in SELECT as drawn_cluster_matches_its_shader {
        pub(super) instance: u32,
        group: u32,
        pub(super) header: u32,
        first_triangle: u32,
    }
}

impl DrawnCluster {
    /// Its page, without the `STAND_IN` flag.
    pub(super) fn page(&self) -> u32 {
        self.group & (u32::MAX >> 1)
    }
}

/// A number for each kind of list.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ListSizes {
    pub(super) entries: u64,
    pub(super) clusters: u64,
    pub(super) triangles: u64,
}

/// A work list, and the workgroups that cover it. Two take turns.
pub(super) struct WorkList {
    pub(super) entries: wgpu::Buffer,
    pub(super) dispatch: wgpu::Buffer,
}

pub(crate) struct SelectionBuffers {
    pub(super) max_triangles: u32,
    pub(super) room: ListSizes,
    /// Whether some view could want more than there is room for.
    pub(super) can_overflow: bool,
    pub(super) work: [WorkList; 2],
    pub(super) totals: wgpu::Buffer,
    pub(super) dispatches: wgpu::Buffer,
    drawn: wgpu::Buffer,
    indices: wgpu::Buffer,
    draws: wgpu::Buffer,
    root_draws: wgpu::Buffer,
    /// Those that only shaders touch, by name.
    scratch: [(&'static str, wgpu::Buffer); 4],
}

impl SelectionBuffers {
    pub(super) fn new(
        gpu: &Gpu,
        chunks: &Chunks,
        instances: usize,
        max_triangles: u32,
    ) -> Result<Self, RenderError> {
        let items = chunks.items.len();
        let batches = chunks
            .items
            .chunk_by(|a, b| a.material == b.material)
            .count();
        let worst = chunks.worst_case;
        if items as u64 > limits::PARTS.max_rows {
            let limits::Table { rows, max_rows, .. } = limits::PARTS;
            return Err(RenderError::Limit(format!(
                "the scene has {items} {rows}; the limit is {max_rows}"
            )));
        }
        // A view that wants more than a buffer holds overflows, and is then drawn coarser.
        let triangle_room =
            u64::from(max_triangles).min(gpu.storage_limit() / size_of::<[u32; 3]>() as u64);
        let list_room = (triangle_room / u64::from(TRIANGLES_PER_CLUSTER)).max(1024);
        let room = ListSizes {
            entries: worst
                .entries
                .min(list_room.max(items as u64 * 2))
                .min((MAX_WORKGROUPS * WORKGROUP).into()),
            clusters: worst.clusters.min(list_room),
            triangles: worst.triangles.min(triangle_room),
        };
        let plain = BufferUsages::empty();
        let indirect = BufferUsages::INDIRECT;
        let blocks = room.entries.div_ceil(WORKGROUP.into()).max(1) as usize;
        let work = || -> Result<_, RenderError> {
            // The count and the yields take the first row.
            let entries =
                gpu.array::<[u32; 4]>("hierarchy entries", 1 + blocks * WORKGROUP as usize, plain)?;
            Ok(WorkList {
                entries,
                dispatch: gpu.array::<[u32; 4]>("dispatches", 1, indirect)?,
            })
        };
        Ok(Self {
            max_triangles,
            room,
            can_overflow: room != worst,
            work: [work()?, work()?],
            totals: gpu.array::<Totals>("totals", 1, plain)?,
            dispatches: gpu.array::<[u32; 4]>("dispatches", 3, indirect)?,
            drawn: gpu.array::<DrawnCluster>("drawn clusters", room.clusters as usize, plain)?,
            indices: gpu.array::<[u32; 3]>(
                "drawn triangles",
                room.triangles as usize,
                BufferUsages::INDEX,
            )?,
            draws: gpu.array::<DrawIndexedIndirectArgs>("draws", batches * 2, indirect)?,
            root_draws: gpu.array::<DrawIndirectArgs>("draws", batches, indirect)?,
            scratch: [
                (
                    "ordered",
                    gpu.array::<Item>("instance parts", items, plain)?,
                ),
                (
                    "overflows",
                    gpu.array::<u32>("instances", instances, plain)?,
                ),
                (
                    "sums",
                    gpu.array::<[u32; 2]>("sums", blocks * WORKGROUP as usize, plain)?,
                ),
                ("block_sums", gpu.array::<[u32; 2]>("sums", blocks, plain)?),
            ],
        })
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = (&'static str, &wgpu::Buffer)> {
        let named = [
            ("totals", &self.totals),
            ("dispatches", &self.dispatches),
            ("drawn", &self.drawn),
            ("indices", &self.indices),
            ("draws", &self.draws),
            ("root_draws", &self.root_draws),
        ];
        named
            .into_iter()
            .chain(self.scratch.iter().map(|(name, buffer)| (*name, buffer)))
    }

    /// How full the fullest list was. Above 1, something found no room.
    pub(super) fn load(&self, totals: &Totals) -> f64 {
        let ListSizes {
            entries,
            clusters,
            triangles,
        } = self.room;
        let lists = [
            (totals.entries, entries),
            (totals.clusters, clusters),
            (totals.triangles, triangles),
        ];
        lists
            .into_iter()
            .map(|(wanted, room)| f64::from(wanted) / room.max(1) as f64)
            .fold(0.0, f64::max)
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

    /// Draws what one stage selected of one material, which is number `batch` of `batches`.
    pub(crate) fn draw_batch(
        &self,
        context: &PassContext,
        pass: &mut wgpu::RenderPass,
        stage: CullPhase,
        (batch, batches): (usize, usize),
    ) {
        let row = if stage == CullPhase::Late {
            batches + batch
        } else {
            batch
        };
        pass.draw_indexed_indirect(
            &self.draws,
            (row * size_of::<DrawIndexedIndirectArgs>()) as u64,
        );
        context.count_draw();
        if self.can_overflow && stage != CullPhase::Early {
            pass.draw_indirect(
                &self.root_draws,
                (batch * size_of::<DrawIndirectArgs>()) as u64,
            );
            context.count_draw();
        }
    }

    /// Draws six vertices for each selected triangle, without indices.
    pub(crate) fn draw_edges(&self, context: &PassContext, pass: &mut wgpu::RenderPass) {
        pass.draw_indirect(&self.dispatches, 32);
        context.count_draw();
    }
}
