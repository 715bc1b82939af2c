//! Meshes that defeat a plain simplifier: foliage, atlases of tiny charts, noisy attributes and
//! degenerate topology.

use cookhouse_bake::mesh::MeshParams;
use cookhouse_fixtures::measure::{self, open_edges};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Mesh as Source, shapes};
use cookhouse_formats::mesh::Tolerance;
use glam::{DAffine3, Vec3};

use crate::dag::Cooked;

/// The finest uniform cut within `triangles`.
fn cut_within(cooked: &Cooked, triangles: u64) -> Tolerance {
    let mut cuts = cooked
        .mesh
        .groups
        .iter()
        .rev()
        .map(|group| Tolerance::uniform(group.error.into()));
    cuts.find(|cut| {
        cooked
            .mesh
            .triangles_in_cut(cut.refines(DAffine3::IDENTITY))
            <= triangles
    })
    .expect("the root is small")
}

#[test]
fn foliage_keeps_its_area_only_with_preserve_area() {
    let source = shapes::leaf_cloud(5000);
    let [kept, plain] = [true, false].map(|preserve_area| {
        let mut params = MeshParams::default();
        params.settings.preserve_area = preserve_area;
        let cooked = Cooked::new(source.clone(), &params);
        [5000, 1000, 512].map(|budget| {
            measure::area(&cooked.cut(cut_within(&cooked, budget)))
                / measure::area(&measure::triangles(&source))
        })
    });
    assert!(
        kept.iter().all(|ratio| (0.85..1.1).contains(ratio)) && plain[1] < 0.3,
        "{kept:?} and {plain:?}"
    );
}

#[test]
fn tiny_uv_charts_simplify_without_triangles_spanning_charts() {
    let cooked = Cooked::new(
        shapes::with_chart_per_quad(&shapes::boulder(24)),
        &MeshParams::default(),
    );
    for budget in [3000, 1000, 128] {
        assert_eq!(open_edges(&cooked.cut(cut_within(&cooked, budget))), 0);
        for (_, corners) in cooked.corners(cut_within(&cooked, budget)) {
            let cells = corners.map(|vertex| (vertex.uvs[0] * 64.0).floor());
            assert!(cells == [cells[0]; 3], "{cells:?}");
        }
    }
}

#[test]
fn vertex_colour_noise_is_simplified_and_broad_stripes_are_kept() {
    let sheet = shapes::sheet(128, 128, |uv| uv.extend(0.0));
    let painted = |color: &mut dyn FnMut(f32) -> f32| {
        let colors = sheet
            .positions
            .iter()
            .map(|point| [color(point[0]); 3])
            .map(|[r, g, b]| [r, g, b, 1.0])
            .collect();
        let cooked = Cooked::new(
            Source {
                colors,
                uvs: Default::default(),
                ..sheet.clone()
            },
            &MeshParams::default(),
        );
        cooked.corners(Tolerance::uniform(8.0 / 128.0))
    };
    let mut random = Random(4);
    let speckled = painted(&mut |_| random.between(0.0, 1.0));
    assert!(speckled.len() < 32_768 / 8, "{} triangles", speckled.len());

    let striped = painted(&mut |x| f32::from((0.3..0.6).contains(&x)));
    let white = |(_, corners): &(u32, [cookhouse_formats::mesh::Vertex; 3])| {
        measure::area(&[corners.map(|vertex| vertex.position)])
            * f64::from(corners.iter().map(|v| v.color.x).sum::<f32>())
            / 3.0
    };
    measure::assert_near(striped.iter().map(white).sum::<f64>(), 0.3, 0.1);
}

