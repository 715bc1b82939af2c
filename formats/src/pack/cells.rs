//! Divides a large scene into square cells, each of which is linked only when it is needed.
//!
//! Only *scenery* goes into cells: an entry without a name, a parent or children, which places
//! something that neither moves nor runs. The rest of the scene is linked at once, and always loaded.
//! An entry's `scatter` copies are divided one by one.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{DAffine3, DVec3, Vec3};

use super::asset::{AssetEntry, AssetId, AssetKind, Copies, Placement, Prefab};
use super::link::{link, link_below_root};
use super::read::Pack;
use super::scene::Scene;
use super::store::Library;
use crate::FileError;
use crate::game::{Entity, Game};
use crate::scene::{LightKind, Motion, Node, world_transforms};

/// A cell's position in the grid, along X and Z.
pub type CellId = [i32; 2];

/// The minimum and the maximum corner of a box.
type Corners = [DVec3; 2];

const NO_CORNERS: Corners = [DVec3::INFINITY, DVec3::NEG_INFINITY];

fn include([min, max]: &mut Corners, point: DVec3) {
    *min = min.min(point);
    *max = max.max(point);
}

/// Grows `bounds` to contain a box in another space.
fn include_box(bounds: &mut Corners, [min, max]: Corners, transform: &DAffine3) {
    let center = transform.transform_point3(min.midpoint(max));
    let half_extents = transform.matrix3.abs() * (max - min) / 2.0;
    include(bounds, center - half_extents);
    include(bounds, center + half_extents);
}

/// The distance from a point to a box, which is 0 inside it.
fn distance_to_box([min, max]: Corners, point: DVec3) -> f64 {
    point.distance(point.max(min).min(max))
}

/// An entry, or one copy of an entry that has a `scatter`.
#[derive(Clone, Copy)]
struct Member {
    entry: u32,
    copy: u32,
}

struct Cell {
    /// The box around everything that the members place. It may reach beyond the cell's square.
    bounds: Corners,
    /// They are sorted by entry, and then by copy.
    members: Vec<Member>,
}

/// The scenery of one scene, divided into cells.
pub struct Cells {
    library: Library,
    scene: AssetId,
    prefab: Prefab,
    size: f64,
    cells: BTreeMap<CellId, Cell>,
    /// How far any cell's bounds reach beyond its square, along X.
    overhang: f64,
    /// Whether any cell has a static body.
    pub has_bodies: bool,
    /// Whether any cell has game data, such as a sound.
    pub has_game: bool,
    /// The nodes with a light, an emitter or an interior in each distinct model or scene of the scenery.
    /// With these, a light meter can read the same whichever cells are loaded.
    pub light_sources: Vec<Node>,
}

/// Whether a linked scene has only things that can vanish in the distance without changing the game
/// or the light nearby.
fn is_scenery(scene: &Scene) -> bool {
    let is_still = |node: &Node| {
        node.camera.is_none()
            && node.flight.is_none()
            && node.body.is_none_or(|body| body.motion == Motion::Static)
            && node
                .light
                .is_none_or(|light| light.kind != LightKind::Directional)
    };
    let is_passive = |entity: &Entity| {
        entity.controller.is_none() && entity.trigger.is_none() && entity.prefab.is_none()
    };
    let runs_nothing = |game: &Game| {
        game.scripts.is_empty()
            && game.constraints.is_empty()
            && game.elements.is_empty()
            && game.actions.is_empty()
            && game.entities.iter().all(is_passive)
    };
    scene.nodes.iter().all(is_still)
        && scene.rigs.iter().all(|rig| rig.character.is_none())
        && scene.boxes.volumes.is_empty()
        && scene.boxes.reflections.is_empty()
        && scene.game.as_deref().is_none_or(runs_nothing)
}

/// Whether a placement leaves scenery as scenery, with the bounds and the lights that it has by itself.
fn keeps_scenery(placement: &Placement) -> bool {
    let collision = placement.collision.as_ref();
    let has_moved_or_relit_part = placement.overrides.iter().any(|change| {
        let moves =
            change.position.is_some() || change.rotation.is_some() || change.scale.is_some();
        moves || change.intensity.is_some() || change.range.is_some() || change.color.is_some()
    });
    placement.prop_of.is_none()
        && placement.character.is_none()
        && collision.is_none_or(|collision| collision.body.motion == Motion::Static)
        && !has_moved_or_relit_part
}

/// What is known about a model or a scene that is scenery.
#[derive(Clone, Copy)]
struct Extent {
    bounds: Corners,
    has_bodies: bool,
    has_game: bool,
}

