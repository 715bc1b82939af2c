//! Halves one group with its border locked.

use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex, ffi};

use super::cluster::{Cluster, cluster_patch};
use super::patch::Patch;
use super::weld::Vertices;

const LOCK: u8 = SimplifyVertex::Lock.bits();
const PROTECT: u8 = SimplifyVertex::Protect.bits();

/// A unit of change in a normal or a colour, against the group's size.
const SHADING_WEIGHT: f32 = 0.5;

/// A result that keeps more than this share of the triangles gives way to a rougher method.
const GOOD_ENOUGH: f32 = 0.7;

/// A result that keeps more than this share is not worth a level.
const WORTHWHILE: f32 = 0.85;

/// Vertex clustering measures distance alone and also harms shading, so its error counts double.
const CLUSTERING_PENALTY: f32 = 2.0;

pub(super) struct Simplified {
    pub(super) clusters: Vec<Cluster>,
    /// In grid steps.
    pub(super) error: f32,
}

/// The group at about half its triangles, or `None` if its border and seams hold too many.
pub(super) fn simplify(mesh: &Vertices, group: &[Cluster], is_shared: impl Fn(u32) -> bool) -> Option<Simplified> {
    let mut local: Vec<u32> = group.iter().flat_map(|cluster| &cluster.vertices).copied().collect();
    let patch = Patch::over(mesh, &mut local);
    let mut indices = Vec::new();
    let mut rest = local.as_slice();
    for cluster in group {
        let own = rest.split_off(..cluster.vertices.len())?;
        indices.extend(cluster.triangles.as_flattened().iter().map(|&corner| own[usize::from(corner)]));
    }

    let locks: Vec<u8> = patch.vertices.iter().map(|&vertex| if is_shared(vertex) { LOCK } else { 0 }).collect();
    let job = Job { attributes: Attributes::of(mesh, &patch, &indices), positions: &patch.positions, indices };
    let keeps = |result: &(Vec<u32>, f32)| match result.0.len() {
        0 => 1.0,
        kept => kept as f32 / job.indices.len() as f32,
    };

    // First with seams kept exactly, then with seams free to move, then ignoring topology.
    let protected = protect_seams(mesh, &patch, locks.clone());
    let mut best = job.collapse_edges(&protected);
    if keeps(&best) > GOOD_ENOUGH && protected != locks {
        best = job.collapse_edges(&locks);
    }
    if keeps(&best) > GOOD_ENOUGH {
        let clustered = job.cluster_vertices(&locks);
        if keeps(&clustered) < keeps(&best) {
            best = clustered;
        }
    }
    (keeps(&best) <= WORTHWHILE)
        .then(|| Simplified { clusters: cluster_patch(mesh, &patch, best.0.as_chunks().0.to_vec()), error: best.1 })
}

/// Marks positions where the material, the texture coordinates or the tangent's handedness jump.
/// Jumps in normals are left to the error metric, or a flat-shaded mesh could never simplify.
fn protect_seams(mesh: &Vertices, patch: &Patch, mut flags: Vec<u8>) -> Vec<u8> {
    let uv_lanes = 5..5 + 2 * usize::from(mesh.format.uv_sets);
    let handedness = mesh.format.tangents.then_some(uv_lanes.end + 2);
    let chart = |vertex: u32| {
        let row = mesh.row(vertex);
        (mesh.parts[vertex as usize], &row[uv_lanes.clone()], handedness.map(|lane| row[lane]))
    };
    let mut start = 0;
    for wedges in patch.vertices.chunk_by(|&a, &b| mesh.sites[a as usize] == mesh.sites[b as usize]) {
        if wedges[1..].iter().any(|&wedge| chart(wedge) != chart(wedges[0])) {
            flags[start..][..wedges.len()].iter_mut().for_each(|flag| *flag |= PROTECT);
        }
        start += wedges.len();
    }
    flags
}

/// The values that the error metric weighs besides position, one row for each vertex.
struct Attributes {
    rows: Vec<f32>,
    weights: Vec<f32>,
}

