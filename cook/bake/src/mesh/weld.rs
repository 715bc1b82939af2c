//! Quantises a mesh and merges the vertices that become equal.
//!
//! `mesh/mod.rs` defines *part*, *wedge*, *lane*, *guard*, *strand* and *position ID*.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cookhouse_formats::mesh::VertexFormat;
use cookhouse_importers::Mesh;
use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::corners::Corners;
use super::guards::{Guard, Guards};
use super::params::MeshParams;
use super::precision::{Grid, Precision, power_of_two_below};
use super::strands;
use super::topology::Topology;
use super::vertices::WeldedMesh;
use super::wedges::{Wedge, split_wedges};
use crate::BakeError;

/// A texture coordinate's spacing: an eighth of a texel at 4096 pixels, in an image that is not
/// repeated.
const UV_STEP: f32 = 1.0 / 32_768.0;

const VERTICES_PER_TASK: usize = 1 << 16;

/// Returns the welded vertices, and the triangles that still have three distinct positions on the
/// grid.
pub(super) fn weld(
    source: Mesh,
    params: &MeshParams,
) -> Result<(WeldedMesh, Vec<[u32; 3]>), BakeError> {
    let (quantised, mut indices) = quantise(&source, params)?;
    drop(source);

    let sorted = SortedWedges::new(&quantised);
    let first_wedges = sorted.vertex_starts();
    let merged = sorted.merge(&first_wedges);
    let position_ids = sorted.position_ids(&first_wedges);
    let vertex_of = |wedge: usize| merged.vertex_of_wedge[wedge].load(Relaxed);
    indices
        .par_iter_mut()
        .for_each(|index| *index = vertex_of(*index as usize));

    let Quantised {
        format,
        grid,
        part_count,
        wedge_guards,
        mut guards,
        ..
    } = quantised;
    for (wedge, guard) in wedge_guards {
        guards.add(position_ids[vertex_of(wedge) as usize], guard);
    }
    let triangles = without_degenerate_triangles(indices, &position_ids);
    let vertices = WeldedMesh {
        format,
        grid,
        pivot: grid.lanes(Vec3::ZERO.clamp(grid.bounds[0], grid.bounds[1])),
        part_count,
        width: format.lanes(),
        lanes: merged.lanes,
        parts: merged.parts,
        position_count: position_ids.len() as u32,
        position_ids,
        guards,
        stats: Default::default(),
    };
    Ok((vertices, triangles))
}

/// A mesh's wedges after quantising, before equal ones are merged.
struct Quantised {
    format: VertexFormat,
    grid: Grid,
    part_count: u32,
    wedges: Vec<Wedge>,
    /// The number of lanes in a row.
    width: usize,
    /// One row for each wedge.
    rows: Vec<i32>,
    /// The wedges that have a guard, each with that guard.
    wedge_guards: Vec<(usize, Guard)>,
    /// An empty table, which receives `wedge_guards` once the welded positions are known.
    guards: Guards,
}

impl Quantised {
    fn row(&self, wedge: u32) -> &[i32] {
        &self.rows[wedge as usize * self.width..][..self.width]
    }

    fn position(&self, wedge: u32) -> &[i32] {
        &self.row(wedge)[..3]
    }

    fn part(&self, wedge: u32) -> u32 {
        self.wedges[wedge as usize].part
    }

    /// Orders wedges by position first, so that those at one welded position are adjacent. Equal
    /// wedges become one vertex.
    fn compare(&self, a: u32, b: u32) -> Ordering {
        self.position(a)
            .cmp(self.position(b))
            .then_with(|| self.part(a).cmp(&self.part(b)))
            .then_with(|| self.row(a).cmp(self.row(b)))
    }
}

