//! Quantises a mesh and merges the vertices that become equal.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cookhouse_formats::mesh::VertexFormat;
use cookhouse_importers::Mesh;
use glam::IVec3;
use rayon::prelude::*;

use super::MeshParams;
use super::corners::Corners;
use super::guards::Guards;
use super::precision::{Grid, Precision, power_of_two_below};
use super::strands;
use super::topology::Topology;
use super::vertices::Vertices;
use crate::BakeError;

/// A texture coordinate's spacing: an eighth of a texel at 4096 pixels, in an image that is not repeated.
const UV_STEP: f32 = 1.0 / 32_768.0;

/// The corners or vertices in one parallel task.
const STRETCH: usize = 1 << 16;

/// The vertices, and the triangles that still have three distinct positions on the grid.
pub(super) fn weld(
    source: Mesh,
    params: &MeshParams,
) -> Result<(Vertices, Vec<[u32; 3]>), BakeError> {
    let topology = Topology::of(&source);
    let grid = Grid::new(&topology, params)?;
    let find_guards = || {
        let (contacts, strands) = rayon::join(
            || params.contacts.with_those_within(&topology, params),
            || strands::find(&topology, params),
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

    let (wedges, mut indices) = split_wedges(&source, &corners);
    let format = choose_format(&source, &grid, corners.has_tangents, params);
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
    let guarded = wedges
        .iter()
        .enumerate()
        .take_while(|_| !point_guards.is_empty());
    let wedge_guards: Vec<_> = guarded
        .filter_map(|(at, wedge)| Some((at, point_guards.get(point_of(wedge))?)))
        .collect();
    let mut guards = point_guards.renumbered();
    let part_count = source.parts.len() as u32;
    drop((corners, topology, contacts, point_guards, precision));
    drop(source);

    let row_of = |wedge: u32| &rows[wedge as usize * width..][..width];
    let identity = |wedge: u32| {
        (
            &row_of(wedge)[..3],
            wedges[wedge as usize].part,
            row_of(wedge),
        )
    };
    let least = grid.lanes(grid.bounds[0]);
    let curve = |row: &[i32]| morton((IVec3::from_slice(row) - least) >> grid.base_shift);
    let mut order: Vec<(u64, u32)> = rows
        .par_chunks_exact(width)
        .enumerate()
        .map(|(wedge, row)| (curve(row), wedge as u32))
        .collect();
    order.par_sort_unstable_by(|a, b| {
        a.0.cmp(&b.0)
            .then_with(|| identity(a.1).cmp(&identity(b.1)))
    });

    let starts_site = |at: usize| {
        at == 0
            || order[at - 1].0 != order[at].0
            || row_of(order[at - 1].1)[..3] != row_of(order[at].1)[..3]
    };
    let starts_vertex =
        |at: usize| starts_site(at) || identity(order[at - 1].1) != identity(order[at].1);
    let firsts: Vec<u32> = (0..order.len() as u32)
        .into_par_iter()
        .filter(|&at| starts_vertex(at as usize))
        .collect();
    let welded: Vec<AtomicU32> = wedges.par_iter().map(|_| AtomicU32::default()).collect();
    let mut lanes = vec![0; firsts.len() * width];
    let merge = |(vertex, row): (usize, &mut [i32])| {
        let equal = &order[firsts[vertex] as usize
            ..firsts
                .get(vertex + 1)
                .map_or(order.len(), |&next| next as usize)];
        for &(_, wedge) in equal.iter() {
            welded[wedge as usize].store(vertex as u32, Relaxed);
        }
        let (_, part, lanes) = identity(equal[0].1);
        row.copy_from_slice(lanes);
        part
    };
    let parts = lanes
        .par_chunks_exact_mut(width)
        .enumerate()
        .map(merge)
        .collect();
    // A site has the number of its first vertex.
    let mut sites = vec![0; firsts.len()];
    sites
        .par_chunks_mut(STRETCH)
        .enumerate()
        .for_each(|(stretch, sites)| {
            let first = stretch * STRETCH;
            let opens = |vertex: &usize| starts_site(firsts[*vertex] as usize);
            let mut site = (0..=first).rfind(opens).unwrap_or(0);
            for (own, vertex) in sites.iter_mut().zip(first..) {
                site = Some(vertex).filter(opens).unwrap_or(site);
                *own = site as u32;
            }
        });
    for (wedge, guard) in wedge_guards {
        guards.add(sites[welded[wedge].load(Relaxed) as usize], guard);
    }
    let pivot = grid.lanes(glam::Vec3::ZERO.clamp(grid.bounds[0], grid.bounds[1]));
    let site_count = sites.len() as u32;
    let vertices = Vertices {
        format,
        grid,
        pivot,
        part_count,
        width,
        lanes,
        parts,
        sites,
        site_count,
        guards,
        stats: Default::default(),
    };
    indices
        .par_iter_mut()
        .for_each(|index| *index = welded[*index as usize].load(Relaxed));
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| vertices.sites[vertex as usize]);
        a != b && b != c && c != a
    };
    let mut triangles: Vec<[u32; 3]> =
        bytemuck::try_cast_vec(indices).unwrap_or_else(|(_, v)| v.as_chunks().0.to_vec());
    if !triangles.par_iter().all(has_area) {
        triangles.retain(has_area);
    }
    Ok((vertices, triangles))
}

