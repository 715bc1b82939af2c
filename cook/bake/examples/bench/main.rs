//! Times each baker beside its peer, on generated sources and on the files given. `scripts/bench` runs it.

mod dag;
mod erosion;
mod shape;
mod texture;

use std::path::{Path, PathBuf};
use std::time::Instant;

use cookhouse_fixtures::shapes;
use cookhouse_importers::{Files, Format, Mesh};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 5;

/// Runs two things in turns. Returns the median seconds of each, and the median of the second over the first.
fn race(
    mut first: impl FnMut() -> Result<()>,
    mut second: impl FnMut() -> Result<()>,
) -> Result<[f64; 3]> {
    let seconds = |run: &mut dyn FnMut() -> Result<()>| {
        let start = Instant::now();
        run().map(|()| start.elapsed().as_secs_f64())
    };
    let rounds = (0..ROUNDS).map(|_| Ok([seconds(&mut first)?, seconds(&mut second)?]));
    let mut rounds: Vec<_> = rounds
        .map(|round: Result<_>| round.map(|[a, b]| [a, b, b / a]))
        .collect::<Result<_>>()?;
    Ok([0, 1, 2].map(|column| {
        rounds.sort_by(|a, b| a[column].total_cmp(&b[column]));
        rounds[ROUNDS / 2][column]
    }))
}

fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n{title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

struct Beside<'a>(&'a Path);

impl Files for Beside<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        Ok(std::fs::read(self.0.with_file_name(reference)).ok())
    }
}

/// A model's largest mesh. One without normals gets smooth ones, so both DAG builders weigh the same.
fn largest_mesh(path: &Path, format: Format) -> Result<Mesh> {
    let model = cookhouse_importers::import(format, &std::fs::read(path)?, &mut Beside(path))?;
    let mesh = model
        .meshes
        .into_iter()
        .max_by_key(|mesh| mesh.indices.len())
        .ok_or("the model has no mesh")?;
    Ok(if mesh.normals.is_empty() {
        shapes::joined([mesh])
    } else {
        mesh
    })
}

fn main() -> Result<()> {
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
        match Format::of(&path) {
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