/// Finds the guards and the precision that each point needs. Returns the quantised wedges, and each
/// corner's wedge.
fn quantise(source: &Mesh, params: &MeshParams) -> Result<(Quantised, Vec<u32>), BakeError> {
    let (topology, curvatures) =
        Topology::of_while(source, |topology| strands::curvatures(topology, params));
    let grid = Grid::new(&topology, params)?;
    let find_guards = || {
        let (contacts, strands) = rayon::join(
            || {
                params
                    .contacts
                    .with_internal_contacts(&topology, params.metre())
            },
            || strands::find(&topology, curvatures),
        );
        (Guards::find(&topology, &contacts, &strands), contacts)
    };
    let measure = || {
        rayon::join(
            || Corners::new(&topology, params),
            || Precision::for_triangles(&topology, grid, params),
        )
    };
    let ((corners, mut precision), (point_guards, contacts)) = rayon::join(measure, find_guards);
    precision.keep_contacts(&topology, &contacts, &point_guards, params);

    let (wedges, indices) = split_wedges(source, &corners);
    let format = choose_format(source, &grid, corners.has_tangents, params);
    let width = format.lanes();
    let point_of = |wedge: &Wedge| topology.points[source.indices[wedge.corner as usize] as usize];
    let mut rows = vec![0; wedges.len() * width];
    rows.par_chunks_exact_mut(width)
        .zip(&wedges)
        .for_each(|(row, wedge)| {
            let vertex = corners.vertex(wedge.corner as usize);
            format.quantise(&vertex, row);
            precision
                .lanes(point_of(wedge), vertex.position)
                .write_to_slice(row);
        });
    let mut wedge_guards = Vec::new();
    if !point_guards.is_empty() {
        for (index, wedge) in wedges.iter().enumerate() {
            if let Some(guard) = point_guards.get(point_of(wedge)) {
                wedge_guards.push((index, guard));
            }
        }
    }
    let quantised = Quantised {
        format,
        grid,
        part_count: source.parts.len() as u32,
        wedges,
        width,
        rows,
        wedge_guards,
        guards: point_guards.renumbered(),
    };
    Ok((quantised, indices))
}

/// The wedges along a Morton curve, with equal ones adjacent.
struct SortedWedges<'a> {
    mesh: &'a Quantised,
    /// Each entry is a Morton code and a wedge.
    order: Vec<(u64, u32)>,
}

/// The distinct vertices.
struct Merged {
    lanes: Vec<i32>,
    parts: Vec<u32>,
    vertex_of_wedge: Vec<AtomicU32>,
}

