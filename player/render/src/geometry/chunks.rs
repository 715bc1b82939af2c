//! The CPU's share of culling. Items of one material that lie together form a chunk, and a frame
//! submits only the chunks that it may see, in drawing order. See `geometry/traverse.wgsl`.

use std::collections::BTreeSet;
use std::ops::Range;

use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::{Material, MeshUse};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_stream::WholeMesh;
use cookhouse_world::{Bounds, World};
use glam::U64Vec4;

use super::lists::ListSizes;
use crate::material::is_transparent;
use crate::view::RenderView;

/// A chunk is one workgroup's work.
const CHUNK: usize = 64;

shared_struct! {
    pub(super) struct Item in TRAVERSE as item_matches_its_shader {
        instance: u32,
        part: u32,
        pub(super) material: u32,
        flags: u32,
    }
}

shared_struct! {
    pub(super) struct Slot in TRAVERSE as slot_matches_its_shader {
        members: u64,
        first_item: u32,
        first_position: u32,
    }
}

shared_struct! {
    pub(super) struct Batch in SELECT as batch_matches_its_shader {
        first_position: u32,
        positions: u32,
        root_triangles: u32,
    }
}

struct Chunk {
    items: Range<usize>,
    bounds: Bounds,
    root_triangles: u32,
    /// A bit for each item that is not the empty place of a prop.
    present: u64,
}

impl Chunk {
    fn fit(&mut self, items: &[Item], bounds: &[Bounds]) {
        let own = &items[self.items.clone()];
        self.bounds = enclose(own, bounds);
        self.present = own.iter().rfold(0, |bits, item| {
            bits << 1 | u64::from(bounds[item.instance as usize] != Bounds::EMPTY)
        });
    }
}

/// What one frame hands to the GPU.
#[derive(Default)]
pub(crate) struct Submission {
    pub(super) slots: Vec<Slot>,
    pub(super) batches: Vec<Batch>,
    /// Each batch's material.
    pub(crate) materials: Vec<u32>,
    /// The items in all slots.
    pub(crate) positions: u32,
    /// The least and the greatest depth from the eye of what is seen through.
    pub(crate) transparent_depth_range: [f64; 2],
}

pub(super) struct Chunks {
    /// By material, and then by chunk.
    pub(super) items: Vec<Item>,
    /// The most that any view could select.
    pub(super) worst_case: ListSizes,
    chunks: Vec<Chunk>,
    /// Each item's instance and chunk, sorted.
    by_instance: Vec<(u32, u32)>,
}

/// Of the flags in `geometry/tables.wgsl`.
const FAR_FIRST: u32 = 2;

fn flags(material: &Material, used: &MeshUse) -> u32 {
    // Wind turns triangles out of their cluster's cone.
    u32::from(!material.double_sided && used.marks.sway == 0.0 && used.cloth.is_none())
        + u32::from(is_transparent(material)) * FAR_FIRST
        + u32::from(used.marks.casts_shadows) * 4
}

fn enclose(items: &[Item], bounds: &[Bounds]) -> Bounds {
    items
        .iter()
        .map(|item| bounds[item.instance as usize])
        .reduce(Bounds::join)
        .expect("a chunk has an item")
}

/// Orders items so that each run of [`CHUNK`] is a leaf of a k-d tree.
fn arrange(items: &mut [Item], bounds: &[Bounds]) {
    if items.len() > CHUNK {
        let all = enclose(items, bounds);
        let middle = (items.len() / 2).next_multiple_of(CHUNK);
        let axis = (all.max - all.min).max_position();
        let along = |item: &Item| bounds[item.instance as usize].center()[axis];
        items.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
        for half in items.chunks_mut(middle) {
            arrange(half, bounds);
        }
    }
}

