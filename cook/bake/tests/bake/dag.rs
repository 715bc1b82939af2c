//! The cluster DAG: closed under every cut, monotonic, within its stated error, and deterministic.

use std::collections::HashSet;
use std::sync::LazyLock;

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_fixtures::measure::{self, Triangle, assert_near, open_edges};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::{Mesh as Source, shapes};
use cookhouse_formats::mesh::{
    Cluster, Group, GroupId, LEAF_CLUSTERS, MAX_CLUSTER_TRIANGLES, Mesh, Tolerance, Vertex,
};
use glam::{Affine3A, DAffine3, Vec3};

/// A baked mesh, with its bytes and its opened header.
pub(crate) struct Cooked {
    pub(crate) bytes: Vec<u8>,
    pub(crate) mesh: Mesh,
}

impl Cooked {
    pub(crate) fn new(source: Source, params: &MeshParams) -> Self {
        let bytes = bake(source, params).unwrap();
        Self {
            mesh: Mesh::open(&bytes.as_slice()).unwrap(),
            bytes,
        }
    }

    fn clusters(&self, refines: impl Fn(&Group) -> bool) -> Vec<Cluster> {
        self.mesh.cut(&self.bytes.as_slice(), refines).unwrap()
    }

    /// Each triangle of a cut, with its part.
    pub(crate) fn corners(&self, tolerance: Tolerance) -> Vec<(u32, [Vertex; 3])> {
        let format = self.mesh.format;
        let clusters = self.clusters(tolerance.refines(DAffine3::IDENTITY));
        let vertex = |cluster: &Cluster, index: u8| {
            format.vertex(&cluster.lanes[usize::from(index) * format.lanes()..])
        };
        let mut triangles = Vec::new();
        for cluster in &clusters {
            for triangle in &cluster.triangles {
                triangles.push((cluster.part, triangle.map(|index| vertex(cluster, index))));
            }
        }
        triangles
    }

    pub(crate) fn cut(&self, tolerance: Tolerance) -> Vec<Triangle> {
        self.corners(tolerance)
            .into_iter()
            .map(|(_, corners)| corners.map(|vertex| vertex.position))
            .collect()
    }
}

fn pebbles() -> Source {
    let mut random = Random(3);
    let place = |_| {
        Affine3A::from_translation(random.point() * 1.5) * Affine3A::from_scale(Vec3::splat(0.06))
    };
    shapes::merge_meshes(
        (0..150)
            .map(place)
            .map(|place| shapes::transformed(shapes::boulder(3), place)),
    )
}

struct Case {
    name: &'static str,
    source: Source,
    cooked: Cooked,
}

/// Closed meshes of about 20,000 triangles.
static CLOSED: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let rock = || shapes::boulder(40);
    let sources = [
        ("smooth", rock()),
        ("flat-shaded", shapes::flat_shaded(&rock())),
        (
            "two materials",
            shapes::split_into_parts(rock(), |point| u32::from(point.x > 0.2)),
        ),
        (
            "forty materials",
            shapes::split_into_parts(rock(), |point| {
                ((point.x + 1.3) * 3.0) as u32 * 8 + ((point.y + 1.3) * 3.0) as u32
            }),
        ),
        ("texture seams", shapes::torus(70)),
        ("many pieces", pebbles()),
        (
            "far from the origin",
            shapes::transformed(rock(), Affine3A::from_translation(Vec3::X * 3000.0)),
        ),
    ];
    sources
        .into_iter()
        .map(|(name, source)| Case {
            name,
            source: source.clone(),
            cooked: Cooked::new(source, &MeshParams::default()),
        })
        .collect()
});

fn closed(name: &str) -> (&'static Source, &'static Cooked) {
    CLOSED
        .iter()
        .find(|case| case.name == name)
        .map(|case| (&case.source, &case.cooked))
        .unwrap()
}

#[test]
fn no_uniform_cut_opens_an_edge() {
    for Case {
        name,
        source,
        cooked,
    } in CLOSED.iter()
    {
        assert_eq!(
            open_edges(&measure::triangles(source)),
            0,
            "{name} is not closed to begin with"
        );
        // Every distinct uniform cut lies at one of the groups' errors. A negative error gives the
        // full mesh.
        for error in cooked
            .mesh
            .groups
            .iter()
            .map(|group| f64::from(group.error))
            .chain([-1.0])
        {
            assert_eq!(
                open_edges(&cooked.cut(Tolerance::uniform(error))),
                0,
                "{name} at {error}"
            );
        }
    }
}

