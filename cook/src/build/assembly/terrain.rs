//! Adds the terrain, its artefacts and its props to the pack.
//!
//! A *scatter* is a rule that spreads models over the terrain, and a *prop* is one of those models.
//! [`TerrainPart`] lists the terrain's artefacts.

use cookhouse_authoring::scene_file::Placement;
use cookhouse_formats::scene::Body;
use cookhouse_formats::terrain::{Heights, Scatter};

use super::assembler::Assembler;
use super::models::Prefab;
use crate::build::asset_kinds::AssetKind;
use crate::build::planning::{PlannedTerrain, TerrainPart};

/// Adds the terrain without its props. Its scene's nodes start at `first_node`.
pub(super) fn add_terrain(assembler: &mut Assembler, planned: &PlannedTerrain, first_node: u32) {
    let cooked = assembler.cooked;
    let mut terrain = planned.entry.terrain.clone();
    terrain.node += first_node;
    for (layer, textures) in terrain.layers.iter_mut().zip(&cooked.terrain_layers) {
        let mut add_texture = |key, role| {
            assembler.add_shared(
                AssetKind::Texture,
                format!("terrain.{}.{role}", layer.name),
                key,
            )
        };
        layer.map = textures.color.map(|key| add_texture(key, "map"));
        layer.normal = textures.normal.map(|key| add_texture(key, "normal"));
    }

    let keeps_fields = planned.entry.keeps_fields && planned.entry.erosion.is_some();
    for part in planned.parts() {
        if part == TerrainPart::Fields && !keeps_fields {
            continue;
        }
        let index = assembler.push(AssetKind::Terrain, part.name(), cooked.terrain_parts[&part]);
        match part {
            TerrainPart::Fields => terrain.fields = Some(index),
            TerrainPart::Tiles => terrain.heights = Heights::Stored(index),
            TerrainPart::Heightfields => terrain.heightfields = Some(index),
            // A scatter's coarser LODs come after it in the list and share its regions. Later
            // scatters are set here too, and are overwritten when their parts are added.
            TerrainPart::Scatter(first) => {
                for scatter in &mut terrain.scatters[first..] {
                    scatter.regions = Some(index);
                }
            }
            TerrainPart::SeaBed => {
                if let Some(ocean) = &mut assembler.manifest.scene.ocean {
                    ocean.bed = Some(index);
                }
            }
        }
    }
    assembler.manifest.scene.terrain = Some(terrain.into());
}

/// Adds a prefab's finest meshes to a scatter as one of its props.
pub(super) fn add_prop(
    scatter: &mut Scatter,
    prefab: &Prefab,
    placement: &Placement,
    body: Option<Body>,
) {
    let mut meshes = Vec::new();
    for (node, &to_model) in prefab.nodes.iter().zip(&prefab.to_model) {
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
    if placement.body.is_some() {
        scatter.shapes.push(body.map(|body| body.shape));
    }
}
