//! Assembly: joins the cooked models and the scene files into one manifest.
//!
//! The manifest's order follows the plan, and never the order in which steps finished.

mod assembler;
mod asset_table;
mod bodies;
mod characters;
mod emission;
mod models;
mod overlays;
mod placements;
mod scenes;
mod small_mips;
mod terrain;

use anyhow::Result;
use cookhouse_formats::pack::Manifest;
use cookhouse_formats::scene::Environment;

use super::asset_kinds::AssetKind;
use super::checks;
use super::planning::Plan;
use super::steps::Cooked;
use super::storage::TieredCache;
use assembler::Assembler;
use small_mips::SmallMips;

/// Returns the manifest, and warnings. Every step must have succeeded.
pub(crate) fn assemble(
    plan: &Plan,
    cooked: &Cooked,
    cache: &TieredCache,
) -> Result<(Manifest, Vec<String>)> {
    let mut assembler = Assembler::new(plan, cooked);
    assembler.manifest.scene.ocean = plan.ocean().map(|entry| entry.ocean);
    let prefabs: Vec<_> = (0..plan.models.len())
        .map(|model| models::add_model(&mut assembler, model))
        .collect();
    for scene in 0..plan.scenes.len() {
        scenes::add_scene(&mut assembler, scene, &prefabs);
    }
    for &model in &plan.standalone_models {
        placements::add_standalone_model(&mut assembler, &prefabs[model]);
    }
    bodies::anchor_constraints(&mut assembler);
    // A named asset keeps an entry of its own even if another has the same content, so that it can be found.
    for asset in &cooked.named_assets {
        assembler.assets.push(
            asset.kind,
            asset.name.clone(),
            cooked.artefacts.cooked(asset.key),
        );
    }
    let has_probe_volumes = !assembler.manifest.scene.boxes.volumes.is_empty();
    if has_probe_volumes {
        add_proxies(&mut assembler);
    }

    let mut manifest = assembler.manifest;
    assembler.assets.move_into(&mut manifest);
    manifest.guesses.sort();
    manifest.guesses.dedup();
    if plan.scenes.is_empty() && manifest.scene.nodes.iter().all(|node| node.light.is_none()) {
        manifest.scene.environment = Environment::Studio;
    }
    let mut mips = SmallMips::new(cache);
    let mut warnings =
        emission::add_lights(&mut manifest, &assembler.emissive_nodes, &mut mips, cache)?;
    if has_probe_volumes {
        mips.add_material_means(&mut manifest)?;
    }
    warnings.extend(checks::after_assembly(plan, cooked, &manifest, cache)?);
    Ok((manifest, warnings))
}

/// Adds a proxy for each mesh, in the same order.
fn add_proxies(assembler: &mut Assembler) {
    let cooked = assembler.cooked;
    for mesh in assembler.assets.list(AssetKind::Mesh).to_vec() {
        let proxy = cooked.artefacts.cooked(cooked.proxies[&mesh.artefact.hash]);
        assembler.assets.push(AssetKind::Proxy, mesh.name, proxy);
    }
}
