//! Imports the Object File Format: `OFF`, three counts, the vertices, and then the convex faces.

// This example is built only for tests. Leave this line out of a real importer.
#![cfg(test)]

#[cfg(test)]
mod tests;

use std::str::{FromStr, SplitWhitespace};

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::Transform;

use crate::registry::Registration;
use crate::{Files, ImportError, Importer, Mesh, ModelBuilder};

struct OffImporter;

inventory::submit! { Registration::new(&OffImporter, 40) }

impl Importer for OffImporter {
    fn name(&self) -> &'static str {
        "OFF"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["off"]
    }

    fn has_explicit_materials(&self) -> bool {
        // This importer reads no textures or colours, so the cook has nothing to guess.
        true
    }

    fn import(
        &self,
        bytes: &[u8],
        _files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<(), ImportError> {
        let text = str::from_utf8(bytes).map_err(ImportError::new)?;
        let mesh = read_mesh(&mut text.split_whitespace(), builder)?;
        let mut mesh_use = builder.add_mesh(mesh, Deformation::default())?;
        mesh_use.materials = vec![builder.default_material()];
        builder.add_mesh_node("mesh", None, Transform::default(), mesh_use)?;
        Ok(())
    }
}

fn read_mesh(words: &mut SplitWhitespace, builder: &mut ModelBuilder) -> Result<Mesh, ImportError> {
    if words.next() != Some("OFF") {
        return Err(ImportError::new("the file does not start with `OFF`"));
    }
    let vertex_count: usize = read_number(words)?;
    let face_count: usize = read_number(words)?;
    let _edge_count: usize = read_number(words)?;

    let mut mesh = Mesh::default();
    builder.count_geometry(0, vertex_count)?;
    for _ in 0..vertex_count {
        let x = read_number(words)?;
        let y = read_number(words)?;
        let z = read_number(words)?;
        mesh.positions.push([x, y, z]);
    }
    for _ in 0..face_count {
        let corner_count: usize = read_number(words)?;
        if corner_count < 3 {
            return Err(ImportError::new("a face has fewer than three corners"));
        }
        builder.count_geometry(corner_count - 2, 0)?;
        // A convex face is a fan of triangles around its first corner.
        let first: u32 = read_number(words)?;
        let mut previous = read_number(words)?;
        for _ in 2..corner_count {
            let next = read_number(words)?;
            mesh.indices.extend([first, previous, next]);
            previous = next;
        }
    }
    // All the triangles share one material, so they form one part.
    mesh.parts = vec![(mesh.indices.len() / 3) as u32];
    Ok(mesh)
}

fn read_number<T: FromStr>(words: &mut SplitWhitespace) -> Result<T, ImportError> {
    let Some(word) = words.next() else {
        return Err(ImportError::new("the file is cut off"));
    };
    word.parse()
        .map_err(|_| ImportError::new(format!("`{word}` is not a valid number")))
}
