//! Times each baker against a reference implementation, on generated sources and on the files given
//! as arguments. `scripts/bench` runs it.

mod dag;
mod erosion;
mod shape;
mod texture;
mod timing;

use std::path::{Path, PathBuf};

use cookhouse_fixtures::shapes;
use cookhouse_importers::{Files, Format, Mesh};

use timing::{ROUNDS, Result};

struct SiblingFiles<'a>(&'a Path);

impl Files for SiblingFiles<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(std::fs::read(self.0.with_file_name(reference)).ok())
    }
}

/// Imports a model and returns its largest mesh. Missing normals are generated here, so that both
/// DAG builders get the same vertex attributes.
fn largest_mesh(path: &Path, format: Format) -> Result<Mesh> {
    let model =
        cookhouse_importers::import(format, &std::fs::read(path)?, &mut SiblingFiles(path))?;
    let mesh = model
        .meshes
        .into_iter()
        .max_by_key(|mesh| mesh.indices.len())
        .ok_or("the model has no mesh")?;
    Ok(if mesh.normals.is_empty() {
        shapes::merge_meshes([mesh])
    } else {
        mesh
    })
}

fn main() -> Result<()> {
    // Each has about a million triangles: 12 × 300² for the boulder, and 4 × 500² for the ring.
    let mut meshes = vec![
        ("generated boulder".to_owned(), shapes::boulder(300)),
        ("generated ring".to_owned(), shapes::torus(500)),
    ];
    let mut images = vec![("generated grain".to_owned(), texture::grain())];
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        match Format::from_path(&path) {
            Some(format) => meshes.push((name, largest_mesh(&path, format)?)),
            None => images.push((name, std::fs::read(path)?)),
        }
    }
    println!(
        "On {} threads, median of {ROUNDS}",
        rayon::current_num_threads()
    );
    texture::table(&images)?;
    dag::table(&meshes)?;
    shape::table(&meshes)?;
    erosion::table()
}
