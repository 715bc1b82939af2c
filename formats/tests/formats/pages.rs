//! The page codec and the CPU cut.

use cookhouse_fixtures::noise::Random;
use cookhouse_formats::FormatError;
use cookhouse_formats::mesh::{Cluster, GroupId, Mesh, Tolerance, encode_page, max_scale};
use glam::{DAffine3, DMat3, DVec3};

use crate::samples::{self, FORMAT, one_page, root, soup};

fn read(bytes: &[u8]) -> Result<Vec<Cluster>, FormatError> {
    Mesh::open(&bytes)?.read_page(&bytes, GroupId(0))
}

/// Returns the data that the codec must preserve: the part, and each triangle's vertices and
/// winding, sorted.
fn content(cluster: &Cluster) -> (u32, Vec<[&[i32]; 3]>) {
    let row = |vertex: u8| &cluster.lanes[usize::from(vertex) * FORMAT.lanes()..][..FORMAT.lanes()];
    let canonical_rotation = |&[a, b, c]: &[u8; 3]| {
        [[a, b, c], [b, c, a], [c, a, b]]
            .map(|triangle| triangle.map(row))
            .into_iter()
            .min()
    };
    let mut triangles: Vec<_> = cluster
        .triangles
        .iter()
        .filter_map(canonical_rotation)
        .collect();
    triangles.sort();
    (cluster.part, triangles)
}

fn random_page(random: &mut Random) -> Vec<Cluster> {
    let sizes = |_| {
        (
            [1, 5, 70, 256][random.below(4)],
            [1, 2, 40, 128][random.below(4)],
            random.below(100) as u32,
        )
    };
    let sizes: Vec<_> = (0..3).map(sizes).collect();
    sizes
        .into_iter()
        .map(|(vertices, triangles, part)| Cluster {
            part,
            ..soup(random, vertices, triangles)
        })
        .collect()
}

#[test]
fn random_clusters_round_trip_through_the_page_codec() {
    let mut random = Random(7);
    for _ in 0..300 {
        let clusters = random_page(&mut random);
        let decoded = read(&one_page(root(&clusters), encode_page(&clusters, &FORMAT))).unwrap();
        assert!(decoded.iter().map(content).eq(clusters.iter().map(content)));
    }
}

#[test]
fn an_even_grid_costs_under_two_bytes_a_triangle() {
    // The grid has 9 by 9 vertices and 8 by 8 cells of two triangles. It is flat and evenly mapped,
    // so its positions, normals and texture coordinates are all predicted exactly.
    let row = |i: i32| {
        let [x, y] = [i % 9, i / 9];
        let uvs = [x * 100, y * 100, y * 30, x * 30];
        [
            &[x * 301, y * 701, 5, 0, 0][..],
            &uvs,
            &[511, 0, 0],
            &[255; 4],
        ]
        .concat()
    };
    let cell = |i: u8| {
        [[0, 1, 10], [0, 10, 9]].map(|triangle| triangle.map(|corner| corner + i / 8 * 9 + i % 8))
    };
    let lanes = (0..81).flat_map(row).collect();
    let triangles = (0..64).flat_map(cell).collect();
    let page = encode_page(
        &[Cluster {
            part: 0,
            source: None,
            lanes,
            triangles,
        }],
        &FORMAT,
    );
    // A symbol takes a bit at least, for each of the 16 lanes of 81 vertices.
    assert!(page.len() < 81 * 16 / 8 + 2 * 128, "{} bytes", page.len());
}

#[test]
fn a_corrupt_page_under_a_valid_checksum_is_an_error_or_is_safe_to_draw() {
    let mut random = Random(11);
    let mut refused = 0;
    for _ in 0..1000 {
        let clusters = random_page(&mut random);
        let mut page = encode_page(&clusters, &FORMAT);
        let at = random.below(page.len().min(200));
        page[at] ^= 1 << random.below(8);
        page.truncate(page.len() - random.below(2) * random.below(page.len()));
        match read(&one_page(root(&clusters), page)) {
            Err(_) => refused += 1,
            Ok(clusters) => {
                for Cluster {
                    lanes, triangles, ..
                } in clusters
                {
                    assert!(
                        triangles
                            .as_flattened()
                            .iter()
                            .all(|&vertex| usize::from(vertex) < lanes.len() / FORMAT.lanes())
                    );
                }
            }
        }
    }
    assert!(refused > 500);
}

#[test]
fn a_group_is_refined_exactly_when_its_error_exceeds_the_tolerance() {
    let bytes = samples::mesh();
    let mesh = Mesh::open(&bytes.as_slice()).unwrap();
    let triangles = |tolerance: Tolerance, scale: f64| {
        let refines = tolerance.refines(DAffine3::from_scale(DVec3::new(scale, 1.0, 1.0)));
        let drawn: usize = mesh
            .cut(&bytes.as_slice(), &refines)
            .unwrap()
            .iter()
            .map(|cluster| cluster.triangles.len())
            .sum();
        assert_eq!(drawn as u64, mesh.triangles_in_cut(refines));
        drawn
    };
    assert_eq!(
        [0.49, 0.5].map(|metres| triangles(Tolerance::uniform(metres), 1.0)),
        [6, 3]
    );
    assert_eq!(
        [0.99, 1.01].map(|metres| triangles(Tolerance::uniform(metres), -2.0)),
        [6, 3]
    );
    // The group's sphere has a radius of 1, so its surface is 5 m from an eye at 6.
    assert_eq!(
        [5.9, 6.1].map(|z| triangles(Tolerance::from_eye(DVec3::Z * z, 0.1), 1.0)),
        [6, 3]
    );
    assert_eq!(
        (mesh.triangles(), mesh.root_triangles(), mesh.levels()),
        (6, 3, 2)
    );
}

#[test]
fn max_scale_bounds_the_stretch_of_any_vector() {
    let mut random = Random(5);
    for _ in 0..1000 {
        let [x, y, z, vector] = [(); 4].map(|()| random.point().as_dvec3());
        let matrix = DMat3::from_cols(x, y, z);
        assert!((matrix * vector).length() <= max_scale(&matrix) * vector.length());
    }
}

#[test]
fn a_few_high_precision_vertices_barely_grow_a_page() {
    let mut random = Random(3);
    let mut cluster = soup(&mut random, 100, 128);
    for row in cluster.lanes.chunks_exact_mut(FORMAT.lanes()) {
        row[..3].fill_with(|| random.below(256) as i32);
    }
    let coarse = encode_page(std::slice::from_ref(&cluster), &FORMAT).len();

    for (vertex, row) in cluster.lanes.chunks_exact_mut(FORMAT.lanes()).enumerate() {
        for lane in row[..3].iter_mut() {
            *lane = *lane << 12 | if vertex < 4 { 0xabd } else { 0 };
        }
    }
    let clusters = [cluster];
    let page = encode_page(&clusters, &FORMAT);
    // Four vertices each store their index and 12 more bits in three lanes. Storing those bits for
    // all 100 vertices would take 450 bytes.
    assert!(
        page.len() < coarse + 40,
        "{} bytes after {coarse}",
        page.len()
    );
    assert_eq!(
        content(&read(&one_page(root(&clusters), page)).unwrap()[0]),
        content(&clusters[0])
    );
}
