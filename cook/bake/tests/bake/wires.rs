//! Wires, railings and lattices keep their projected area at every level of detail.

use std::f32::consts::TAU;

use cookhouse_bake::mesh::MeshParams;
use cookhouse_fixtures::measure::Triangle;
use cookhouse_fixtures::{Mesh, shapes};
use cookhouse_formats::mesh::Tolerance;
use glam::{Quat, Vec3};

use crate::dag::Cooked;

/// The accepted ratio of a simplified cut's projected area to that of the full mesh.
const ALLOWED_COVERAGE_RATIO: std::ops::Range<f32> = 0.85..1.25;
/// A root up to this size counts as small. It is `SMALL_ROOT_TRIANGLES` in `src/mesh/dag.rs`.
const MAX_ROOT_TRIANGLES: u64 = 512;

/// A tube of radius 1.2 cm around `path`, which runs from 0 to 1 and never along Z.
fn wire(sides: u32, segments: u32, path: impl Fn(f32) -> Vec3) -> Mesh {
    shapes::sheet(sides, segments, |uv| {
        let along = (path(uv.y + 0.001) - path(uv.y)).normalize();
        path(uv.y)
            + Quat::from_axis_angle(along, uv.x % 1.0 * -TAU)
                * Vec3::Z.reject_from(along).normalize()
                * 0.012
    })
}

/// Builds a 10 m square fence. Wires 25 cm apart make 41 in each direction.
fn fence(sides: u32) -> Vec<Mesh> {
    let upright = |index: u32| {
        wire(sides, 12, move |along| {
            Vec3::new(index as f32 * 0.25, along * 10.0, 0.0)
        })
    };
    let horizontal = |index: u32| {
        wire(sides, 12, move |along| {
            Vec3::new(along * 10.0, index as f32 * 0.25, 0.03)
        })
    };
    (0..41)
        .map(upright)
        .chain((0..41).map(horizontal))
        .collect()
}

fn cables() -> Vec<Mesh> {
    let sag = |along: f32| 4.0 * along * (along - 1.0);
    (0..20)
        .map(|index| {
            wire(8, 48, move |along| {
                Vec3::new(along * 20.0, index as f32 * 0.4 + sag(along), 0.0)
            })
        })
        .collect()
}

/// Builds one connected lattice of square bars, 2 cm thick and 30 cm apart. It is the surface of a
/// one-cell-deep voxel grid whose rows and columns alternate between bars and gaps, so 41 cells
/// make 21 bars and 20 gaps.
fn lattice() -> Mesh {
    // Even cells are 2 cm wide (a bar), and odd cells fill the rest of the 30 cm (a gap).
    let grid_line_metres = |index: i32| (index / 2) as f32 * 0.3 + (index % 2) as f32 * 0.02;
    let is_solid = |x: i32, y: i32, z: i32| {
        z == 0 && (0..41).contains(&x) && (0..41).contains(&y) && (x % 2 == 0 || y % 2 == 0)
    };
    let mut faces = Vec::new();
    for cell in (0..41 * 41).map(|index| glam::IVec3::new(index % 41, index / 41, 0)) {
        // Each cell has two faces on each axis. `far` is 0 for the lower face and 1 for the upper.
        for (axis, far) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let [outward, right, up] = [0, 1, 2].map(|turn| glam::IVec3::AXES[(axis + turn) % 3]);
            let neighbor = cell + outward * (far * 2 - 1);
            // Only faces between a solid cell and an empty cell are on the surface.
            if is_solid(cell.x, cell.y, 0) && !is_solid(neighbor.x, neighbor.y, neighbor.z) {
                faces.push(shapes::sheet(1, 1, |uv| {
                    // Swapping U and V reverses the winding, so that both faces point outwards.
                    let [across, along] = if far == 1 { [uv.y, uv.x] } else { [uv.x, uv.y] };
                    (cell + outward * far + right * across as i32 + up * along as i32)
                        .to_array()
                        .map(grid_line_metres)
                        .into()
                }));
            }
        }
    }
    shapes::merge_meshes(faces)
}