impl Extent {
    /// Returns `None` if the asset is not scenery. Otherwise it adds to [`Cells::light_sources`].
    fn of(
        library: &Library,
        asset: AssetEntry,
        light_sources: &mut Vec<Node>,
    ) -> Result<Option<Self>, FileError> {
        let pack = Pack::new(library, link_below_root(library, asset, None)?)?;
        let scene = &pack.manifest().scene;
        if !is_scenery(scene) {
            return Ok(None);
        }
        let meshes = pack.meshes()?;
        let mut bounds = NO_CORNERS;
        let to_root = world_transforms(&scene.nodes);
        let mut include_local = |corners: [Vec3; 2], node: usize| {
            include_box(&mut bounds, corners.map(DVec3::from), &to_root[node]);
        };
        for (index, node) in scene.nodes.iter().enumerate() {
            let light_range = node.light.and_then(|light| light.range);
            let reach = Vec3::splat(light_range.unwrap_or(0.0));
            include_local([-reach, reach], index);
            if let Some(mesh_use) = &node.mesh {
                let (mesh, _) = &meshes[mesh_use.mesh as usize];
                include_local(mesh.bounds, index);
            }
            if let Some(fog) = &node.fog {
                include_local([fog.size / -2.0, fog.size / 2.0], index);
            }
            if let Some(interior) = &node.interior {
                include_local(interior.bounds, index);
            }
            if node.light.is_some() || node.emitter.is_some() || node.interior.is_some() {
                light_sources.push(node.clone());
            }
        }
        for decal in &scene.boxes.decals {
            include_local(decal.room.bounds, decal.room.node as usize);
        }
        Ok(Some(Self {
            bounds,
            has_bodies: scene.nodes.iter().any(|node| node.body.is_some()),
            has_game: scene.game.is_some(),
        }))
    }
}

/// The entries that a child, a box, the terrain or a game entity refers to. They cannot go into cells.
fn referenced_entries(prefab: &Prefab) -> HashSet<u32> {
    let scene = &prefab.scene;
    let mut entries: HashSet<u32> = scene.nodes.iter().filter_map(|node| node.parent).collect();
    entries.extend(scene.boxes.nodes());
    if let Some(terrain) = &scene.terrain {
        entries.insert(terrain.node);
    }
    if let Some(game) = &scene.game {
        entries.extend(game.entities.iter().map(|entity| entity.node));
    }
    entries
}

impl Cells {
    /// Links `assets` as [`Pack::link`] does, but leaves out the scenery of the scene among them and
    /// returns that in cells. `cell_size` is given that scene's player settings, and returns the side
    /// of a cell in metres, or `None` for no cells. There are none either if several assets are scenes.
    pub fn link(
        library: &Library,
        assets: &[AssetId],
        cell_size: impl FnOnce(&[(String, String)]) -> Option<f64>,
    ) -> Result<(Pack, Option<Self>), FileError> {
        let mut scenes: Vec<_> = assets.iter().filter_map(|&id| library.get(id)).collect();
        scenes.retain(|asset| asset.kind == AssetKind::Scene);
        let [scene] = scenes[..] else {
            return Ok((Pack::link(library, assets)?, None));
        };
        let (prefab, _) = library.read(&scene, Prefab::open)?;
        let (rest, cells) = match cell_size(&prefab.scene.settings) {
            Some(size) => {
                let (rest, cells) = Self::divide(library, scene, prefab, size)?;
                (rest, Some(cells))
            }
            None => (prefab, None),
        };
        let manifest = link(library, assets, Some((scene.id, rest)))?;
        Ok((Pack::new(library, manifest)?, cells))
    }

    /// Returns what is not scenery in a scene, and the cells.
    fn divide(
        library: &Library,
        scene: AssetEntry,
        prefab: Prefab,
        size: f64,
    ) -> Result<(Prefab, Self), FileError> {
        let mut cells = Self {
            library: library.clone(),
            scene: scene.id,
            prefab: Prefab::default(),
            size,
            cells: BTreeMap::new(),
            overhang: 0.0,
            has_bodies: false,
            has_game: false,
            light_sources: Vec::new(),
        };
        let referenced = referenced_entries(&prefab);
        let mut extents = HashMap::new();
        let mut streamed = Vec::new();
        for (entry, node) in (0..).zip(&prefab.scene.nodes) {
            let is_only_a_transform = *node == Node::new("", None, node.transform);
            if referenced.contains(&entry) || !is_only_a_transform {
                continue;
            }
            let placements = prefab.placements_at(entry);
            let Some(extent) = cells.extent_of_entry(&scene, placements, &mut extents)? else {
                continue;
            };
            streamed.push(entry);
            let to_world = node.transform.affine();
            match prefab.copies_of(entry) {
                Some(copies) => {
                    for (copy, row) in (0..).zip(&copies.table) {
                        let copy_to_world = to_world * row.transform().affine();
                        cells.add(Member { entry, copy }, &copy_to_world, extent);
                    }
                }
                None => cells.add(Member { entry, copy: 0 }, &to_world, extent),
            }
        }
        let rest = prefab.without(&streamed);
        cells.prefab = prefab;
        Ok((rest, cells))
    }

