//! Compares a whole `cook build` of a mesh, into an empty cache, with meshoptimizer's in-memory
//! `clod_build` of the same mesh.

use std::path::Path;

use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::measure::{self, Triangle};
use cookhouse_fixtures::{Folder, Run};
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;
use cookhouse_importers::Mesh;
use glam::{DAffine3, Vec3};
use meshopt::{ClodMesh, VertexDataAdapter, clod_build, clod_default_config};
use rayon::prelude::*;

use crate::sources::cook_program;
use crate::timing::{Result, Timing, heading, time_both};

/// A *cut* is the set of a DAG's clusters that is drawn at a given error. Deviations from the
/// source are compared on cuts with `1 / REDUCTION` of the source's triangles, at about `SAMPLES`
/// points.
const REDUCTION: usize = 50;
const SAMPLES: usize = 4000;

/// One of meshoptimizer's clusters: the range of errors at which it is drawn, and its indices.
type Cluster = (std::ops::Range<f32>, Vec<u32>);

/// Returns the smallest of `errors` whose uniform cut has at most `max_triangles` triangles.
fn finest_error_within(
    mut errors: Vec<f32>,
    max_triangles: usize,
    triangles: impl Fn(f32) -> usize,
) -> f32 {
    errors.sort_by(f32::total_cmp);
    errors[errors
        .partition_point(|&error| triangles(error) > max_triangles)
        .min(errors.len() - 1)]
}

fn our_cut(pack: &Path, max_triangles: usize) -> Result<Vec<Triangle>> {
    let (mesh, bytes) = Pack::open(pack, |cache, _| cache.into())?
        .meshes()?
        .remove(0);
    let refines = |error: f32| Tolerance::uniform(error.into()).refines(DAffine3::IDENTITY);
    let errors = mesh.groups.iter().map(|group| group.error).collect();
    let clusters = mesh.cut(
        &bytes,
        refines(finest_error_within(errors, max_triangles, |error| {
            mesh.triangles_in_cut(refines(error)) as usize
        })),
    )?;
    let position = |lanes: &[i32], corner: u8| {
        mesh.format
            .position(&lanes[usize::from(corner) * mesh.format.lanes()..])
    };
    Ok(clusters
        .iter()
        .flat_map(|cluster| {
            cluster
                .triangles
                .iter()
                .map(|corners| corners.map(|corner| position(&cluster.lanes, corner)))
        })
        .collect())
}

fn meshopt_cut(mesh: &Mesh, meshopt_mesh: &ClodMesh, max_triangles: usize) -> Vec<Triangle> {
    let mut errors = Vec::new();
    let mut clusters = Vec::<Cluster>::new();
    clod_build(clod_default_config(128), meshopt_mesh, |group, members| {
        // `refined` is the finer group that a cluster was made from, or negative for a source
        // cluster.
        let min_error = |refined: i32| usize::try_from(refined).map_or(0.0, |finer| errors[finer]);
        clusters.extend(members.iter().map(|member| {
            (
                min_error(member.refined)..group.simplified.error,
                member.indices.to_vec(),
            )
        }));
        errors.push(group.simplified.error);
        errors.len() as i32 - 1
    });
    let cut = |error: f32| {
        clusters
            .iter()
            .filter(move |(errors, _)| errors.contains(&error))
            .flat_map(|(_, indices)| indices.as_chunks::<3>().0)
    };
    let error = finest_error_within(errors, max_triangles, |error| cut(error).count());
    cut(error)
        .map(|corners| corners.map(|vertex| mesh.positions[vertex as usize].into()))
        .collect()
}

/// Returns the root mean square distance from the source to a cut. It is multiplied by the cut's
/// triangle count, since it falls about in inverse proportion to that count.
fn deviation(source: &[Triangle], cut: &[Triangle]) -> f64 {
    let samples = source
        .par_iter()
        .step_by(source.len().div_ceil(SAMPLES))
        .map(|corners| corners.iter().sum::<Vec3>() / 3.0);
    let squares: Vec<f64> = samples
        .map(|point| f64::from(measure::distance(point, cut)).powi(2))
        .collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt() * cut.len() as f64
}

pub(crate) fn table(meshes: &[(String, Mesh)]) -> Result<()> {
    heading(
        "Cluster DAGs",
        &[
            "mesh",
            "triangles",
            "UVs",
            "cook build",
            "clod_build",
            "ratio",
            "deviation",
            "bytes a triangle",
        ],
    );
    let cook = cook_program()?;
    for (name, mesh) in meshes {
        let folder = Folder::default();
        let positions = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0)?;
        folder.write("a.glb", glb(mesh, &[plain([1.0; 3], 0.0, 1.0)], &[]));
        let meshopt_mesh = ClodMesh {
            vertex_attributes: mesh.normals.as_flattened(),
            vertex_attributes_stride: 12,
            attribute_weights: &[0.5; 3],
            ..ClodMesh::new(&mesh.indices, &positions)
        };
        let mut round = 0;
        let ours = || {
            round += 1;
            Run::of(&mut folder.command(
                &cook,
                &format!("build a.glb -o a.pack --cache cache{round} --set mesh.attributes=all"),
            ))
            .success();
            Ok(())
        };
        let run_reference = || {
            let mut groups = 0..;
            clod_build(clod_default_config(128), &meshopt_mesh, |_, _| {
                groups.next().unwrap_or_default()
            });
            Ok(())
        };
        let Timing {
            baseline_seconds: ours,
            compared_seconds: reference,
            ratio,
        } = time_both(ours, run_reference)?;
        let source = measure::triangles(mesh);
        let triangles = source.len();
        let uvs = if mesh.uvs[0].is_empty() { "no" } else { "yes" };
        let cuts = [
            our_cut(&folder.path("a.pack"), triangles / REDUCTION)?,
            meshopt_cut(mesh, &meshopt_mesh, triangles / REDUCTION),
        ];
        let deviation = deviation(&source, &cuts[0]) / deviation(&source, &cuts[1]);
        let size = folder.read("a.pack").len() as f64 / triangles as f64;
        println!(
            "| {name} | {triangles} | {uvs} | {ours:.3} s | {reference:.3} s | {ratio:.2} | {deviation:.2} | {size:.1} |"
        );
    }
    Ok(())
}
