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

use super::lists::{CHUNK_SIZE, DrawItem, ListDemand, ListSizes};
use super::occupants::SpawnedChunks;
use crate::scene::material::is_transparent;

/// Up to [`CHUNK_SIZE`] items that share a material and lie close together.
pub(super) struct Chunk {
    pub(super) items: Range<usize>,
    /// Has a bit for each of `items` that is in use. A chunk of spawned meshes may have gaps.
    pub(super) occupied: u64,
    pub(super) material: u32,
    pub(super) is_transparent: bool,
    pub(super) bounds: Bounds,
    /// The most triangles that any of the items has at its coarsest LOD.
    pub(super) root_triangles: u32,
    /// Has a bit for each item that can be drawn. The bit is clear if the item's instance is
    /// hidden, or is a slot for a scattered prop that is now empty.
    pub(super) present: u64,
}

impl Chunk {
    /// A chunk over a range of items, none of which is in use yet. `like` is one that it will hold.
    pub(super) fn empty(items: Range<usize>, like: &DrawItem) -> Self {
        Self {
            items,
            occupied: 0,
            material: like.material,
            is_transparent: like.flags & FAR_FIRST != 0,
            bounds: Bounds::EMPTY,
            root_triangles: 0,
            present: 0,
        }
    }

    /// The items in use, each with the position of its bit.
    fn members<'a>(
        &self,
        all_items: &'a [DrawItem],
    ) -> impl Iterator<Item = (usize, &'a DrawItem)> {
        let items = all_items[self.items.clone()].iter().enumerate();
        items.filter(|&(bit, _)| self.occupied >> bit & 1 != 0)
    }

    /// Returns a bit for each item in use that passes a test.
    pub(super) fn mask(&self, all_items: &[DrawItem], is_set: impl Fn(&DrawItem) -> bool) -> u64 {
        let mut mask = 0;
        for (bit, item) in self.members(all_items) {
            mask |= u64::from(is_set(item)) << bit;
        }
        mask
    }

    pub(super) fn fit(&mut self, all_items: &[DrawItem], bounds: &[Bounds]) {
        let bounds_of = |item: &DrawItem| bounds[item.instance as usize];
        self.bounds = self
            .members(all_items)
            .fold(Bounds::EMPTY, |union, (_, item)| {
                union.union(bounds_of(item))
            });
        self.present = self.mask(all_items, |item| bounds_of(item) != Bounds::EMPTY);
    }
}

/// The chunks of the main scene and its props come first, and never change their items. Those of
/// spawned meshes follow: see `spawned_chunks.rs`.
pub(super) struct Chunks {
    /// The items, in the order of their chunks.
    pub(super) items: Vec<DrawItem>,
    /// The largest list sizes that any view could need.
    pub(super) worst_case: ListSizes,
    pub(super) chunks: Vec<Chunk>,
    /// The instance and the chunk of each of the main scene's items, sorted.
    by_instance: Vec<(u32, u32)>,
    /// The number of materials that the main scene's items have.
    main_batches: usize,
    pub(super) spawned: SpawnedChunks,
}

// The bits of `DrawItem::flags`, as in `geometry/tables.wgsl`.
const CONE_CULLED: u32 = 1;
const FAR_FIRST: u32 = 2;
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
    if material.marking_level == 0 {
        flags |= OCCLUSION_CULLED;
    }
    flags
}

/// The largest counts that selection can produce for one instance of a mesh.
#[derive(Clone, Copy, Default)]
pub(super) struct MeshSize {
    clusters: u64,
    triangles: u64,
    pub(super) root_triangles: u64,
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

    /// The counts that cover each LOD that a mesh can be drawn from once it is posed.
    fn of_posed(posed: &DeformablePages) -> Self {
        let mut size = Self::default();
        for level in &posed.levels {
            let clusters = level.parts.len() as u64;
            size = size.max(Self {
                clusters,
                triangles: level.triangles.into(),
                root_triangles: level.triangles.into(),
                // This allows for the tree that `append_level_hierarchy` in `tables.rs` builds.
                nodes: clusters / 16 + 2,
            });
        }
        size
    }

    fn max(self, other: Self) -> Self {
        Self {
            clusters: self.clusters.max(other.clusters),
            triangles: self.triangles.max(other.triangles),
            root_triangles: self.root_triangles.max(other.root_triangles),
            nodes: self.nodes.max(other.nodes),
        }
    }
}

