//! Warns of meshes that have no texture coordinates, but whose materials need them for hair or
//! relief shading.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cookhouse_authoring::WarningKind;
use cookhouse_formats::mesh::Mesh;
use cookhouse_formats::pack::Manifest;

use crate::build::planning::Plan;
use crate::build::storage::TieredCache;
use crate::build::warnings::Warning;

/// Returns one warning for each such mesh.
pub(super) fn check(plan: &Plan, manifest: &Manifest, cache: &TieredCache) -> Result<Vec<Warning>> {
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
            let message = format!(
                "the mesh `{}` has no texture coordinates for its hair or its relief to follow",
                mesh.name
            );
            let is_source = |file: &str| {
                let part = mesh.library_name.strip_prefix(file);
                part.is_some_and(|part| part.starts_with('#'))
            };
            let model = plan
                .models
                .iter()
                .find(|model| is_source(model.name.file()));
            let path = model.map_or(Path::new(&mesh.library_name), |model| &model.path);
            warnings.push(Warning::about(path, WarningKind::MissingUvs, message));
        }
    }
    Ok(warnings)
}