#[test]
fn degenerate_meshes_reach_a_small_root() {
    let mut random = Random(5);
    let points: Vec<[f32; 3]> = (0..4002).map(|_| random.point().into()).collect();
    let mesh_of = |positions: Vec<[f32; 3]>, indices: Vec<u32>| Source {
        parts: vec![indices.len() as u32 / 3],
        positions,
        indices,
        ..Source::default()
    };
    let rock = shapes::boulder(16);
    let reversed = Source {
        indices: shapes::boulder(16).indices.into_iter().rev().collect(),
        ..shapes::boulder(16)
    };
    for (name, source) in [
        (
            "a soup",
            mesh_of(
                points.clone(),
                (0..12_000).map(|_| random.below(4002) as u32).collect(),
            ),
        ),
        (
            "fins on one edge",
            mesh_of(
                points.clone(),
                (2..4002).flat_map(|tip| [0, 1, tip]).collect(),
            ),
        ),
        (
            "one triangle many times",
            mesh_of(points, [0, 1, 2].repeat(4000)),
        ),
        (
            "a line",
            mesh_of(
                (0..4002).map(|x| (Vec3::X * x as f32).into()).collect(),
                (0..4000).flat_map(|x| [x, x + 1, x + 2]).collect(),
            ),
        ),
        (
            "a surface three times",
            shapes::merge_meshes([rock.clone(), rock.clone(), rock.clone()]),
        ),
        (
            "both sides of a surface",
            shapes::merge_meshes([rock, reversed]),
        ),
    ] {
        let root = Cooked::new(source, &MeshParams::default())
            .mesh
            .root_triangles();
        assert!((1..=512).contains(&root), "{name}: {root}");
    }
}

#[test]
fn material_borders_stay_within_the_stated_error() {
    let mut floor = shapes::sheet(16, 16, |uv| (uv * 16.0).extend(0.0));
    let white = |point: Vec3| (point.x.floor() + point.y.floor()) as u32 % 2;
    let middle = |corners: [Vec3; 3]| corners.into_iter().sum::<Vec3>() / 3.0;
    let mut triangles = floor.indices.as_chunks::<3>().0.to_vec();
    triangles.sort_by_key(|triangle| {
        white(middle(
            triangle.map(|vertex| floor.positions[vertex as usize].into()),
        ))
    });
    floor.indices = triangles.into_flattened();
    floor.parts = vec![256; 2];
    for source in [
        floor.clone(),
        Source {
            uvs: Default::default(),
            ..floor
        },
    ] {
        let cooked = Cooked::new(source, &MeshParams::default());
        for (part, corners) in cooked.corners(Tolerance::uniform(0.1)) {
            let corners = corners.map(|vertex| vertex.position);
            assert!(
                white(middle(corners)) == part && measure::area(&[corners]) < 0.6,
                "{corners:?}"
            );
        }
        assert!(cooked.mesh.root_triangles() <= 128);
    }
}

#[test]
fn thin_walls_survive_in_the_root_of_a_cluttered_mesh() {
    let mut random = Random(7);
    let slab = |size: Vec3, at: Vec3| shapes::warped_cube(1, move |corner| corner * size + at);
    let walls = Vec3::AXES
        .into_iter()
        .flat_map(|axis| [axis, -axis])
        .map(|direction| slab(Vec3::splat(5.0) - direction.abs() * 4.98, direction * 5.1));
    // Fins on one edge, which no edge collapse can take apart.
    let furniture = (0..400).map(|_| {
        let at = random.point() * 4.0;
        let positions = (0..14)
            .map(|_| (at + random.point() * 0.1).into())
            .collect();
        Source {
            positions,
            indices: (2..14)
                .flat_map(|tip| [0, 1, tip, 0, tip, 2 + (tip + 3) % 12])
                .collect(),
            ..Source::default()
        }
    });
    let cooked = Cooked::new(
        shapes::merge_meshes(walls.chain(furniture)),
        &MeshParams::default(),
    );
    let root = cooked.cut(Tolerance::uniform(f64::MAX));
    let directions = (0..200).map(|_| random.point().normalize().as_dvec3());
    let walled = directions
        .filter(|&direction| {
            measure::ray(direction * 20.0, -direction, &root).is_some_and(|hit| hit < 15.5)
        })
        .count();
    assert!(
        root.len() <= 512 && walled > 170,
        "{} triangles stop {walled} of 200 rays",
        root.len()
    );
}
