//! UDIM sets: an image for each unit square of texture coordinates.
//!
//! A mesh part that wears a set becomes one part for each tile that it reaches, and each of those wears a copy of
//! the material with that tile's images. Tiles thus keep their own sizes, and stream on their own.

mod cut;
mod tiles;

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{MeshUse, Wrap};

use super::{Builder, push};
use crate::error::Result;
use crate::{Files, ImageSource, Mesh, Model, limits};
use cut::{Cutter, Triangle};
use tiles::{Mapping, Template, Tile};

/// The images that stand for sets, by their index.
type Sets = BTreeMap<u32, Set>;

enum Set {
    /// The image's name has a token.
    Stated(Template),
    /// The image is named like one tile, and stands in for those that have no file.
    Guessed {
        named: String,
        files: BTreeMap<Tile, String>,
    },
}

impl Set {
    /// The set around the image at `named`, if most of the tiles that are `reached` have a file.
    fn guess(named: &str, reached: &BTreeSet<Tile>, files: &mut dyn Files) -> Option<Self> {
        if reached.len() < 2 {
            return None;
        }
        for template in Template::implied(named) {
            let found: BTreeMap<Tile, String> = reached
                .iter()
                .map(|&tile| (tile, template.reference(tile)))
                .filter(|(_, reference)| reference == named || files.has_tile(reference))
                .collect();
            // A texture that repeats reaches many tiles, of which few have a file by chance.
            if found.len() * 2 > reached.len() {
                return Some(Self::Guessed {
                    named: named.to_owned(),
                    files: found,
                });
            }
        }
        None
    }

    /// The reference to one tile's file.
    fn reference(&self, tile: Tile) -> String {
        match self {
            Self::Stated(template) => template.reference(tile),
            Self::Guessed { named, files } => files.get(&tile).unwrap_or(named).clone(),
        }
    }
}

/// A mesh in one of the model's two lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MeshId {
    Rigid(usize),
    Deformable(usize),
}

impl MeshId {
    fn of(used: &MeshUse) -> Self {
        match &used.deform {
            Some(deform) => Self::Deformable(deform.mesh as usize),
            None => Self::Rigid(used.mesh as usize),
        }
    }

    fn mesh(self, model: &Model) -> &Mesh {
        match self {
            Self::Rigid(index) => &model.meshes[index],
            Self::Deformable(index) => &model.deformables[index].0,
        }
    }
}

/// A part of a mesh that has been split.
#[derive(Clone)]
struct TilePart {
    /// The part that it came from.
    source: usize,
    /// The tile that it lies in, under each mapping that a set on that part has.
    tiles: Vec<(Mapping, Tile)>,
}

impl Builder {
    pub(super) fn expand_udim_sets(&mut self, files: &mut dyn Files) -> Result<()> {
        let sets = self.find_sets(files);
        if sets.is_empty() {
            return Ok(());
        }
        let mut split = BTreeMap::new();
        for (id, materials) in materials_by_part(&self.model) {
            let mappings: Vec<_> = materials
                .iter()
                .map(|worn| mappings_of(&self.model, worn, &sets))
                .collect();
            if mappings.iter().any(|of_part| !of_part.is_empty()) {
                split.insert(id, self.split_mesh(id, &mappings)?);
            }
        }
        let mut copies = BTreeMap::new();
        for node in 0..self.model.nodes.len() {
            let Some(mut used) = self.model.nodes[node].mesh.take() else {
                continue;
            };
            if let Some(parts) = split.get(&MeshId::of(&used)) {
                for list in used.variants.values_mut().chain([&mut used.materials]) {
                    limits::PLACED_PARTS.add(
                        &mut self.placed_parts,
                        parts.len().saturating_sub(list.len()),
                    )?;
                    let tiled = |part: &TilePart| {
                        self.tile_material(list[part.source], part, &sets, &mut copies)
                    };
                    *list = parts.iter().map(tiled).collect();
                }
            }
            self.model.nodes[node].mesh = Some(used);
        }
        drop_unused(&mut self.model);
        Ok(())
    }

