//! Groups the scene for culling on the CPU. An "item" is one submesh ("part") of one
//! instance. Items that share a material and lie together form a chunk. See
//! `geometry/traverse.wgsl`.

use std::collections::BTreeSet;
use std::ops::Range;

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::{Material, MeshUse};
use cookhouse_stream::DeformablePages;
use cookhouse_world::{Bounds, World};

use super::lists::{DrawItem, ListSizes};
use crate::scene::material::is_transparent;

/// One workgroup processes a chunk, with a thread for each item.
const CHUNK_SIZE: usize = 64;

/// Up to [`CHUNK_SIZE`] items that share a material and lie close together.
pub(super) struct Chunk {
    pub(super) items: Range<usize>,
    pub(super) bounds: Bounds,
    /// The most triangles that any of the items has at its coarsest LOD.
    pub(super) root_triangles: u32,
    /// Has a bit for each item that can be drawn. The bit is clear if the item's instance is
    /// hidden, or is a slot for a scattered prop that is now empty.
    pub(super) present: u64,
}

impl Chunk {
    fn fit(&mut self, all_items: &[DrawItem], bounds: &[Bounds]) {
        let items = &all_items[self.items.clone()];
        self.bounds = bounds_of(items, bounds);
        self.present = item_mask(items, |item| {
            bounds[item.instance as usize] != Bounds::EMPTY
        });
    }
}

pub(super) struct Chunks {
    /// The items are sorted by material, and then by chunk.
    pub(super) items: Vec<DrawItem>,
    /// The largest list sizes that any view could need.
    pub(super) worst_case: ListSizes,
    pub(super) chunks: Vec<Chunk>,
    /// Each item's instance and chunk, sorted.
    by_instance: Vec<(u32, u32)>,
}

// The bits of `DrawItem::flags`, as in `geometry/tables.wgsl`.
const CONE_CULLED: u32 = 1;

pub(super) const FAR_FIRST: u32 = 2;
const CASTS_SHADOWS: u32 = 4;
const OCCLUSION_CULLED: u32 = 8;

fn item_flags(material: &Material, mesh_use: &MeshUse) -> u32 {
    let mut flags = 0;
    // Wind turns triangles out of their cluster's cone of normals.
    if !material.double_sided && mesh_use.marks.sway == 0.0 && mesh_use.cloth.is_none() {
        flags |= CONE_CULLED;
    }
    if is_transparent(material) {
        flags |= FAR_FIRST;
    }
    if mesh_use.marks.casts_shadows {
        flags |= CASTS_SHADOWS;
    }
    // A marking, such as a road marking, is drawn with a depth bias. It can therefore show even
    // where the ground hides its bounds.
    if !material.is_marking {
        flags |= OCCLUSION_CULLED;
    }
    flags
}

/// Returns a bit for each of a chunk's items that passes a test.
pub(super) fn item_mask(items: &[DrawItem], is_set: impl Fn(&DrawItem) -> bool) -> u64 {
    let mut mask = 0;
    for (index, item) in items.iter().enumerate() {
        mask |= u64::from(is_set(item)) << index;
    }
    mask
}

/// The largest counts that selection can produce for one instance of a mesh.
#[derive(Clone, Copy)]
struct MeshSize {
    clusters: u64,
    triangles: u64,
    root_triangles: u64,
    nodes: u64,
}

impl MeshSize {
    fn of(mesh: &Mesh) -> Self {
        Self {
            clusters: mesh.clusters(),
            triangles: mesh.triangles(),
            root_triangles: mesh.root_triangles(),
            nodes: mesh.hierarchy.len() as u64,
        }
    }

    /// Increases the counts to cover each LOD that the mesh can be drawn from once it is posed.
    fn including_posed(mut self, posed: &DeformablePages) -> Self {
        for level in &posed.levels {
            let clusters = level.parts.len() as u64;
            let triangles = u64::from(level.triangles);
            self.clusters = self.clusters.max(clusters);
            self.triangles = self.triangles.max(triangles);
            self.root_triangles = self.root_triangles.max(triangles);
            // This allows for the tree that `append_level_hierarchy` in `tables.rs` builds.
            self.nodes = self.nodes.max(clusters / 16 + 2);
        }
        self
    }
}

