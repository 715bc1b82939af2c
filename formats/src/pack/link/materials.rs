//! Links materials and their graphs, and applies a placement's overlays and finishes (its material
//! overrides) to copies of them.
//!
//! `mod.rs` defines the linker's terms.

use super::imports::Imports;
use crate::graph::Graph;
use crate::pack::asset::{AssetEntry, AssetKind, Placement, read_material, write_material};
use crate::scene::{Material, MeshUse};
use crate::{ContentHash, FileError};

impl Imports<'_> {
    /// Turns each use index in `mesh_use` into an index of the manifest's lists.
    pub(super) fn relocate_mesh(
        &mut self,
        user: &AssetEntry,
        mesh_use: &mut MeshUse,
    ) -> Result<(), FileError> {
        self.relocate(user, &mut mesh_use.mesh, AssetKind::Mesh)?;
        for material in mesh_use.materials_mut() {
            *material = self.material(user, *material)?;
        }
        if let Some(deform) = &mut mesh_use.deform {
            self.relocate(user, &mut deform.mesh, AssetKind::Deformable)?;
        }
        Ok(())
    }

    /// Turns a use index into an index of the scene's materials.
    pub(super) fn material(&mut self, user: &AssetEntry, use_index: u32) -> Result<u32, FileError> {
        let library = self.library;
        let asset = library.used_by(user, use_index, &[AssetKind::Material])?;
        if let Some(&index) = self.by_id.get(&asset.id) {
            return Ok(index);
        }
        let (mut material, _) = library.read(&asset, read_material)?;
        for slot in material.textures.values_mut() {
            self.relocate(&asset, &mut slot.texture, AssetKind::Texture)?;
        }
        self.relocate_additions(&asset, &mut material)?;
        let index = self.intern(material);
        self.by_id.insert(asset.id, index);
        Ok(index)
    }

    /// Relocates the images and the graph of a material's overlays and finish, and returns the
    /// graph.
    fn relocate_additions(
        &mut self,
        user: &AssetEntry,
        material: &mut Material,
    ) -> Result<Option<Graph<u32>>, FileError> {
        for image in material.images_mut() {
            *image = self.layer(user, *image)?;
        }
        let Some(use_index) = material.finish.graph else {
            return Ok(None);
        };
        let library = self.library;
        let asset = library.used_by(user, use_index, &[AssetKind::Graph])?;
        let (graph, _) = library.read(&asset, Graph::open)?;
        let graph = graph.try_map_images(|&image, _| self.layer(&asset, image))?;
        let code = graph.compile();
        let compiled = &mut self.manifest.scene.graphs;
        let index = compiled.iter().position(|known| *known == code);
        material.finish.graph = Some(index.unwrap_or(compiled.len()) as u32);
        if index.is_none() {
            compiled.push(code);
            self.manifest.graphs.push(graph.clone());
        }
        Ok(Some(graph))
    }

    /// Returns the index of a linked material. Equal materials are listed once.
    fn intern(&mut self, material: Material) -> u32 {
        let value = ContentHash::of(&write_material(&material));
        let materials = &mut self.manifest.scene.materials;
        *self.materials_by_value.entry(value).or_insert_with(|| {
            materials.push(material);
            materials.len() as u32 - 1
        })
    }

    /// Returns the index of a copy of a linked material, with the overlays and the finish that
    /// `placement` gives it. `user` is the scene that has the placement.
    pub(super) fn overlaid_material(
        &mut self,
        user: &AssetEntry,
        placement: &Placement,
        original: u32,
    ) -> Result<u32, FileError> {
        let mut copy = self.manifest.scene.materials[original as usize].clone();
        copy.overlays.clone_from(&placement.overlays);
        // A finish without a name applies to the materials that no other finish matches by name.
        let finish_named = |wanted: Option<&String>| {
            let mut finishes = placement.finishes.iter();
            finishes.find(|(name, _)| name.as_ref() == wanted)
        };
        copy.finish = match finish_named(Some(&copy.name)).or_else(|| finish_named(None)) {
            Some(&(_, finish)) => finish,
            None => Default::default(),
        };
        if let Some(graph) = self.relocate_additions(user, &mut copy)? {
            graph.enable_features(&mut copy);
        }
        Ok(self.intern(copy))
    }
}