/// Returns the projected area along `direction`, ignoring occlusion. Triangles behind Z = -1 are
/// left out, which excludes the test's wall.
fn coverage(triangles: &[Triangle], direction: Vec3) -> f32 {
    // The sum is divided by 4: a cross product is twice the triangle's area, and a closed surface
    // covers its silhouette twice, with its front and with its back.
    let in_front = triangles.iter().filter(|corners| corners[0].z > -1.0);
    in_front
        .map(|&[a, b, c]| (b - a).cross(c - a).dot(direction).abs() / 4.0)
        .sum()
}

#[test]
fn thin_geometry_keeps_its_projected_area_at_every_lod() {
    let wall = shapes::sheet(8, 8, |uv| Vec3::new(uv.x * 40.0, uv.y * -40.0, -2.0));
    for (name, source) in [
        ("a fence", shapes::merge_meshes(fence(6))),
        (
            "a flat-shaded fence of square bars",
            shapes::flat_shaded(&shapes::merge_meshes(fence(4))),
        ),
        (
            "a fence before a wall",
            shapes::merge_meshes(fence(6).into_iter().chain([wall])),
        ),
        ("cables", shapes::merge_meshes(cables())),
        ("a lattice", lattice()),
    ] {
        let cooked = Cooked::new(source, &MeshParams::default());
        let full = cooked.cut(Tolerance::FULL);
        for error in [0.02, 0.05, 0.15, 0.4] {
            let cut = cooked.cut(Tolerance::uniform(error));
            for direction in [Vec3::Z, Vec3::new(0.6, 0.0, 0.8), Vec3::new(0.0, 0.6, 0.8)] {
                let ratio = coverage(&cut, direction) / coverage(&full, direction);
                assert!(
                    ALLOWED_COVERAGE_RATIO.contains(&ratio),
                    "{name}: {ratio} at {error}, with {} triangles",
                    cut.len()
                );
            }
        }
        let coarse = cooked.cut(Tolerance::uniform(1.0)).len();
        assert!(
            coarse * 2 < full.len() && cooked.mesh.root_triangles() <= MAX_ROOT_TRIANGLES,
            "{name}: {coarse} of {}",
            full.len()
        );
    }
}

/// A six-sided tube that is 4 mm across and open at both ends.
fn link(start: Vec3, along: Vec3) -> Mesh {
    let tube = shapes::sheet(6, 1, |uv| {
        let turn = Quat::from_axis_angle(along.normalize(), uv.x % 1.0 * -TAU);
        start + along * uv.y + turn * Vec3::Z * 0.002
    });
    Mesh {
        uvs: Default::default(),
        ..tube
    }
}

/// The corners of cells that have this size.
fn cells(columns: u32, rows: u32, size: Vec3) -> impl Iterator<Item = Vec3> {
    (0..columns * rows)
        .map(move |index| Vec3::new((index % columns) as f32, (index / columns) as f32, 0.0) * size)
}

#[test]
fn separate_links_keep_their_projected_area_at_every_lod() {
    let crossing = |corner: Vec3| {
        [
            link(corner, Vec3::X * 0.0194),
            link(corner + Vec3::Z * 0.005, Vec3::Y * 0.0194),
        ]
    };
    let fence = cells(24, 16, Vec3::splat(0.02)).flat_map(crossing);
    let chains =
        cells(60, 12, Vec3::new(0.009, 0.04, 0.0)).map(|start| link(start, Vec3::X * 0.008));
    let rails = cells(1, 17, Vec3::splat(0.04)).map(|start| link(start, Vec3::X * 0.72));
    let rungs = cells(24, 16, Vec3::new(0.03, 0.04, 0.0)).map(|start| link(start, Vec3::Y * 0.019));
    for (name, source) in [
        ("a fence", shapes::merge_meshes(fence)),
        ("chains", shapes::merge_meshes(chains)),
        ("spikes on rails", shapes::merge_meshes(rails.chain(rungs))),
    ] {
        let cooked = Cooked::new(source, &MeshParams::default());
        let full = cooked.cut(Tolerance::FULL);
        for error in [0.003, 0.01, 0.03, 0.1] {
            let cut = cooked.cut(Tolerance::uniform(error));
            let ratio = coverage(&cut, Vec3::Z) / coverage(&full, Vec3::Z);
            assert!(
                ALLOWED_COVERAGE_RATIO.contains(&ratio),
                "{name}: {ratio} at {error}, with {} triangles",
                cut.len()
            );
        }
        assert!(cooked.mesh.root_triangles() <= MAX_ROOT_TRIANGLES, "{name}");
    }
}
