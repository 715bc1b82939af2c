//! Culls chunks on the CPU, and puts the rest into drawing order for the GPU's selection.
//!
//! An item is one submesh of one instance (see `chunks.rs`). Its "position" is its index among the
//! visible items in drawing order, and not a place in space.

use cookhouse_settings::PlayerSettings;
use cookhouse_world::{Bounds, Viewpoint};

use super::chunks::{Chunk, Chunks};
use crate::scene::view::RenderView;

shared_struct! {
    pub(super) struct ItemChunk in traverse as item_chunk_matches_its_shader {
        member_mask: u64,
        first_item: u32,
        first_position: u32,
    }
}

shared_struct! {
    pub(super) struct Batch in select as batch_matches_its_shader {
        first_position: u32,
        positions: u32,
        root_triangles: u32,
    }
}

/// The visible chunks of one view, in drawing order. A slot is one chunk, and a batch is a run of
/// slots that share a material.
#[derive(Default)]
pub(crate) struct Submission {
    pub(super) slots: Vec<ItemChunk>,
    pub(super) batches: Vec<Batch>,
    /// Each batch's material.
    pub(crate) materials: Vec<u32>,
    /// The number of visible items in all slots.
    pub(crate) positions: u32,
    /// The nearest and the farthest depth of transparent items.
    pub(crate) transparent_depth_range: [f64; 2],
    /// The box around the transparent items, if there are any.
    pub(crate) transparent_bounds: Option<Bounds>,
}

struct VisibleChunk<'a> {
    chunk: &'a Chunk,
    material: u32,
    /// Has a bit for each item that is not culled.
    members: u64,
    is_transparent: bool,
    /// Increases in drawing order.
    sort_distance: f64,
}

/// Opaque chunks come before transparent ones.
fn drawing_order(a: &VisibleChunk, b: &VisibleChunk) -> std::cmp::Ordering {
    a.is_transparent
        .cmp(&b.is_transparent)
        .then(a.sort_distance.total_cmp(&b.sort_distance))
}

fn cull_chunks<'a>(
    chunks: &'a Chunks,
    render_view: &RenderView,
    bounds: &[Bounds],
    is_occluded: Option<impl Fn(&Bounds) -> bool>,
    settings: &PlayerSettings,
) -> Vec<VisibleChunk<'a>> {
    let mut visible = Vec::new();
    for chunk in &chunks.chunks {
        if chunk.present == 0 || (settings.culling.frustum && !render_view.contains(&chunk.bounds))
        {
            continue;
        }
        let members = match &is_occluded {
            None => chunk.present,
            Some(is_occluded) if is_occluded(&chunk.bounds) => 0,
            Some(is_occluded) => chunk.mask(&chunks.items, |item| {
                let item_bounds = &bounds[item.instance as usize];
                *item_bounds != Bounds::EMPTY && !is_occluded(item_bounds)
            }),
        };
        if members == 0 {
            continue;
        }
        let is_transparent = chunk.is_transparent;
        // Transparent chunks are drawn from far to near, so their distance is negated.
        let sort_distance = if is_transparent {
            -chunk
                .bounds
                .center()
                .distance(render_view.viewpoint.position)
        } else if settings.render.front_to_back {
            render_view.distance(&chunk.bounds)
        } else {
            0.0
        };
        visible.push(VisibleChunk {
            chunk,
            material: chunk.material,
            members,
            is_transparent,
            sort_distance,
        });
    }
    // The chunks of spawned meshes are in no order.
    visible.sort_by_key(|entry| entry.material);
    visible
}

/// Returns the least and the greatest view depth of the transparent chunks, in metres. The near end
/// is at least a thousandth of the far end, and both are positive, as their logarithms are taken.
fn transparent_depth_range(visible: &[VisibleChunk], viewpoint: &Viewpoint) -> [f64; 2] {
    let mut near = f64::MAX;
    let mut far = 0.0f64;
    for entry in visible.iter().filter(|entry| entry.is_transparent) {
        for corner in entry.chunk.bounds.corners() {
            let depth = (corner - viewpoint.position).dot(viewpoint.forward());
            near = near.min(depth);
            far = far.max(depth);
        }
    }
    [
        near.max(viewpoint.camera.near.into()).max(far * 1e-3),
        far.max(1e-6),
    ]
}

impl Submission {
    /// Culls chunks by the frustum, culls chunks and instances by `is_occluded`, and sorts the
    /// rest. `bounds` has each instance's box in the world.
    pub(super) fn new(
        chunks: &Chunks,
        render_view: &RenderView,
        bounds: &[Bounds],
        is_occluded: Option<impl Fn(&Bounds) -> bool>,
        settings: &PlayerSettings,
    ) -> Self {
        let mut visible = cull_chunks(chunks, render_view, bounds, is_occluded, settings);
        let mut submission = Self {
            transparent_depth_range: transparent_depth_range(&visible, &render_view.viewpoint),
            transparent_bounds: visible
                .iter()
                .filter(|entry| entry.is_transparent)
                .map(|entry| entry.chunk.bounds)
                .reduce(Bounds::union),
            ..Self::default()
        };
        let mut batches: Vec<_> = visible
            .chunk_by_mut(|a, b| a.material == b.material)
            .collect();
        for batch in &mut batches {
            batch.sort_by(drawing_order);
        }
        batches.sort_by(|a, b| drawing_order(&a[0], &b[0]));
        for batch in batches {
            submission.push_batch(batch);
        }
        submission
    }

    fn push_batch(&mut self, batch: &[VisibleChunk]) {
        let first_position = self.positions;
        let mut root_triangles = 0;
        for entry in batch {
            self.slots.push(ItemChunk {
                member_mask: entry.members,
                first_item: entry.chunk.items.start as u32,
                first_position: self.positions,
            });
            self.positions += entry.members.count_ones();
            root_triangles = root_triangles.max(entry.chunk.root_triangles);
        }
        self.batches.push(Batch {
            first_position,
            positions: self.positions - first_position,
            root_triangles,
        });
        self.materials.push(batch[0].material);
    }
}
