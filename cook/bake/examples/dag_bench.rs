//! Times the DAG builder beside meshoptimizer's `clod_build`, in turns. `scripts/bench` runs it.
//!
//! Ours does more: it also welds, quantises, and compresses the pages.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_importers::{Files, Format, Mesh};
use meshopt::{ClodMesh, VertexDataAdapter, clod_build, clod_default_config};

const ROUNDS: usize = 5;

struct Beside<'a>(&'a Path);

impl Files for Beside<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        cookhouse_importers::locate(self.0.parent().unwrap_or(self.0), reference).map(std::fs::read).transpose()
    }
}

/// A model's largest mesh. One without normals gets smooth ones, so both builders weigh the same.
fn largest_mesh(path: &Path) -> Result<Mesh, Box<dyn Error>> {
    let model =
        cookhouse_importers::import(Format::of(path).ok_or("not a model")?, &std::fs::read(path)?, &mut Beside(path))?;
    let mesh = model.meshes.into_iter().max_by_key(|mesh| mesh.indices.len()).ok_or("the model has no mesh")?;
    Ok(if mesh.normals.is_empty() { cookhouse_fixtures::shapes::joined([mesh]) } else { mesh })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare(name: &str, mesh: &Mesh) -> Result<(), Box<dyn Error>> {
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0)?;
    let peer_mesh = ClodMesh {
        vertex_attributes: mesh.normals.as_flattened(),
        vertex_attributes_stride: 12,
        attribute_weights: &[0.5; 3],
        ..ClodMesh::new(&mesh.indices, &positions)
    };
    let (mut ours, mut peer, mut bytes) = (Vec::new(), Vec::new(), 0);
    for _ in 0..ROUNDS {
        let (source, start) = (mesh.clone(), Instant::now());
        bytes = bake(source, &MeshParams::default())?.len();
        ours.push(start.elapsed().as_secs_f64());

        let (mut groups, start) = (0, Instant::now());
        clod_build(clod_default_config(128), &peer_mesh, |_, _| {
            groups += 1;
            groups - 1
        });
        peer.push(start.elapsed().as_secs_f64());
    }
    let (triangles, ratio) =
        (mesh.indices.len() / 3, median(peer.iter().zip(&ours).map(|(peer, ours)| peer / ours).collect()));
    let size = bytes as f64 / triangles as f64;
    println!("| {name} | {triangles} | {:.2} s | {:.2} s | {ratio:.2} | {size:.1} |", median(ours), median(peer));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("DAG builder on {} threads, median of {ROUNDS}\n", rayon::current_num_threads());
    println!("| mesh | triangles | ours | clod_build | speed-up | bytes a triangle |\n|---|---|---|---|---|---|");
    compare("generated boulder", &cookhouse_fixtures::shapes::boulder(300))?;
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        compare(&path.file_name().unwrap_or_default().to_string_lossy(), &largest_mesh(&path)?)?;
    }
    Ok(())
}
