//! Imports STL, in its text and binary forms.
//!
//! The format has no units or axes. CAD programs and slicers agree on millimetres with +Z up.

mod binary;
mod normals;
mod solid;
mod text;

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::Transform;
use glam::Vec3;

use crate::axes::Z_UP_TO_Y_UP;
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::importer::Importer;
use crate::model::{Files, Mesh};
use crate::polygons::choose_origin;
use crate::registry::Registration;
use solid::Solid;

const MILLIMETRES_PER_METRE: f64 = 1000.0;

/// Imports STL files.
pub struct StlImporter;

inventory::submit! { Registration::new(&StlImporter, 38) }

impl Importer for StlImporter {
    fn name(&self) -> &'static str {
        "STL"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["stl"]
    }

    fn has_explicit_materials(&self) -> bool {
        // There are no materials, so the cook has nothing to guess.
        true
    }

    fn import(&self, bytes: &[u8], _: &mut dyn Files, builder: &mut ModelBuilder) -> Result<()> {
        if !text::is_text(bytes) {
            let solid = binary::read(bytes, builder)?;
            return add_solid(solid, builder);
        }
        for solid in text::read(bytes, builder)? {
            add_solid(solid, builder)?;
        }
        Ok(())
    }
}

fn add_solid(mut solid: Solid, builder: &mut ModelBuilder) -> Result<()> {
    if solid.corners.is_empty() {
        return Ok(());
    }
    for corner in &mut solid.corners {
        ensure!(corner.is_finite(), "a vertex position is not finite");
        *corner = Z_UP_TO_Y_UP.transform_point3(*corner) / MILLIMETRES_PER_METRE;
    }
    let origin = choose_origin(solid.corners.iter().copied());
    let mut positions: Vec<Vec3> = Vec::with_capacity(solid.corners.len());
    for corner in solid.corners {
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        positions.push((corner - origin).as_vec3() + 0.0);
    }

    let mesh = Mesh {
        name: solid.name.clone(),
        normals: normals::for_cad_part(&positions).unwrap_or_default(),
        indices: (0..positions.len() as u32).collect(),
        parts: vec![(positions.len() / 3) as u32],
        positions: positions.into_iter().map(Vec3::into).collect(),
        ..Mesh::default()
    };
    let mut mesh_use = builder.add_mesh(mesh, Deformation::default())?;
    mesh_use.materials = vec![builder.default_material()];
    builder.add_mesh_node(&solid.name, None, Transform::at(origin), mesh_use)?;
    Ok(())
}
