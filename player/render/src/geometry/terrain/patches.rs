//! The buffers that hold the selected patches, and the one grid that all patches are instances of.

use cookhouse_formats::terrain::{LEVELS, PATCH_CELLS, points_in_rect};
use cookhouse_shaders::terrain_select;
use glam::IVec2;
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::device::graph::{BufferHandle, FrameGraph};
use crate::error::RenderError;

/// The number of triangles in a patch and its four skirts. A skirt is a strip that hangs down from
/// an edge, to hide any crack between two patches.
pub(super) const TRIANGLES_PER_PATCH: u32 = 640;

/// The size of the selection's workgroups, which is `SCAN_SIZE` in `geometry/scan.wgsl`.
const WORKGROUP: u32 = 64;

shared_struct! {
    struct DrawnPatch in terrain_select as drawn_patch_matches_its_shader {
        coords: IVec2,
        level: u32,
        morph: f32,
        skirt: f32,
        rank: u32,
    }
}

/// The buffers that the selection of patches fills.
pub(super) struct Patches {
    pub(super) workgroups: u32,
    pub(super) indices: wgpu::Buffer,
    tested: wgpu::Buffer,
    counts: wgpu::Buffer,
    chosen: wgpu::Buffer,
    pub(super) draw: wgpu::Buffer,
}

/// Returns the indices of a patch's grid. It has one more cell on each side, which folds down into
/// a skirt, and none at the corners.
fn grid_indices() -> Vec<u16> {
    let last = PATCH_CELLS + 1;
    let side = PATCH_CELLS + 3;
    let cells =
        points_in_rect([IVec2::ZERO, IVec2::splat(last)]).filter(|cell| cell % last != IVec2::ZERO);
    cells
        .flat_map(|cell| {
            [0, side, side + 1, 0, side + 1, 1]
                .map(|corner| (cell.y * side + cell.x + corner) as u16)
        })
        .collect()
}

impl Patches {
    pub(super) fn new(gpu: &Gpu, window: u32) -> Result<Self, RenderError> {
        // There is a thread for each of the 16 patches of each tile in each level's window.
        let workgroups = (LEVELS * window * window * 16).div_ceil(WORKGROUP);
        let indices = gpu.buffer(
            "patch indices",
            // A triangle has three indices of two bytes.
            u64::from(TRIANGLES_PER_PATCH) * 6,
            BufferUsages::INDEX,
        );
        gpu.write(&indices, 0, &grid_indices());
        let list = || gpu.array::<DrawnPatch>("patches", (workgroups * WORKGROUP) as usize);
        Ok(Self {
            workgroups,
            indices,
            tested: list()?,
            counts: gpu.array::<u32>("patches", workgroups as usize)?,
            chosen: list()?,
            draw: gpu.array_with_usage::<DrawIndexedIndirectArgs>(
                "draws",
                1,
                BufferUsages::INDIRECT,
            )?,
        })
    }

    /// Declares the buffers that the selection of patches writes.
    pub(super) fn import(&self, graph: &mut FrameGraph) -> [BufferHandle; 4] {
        [&self.tested, &self.counts, &self.chosen, &self.draw]
            .map(|buffer| graph.import_buffer(buffer))
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 4] {
        [
            bind_buffer(terrain_select::Buffer::TestedPatches, &self.tested),
            bind_buffer(terrain_select::Buffer::PatchCounts, &self.counts),
            bind_buffer(terrain_select::Buffer::ChosenPatches, &self.chosen),
            bind_buffer(terrain_select::Buffer::PatchDraw, &self.draw),
        ]
    }
}