    fn find_sets(&mut self, files: &mut dyn Files) -> Sets {
        let mut sets = Sets::new();
        let mut candidates = BTreeMap::new();
        for (index, image) in (0..).zip(&self.model.images) {
            let ImageSource::File(reference) = &image.source else {
                continue;
            };
            if let Some(template) = Template::stated(reference) {
                sets.insert(index, Set::Stated(template));
            } else if !Template::implied(reference).is_empty() {
                candidates.insert(index, reference.clone());
            }
        }
        if candidates.is_empty() {
            return sets;
        }
        for (index, reached) in tiles_reached(&self.model, &candidates) {
            if let Some(set) = Set::guess(&candidates[&index], &reached, files) {
                self.model.guesses.push(Guess {
                    subject: self.model.images[index as usize].name.clone(),
                    setting: "material.udim".into(),
                    value: "true".into(),
                    reason: "the texture coordinates reach other tiles that have files".into(),
                });
                sets.insert(index, set);
            }
        }
        sets
    }

    /// `mappings` has a list for each of the mesh's parts.
    fn split_mesh(&mut self, id: MeshId, mappings: &[Vec<Mapping>]) -> Result<Vec<TilePart>> {
        let (mesh, deformation) = match id {
            MeshId::Rigid(index) => (&mut self.model.meshes[index], None),
            MeshId::Deformable(index) => {
                let (mesh, deformation) = &mut self.model.deformables[index];
                (mesh, Some(deformation))
            }
        };
        let old_vertices = mesh.positions.len();
        let old_indices = mesh.indices.len();
        let sources: Vec<Vec<Triangle>> = triangles_by_part(mesh).map(<[_]>::to_vec).collect();
        let mut cutter = Cutter::new(mesh);
        let mut all_pieces = Vec::new();
        for (source, triangles) in sources.into_iter().enumerate() {
            let mut pieces = vec![(
                TilePart {
                    source,
                    tiles: Vec::new(),
                },
                triangles,
            )];
            for &mapping in &mappings[source] {
                for (part, triangles) in std::mem::take(&mut pieces) {
                    for (tile, in_tile) in cutter.cut(&triangles, mapping)? {
                        let mut part = part.clone();
                        part.tiles.push((mapping, tile));
                        pieces.push((part, in_tile));
                    }
                }
            }
            all_pieces.append(&mut pieces);
        }
        if let Some(deformation) = deformation {
            cutter.extend_deformation(deformation);
        }
        mesh.parts = all_pieces
            .iter()
            .map(|(_, triangles)| triangles.len() as u32)
            .collect();
        mesh.indices = all_pieces
            .iter()
            .flat_map(|(_, triangles)| triangles.as_flattened())
            .copied()
            .collect();
        let added_triangles = mesh.indices.len().saturating_sub(old_indices) / 3;
        let added_vertices = mesh.positions.len() - old_vertices;
        self.claim_geometry(added_triangles, added_vertices)?;
        Ok(all_pieces.into_iter().map(|(part, _)| part).collect())
    }

    /// `material` as `part` wears it. `copies` has those made so far, by the original and the tile in each slot.
    fn tile_material(
        &mut self,
        material: u32,
        part: &TilePart,
        sets: &Sets,
        copies: &mut BTreeMap<(u32, Vec<Tile>), u32>,
    ) -> u32 {
        let mut copy = self.model.materials[material as usize].clone();
        let mut tiles = Vec::new();
        for texture in copy.textures.values_mut() {
            let Some(set) = sets.get(&texture.texture) else {
                continue;
            };
            let found = part
                .tiles
                .iter()
                .find(|(mapping, _)| *mapping == Mapping::of(texture));
            let &(_, tile) =
                found.expect("the part was cut by the mapping of every set that it wears");
            texture.texture = self.image_file(set.reference(tile));
            texture.transform = tile.to_image() * texture.transform;
            texture.sampler.wrap = [Wrap::Clamp; 2];
            tiles.push(tile);
        }
        if tiles.is_empty() {
            return material;
        }
        *copies
            .entry((material, tiles))
            .or_insert_with(|| push(&mut self.model.materials, copy))
    }
}

