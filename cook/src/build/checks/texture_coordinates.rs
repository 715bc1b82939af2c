//! Warns of finishes that need texture coordinates, on meshes that have none.

use std::collections::BTreeSet;

use anyhow::Result;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Manifest;

use crate::build::storage::TieredCache;

/// Returns the warnings.
pub(super) fn check(manifest: &Manifest, cache: &TieredCache) -> Result<Vec<String>> {
    let needs_uvs = |&material: &u32| {
        let finish = &manifest.scene.materials[material as usize].finish;
        finish.relief.is_some() || finish.hair.is_some()
    };
    let mut meshes = BTreeSet::new();
    for node in &manifest.scene.nodes {
        if let Some(mesh_use) = &node.mesh
            && mesh_use.materials.iter().any(needs_uvs)
        {
            meshes.insert(mesh_use.mesh);
        }
    }
    let mut warnings = Vec::new();
    for index in meshes {
        let mesh = &manifest.meshes[index as usize];
        if Mesh::open(&cache.bytes(&mesh.artefact)?)?.format.uv_sets == 0 {
            warnings.push(format!(
                "the mesh `{}` has no texture coordinates for its hair or its relief to follow",
                mesh.name
            ));
        }
    }
    Ok(warnings)
}
