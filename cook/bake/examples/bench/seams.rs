//! Compares how early a mesh with texture seams coarsens with the same mesh without them.

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_formats::mesh::{self, Tolerance};
use cookhouse_importers::Mesh;
use glam::DAffine3;

use crate::timing::{Result, heading};

/// Triangles are counted at errors from `SMALLEST_ERROR` of the mesh's longest side up to a hundred
/// times that, in equal ratios. A single error would be luck, as each level halves the count.
const SMALLEST_ERROR: f64 = 0.002;
const STEPS: u32 = 24;

/// The geometric mean of the triangles over the errors.
fn mean_triangles(source: Mesh) -> Result<f64> {
    let cooked = mesh::Mesh::open(&bake(source, &MeshParams::default())?)?;
    let [min, max] = cooked.bounds;
    let size = f64::from((max - min).max_element());
    let mut logarithms = 0.0;
    for step in 0..STEPS {
        let error = SMALLEST_ERROR * 100f64.powf(f64::from(step) / f64::from(STEPS - 1));
        let refines = Tolerance::uniform(error * size).refines(DAffine3::IDENTITY);
        logarithms += (cooked.triangles_in_cut(refines) as f64).ln();
    }
    Ok((logarithms / f64::from(STEPS)).exp())
}

pub(crate) fn table(meshes: &[(String, Mesh)]) -> Result<()> {
    heading(
        "Mean triangles at errors from 0.2% to 20%",
        &["mesh", "with texture coordinates", "without", "ratio"],
    );
    for (name, mesh) in meshes.iter().filter(|(_, mesh)| !mesh.uvs[0].is_empty()) {
        let seamed = mean_triangles(mesh.clone())?;
        let smooth = mean_triangles(Mesh {
            uvs: Default::default(),
            tangents: Vec::new(),
            ..mesh.clone()
        })?;
        println!(
            "| {name} | {seamed:.0} | {smooth:.0} | {:.2} |",
            seamed / smooth
        );
    }
    Ok(())
}
