//! Brings a model's names into Unicode's composed form, NFC.
//!
//! An `ü` can be one code point, or a `u` and a combining mark. Both look the same, so a scene file
//! or a script cannot be expected to spell a name as the model does. The cook composes those too.

use unicode_normalization::UnicodeNormalization;

use crate::Model;

pub(super) fn compose_names(model: &mut Model) {
    for node in &mut model.nodes {
        compose(&mut node.name);
        if let Some(mesh_use) = &mut node.mesh {
            for (mut name, materials) in std::mem::take(&mut mesh_use.variants) {
                compose(&mut name);
                mesh_use.variants.insert(name, materials);
            }
        }
    }
    for mesh in &mut model.meshes {
        compose(&mut mesh.name);
    }
    for (mesh, deformation) in &mut model.deformables {
        compose(&mut mesh.name);
        for morph in &mut deformation.morphs {
            compose(&mut morph.name);
        }
    }
    for (name, _) in &mut model.clips {
        compose(name);
    }
    for material in &mut model.materials {
        compose(&mut material.name);
    }
    for image in &mut model.images {
        compose(&mut image.name);
    }
}

fn compose(name: &mut String) {
    if !name.is_ascii() {
        *name = name.nfc().collect();
    }
}
