//! UDIM sets: an image for each unit square of texture coordinates.
//!
//! A mesh part that uses a set becomes one part for each tile that it covers, and each of those gets a copy of
//! the material with that tile's images. Tiles thus keep their resolutions and stream independently.

mod clip;
mod tiles;

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{MeshUse, Wrap};

use super::{ModelBuilder, push};
use crate::error::Result;
use crate::{Files, ImageSource, Mesh, Model, limits};
use clip::{TileClipper, Triangle};
use tiles::{Mapping, Template, Tile};

/// The UDIM sets, by the index of the image that references each.
type UdimSets = BTreeMap<u32, UdimSet>;

enum UdimSet {
    /// The image's name has a token that stands for the tile, such as `<UDIM>`.
    Explicit(Template),
    /// The image is named like one tile. It is also the fallback for tiles that have no file.
    Guessed {
        named_file: String,
        files: BTreeMap<Tile, String>,
    },
}

impl UdimSet {
    /// Guesses the set that `named_file` belongs to. Most of the covered tiles must have a file.
    fn guess(
        named_file: &str,
        covered_tiles: &BTreeSet<Tile>,
        files: &mut dyn Files,
    ) -> Option<Self> {
        if covered_tiles.len() < 2 {
            return None;
        }
        for template in Template::implied(named_file) {
            let found: BTreeMap<Tile, String> = covered_tiles
                .iter()
                .map(|&tile| (tile, template.reference(tile)))
                .filter(|(_, reference)| reference == named_file || files.has_tile(reference))
                .collect();
            // A texture that repeats reaches many tiles, of which few have a file by chance.
            if found.len() * 2 > covered_tiles.len() {
                return Some(Self::Guessed {
                    named_file: named_file.to_owned(),
                    files: found,
                });
            }
        }
        None
    }