/// For each mesh, the materials that any node or variant puts on each of its parts.
fn materials_by_part(model: &Model) -> BTreeMap<MeshId, Vec<BTreeSet<u32>>> {
    let mut meshes = BTreeMap::new();
    for used in model.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
        let parts = meshes
            .entry(MeshId::of(used))
            .or_insert_with(|| vec![BTreeSet::new(); used.materials.len()]);
        for list in used.material_lists() {
            for (worn, &material) in parts.iter_mut().zip(list) {
                worn.insert(material);
            }
        }
    }
    meshes
}

/// The distinct mappings under which these materials read a set.
fn mappings_of(model: &Model, materials: &BTreeSet<u32>, sets: &Sets) -> Vec<Mapping> {
    let mut mappings = Vec::new();
    for texture in materials
        .iter()
        .flat_map(|&material| model.materials[material as usize].textures.values())
    {
        if sets.contains_key(&texture.texture) && !mappings.contains(&Mapping::of(texture)) {
            mappings.push(Mapping::of(texture));
        }
    }
    mappings
}

fn triangles_by_part(mesh: &Mesh) -> impl Iterator<Item = &[Triangle]> {
    let mut rest = mesh.indices.as_chunks().0;
    mesh.parts
        .iter()
        .map_while(move |&count| rest.split_off(..count as usize))
}

/// For each of `images` that is in use, the tiles that its triangles lie in. An image is left out if one of them
/// crosses a border or leaves the grid, as it then repeats.
fn tiles_reached(model: &Model, images: &BTreeMap<u32, String>) -> BTreeMap<u32, BTreeSet<Tile>> {
    let mut reached: BTreeMap<u32, BTreeSet<Tile>> = BTreeMap::new();
    let mut repeating = BTreeSet::new();
    for (id, materials) in materials_by_part(model) {
        let mesh = id.mesh(model);
        for (triangles, worn) in triangles_by_part(mesh).zip(&materials) {
            let textures = worn
                .iter()
                .flat_map(|&material| model.materials[material as usize].textures.values());
            for texture in textures.filter(|texture| images.contains_key(&texture.texture)) {
                let mapping = Mapping::of(texture);
                let tiles = reached.entry(texture.texture).or_default();
                for triangle in triangles {
                    let Some(tile) = mapping.tile_around(mesh, triangle) else {
                        repeating.insert(texture.texture);
                        break;
                    };
                    tiles.insert(tile);
                }
            }
        }
    }
    reached.retain(|image, _| !repeating.contains(image));
    reached
}

/// Drops the materials and the images that tiles have replaced.
fn drop_unused(model: &mut Model) {
    let uses = model.nodes.iter_mut().filter_map(|node| node.mesh.as_mut());
    let worn = uses.flat_map(|used| {
        used.materials
            .iter_mut()
            .chain(used.variants.values_mut().flatten())
    });
    keep_named(&mut model.materials, worn);
    let textures = model
        .materials
        .iter_mut()
        .flat_map(|material| material.textures.values_mut());
    keep_named(
        &mut model.images,
        textures.map(|texture| &mut texture.texture),
    );
}

/// Keeps the items that `indices` name, and renumbers those.
fn keep_named<'a, T: Clone>(items: &mut Vec<T>, indices: impl Iterator<Item = &'a mut u32>) {
    let old = std::mem::take(items);
    let mut moved = BTreeMap::new();
    for index in indices {
        *index = *moved
            .entry(*index)
            .or_insert_with(|| push(items, old[*index as usize].clone()));
    }
}
