//! Adds the terrain's artefacts, which [`TerrainPart`] lists. The models that are spread over the
//! terrain are not added here, as they are placements of its scene.

use std::path::PathBuf;

use cookhouse_bake::texture::{Convention, LayerKind};
use cookhouse_formats::pack::{AssetKind, Scene};
use cookhouse_formats::terrain::Heights;

use super::assembler::{Assembler, Uses};
use crate::build::asset_names::terrain_name;
use crate::build::planning::TerrainPart;

/// Adds the terrain to `scene` if that scene declares it, and adds the sea bed if that scene has
/// the ocean. The two may be different scenes. `index` is the scene's index in the plan.
pub(super) fn add_terrain(
    assembler: &mut Assembler,
    index: usize,
    scene: &mut Scene,
    uses: &mut Uses,
) {
    let plan = assembler.plan;
    let Some(planned) = &plan.terrain else {
        return;
    };
    let cooked = assembler.cooked;
    let add_part = |assembler: &mut Assembler, uses: &mut Uses, part: TerrainPart| {
        let label = part.name();
        let name = terrain_name(&plan.scenes[index], part);
        uses.index_of(assembler.add_cooked(
            &name,
            AssetKind::Terrain,
            &label,
            cooked.terrain_parts[&part],
        ))
    };
    if plan.ocean_scene() == Some(index)
        && let Some(ocean) = &mut scene.ocean
    {
        ocean.bed = Some(add_part(assembler, uses, TerrainPart::SeaBed));
    }
    if planned.scene != index {
        return;
    }

    let mut terrain = planned.entry.terrain.clone();
    for (number, layer) in terrain.layers.iter_mut().enumerate() {
        let files = &planned.layers[number];
        let textures = &cooked.terrain_layers[number];
        let mut add_texture =
            |path: &Option<PathBuf>, key: Option<_>, kind: LayerKind, suffix: &str| {
                let path = path.as_ref()?;
                let label = format!("terrain.{}.{suffix}", layer.name);
                let id = assembler.add_cooked(
                    &plan.layer_name(path, kind),
                    AssetKind::Texture,
                    &label,
                    key?,
                );
                Some(uses.index_of(id))
            };
        layer.map = add_texture(&files.color, textures.color, LayerKind::Ground, "map");
        // An asset's name does not depend on which way its normal map's green points, so any
        // convention will do here.
        let normal = LayerKind::Normal(Convention::Unknown);
        layer.normal = add_texture(&files.normal, textures.normal, normal, "normal");
    }
    let keeps_fields = planned.entry.keeps_fields && planned.entry.erosion.is_some();
    for part in planned.parts() {
        match part {
            TerrainPart::Fields if keeps_fields => {
                terrain.fields = Some(add_part(assembler, uses, part))
            }
            TerrainPart::Tiles => {
                terrain.heights = Heights::Stored(add_part(assembler, uses, part))
            }
            TerrainPart::Heightfields => {
                terrain.heightfields = Some(add_part(assembler, uses, part))
            }
            // A scatter is a rule that spreads models over the terrain. Its coarser LODs are the
            // scatters that follow it in the list, and they share its positions (`regions`). The
            // loop sets unrelated later scatters too, but their own parts overwrite that.
            TerrainPart::Scatter(first) => {
                let regions = add_part(assembler, uses, part);
                for scatter in &mut terrain.scatters[first..] {
                    scatter.regions = Some(regions);
                }
            }
            TerrainPart::Fields | TerrainPart::SeaBed => {}
        }
    }
    scene.terrain = Some(terrain.into());
}
