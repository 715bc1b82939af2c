//! Compares how early a mesh with seams coarsens with the same mesh without any attribute.

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_formats::mesh::{self, Tolerance};
use cookhouse_importers::Mesh;
use glam::DAffine3;

use crate::timing::{Result, heading};

/// The errors at which triangles are counted, as fractions of the mesh's longest side.
const ERRORS: [f64; 3] = [0.001, 0.01, 0.1];

fn triangles_by_error(source: Mesh) -> Result<[u64; 3]> {
    let cooked = mesh::Mesh::open(&bake(source, &MeshParams::default())?)?;
    let [min, max] = cooked.bounds;
    let size = f64::from((max - min).max_element());
    let refines = |error: f64| Tolerance::uniform(error * size).refines(DAffine3::IDENTITY);
    Ok(ERRORS.map(|error| cooked.triangles_in_cut(refines(error))))
}

pub(crate) fn table(meshes: &[(String, Mesh)]) -> Result<()> {
    heading(
        "Triangles with seams, and without",
        &["mesh", "at an error of 0.1%", "1%", "10%"],
    );
    for (name, mesh) in meshes.iter().filter(|(_, mesh)| !mesh.uvs[0].is_empty()) {
        let bare = Mesh {
            positions: mesh.positions.clone(),
            indices: mesh.indices.clone(),
            parts: mesh.parts.clone(),
            ..Mesh::default()
        };
        print!("| {name} |");
        for (seamed, smooth) in triangles_by_error(mesh.clone())?
            .into_iter()
            .zip(triangles_by_error(bare)?)
        {
            print!(" {seamed} and {smooth} |");
        }
        println!();
    }
    Ok(())
}