/// A source vertex as one part sees it, with one set of generated attributes.
pub(super) struct Wedge {
    pub(super) corner: u32,
    pub(super) part: u32,
}

/// The wedges, and each corner's wedge. A corner that agrees with the first corner at its vertex shares
/// that one's wedge, which leaves the sort little more than the source's vertices to handle.
pub(super) fn split_wedges(source: &Mesh, corners: &Corners) -> (Vec<Wedge>, Vec<u32>) {
    let ends: Vec<u32> = source
        .parts
        .iter()
        .scan(0, |end, triangles| {
            Some(*end + triangles * 3).inspect(|&next| *end = next)
        })
        .collect();
    let part = |corner: u32| ends.partition_point(|&end| end <= corner) as u32;
    let firsts: Vec<AtomicU32> = source
        .positions
        .par_iter()
        .map(|_| AtomicU32::new(u32::MAX))
        .collect();
    let each_corner = || source.indices.par_iter().enumerate().with_min_len(STRETCH);
    let first_at = |vertex: u32| &firsts[vertex as usize];
    each_corner().for_each(|(corner, &vertex)| {
        // Most corners are not the first, and a load is much cheaper than an exchange.
        if first_at(vertex).load(Relaxed) > corner as u32 {
            first_at(vertex).fetch_min(corner as u32, Relaxed);
        }
    });
    let leader = |(corner, &vertex): (usize, &u32)| {
        let first = first_at(vertex).load(Relaxed);
        if part(first) == part(corner as u32) && corners.agree(first as usize, corner) {
            first
        } else {
            corner as u32
        }
    };
    let mut indices: Vec<u32> = each_corner().map(leader).collect();
    let leading = indices
        .par_iter()
        .enumerate()
        .filter(|&(corner, &leader)| corner as u32 == leader);
    let wedges: Vec<Wedge> = leading
        .map(|(_, &corner)| Wedge {
            corner,
            part: part(corner),
        })
        .collect();

    // From here a vertex's entry is the wedge of its first corner.
    let is_first = |wedge: &Wedge| {
        first_at(source.indices[wedge.corner as usize]).load(Relaxed) == wedge.corner
    };
    let of_firsts: Vec<bool> = wedges.par_iter().map(is_first).collect();
    wedges
        .par_iter()
        .enumerate()
        .filter(|&(at, _)| of_firsts[at])
        .for_each(|(at, wedge)| {
            first_at(source.indices[wedge.corner as usize]).store(at as u32, Relaxed);
        });
    indices
        .par_iter_mut()
        .zip(&source.indices)
        .with_min_len(STRETCH)
        .for_each(|(index, &vertex)| {
            let usual = first_at(vertex).load(Relaxed);
            let own = || wedges.partition_point(|wedge| wedge.corner < *index) as u32;
            *index = if wedges[usual as usize].corner == *index {
                usual
            } else {
                own()
            };
        });
    (wedges, indices)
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
        wide: true,
        shifted: true,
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