impl<'a> SortedWedges<'a> {
    fn new(mesh: &'a Quantised) -> Self {
        let min = mesh.grid.lanes(mesh.grid.bounds[0]);
        let code = |row: &[i32]| morton((IVec3::from_slice(row) - min) >> mesh.grid.base_shift);
        let mut order: Vec<(u64, u32)> = mesh
            .rows
            .par_chunks_exact(mesh.width)
            .enumerate()
            .map(|(wedge, row)| (code(row), wedge as u32))
            .collect();
        order.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| mesh.compare(a.1, b.1)));
        Self { mesh, order }
    }

    fn starts_position(&self, rank: usize) -> bool {
        if rank == 0 {
            return true;
        }
        let (previous_code, previous_wedge) = self.order[rank - 1];
        let (code, wedge) = self.order[rank];
        previous_code != code || self.mesh.position(previous_wedge) != self.mesh.position(wedge)
    }

    fn starts_vertex(&self, rank: usize) -> bool {
        self.starts_position(rank)
            || self
                .mesh
                .compare(self.order[rank - 1].1, self.order[rank].1)
                .is_ne()
    }

    /// For each distinct vertex, the index in `order` of its first wedge.
    fn vertex_starts(&self) -> Vec<u32> {
        (0..self.order.len() as u32)
            .into_par_iter()
            .filter(|&rank| self.starts_vertex(rank as usize))
            .collect()
    }

    /// Makes one vertex of each run of equal wedges.
    fn merge(&self, starts: &[u32]) -> Merged {
        let mesh = self.mesh;
        let vertex_of_wedge: Vec<AtomicU32> = mesh
            .wedges
            .par_iter()
            .map(|_| AtomicU32::default())
            .collect();
        let mut lanes = vec![0; starts.len() * mesh.width];
        let parts = lanes
            .par_chunks_exact_mut(mesh.width)
            .enumerate()
            .map(|(vertex, row)| {
                let start = starts[vertex] as usize;
                let end = starts
                    .get(vertex + 1)
                    .map_or(self.order.len(), |&next| next as usize);
                for &(_, wedge) in &self.order[start..end] {
                    vertex_of_wedge[wedge as usize].store(vertex as u32, Relaxed);
                }
                let (_, first_wedge) = self.order[start];
                row.copy_from_slice(mesh.row(first_wedge));
                mesh.part(first_wedge)
            })
            .collect();
        Merged {
            lanes,
            parts,
            vertex_of_wedge,
        }
    }

    /// Returns each vertex's position ID, which is the index of the first vertex at that position.
    fn position_ids(&self, starts: &[u32]) -> Vec<u32> {
        let starts_position = |vertex: usize| self.starts_position(starts[vertex] as usize);
        let mut position_ids = vec![0; starts.len()];
        position_ids
            .par_chunks_mut(VERTICES_PER_TASK)
            .enumerate()
            .for_each(|(task, position_ids)| {
                let first_vertex = task * VERTICES_PER_TASK;
                let mut current_id = (0..=first_vertex)
                    .rfind(|&vertex| starts_position(vertex))
                    .unwrap_or(0);
                for (position_id, vertex) in position_ids.iter_mut().zip(first_vertex..) {
                    if starts_position(vertex) {
                        current_id = vertex;
                    }
                    *position_id = current_id as u32;
                }
            });
        position_ids
    }
}

fn without_degenerate_triangles(indices: Vec<u32>, position_ids: &[u32]) -> Vec<[u32; 3]> {
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| position_ids[vertex as usize]);
        a != b && b != c && c != a
    };
    // The cast reuses the allocation, unless its capacity is not a multiple of three.
    let mut triangles: Vec<[u32; 3]> = bytemuck::try_cast_vec(indices)
        .unwrap_or_else(|(_, indices)| indices.as_chunks().0.to_vec());
    if !triangles.par_iter().all(has_area) {
        triangles.retain(has_area);
    }
    triangles
}

fn choose_format(source: &Mesh, grid: &Grid, tangents: bool, params: &MeshParams) -> VertexFormat {
    let widest_uv = source
        .uvs
        .par_iter()
        .flatten()
        .map(|[u, v]| u.abs().max(v.abs()))
        .reduce(|| 0.0, f32::max);
    let uv_step = UV_STEP / (1 << params.uv_repeat_bits.min(16)) as f32;
    VertexFormat {
        origin: grid.origin,
        step: grid.step,
        normal_bits: params.settings.normal_bits as u8,
        uv_sets: source
            .uvs
            .iter()
            .rposition(|set| !set.is_empty())
            .map_or(0, |last| last as u8 + 1),
        // Coordinates in the tens of thousands would overflow a lane at the usual spacing.
        uv_step: uv_step.max(power_of_two_below(widest_uv / (1 << 29) as f32)),
        tangents,
        colors: source.colors.iter().any(|color| *color != [1.0; 4]),
        // Lanes may be wide while the mesh is baked. `tighten_grid` decides whether they stay so.
        wide: true,
    }
}

/// Interleaves the 21 bits of each coordinate.
fn morton(cell: IVec3) -> u64 {
    let spread = |lane: i32| {
        const STEPS: [(u32, u64); 5] = [
            (32, 0x001f_0000_0000_ffff),
            (16, 0x001f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        STEPS.iter().fold(lane as u64, |bits, &(shift, mask)| {
            (bits | bits << shift) & mask
        })
    };
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}