    /// The reference to one tile's file.
    fn reference(&self, tile: Tile) -> String {
        match self {
            Self::Explicit(template) => template.reference(tile),
            Self::Guessed { named_file, files } => files.get(&tile).unwrap_or(named_file).clone(),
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
    fn of(mesh_use: &MeshUse) -> Self {
        match &mesh_use.deform {
            Some(deform) => Self::Deformable(deform.mesh as usize),
            None => Self::Rigid(mesh_use.mesh as usize),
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
    /// The index of the original part.
    source: usize,
    /// The tile that it lies in. The original part may read several UDIM sets, each through a
    /// different [`Mapping`], so there is one tile for each mapping.
    tiles: Vec<(Mapping, Tile)>,
}

impl ModelBuilder {
    /// Splits the meshes that use UDIM sets by tile, and gives each new part a material with its tile's images.
    pub(super) fn expand_udim_sets(&mut self, files: &mut dyn Files) -> Result<()> {
        let sets = self.find_sets(files);
        if sets.is_empty() {
            return Ok(());
        }
        let mut parts_by_mesh = BTreeMap::new();
        for (id, materials) in materials_by_part(&self.model) {
            let mappings: Vec<_> = materials
                .iter()
                .map(|part_materials| mappings_of(&self.model, part_materials, &sets))
                .collect();
            if mappings
                .iter()
                .any(|part_mappings| !part_mappings.is_empty())
            {
                parts_by_mesh.insert(id, self.split_mesh(id, &mappings)?);
            }
        }
        let mut copies = BTreeMap::new();
        for node in 0..self.model.nodes.len() {
            let Some(mut mesh_use) = self.model.nodes[node].mesh.take() else {
                continue;
            };
            if let Some(parts) = parts_by_mesh.get(&MeshId::of(&mesh_use)) {
                for materials in mesh_use
                    .variants
                    .values_mut()
                    .chain([&mut mesh_use.materials])
                {
                    limits::PLACED_PARTS.add(
                        &mut self.placed_parts,
                        parts.len().saturating_sub(materials.len()),
                    )?;
                    let material_for_part = |part: &TilePart| {
                        self.tile_material(materials[part.source], part, &sets, &mut copies)
                    };
                    *materials = parts.iter().map(material_for_part).collect();
                }
            }
            self.model.nodes[node].mesh = Some(mesh_use);
        }
        remove_unused_materials_and_images(&mut self.model);
        Ok(())
    }

    /// Finds the images that represent UDIM sets, either by a token in their name or by a guess.
    fn find_sets(&mut self, files: &mut dyn Files) -> UdimSets {
        let mut sets = UdimSets::new();
        let mut candidates = BTreeMap::new();
        for (index, image) in (0..).zip(&self.model.images) {
            let ImageSource::File(reference) = &image.source else {
                continue;
            };
            if let Some(template) = Template::explicit(reference) {
                sets.insert(index, UdimSet::Explicit(template));
            } else if !Template::implied(reference).is_empty() {
                candidates.insert(index, reference.clone());
            }
        }
        if candidates.is_empty() {
            return sets;
        }
        for (index, covered_tiles) in tiles_covered(&self.model, &candidates) {
            if let Some(set) = UdimSet::guess(&candidates[&index], &covered_tiles, files) {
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

    /// Clips a mesh at the tile borders and returns its new parts. `mappings` has a list for each original part.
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
        let mut clipper = TileClipper::new(mesh);
        let mut all_parts = Vec::new();
        for (source, triangles) in sources.into_iter().enumerate() {
            all_parts.extend(split_part(
                &mut clipper,
                source,
                triangles,
                &mappings[source],
            )?);
        }
        if let Some(deformation) = deformation {
            clipper.extend_deformation(deformation);
        }
        mesh.parts = all_parts
            .iter()
            .map(|(_, triangles)| triangles.len() as u32)
            .collect();
        mesh.indices = all_parts
            .iter()
            .flat_map(|(_, triangles)| triangles.as_flattened())
            .copied()
            .collect();
        let added_triangles = mesh.indices.len().saturating_sub(old_indices) / 3;
        let added_vertices = mesh.positions.len() - old_vertices;
        self.count_geometry(added_triangles, added_vertices)?;
        Ok(all_parts.into_iter().map(|(part, _)| part).collect())
    }

    /// Returns a copy of `material` that uses the images of the tiles that `part` lies in.
    /// `copies` caches the results by the original material and the tile in each slot.
    fn tile_material(
        &mut self,
        material: u32,
        part: &TilePart,
        sets: &UdimSets,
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
                found.expect("the part was cut by the mapping of every set that it uses");
            texture.texture = self.add_image_file(set.reference(tile));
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

/// Clips the triangles of part `source` by each mapping in turn.
fn split_part(
    clipper: &mut TileClipper,
    source: usize,
    triangles: Vec<Triangle>,
    mappings: &[Mapping],
) -> Result<Vec<(TilePart, Vec<Triangle>)>> {
    let whole = TilePart {
        source,
        tiles: Vec::new(),
    };
    let mut parts = vec![(whole, triangles)];
    for &mapping in mappings {
        for (part, triangles) in std::mem::take(&mut parts) {
            for (tile, tile_triangles) in clipper.clip_to_tiles(&triangles, mapping)? {
                let mut part = part.clone();
                part.tiles.push((mapping, tile));
                parts.push((part, tile_triangles));
            }
        }
    }
    Ok(parts)
}

/// For each mesh, the materials that any node or variant puts on each of its parts.
fn materials_by_part(model: &Model) -> BTreeMap<MeshId, Vec<BTreeSet<u32>>> {
    let mut meshes = BTreeMap::new();
    for mesh_use in model.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
        let parts = meshes
            .entry(MeshId::of(mesh_use))
            .or_insert_with(|| vec![BTreeSet::new(); mesh_use.materials.len()]);
        for materials in mesh_use.material_lists() {
            for (part_materials, &material) in parts.iter_mut().zip(materials) {
                part_materials.insert(material);
            }
        }
    }
    meshes
}

/// The distinct mappings under which these materials read a set.
fn mappings_of(model: &Model, materials: &BTreeSet<u32>, sets: &UdimSets) -> Vec<Mapping> {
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

/// For each of `images` that is in use, the tiles that its triangles lie in. An image is left out if a
/// triangle crosses a border or leaves the grid, because that means that the image repeats.
fn tiles_covered(model: &Model, images: &BTreeMap<u32, String>) -> BTreeMap<u32, BTreeSet<Tile>> {
    let mut covered_tiles: BTreeMap<u32, BTreeSet<Tile>> = BTreeMap::new();
    let mut repeating = BTreeSet::new();
    for (id, materials) in materials_by_part(model) {
        let mesh = id.mesh(model);
        for (triangles, part_materials) in triangles_by_part(mesh).zip(&materials) {
            let textures = part_materials
                .iter()
                .flat_map(|&material| model.materials[material as usize].textures.values());
            for texture in textures.filter(|texture| images.contains_key(&texture.texture)) {
                let mapping = Mapping::of(texture);
                let tiles = covered_tiles.entry(texture.texture).or_default();
                for triangle in triangles {
                    let Some(tile) = mapping.containing_tile(mesh, triangle) else {
                        repeating.insert(texture.texture);
                        break;
                    };
                    tiles.insert(tile);
                }
            }
        }
    }
    covered_tiles.retain(|image, _| !repeating.contains(image));
    covered_tiles
}

/// Drops the materials and the images that tiles have replaced.
fn remove_unused_materials_and_images(model: &mut Model) {
    let uses = model.nodes.iter_mut().filter_map(|node| node.mesh.as_mut());
    let part_materials = uses.flat_map(|mesh_use| {
        mesh_use
            .materials
            .iter_mut()
            .chain(mesh_use.variants.values_mut().flatten())
    });
    retain_referenced(&mut model.materials, part_materials);
    let textures = model
        .materials
        .iter_mut()
        .flat_map(|material| material.textures.values_mut());
    retain_referenced(
        &mut model.images,
        textures.map(|texture| &mut texture.texture),
    );
}

/// Keeps only the items that `indices` refer to, in order of first use, and updates the indices.
fn retain_referenced<'a, T: Clone>(items: &mut Vec<T>, indices: impl Iterator<Item = &'a mut u32>) {
    let old = std::mem::take(items);
    let mut new_indices = BTreeMap::new();
    for index in indices {
        *index = *new_indices
            .entry(*index)
            .or_insert_with(|| push(items, old[*index as usize].clone()));
    }
}
