//! Checks every index in a manifest, so that readers may follow them freely.

use super::manifest::Manifest;
use crate::FormatError;
use crate::animation::{Character, Rig, Skeleton};
use crate::error::require;
use crate::scene::{ColorLut, Environment, IesProfile, MeshUse, Node, Occluder, Overlay};
use crate::terrain::{Heights, Terrain};

/// Whether `index` is a valid index into `list`.
fn exists<T>(index: u32, list: &[T]) -> bool {
    (index as usize) < list.len()
}

/// Whether `index` is absent or is a valid index into `list`.
fn absent_or_exists<T>(index: Option<u32>, list: &[T]) -> bool {
    index.is_none_or(|index| exists(index, list))
}

fn damaged(why: &str) -> FormatError {
    FormatError::Damaged(why.into())
}

impl Manifest {
    pub(super) fn check(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        self.check_rigs()?;
        self.check_nodes()?;
        if let Some(terrain) = &scene.terrain {
            self.check_terrain(terrain)?;
        }
        self.check_game().map_err(FormatError::Damaged)?;
        if let Some(ocean) = &scene.ocean {
            require(
                ocean.check().is_ok() && absent_or_exists(ocean.bed, &self.terrain),
                "the sea's level is impossible, or its bed is missing",
            )?;
        }
        self.check_lighting()?;
        self.check_materials()?;
        require(
            scene.boxes.is_valid(scene.nodes.len(), scene.images.len()),
            "a probe or a decal is impossible, or names something that does not exist",
        )?;
        self.check_textures()
    }

    fn check_rigs(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        let mut previous_end = 0;
        for rig in &scene.rigs {
            let is_in_order = previous_end <= rig.nodes.start && rig.nodes.start <= rig.nodes.end;
            let is_in_range = rig.nodes.end as usize <= scene.nodes.len()
                && rig.clips.end as usize <= self.clips.len();
            require(
                is_in_order && is_in_range,
                "a rig names nodes or clips that it cannot have",
            )?;
            previous_end = rig.nodes.end;

            let skeleton_fits = |index: u32| {
                let skeleton = scene.skeletons.get(index as usize);
                skeleton.is_some_and(|skeleton| skeleton.bones.len() == rig.nodes.len())
            };
            let character_fits = |character: &Character| {
                let animator = scene.animators.get(character.animator as usize);
                character.node < rig.nodes.start
                    && animator.is_some_and(|animator| character.check(animator).is_ok())
            };
            require(
                rig.skeleton.is_none_or(skeleton_fits)
                    && rig.character.as_deref().is_none_or(character_fits),
                "a rig's skeleton or character does not suit it",
            )?;
        }
        require(
            scene.skeletons.iter().all(Skeleton::is_valid),
            "a skeleton names a bone that it cannot have",
        )?;
        for animator in &scene.animators {
            animator.check().map_err(FormatError::Damaged)?;
        }
        Ok(())
    }

    fn check_nodes(&self) -> Result<(), FormatError> {
        let skins = self.scene.skins.iter();
        let last_joints: Vec<Option<u32>> = skins
            .map(|skin| skin.joints.iter().map(|&(node, _)| node).max())
            .collect();
        for (index, node) in (0..).zip(&self.scene.nodes) {
            require(
                node.parent.is_none_or(|parent| parent < index),
                "a node comes before its parent",
            )?;
            require(
                node.transform.affine().is_finite(),
                "a node's transform is not finite",
            )?;
            if let Some(camera) = &node.camera {
                camera.check().map_err(damaged)?;
            }
            if let Some(mesh) = &node.mesh {
                self.check_mesh(index, mesh, &last_joints)?;
            }
            check_effects(node).map_err(damaged)?;
            if let Some(Occluder::Mesh(mesh)) = node.occluder {
                require(
                    exists(mesh, &self.meshes),
                    "an occluder names a mesh that does not exist",
                )?;
            }
            if let Some(body) = &node.body {
                require(
                    exists(body.shape, &self.shapes),
                    "a node names a shape that does not exist",
                )?;
            }
        }
        Ok(())
    }

