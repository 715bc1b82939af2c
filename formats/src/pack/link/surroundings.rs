//! Links what a scene has only one of: its environment, colour grade, settings, terrain and ocean.
//!
//! These come only from the scenes that are inputs. Those of a placed scene are ignored, so a
//! prefab can have its own lighting for when it is looked at alone.
//!
//! `mod.rs` defines the linker's terms.

use super::entries::LinkedGroup;
use super::linker::Linker;
use super::template::Template;
use crate::FileError;
use crate::pack::asset::{AssetKind, Placement};
use crate::scene::Environment;
use crate::terrain::Terrain;

impl Linker<'_> {
    /// A later scene's surroundings replace an earlier one's.
    pub(super) fn add_surroundings(
        &mut self,
        template: &Template,
        linked: &LinkedGroup,
    ) -> Result<(), FileError> {
        let asset = &template.asset;
        let scene = &template.prefab.scene;
        if let Some(terrain) = &scene.terrain {
            let mut terrain = terrain.clone();
            terrain.node = linked.get(terrain.node).map_or(0, |entry| entry.node);
            self.relocate_terrain(template, &mut terrain)?;
            self.imports.manifest.scene.terrain = Some(terrain);
        }
        if let Some(mut ocean) = scene.ocean {
            if let Some(bed) = &mut ocean.bed {
                self.imports.relocate(asset, bed, AssetKind::Terrain)?;
            }
            self.imports.manifest.scene.ocean = Some(ocean);
        }
        let mut environment = scene.environment.clone();
        if let Environment::Map { texture, .. } = &mut environment {
            self.imports.relocate(asset, texture, AssetKind::Texture)?;
        }

        let linked_scene = &mut self.imports.manifest.scene;
        if environment != Environment::None {
            linked_scene.environment = environment;
        }
        if scene.grade.is_some() {
            linked_scene.grade.clone_from(&scene.grade);
        }
        linked_scene.settings.extend(scene.settings.iter().cloned());
        Ok(())
    }

    fn relocate_terrain(
        &mut self,
        template: &Template,
        terrain: &mut Terrain,
    ) -> Result<(), FileError> {
        let asset = &template.asset;
        for texture in terrain.textures_mut() {
            self.imports.relocate(asset, texture, AssetKind::Texture)?;
        }
        for table in terrain.tables_mut() {
            self.imports.relocate(asset, table, AssetKind::Terrain)?;
        }
        for scatter in &mut terrain.scatters {
            for shape in scatter.shapes.iter_mut().flatten() {
                self.imports.relocate(asset, shape, AssetKind::Shape)?;
            }
            for (mesh_use, _) in scatter.models.iter_mut().flatten() {
                self.imports.relocate_mesh(asset, mesh_use)?;
            }
        }
        Ok(())
    }

    /// Adds a model's finest meshes to the terrain's scatter at index `scatter`. A scatter is a
    /// rule that spreads models, its props, over the terrain.
    pub(super) fn add_prop(&mut self, scatter: u32, placement: &Placement, model: &Template) {
        let terrain = self.imports.manifest.scene.terrain.as_mut();
        let Some(scatter) = terrain.and_then(|terrain| terrain.scatters.get_mut(scatter as usize))
        else {
            return;
        };
        let mut meshes = Vec::new();
        for (node, &to_model) in model.prefab.scene.nodes.iter().zip(&model.to_model) {
            if let Some(mesh_use) = &node.mesh
                && mesh_use.is_finest()
            {
                let mut mesh_use = mesh_use.clone();
                mesh_use.marks = placement.marks;
                mesh_use.lod = None;
                mesh_use.deform = None;
                meshes.push((mesh_use, to_model));
            }
        }
        scatter.models.push(meshes);
        if let Some(collision) = &placement.collision {
            let shape = collision.sets.first().and_then(|set| set.main);
            scatter.shapes.push(shape);
        }
    }
}