impl Chunks {
    /// `bounds` has each instance's box.
    pub(super) fn new(
        world: &World,
        (meshes, whole): (&[(Mesh, Artefact)], &[WholeMesh]),
        bounds: &[Bounds],
    ) -> Self {
        // The most clusters, triangles, root triangles and nodes that a mesh has, saved or posed.
        let saved = |mesh: &Mesh| {
            U64Vec4::new(
                mesh.clusters(),
                mesh.triangles(),
                mesh.root_triangles(),
                mesh.hierarchy.len() as u64,
            )
        };
        let saved: Vec<_> = meshes.iter().map(|(mesh, _)| saved(mesh)).collect();
        let size = |used: &MeshUse| {
            let levels = used
                .deform
                .iter()
                .filter_map(|deform| whole.get(deform.mesh as usize))
                .flat_map(|own| &own.levels);
            let posed = levels.map(|level| (level.parts.len() as u64, u64::from(level.triangles)));
            let posed = posed.map(|(clusters, triangles)| {
                U64Vec4::new(clusters, triangles, triangles, clusters / 16 + 2)
            });
            posed.fold(saved[used.mesh as usize], U64Vec4::max)
        };
        let mut items = Vec::new();
        let mut worst_case = ListSizes::default();
        for (instance, (used, _)) in (0..)
            .zip(world.instances())
            .filter(|(_, (used, _))| size(used).x > 0)
        {
            worst_case.entries += size(used).w * used.materials.len() as u64;
            worst_case.clusters += size(used).x;
            worst_case.triangles += size(used).y;
            items.extend((0..).zip(&used.materials).map(|(part, &material)| Item {
                instance,
                part,
                material,
                flags: flags(&world.scene().materials[material as usize], used),
            }));
        }
        items.sort_by_key(|item| item.material);
        let mut chunks = Vec::new();
        let mut by_instance = Vec::new();
        let is_prop = |item: &Item| world.prop(item.instance).is_some();
        for batch in items.chunk_by_mut(|a, b| a.material == b.material && is_prop(a) == is_prop(b))
        {
            // Props are in the order of their regions already.
            if !is_prop(&batch[0]) {
                arrange(batch, bounds);
            }
            for own in batch.chunks(CHUNK) {
                let first = by_instance.len();
                by_instance.extend(own.iter().map(|item| (item.instance, chunks.len() as u32)));
                let roots = own
                    .iter()
                    .map(|item| size(world.instance(item.instance).0).z as u32);
                let items = first..by_instance.len();
                let root_triangles = roots.max().unwrap_or(0);
                chunks.push(Chunk {
                    items,
                    bounds: Bounds::EMPTY,
                    root_triangles,
                    present: 0,
                });
            }
        }
        for chunk in chunks.iter_mut() {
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

    /// Fits the chunks of these instances to their new `bounds`.
    pub(super) fn follow(&mut self, moved: &[u32], bounds: &[Bounds]) {
        let of = |&instance: &u32| {
            let from_here =
                &self.by_instance[self.by_instance.partition_point(|own| own.0 < instance)..];
            from_here
                .iter()
                .take_while(move |own| own.0 == instance)
                .map(|own| own.1 as usize)
        };
        for index in moved.iter().flat_map(of).collect::<BTreeSet<_>>() {
            self.chunks[index].fit(&self.items, bounds);
        }
    }

    /// Culls chunks by the frustum, and chunks and their instances by `hidden`, and orders the rest.
    pub(super) fn submit(
        &self,
        render_view: &RenderView,
        bounds: &[Bounds],
        hidden: Option<impl Fn(&Bounds) -> bool>,
        settings: &PlayerSettings,
    ) -> Submission {
        let members = |chunk: &Chunk| match &hidden {
            _ if chunk.present == 0
                || (settings.culling.frustum && !render_view.contains(&chunk.bounds)) =>
            {
                0
            }
            None => chunk.present,
            Some(hidden) if hidden(&chunk.bounds) => 0,
            Some(hidden) => {
                let boxes = self.items[chunk.items.clone()]
                    .iter()
                    .map(|item| &bounds[item.instance as usize]);
                let shown = boxes.map(|own| *own != Bounds::EMPTY && !hidden(own));
                shown.rfold(0, |members, shown| members << 1 | u64::from(shown))
            }
        };
        let seen = self
            .chunks
            .iter()
            .map(|chunk| (chunk, members(chunk)))
            .filter(|&(_, members)| members != 0);
        let mut seen: Vec<_> = seen
            .map(|(chunk, members)| (render_view.distance(&chunk.bounds), chunk, members))
            .collect();
        let material = |chunk: &Chunk| self.items[chunk.items.start].material;
        let mut batches: Vec<_> = seen
            .chunk_by_mut(|a, b| material(a.1) == material(b.1))
            .collect();
        // What is seen through comes after the rest, and from far to near.
        let rank = |&(distance, chunk, _): &(f64, &Chunk, u64)| match self.items[chunk.items.start]
            .flags
            & FAR_FIRST
        {
            0 => (
                false,
                if settings.render.front_to_back {
                    distance
                } else {
                    0.0
                },
            ),
            _ => (
                true,
                -chunk
                    .bounds
                    .center()
                    .distance(render_view.viewpoint.position),
            ),
        };
        let order = |a: (bool, f64), b: (bool, f64)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1));
        for batch in batches.iter_mut() {
            batch.sort_by(|a, b| order(rank(a), rank(b)));
        }
        batches.sort_by(|a, b| order(rank(&a[0]), rank(&b[0])));
        let mut all = Submission::default();
        let eye = render_view.viewpoint;
        let through = batches
            .iter()
            .flat_map(|batch| batch.iter())
            .filter(|own| rank(own).0);
        let depths = through
            .flat_map(|own| own.1.bounds.corners())
            .map(|corner| (corner - eye.position).dot(eye.forward()));
        let [near, far] = depths.fold([f64::MAX, 0.0], |[near, far], depth| {
            [near.min(depth), far.max(depth)]
        });
        all.transparent_depth_range = [
            near.max(eye.camera.near.into()).max(far * 1e-3),
            far.max(1e-6),
        ];
        for batch in batches {
            let first_position = all.positions;
            for &mut (_, chunk, members) in &mut *batch {
                all.slots.push(Slot {
                    members,
                    first_item: chunk.items.start as u32,
                    first_position: all.positions,
                });
                all.positions += members.count_ones();
            }
            let root_triangles = batch
                .iter()
                .map(|own| own.1.root_triangles)
                .max()
                .unwrap_or(0);
            all.batches.push(Batch {
                first_position,
                positions: all.positions - first_position,
                root_triangles,
            });
            all.materials.push(material(batch[0].1));
        }
        all
    }
}