/// The [`MeshSize`] of each mesh.
pub(super) struct MeshSizes {
    rigid: Vec<MeshSize>,
    posed: Vec<MeshSize>,
}

impl MeshSizes {
    pub(super) fn new(meshes: &[(Mesh, Artefact)], deformable: &[DeformablePages]) -> Self {
        Self {
            rigid: meshes.iter().map(|(mesh, _)| MeshSize::of(mesh)).collect(),
            posed: deformable.iter().map(MeshSize::of_posed).collect(),
        }
    }

    /// The size of an instance's mesh, whether it is posed or not.
    pub(super) fn of(&self, mesh_use: &MeshUse) -> MeshSize {
        let size = self.rigid[mesh_use.mesh as usize];
        let deform = mesh_use.deform.as_ref();
        match deform.and_then(|deform| self.posed.get(deform.mesh as usize)) {
            Some(&posed) => size.max(posed),
            None => size,
        }
    }

    /// Appends an item for each submesh of an instance, and returns the most that they can add to
    /// the lists.
    pub(super) fn push_items(
        &self,
        world: &World,
        instance: u32,
        items: &mut Vec<DrawItem>,
    ) -> ListSizes {
        let (mesh_use, _) = world.instance(instance);
        let size = self.of(mesh_use);
        if size.clusters == 0 {
            return ListSizes::default();
        }
        for (part, &material) in (0..).zip(&mesh_use.materials) {
            let flags = item_flags(&world.scene().materials[material as usize], mesh_use);
            items.push(DrawItem {
                instance,
                part,
                material,
                flags,
            });
        }
        ListSizes {
            entries: size.nodes * mesh_use.materials.len() as u64,
            clusters: size.clusters,
            triangles: size.triangles,
        }
    }
}

fn bounds_of(items: &[DrawItem], bounds: &[Bounds]) -> Bounds {
    items
        .iter()
        .map(|item| bounds[item.instance as usize])
        .reduce(Bounds::union)
        .expect("a chunk has an item")
}

/// Orders items so that each run of [`CHUNK_SIZE`] is a leaf of a k-d tree.
pub(super) fn sort_into_kd_leaves(items: &mut [DrawItem], bounds: &[Bounds]) {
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
    /// Makes the chunks of the main scene and its props. `bounds` has each instance's box in the
    /// world.
    pub(super) fn new(world: &World, sizes: &MeshSizes, bounds: &[Bounds]) -> Self {
        let mut items = Vec::new();
        let mut worst_case = ListSizes::default();
        for instance in 0..world.first_spawned_slot() {
            worst_case += sizes.push_items(world, instance, &mut items);
        }
        items.sort_by_key(|item| item.material);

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
                    root_triangles = root_triangles.max(sizes.of(mesh_use).root_triangles as u32);
                }
                chunks.push(Chunk {
                    occupied: u64::MAX >> (CHUNK_SIZE - members.len()),
                    root_triangles,
                    ..Chunk::empty(first_item..by_instance.len(), &members[0])
                });
            }
        }
        for chunk in &mut chunks {
            chunk.fit(&items, bounds);
        }
        by_instance.sort_unstable();
        Self {
            main_batches: items.chunk_by(|a, b| a.material == b.material).count(),
            spawned: SpawnedChunks::new(world, chunks.len(), items.len()),
            items,
            worst_case,
            chunks,
            by_instance,
        }
    }

    /// What the selection's lists must have room for.
    pub(super) fn demand(&self, world: &World) -> ListDemand {
        let has_spawned_items = self.items.len() > self.by_instance.len();
        ListDemand {
            items: self.items.len(),
            batches: if has_spawned_items {
                world.scene().materials.len()
            } else {
                self.main_batches
            },
            instances: world.instances().len(),
            worst_case: self.worst_case,
        }
    }

    /// Refits the chunks that contain the `moved` instances to the instances' new `bounds`.
    pub(super) fn refit(&mut self, moved: &[u32], bounds: &[Bounds]) {
        let mut stale_chunks = BTreeSet::new();
        for &moved_instance in moved {
            stale_chunks.extend(self.spawned.chunks_of(moved_instance));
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