/// Returns an item for each submesh of each instance, sorted by material, and the worst-case list
/// sizes.
fn collect_items(
    world: &World,
    size_of_use: impl Fn(&MeshUse) -> MeshSize,
) -> (Vec<DrawItem>, ListSizes) {
    let mut items = Vec::new();
    let mut worst_case = ListSizes::default();
    for (instance, (mesh_use, _)) in (0..).zip(world.instances()) {
        let size = size_of_use(mesh_use);
        if size.clusters == 0 {
            continue;
        }
        worst_case.entries += size.nodes * mesh_use.materials.len() as u64;
        worst_case.clusters += size.clusters;
        worst_case.triangles += size.triangles;
        for (part, &material) in (0..).zip(&mesh_use.materials) {
            let flags = item_flags(&world.scene().materials[material as usize], mesh_use);
            items.push(DrawItem {
                instance,
                part,
                material,
                flags,
            });
        }
    }
    items.sort_by_key(|item| item.material);
    (items, worst_case)
}

fn bounds_of(items: &[DrawItem], bounds: &[Bounds]) -> Bounds {
    items
        .iter()
        .map(|item| bounds[item.instance as usize])
        .reduce(Bounds::union)
        .expect("a chunk has an item")
}

/// Orders items so that each run of [`CHUNK_SIZE`] is a leaf of a k-d tree.
fn sort_into_kd_leaves(items: &mut [DrawItem], bounds: &[Bounds]) {
    if items.len() > CHUNK_SIZE {
        let all = bounds_of(items, bounds);
        let middle = (items.len() / 2).next_multiple_of(CHUNK_SIZE);
        let axis = (all.max - all.min).max_position();
        let coordinate = |item: &DrawItem| bounds[item.instance as usize].center()[axis];
        items.select_nth_unstable_by(middle, |a, b| coordinate(a).total_cmp(&coordinate(b)));
        for half in items.chunks_mut(middle) {
            sort_into_kd_leaves(half, bounds);
        }
    }
}

impl Chunks {
    /// `bounds` has each instance's box in the world.
    pub(super) fn new(
        world: &World,
        meshes: &[(Mesh, Artefact)],
        deformable_meshes: &[DeformablePages],
        bounds: &[Bounds],
    ) -> Self {
        let mesh_sizes: Vec<_> = meshes.iter().map(|(mesh, _)| MeshSize::of(mesh)).collect();
        let size_of_use = |mesh_use: &MeshUse| {
            let size = mesh_sizes[mesh_use.mesh as usize];
            match mesh_use
                .deform
                .as_ref()
                .and_then(|deform| deformable_meshes.get(deform.mesh as usize))
            {
                Some(posed) => size.including_posed(posed),
                None => size,
            }
        };
        let (mut items, worst_case) = collect_items(world, size_of_use);

        let mut chunks = Vec::new();
        let mut by_instance = Vec::new();
        let is_prop = |item: &DrawItem| world.prop(item.instance).is_some();
        for batch in items.chunk_by_mut(|a, b| a.material == b.material && is_prop(a) == is_prop(b))
        {
            // Props, which are scattered over the terrain, are already grouped by the square
            // regions that they stream in.
            if !is_prop(&batch[0]) {
                sort_into_kd_leaves(batch, bounds);
            }
            for members in batch.chunks(CHUNK_SIZE) {
                let first_item = by_instance.len();
                let mut root_triangles = 0;
                for item in members {
                    by_instance.push((item.instance, chunks.len() as u32));
                    let (mesh_use, _) = world.instance(item.instance);
                    root_triangles =
                        root_triangles.max(size_of_use(mesh_use).root_triangles as u32);
                }
                chunks.push(Chunk {
                    items: first_item..by_instance.len(),
                    bounds: Bounds::EMPTY,
                    root_triangles,
                    present: 0,
                });
            }
        }
        for chunk in &mut chunks {
            chunk.fit(&items, bounds);
        }
        by_instance.sort_unstable();
        Self {
            items,
            worst_case,
            chunks,
            by_instance,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.chunks.len()
    }

    /// Refits the chunks that contain the `moved` instances to the instances' new `bounds`.
    pub(super) fn refit(&mut self, moved: &[u32], bounds: &[Bounds]) {
        let mut stale_chunks = BTreeSet::new();
        for &moved_instance in moved {
            let first = self
                .by_instance
                .partition_point(|&(instance, _)| instance < moved_instance);
            for &(instance, chunk) in &self.by_instance[first..] {
                if instance != moved_instance {
                    break;
                }
                stale_chunks.insert(chunk as usize);
            }
        }
        for chunk in stale_chunks {
            self.chunks[chunk].fit(&self.items, bounds);
        }
    }
}