    /// `last_joints` holds the highest node index among each skin's joints.
    fn check_mesh(
        &self,
        node: u32,
        mesh: &MeshUse,
        last_joints: &[Option<u32>],
    ) -> Result<(), FormatError> {
        require(
            exists(mesh.mesh, &self.meshes),
            "a node names a mesh that does not exist",
        )?;
        require(
            self.has_materials(mesh),
            "a node names a material that does not exist",
        )?;
        let Some(deform) = &mesh.deform else {
            return Ok(());
        };
        let rig_size =
            Rig::containing(&self.scene.rigs, node).map_or(0, |rig| rig.nodes.len() as u32);
        let skin_fits = |skin: u32| match last_joints.get(skin as usize) {
            Some(last_joint) => last_joint.is_none_or(|joint| joint < rig_size),
            None => false,
        };
        require(
            exists(deform.mesh, &self.deformables) && deform.skin.is_none_or(skin_fits),
            "a node names a deformable mesh, a skin or a joint that does not exist",
        )
    }

    fn has_materials(&self, mesh: &MeshUse) -> bool {
        mesh.material_lists()
            .flatten()
            .all(|&material| exists(material, &self.scene.materials))
    }

    fn check_terrain(&self, terrain: &Terrain) -> Result<(), FormatError> {
        terrain.check().map_err(damaged)?;
        let require_known =
            |is_known| require(is_known, "the terrain names something that does not exist");
        require_known(exists(terrain.node, &self.scene.nodes))?;
        if let Heights::Stored(tiles) = terrain.heights {
            require_known(exists(tiles, &self.terrain))?;
        }
        require_known(absent_or_exists(terrain.heightfields, &self.terrain))?;
        require_known(absent_or_exists(terrain.fields, &self.terrain))?;
        for layer in &terrain.layers {
            require_known(absent_or_exists(layer.map, &self.textures))?;
            require_known(absent_or_exists(layer.normal, &self.textures))?;
        }
        for scatter in &terrain.scatters {
            require_known(!scatter.models.is_empty())?;
            require_known(absent_or_exists(scatter.regions, &self.terrain))?;
            for &shape in &scatter.shapes {
                require_known(absent_or_exists(shape, &self.shapes))?;
            }
        }
        for prop in terrain.props() {
            require_known(exists(prop.mesh, &self.meshes) && self.has_materials(prop))?;
        }
        Ok(())
    }

    fn check_lighting(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        for light in scene.nodes.iter().filter_map(|node| node.light) {
            require(
                absent_or_exists(light.profile, &scene.profiles),
                "a light's profile is missing",
            )?;
        }
        require(
            scene.profiles.iter().all(IesProfile::is_valid)
                && scene.grade.as_ref().is_none_or(ColorLut::is_valid),
            "a profile or the grade has the wrong size",
        )
    }

    fn check_materials(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        // Even an overlay without an image needs the scene's image array to exist.
        let overlay_is_valid = |overlay: &Overlay| {
            !scene.images.is_empty()
                && absent_or_exists(overlay.map, &scene.images)
                && absent_or_exists(overlay.mask, &scene.images)
        };
        for material in &scene.materials {
            let is_valid = material.overlays.len() <= Overlay::MAX_PER_MATERIAL
                && material.overlays.iter().all(overlay_is_valid)
                && material
                    .finish
                    .images()
                    .all(|&image| exists(image, &scene.images));
            require(
                is_valid,
                "a material has too many overlays, or one names an image that does not exist",
            )?;
            require(
                absent_or_exists(material.finish.graph, &scene.graphs),
                "a material's graph is missing",
            )?;
        }
        Ok(())
    }

    fn check_textures(&self) -> Result<(), FormatError> {
        let scene = &self.scene;
        let mut textures = scene.images.clone();
        for material in &scene.materials {
            textures.extend(material.textures.values().map(|slot| slot.texture));
        }
        if let Environment::Map { texture, .. } = scene.environment {
            textures.push(texture);
        }
        require(
            textures
                .iter()
                .all(|&texture| exists(texture, &self.textures)),
            "the scene names a texture that does not exist",
        )
    }
}

fn check_effects(node: &Node) -> Result<(), &'static str> {
    if let Some(flight) = &node.flight {
        flight.check()?;
    }
    if let Some(fog) = &node.fog {
        fog.check()?;
    }
    if let Some(emitter) = &node.emitter {
        emitter.check()?;
    }
    Ok(())
}
