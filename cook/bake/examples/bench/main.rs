//! Times each baker against a reference implementation. `scripts/bench` runs it.
//!
//! The first argument is the part. `peers` takes models and images, and `art` takes folders of glTF
//! models. Both also run on generated sources.

mod art;
mod dag;
mod decoding;
mod erosion;
mod seams;
mod shape;
mod sources;
mod texture;
mod timing;

use std::path::{Path, PathBuf};

use cookhouse_fixtures::shapes;
use cookhouse_importers::{Format, Mesh};

use timing::{ROUNDS, Result};

/// Imports a model and returns its largest mesh. Missing normals are generated here, so that both
/// DAG builders get the same vertex attributes.
fn largest_mesh(path: &Path, format: Format) -> Result<Mesh> {
    let model = sources::import(path, format)?;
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
    let mut arguments = std::env::args_os().skip(1);
    let part = arguments.next().unwrap_or_default();
    let (folders, files) = arguments.map(PathBuf::from).partition(|path| path.is_dir());
    println!(
        "On {} threads, median of {ROUNDS}",
        rayon::current_num_threads()
    );
    match part.to_str() {
        Some("peers") => compare_with_peers(files),
        Some("art") => art::tables(folders),
        _ => Err("the part must be `peers` or `art`".into()),
    }
}

fn compare_with_peers(files: Vec<PathBuf>) -> Result<()> {
    // Each has about a million triangles: 12 × 300² for the boulder, and 4 × 500² for the ring.
    let mut meshes = vec![
        ("generated boulder".to_owned(), shapes::boulder(300)),
        ("generated ring".to_owned(), shapes::torus(500)),
    ];
    let mut images = vec![("generated grain".to_owned(), sources::grain(2048, 1))];
    for path in files {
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
    texture::table(&images)?;
    dag::table(&meshes)?;
    seams::table(&meshes)?;
    shape::table(&meshes)?;
    erosion::table()
}
