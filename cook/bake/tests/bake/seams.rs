//! A mesh with many texture seams coarsens as early as the same mesh without them, and its texture
//! stays in place.

use cookhouse_bake::mesh::MeshParams;
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Mesh as Source, shapes};
use cookhouse_formats::mesh::{Tolerance, Vertex};
use glam::{DAffine3, Vec2, Vec3, Vec3Swizzles};

use crate::dag::Cooked;

/// The distance between two charts in the texture. The boulder is less than 3 wide.
const CHART_SPACING: f32 = 4.0;

/// With one island in this many quads, about half of the vertices lie on a seam.
const ISLAND_PERIOD: usize = 6;

/// A boulder in which one quad in `period` is cut out into a small chart, as the rivets and scratches
/// of a real model are. Every chart maps X and Y to U and V, and they differ by a shift along U.
fn boulder_with_islands(period: Option<usize>) -> Source {
    let boulder = shapes::boulder(32);
    let mut random = Random(6);
    let mut mesh = Source {
        parts: boulder.parts.clone(),
        ..Source::default()
    };
    for quad in boulder.indices.as_chunks::<6>().0 {
        let is_island = period.is_some_and(|period| random.below(period) == 0);
        let chart = if is_island { 1 + random.below(7) } else { 0 };
        for &vertex in quad {
            let position = Vec3::from(boulder.positions[vertex as usize]);
            let uv = position.xy() + Vec2::X * (chart as f32 * CHART_SPACING);
            mesh.indices.push(mesh.positions.len() as u32);
            mesh.positions.push(position.into());
            mesh.normals.push(boulder.normals[vertex as usize]);
            mesh.uvs[0].push(uv.into());
        }
    }
    mesh
}

/// Errors from a fifth of a percent of the boulder's width to a fifth of that width.
fn errors() -> impl Iterator<Item = f64> {
    (0..=20).map(|step| 0.005 * 100f64.powf(f64::from(step) / 20.0))
}

#[test]
fn seams_delay_coarsening_by_less_than_half_a_level() {
    let [seamed, smooth] = [Some(ISLAND_PERIOD), None]
        .map(|period| Cooked::new(boulder_with_islands(period), &MeshParams::default()).mesh);
    // Each level halves the triangles, so a ratio's logarithm is a number of levels.
    let delays: Vec<f64> = errors()
        .map(|error| {
            let refines = || Tolerance::uniform(error).refines(DAffine3::IDENTITY);
            let with_seams = seamed.triangles_in_cut(refines()) as f64;
            (with_seams / smooth.triangles_in_cut(refines()) as f64).log2()
        })
        .collect();
    let mean = delays.iter().sum::<f64>() / delays.len() as f64;
    assert!(mean < 0.5, "{mean} levels, of {delays:.1?}");
}

#[test]
fn the_texture_slides_no_further_than_the_error() {
    let cooked = Cooked::new(
        boulder_with_islands(Some(ISLAND_PERIOD)),
        &MeshParams::default(),
    );
    let chart_of = |vertex: &Vertex| (vertex.uvs[0].x / CHART_SPACING).round();
    let mut has_slid = false;
    for error in errors() {
        for (_, corners) in cooked.corners(Tolerance::uniform(error)) {
            let chart = chart_of(&corners[0]);
            assert!(corners.iter().all(|vertex| chart_of(vertex) == chart));
            // A texel belongs at the X and Y that are its U and V within the chart.
            let mut slide = Vec2::ZERO;
            for vertex in corners {
                let home = vertex.uvs[0] - Vec2::X * (chart * CHART_SPACING);
                slide += (home - vertex.position.xy()) / 3.0;
            }
            assert!(f64::from(slide.length()) <= error, "{slide} at {error}");
            has_slid |= slide.length() > 0.01;
        }
    }
    assert!(has_slid, "no seam has moved");
}