    /// The extent of all the placements at one entry, or `None` unless they are all scenery. `known` has
    /// the extents that have been measured, by use index.
    fn extent_of_entry(
        &mut self,
        scene: &AssetEntry,
        placements: &[Placement],
        known: &mut HashMap<u32, Option<Extent>>,
    ) -> Result<Option<Extent>, FileError> {
        let library = &self.library;
        let mut union: Option<Extent> = None;
        for placement in placements {
            if !keeps_scenery(placement) {
                return Ok(None);
            }
            let measured = match known.get(&placement.asset) {
                Some(&extent) => extent,
                None => {
                    let kinds = [AssetKind::Model, AssetKind::Scene];
                    let asset = library.used_by(scene, placement.asset, &kinds)?;
                    Extent::of(library, asset, &mut self.light_sources)?
                }
            };
            known.insert(placement.asset, measured);
            let Some(extent) = measured else {
                return Ok(None);
            };
            let union = union.get_or_insert(extent);
            include_box(&mut union.bounds, extent.bounds, &DAffine3::IDENTITY);
            union.has_bodies |= extent.has_bodies || placement.collision.is_some();
            union.has_game |= extent.has_game;
        }
        Ok(union)
    }

    /// Puts a member into the cell that contains its origin.
    fn add(&mut self, member: Member, to_world: &DAffine3, extent: Extent) {
        let position = (to_world.translation / self.size).floor();
        let id = [position.x as i32, position.z as i32];
        let cell = self.cells.entry(id).or_insert(Cell {
            bounds: NO_CORNERS,
            members: Vec::new(),
        });
        cell.members.push(member);
        include_box(&mut cell.bounds, extent.bounds, to_world);
        let [min, max] = cell.bounds;
        let start = f64::from(id[0]) * self.size;
        let overhang = (start - min.x).max(max.x - start - self.size);
        self.overhang = self.overhang.max(overhang);
        self.has_bodies |= extent.has_bodies;
        self.has_game |= extent.has_game;
    }

    /// The side of a cell, in metres.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The minimum and the maximum corner of the box around all the cells, if there are any.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let all = self.cells.values().map(|cell| cell.bounds);
        all.reduce(|[min, max], [other_min, other_max]| [min.min(other_min), max.max(other_max)])
    }

    /// Whether there is a cell at this position in the grid.
    pub fn contains(&self, id: CellId) -> bool {
        self.cells.contains_key(&id)
    }

    /// The distance from a point to the box around a cell's contents, if there is such a cell.
    pub fn distance(&self, id: CellId, point: DVec3) -> Option<f64> {
        Some(distance_to_box(self.cells.get(&id)?.bounds, point))
    }

    /// The cells whose contents may lie within `radius` of a point, with their distances, the nearest
    /// first.
    pub fn near(&self, point: DVec3, radius: f64) -> Vec<(CellId, f64)> {
        let column = |x: f64| (x / self.size).floor() as i32;
        let reach = radius + self.overhang;
        let first = column(point.x - reach);
        let last = column(point.x + reach).max(first);
        let mut found = Vec::new();
        for (&id, cell) in self.cells.range([first, i32::MIN]..=[last, i32::MAX]) {
            let distance = distance_to_box(cell.bounds, point);
            if distance <= radius {
                found.push((id, distance));
            }
        }
        found.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        found
    }

    /// Links a cell in the way that [`Pack::link_prefab`] links a scene. Its root is at the origin.
    pub fn link_cell(&self, id: CellId) -> Result<Pack, FileError> {
        let library = &self.library;
        let (Some(cell), Some(scene)) = (self.cells.get(&id), library.get(self.scene)) else {
            return Err(library.unlinkable(format!("the scene has no cell at {id:?}")));
        };
        let mut subset = Prefab::default();
        for members in cell.members.chunk_by(|a, b| a.entry == b.entry) {
            self.copy_entry(members, &mut subset);
        }
        Pack::new(library, link_below_root(library, scene, Some(subset))?)
    }

    /// Adds to `subset` the entry that all of `members` belong to, with only their copies.
    fn copy_entry(&self, members: &[Member], subset: &mut Prefab) {
        let entry = members[0].entry;
        let node = subset.scene.nodes.len() as u32;
        let stored = &self.prefab.scene.nodes[entry as usize];
        subset.scene.nodes.push(stored.clone());
        let copy_indices = || members.iter().map(|member| member.copy as usize);
        if let Some(copies) = self.prefab.copies_of(entry) {
            let table = copy_indices().map(|copy| copies.table[copy]).collect();
            subset.copies.push(Copies { node, table });
        }
        for placement in self.prefab.placements_at(entry) {
            let mut placement = placement.clone();
            placement.node = node;
            if let Some(collision) = &mut placement.collision {
                let sets = copy_indices().filter_map(|copy| collision.set_of_copy.get(copy));
                collision.set_of_copy = sets.copied().collect();
            }
            subset.placements.push(placement);
        }
    }
}