impl Attributes {
    fn of(mesh: &Vertices, patch: &Patch, indices: &[u32]) -> Self {
        let format = &mesh.format;
        let vertices: Vec<_> = patch.vertices.iter().map(|&vertex| format.vertex(mesh.row(vertex))).collect();
        let sets = usize::from(format.uv_sets);
        let mut weights = vec![SHADING_WEIGHT; if format.colors { 7 } else { 3 }];
        for set in 0..sets {
            weights.extend([uv_weight(&patch.positions, indices, |vertex| vertices[vertex].uvs[set]); 2]);
        }
        let mut rows = Vec::with_capacity(vertices.len() * weights.len());
        for vertex in &vertices {
            rows.extend(vertex.normal.to_array());
            if format.colors {
                rows.extend(vertex.color.to_array());
            }
            // Relative to the first vertex, as the metric squares these in single precision.
            rows.extend((0..sets).flat_map(|set| (vertex.uvs[set] - vertices[0].uvs[set]).to_array()));
        }
        Self { rows, weights }
    }
}

/// The weight that makes a slide of the texture cost as much as moving the surface that far.
fn uv_weight(positions: &[[f32; 3]], indices: &[u32], uv: impl Fn(usize) -> Vec2) -> f32 {
    let (mut surface, mut texture) = (0.0, 0.0);
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b] = [triangle[0] as usize, triangle[1] as usize];
        surface += Vec3::from(positions[a]).distance(positions[b].into());
        texture += uv(a).distance(uv(b));
    }
    // Meshopt measures positions in units of the patch's extent.
    let weight = surface / texture / extent(positions);
    if weight.is_finite() { weight } else { 0.0 }
}

fn extent(positions: &[[f32; 3]]) -> f32 {
    let (least, most) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(l, m), &p| (l.min(p.into()), m.max(p.into())));
    (most - least).max_element()
}

struct Job<'a> {
    positions: &'a [[f32; 3]],
    attributes: Attributes,
    indices: Vec<u32>,
}

impl Job<'_> {
    fn target(&self) -> usize {
        self.indices.len() / 6 * 3
    }

    /// Quadric edge collapses (Garland and Heckbert, 1997), with attributes (Hoppe, 1999).
    fn collapse_edges(&self, flags: &[u8]) -> (Vec<u32>, f32) {
        let Attributes { rows, weights } = &self.attributes;
        assert!(flags.len() == self.positions.len() && rows.len() == flags.len() * weights.len());
        let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::ErrorClamped | SimplifyOptions::Permissive;
        let (mut result, mut error) = (vec![0; self.indices.len()], 0.0);
        // SAFETY: the result has room for every index, the indices lie within the patch, and the
        // flags and attribute rows cover each of its vertices.
        let kept = unsafe {
            ffi::meshopt_simplifyWithAttributes(
                result.as_mut_ptr(),
                self.indices.as_ptr(),
                self.indices.len(),
                self.positions.as_ptr().cast(),
                self.positions.len(),
                size_of::<[f32; 3]>(),
                rows.as_ptr(),
                size_of_val(weights.as_slice()),
                weights.as_ptr(),
                weights.len(),
                flags.as_ptr(),
                self.target(),
                f32::MAX,
                options.bits(),
                &mut error,
            )
        };
        result.truncate(kept);
        (result, error)
    }

    /// Merges vertices by grid cell, which joins separate pieces and closes handles.
    fn cluster_vertices(&self, locks: &[u8]) -> (Vec<u32>, f32) {
        assert!(locks.len() == self.positions.len());
        let (mut result, mut error) = (vec![0; self.indices.len()], 0.0);
        // SAFETY: the result has room for every index, the indices lie within the patch, and the
        // locks cover each of its vertices.
        let kept = unsafe {
            ffi::meshopt_simplifySloppy(
                result.as_mut_ptr(),
                self.indices.as_ptr(),
                self.indices.len(),
                self.positions.as_ptr().cast(),
                self.positions.len(),
                size_of::<[f32; 3]>(),
                locks.as_ptr(),
                self.target(),
                f32::MAX,
                &mut error,
            )
        };
        result.truncate(kept);
        (result, error * extent(self.positions) * CLUSTERING_PENALTY)
    }
}
