//! Warns of finishes that follow texture coordinates, on meshes that have none.

use std::collections::BTreeSet;

use anyhow::Result;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Manifest;

use crate::build::storage::TieredCache;

pub(super) fn check(
    Manifest { scene, meshes, .. }: &Manifest,
    cache: &TieredCache,
) -> Result<Vec<String>> {
    let needs = |&material: &u32| {
        let finish = &scene.materials[material as usize].finish;
        finish.relief.is_some() || finish.hair.is_some()
    };
    let uses = scene
        .nodes
        .iter()
        .filter_map(|node| node.mesh.as_ref())
        .filter(|used| used.materials.iter().any(needs));
    let mut warnings = Vec::new();
    for mesh in BTreeSet::from_iter(uses.map(|used| used.mesh))
        .into_iter()
        .map(|mesh| &meshes[mesh as usize])
    {
        if Mesh::open(&cache.bytes(&mesh.artefact)?)?.format.uv_sets == 0 {
            warnings.push(format!(
                "the mesh `{}` has no texture coordinates for its hair or its relief to follow",
                mesh.name
            ));
        }
    }
    Ok(warnings)
}