#[test]
fn no_view_dependent_cut_opens_an_edge() {
    let mut random = Random(1);
    for Case { name, cooked, .. } in CLOSED.iter() {
        let mut mixed = 0;
        for _ in 0..20 {
            let eye = cooked.mesh.bounds[0].midpoint(cooked.mesh.bounds[1])
                + random.point().normalize() * random.between(1.0, 4.0);
            let tolerance =
                Tolerance::from_eye(eye.as_dvec3(), 0.1f64.powf(random.between(0.8, 2.0).into()));
            assert_eq!(
                open_edges(&cooked.cut(tolerance)),
                0,
                "{name} at {tolerance:?}"
            );
            let clusters = cooked.clusters(tolerance.refines(DAffine3::IDENTITY));
            let level = |cluster: &Cluster| {
                cluster
                    .source
                    .map(|finer| cooked.mesh.groups[finer.index()].level)
            };
            mixed += u32::from(
                clusters
                    .iter()
                    .any(|cluster| level(cluster) != level(&clusters[0])),
            );
        }
        assert!(mixed >= 5, "{name}: only {mixed} cuts mixed levels");
    }
}

#[test]
fn errors_and_bounds_grow_towards_the_root() {
    for Case { name, cooked, .. } in CLOSED.iter() {
        let Cooked { mesh, bytes } = cooked;
        for (id, group) in mesh.group_ids().zip(&mesh.groups) {
            for parent in mesh
                .parents(id)
                .iter()
                .map(|parent| &mesh.groups[parent.index()])
            {
                let reach = parent.center.as_dvec3().distance(group.center.as_dvec3())
                    + f64::from(group.radius);
                assert!(
                    parent.error > group.error
                        && parent.level > group.level
                        && reach < parent.radius.into(),
                    "{name}"
                );
            }
            for cluster in mesh.read_page(&bytes.as_slice(), id).unwrap() {
                assert!(cluster.triangles.len() <= MAX_CLUSTER_TRIANGLES);
                assert!(
                    cluster
                        .source
                        .is_none_or(|finer| mesh.parents(finer).contains(&id)),
                    "{name}"
                );
                let mut positions = cluster
                    .lanes
                    .chunks(mesh.format.lanes())
                    .map(|row| mesh.format.position(row));
                assert!(
                    positions.all(|position| position.distance(group.center) <= group.radius),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn each_node_of_the_hierarchy_covers_all_that_is_below_it() {
    for Case { name, cooked, .. } in CLOSED.iter() {
        let Cooked { mesh, bytes } = cooked;
        let mut leaves = HashSet::new();
        for node in &mesh.hierarchy {
            let contains = |point: Vec3| point.clamp(node.bounds[0], node.bounds[1]) == point;
            let mut below = vec![node];
            while let Some(child) = below.pop() {
                below.extend(
                    mesh.hierarchy
                        .iter()
                        .skip(child.first as usize)
                        .take(child.children as usize),
                );
                let within = child.children > 0
                    || child.center.distance(node.center) + child.radius <= node.radius;
                assert!(child.error <= node.error && within, "{name}");
                assert!(
                    child.bounds.into_iter().all(contains)
                        && child.part_mask & !node.part_mask == 0,
                    "{name}"
                );
            }
            if node.children == 0 {
                let page = mesh
                    .read_page(&bytes.as_slice(), GroupId(node.first))
                    .unwrap();
                for (index, cluster) in page
                    .iter()
                    .enumerate()
                    .skip(node.first_cluster as usize)
                    .take(LEAF_CLUSTERS as usize)
                {
                    assert!(
                        leaves.insert((node.first, index))
                            && node.part_mask >> (cluster.part % 32) & 1 == 1,
                        "{name}"
                    );
                    assert!(
                        cluster
                            .lanes
                            .chunks(mesh.format.lanes())
                            .all(|row| contains(mesh.format.position(row))),
                        "{name}"
                    );
                }
            }
        }
        assert!(
            leaves.len() as u64 == mesh.clusters() && mesh.hierarchy_depth() >= 2,
            "{name}"
        );
    }
}

#[test]
fn every_mesh_keeps_its_triangles_and_reaches_a_small_root() {
    for Case {
        name,
        source,
        cooked,
    } in CLOSED.iter()
    {
        let given = measure::triangles(source);
        let full = cooked.cut(Tolerance::FULL);
        assert_eq!(
            (full.len(), cooked.mesh.triangles()),
            (given.len(), given.len() as u64),
            "{name}"
        );
        assert_near(measure::area(&full), measure::area(&given), 1e-4);
        assert_near(measure::volume(&full), measure::volume(&given), 1e-3);
        let root = cooked.cut(Tolerance::uniform(f64::MAX)).len();
        // Separate components are kept rather than halved in number.
        let max_root = if *name == "many pieces" { 512 } else { 128 };
        assert!(
            root as u64 == cooked.mesh.root_triangles() && (1..=max_root).contains(&root),
            "{name}: {root}"
        );
    }
}

#[test]
fn a_cut_stays_within_its_stated_error() {
    let (source, cooked) = closed("smooth");
    for error in [0.04, 0.08, 0.16] {
        let cut = cooked.cut(Tolerance::uniform(error.into()));
        let mut distances: Vec<f32> = source
            .positions
            .iter()
            .step_by(23)
            .map(|&p| measure::distance(p.into(), &cut))
            .collect();
        distances.sort_by(f32::total_cmp);
        let percentile_99 = distances[distances.len() * 99 / 100];
        assert!(
            percentile_99 <= error && cut.len() < 10_000,
            "{} triangles stray {percentile_99} at {error}",
            cut.len()
        );
    }
}

#[test]
fn simplification_preserves_material_boundaries() {
    let corners = closed("two materials").1.corners(Tolerance::uniform(0.08));
    assert!(corners.len() < 3000, "{} triangles", corners.len());
    for (part, corners) in corners {
        let side = |vertex: &Vertex| {
            if part == 1 {
                vertex.position.x > 0.1
            } else {
                vertex.position.x < 0.3
            }
        };
        assert!(corners.iter().all(side), "part {part} reaches {corners:?}");
    }
}

#[test]
fn no_coarse_triangle_spans_a_texture_seam() {
    let corners = closed("texture seams").1.corners(Tolerance::uniform(0.03));
    assert!(corners.len() < 3000);
    // The chart is a unit square, so triangles that stay on their side of the seams tile exactly
    // that.
    let in_chart =
        |(_, corners): &(u32, [Vertex; 3])| corners.map(|vertex| vertex.uvs[0].extend(0.0));
    assert_near(
        measure::area(&corners.iter().map(in_chart).collect::<Vec<_>>()),
        1.0,
        0.002,
    );
}

#[test]
fn the_bytes_are_the_same_at_any_worker_count() {
    // Large enough for several blocks in the first clustering.
    let source = shapes::split_into_parts(shapes::boulder(70), |point| u32::from(point.y > 0.0));
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| bake(source.clone(), &MeshParams::default()).unwrap())
    });
    assert!(one == two && one == seven);
}

#[test]
fn compressed_pages_take_under_12_bytes_per_triangle() {
    let (source, cooked) = closed("smooth");
    let bytes_per_triangle = cooked.bytes.len() * 3 / source.indices.len();
    assert!(
        bytes_per_triangle < 12,
        "{bytes_per_triangle} bytes, where the source alone takes 24"
    );
}

#[test]
fn triangle_soup_keeps_all_non_degenerate_triangles() {
    let mut random = Random(9);
    for (vertices, triangles) in [(3, 1), (4, 600), (40, 3000), (2000, 3000)] {
        let positions = (0..vertices).map(|_| random.point().into()).collect();
        let indices: Vec<u32> = (0..triangles * 3)
            .map(|_| random.below(vertices) as u32)
            .collect();
        let non_degenerate = indices
            .chunks(3)
            .filter(|t| t[0] != t[1] && t[1] != t[2] && t[2] != t[0])
            .count();
        let cooked = Cooked::new(
            Source {
                positions,
                indices,
                parts: vec![triangles],
                ..Source::default()
            },
            &MeshParams::default(),
        );
        assert_eq!(cooked.cut(Tolerance::FULL).len(), non_degenerate);
    }
}
