//! Times each baker against a reference implementation, on generated sources and on the files given
//! as arguments. `scripts/bench` runs it.

mod dag;
mod erosion;
mod shape;
mod texture;

use std::path::{Path, PathBuf};
use std::time::Instant;

use cookhouse_fixtures::shapes;
use cookhouse_importers::{Files, Format, Mesh};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each function is timed this many times, and the median is reported.
const ROUNDS: usize = 5;

/// The median results of timing two functions.
struct Timing {
    baseline_seconds: f64,
    compared_seconds: f64,
    /// `compared_seconds / baseline_seconds`, taken within each round.
    ratio: f64,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs two functions in turns, so that a change in the machine's load affects both alike.
fn time_both(
    mut run_baseline: impl FnMut() -> Result<()>,
    mut run_compared: impl FnMut() -> Result<()>,
) -> Result<Timing> {
    let time_one = |run: &mut dyn FnMut() -> Result<()>| {
        let start = Instant::now();
        run().map(|()| start.elapsed().as_secs_f64())
    };
    let mut baseline_times = Vec::new();
    let mut compared_times = Vec::new();
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let baseline_seconds = time_one(&mut run_baseline)?;
        let compared_seconds = time_one(&mut run_compared)?;
        baseline_times.push(baseline_seconds);
        compared_times.push(compared_seconds);
        ratios.push(compared_seconds / baseline_seconds);
    }
    Ok(Timing {
        baseline_seconds: median(baseline_times),
        compared_seconds: median(compared_times),
        ratio: median(ratios),
    })
}

fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n{title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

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
