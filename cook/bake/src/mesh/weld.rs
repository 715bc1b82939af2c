//! Quantises a mesh and merges the vertices that become equal.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cookhouse_formats::mesh::VertexFormat;
use cookhouse_importers::Mesh;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::MeshParams;
use super::corners::Corners;
use super::vertices::Vertices;
use crate::BakeError;

/// Squared distances must stay finite in single precision.
const MAX_COORDINATE: f32 = 1e15;

/// A texture coordinate's spacing: an eighth of a texel at 4096 pixels.
const UV_STEP: f32 = 1.0 / 32_768.0;

/// The corners or vertices in one parallel task.
const STRETCH: usize = 1 << 16;

/// The vertices, and the triangles that still have three distinct positions on the grid.
pub(super) fn weld(mut source: Mesh, params: &MeshParams) -> Result<(Vertices, Vec<[u32; 3]>), BakeError> {
    let corners = Corners::new(&source, params);
    let (wedges, mut indices) = split_wedges(&source, &corners);
    let (format, bounds) = choose_format(&source, &wedges, corners.has_tangents, params)?;
    let width = format.lanes();
    let mut rows = vec![0; wedges.len() * width];
    let quantise = |(row, wedge): (&mut [i32], &Wedge)| format.quantise(&corners.vertex(wedge.corner as usize), row);
    rows.par_chunks_exact_mut(width).zip(&wedges).for_each(quantise);
    drop(corners);
    let part_count = std::mem::take(&mut source).parts.len() as u32;

    let identity = |wedge: u32| (wedges[wedge as usize].part, &rows[wedge as usize * width..][..width]);
    let mut order: Vec<(u64, u32)> =
        rows.par_chunks_exact(width).enumerate().map(|(wedge, row)| (morton(row), wedge as u32)).collect();
    order.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| identity(a.1).cmp(&identity(b.1))));

    let starts_site = |at: usize| at == 0 || order[at - 1].0 != order[at].0;
    let starts_vertex = |at: usize| starts_site(at) || identity(order[at - 1].1) != identity(order[at].1);
    let firsts: Vec<u32> = (0..order.len() as u32).into_par_iter().filter(|&at| starts_vertex(at as usize)).collect();
    let welded: Vec<AtomicU32> = wedges.par_iter().map(|_| AtomicU32::default()).collect();
    let mut lanes = vec![0; firsts.len() * width];
    let merge = |(vertex, row): (usize, &mut [i32])| {
        let equal = &order[firsts[vertex] as usize..firsts.get(vertex + 1).map_or(order.len(), |&next| next as usize)];
        equal.iter().for_each(|&(_, wedge)| welded[wedge as usize].store(vertex as u32, Relaxed));
        let (part, own) = identity(equal[0].1);
        row.copy_from_slice(own);
        part
    };
    let parts = lanes.par_chunks_exact_mut(width).enumerate().map(merge).collect();
    // A site has the number of its first vertex.
    let mut sites = vec![0; firsts.len()];
    sites.par_chunks_mut(STRETCH).enumerate().for_each(|(stretch, sites)| {
        let (first, opens) = (stretch * STRETCH, |vertex: &usize| starts_site(firsts[*vertex] as usize));
        let mut site = (0..=first).rfind(opens).unwrap_or(0);
        for (own, vertex) in sites.iter_mut().zip(first..) {
            site = Some(vertex).filter(opens).unwrap_or(site);
            *own = site as u32;
        }
    });
    let vertices = Vertices { format, bounds, part_count, width, lanes, parts, site_count: sites.len() as u32, sites };
    indices.par_iter_mut().for_each(|index| *index = welded[*index as usize].load(Relaxed));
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
    let ends: Vec<u32> =
        source.parts.iter().scan(0, |end, triangles| Some(*end + triangles * 3).inspect(|&next| *end = next)).collect();
    let part = |corner: u32| ends.partition_point(|&end| end <= corner) as u32;
    let firsts: Vec<AtomicU32> = source.positions.par_iter().map(|_| AtomicU32::new(u32::MAX)).collect();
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
        if part(first) == part(corner as u32) && corners.agree(first as usize, corner) { first } else { corner as u32 }
    };
    let mut indices: Vec<u32> = each_corner().map(leader).collect();
    let leading = indices.par_iter().enumerate().filter(|&(corner, &leader)| corner as u32 == leader);
    let wedges: Vec<Wedge> = leading.map(|(_, &corner)| Wedge { corner, part: part(corner) }).collect();

    // From here a vertex's entry is the wedge of its first corner.
    let is_first = |wedge: &Wedge| first_at(source.indices[wedge.corner as usize]).load(Relaxed) == wedge.corner;
    let of_firsts: Vec<bool> = wedges.par_iter().map(is_first).collect();
    wedges.par_iter().enumerate().filter(|&(at, _)| of_firsts[at]).for_each(|(at, wedge)| {
        first_at(source.indices[wedge.corner as usize]).store(at as u32, Relaxed);
    });
    indices.par_iter_mut().zip(&source.indices).with_min_len(STRETCH).for_each(|(index, &vertex)| {
        let usual = first_at(vertex).load(Relaxed);
        let own = || wedges.partition_point(|wedge| wedge.corner < *index) as u32;
        *index = if wedges[usual as usize].corner == *index { usual } else { own() };
    });
    (wedges, indices)
}

/// The largest power of two below `value`.
fn power_of_two_below(value: f32) -> f32 {
    f32::from_bits((value.max(1e-30).to_bits() - 1) & 0x7f80_0000)
}

fn choose_format(
    source: &Mesh,
    wedges: &[Wedge],
    tangents: bool,
    params: &MeshParams,
) -> Result<(VertexFormat, [Vec3; 2]), BakeError> {
    let used = || wedges.par_iter().map(|wedge| source.indices[wedge.corner as usize] as usize);
    let boxes = used().map(|vertex| [Vec3::from(source.positions[vertex]); 2]);
    let [least, most] = boxes.reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
    if least.abs().max(most.abs()).max_element() > MAX_COORDINATE {
        return Err(BakeError::TooLarge(format!("a position lies past {MAX_COORDINATE:e}")));
    }
    let step = power_of_two_below((most - least).max_element() / (1 << params.settings.position_bits) as f32);
    // A grid through zero keeps round coordinates exact, so modular pieces still meet. Adding zero
    // turns -0 into 0, which the order of the reduction above could otherwise decide.
    let snap = |corner: Vec3, round: fn(DVec3) -> DVec3| {
        (round(corner.as_dvec3() / f64::from(step)) * f64::from(step)).as_vec3() + 0.0
    };
    let bounds = [snap(least, DVec3::floor), snap(most, DVec3::ceil)];

    let widest_uv = source.uvs.par_iter().flatten().map(|[u, v]| u.abs().max(v.abs())).reduce(|| 0.0, f32::max);
    let format = VertexFormat {
        origin: bounds[0],
        step,
        normal_bits: params.settings.normal_bits as u8,
        uv_sets: source.uvs.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last as u8 + 1),
        // Coordinates in the tens of thousands would overflow a lane at the usual spacing.
        uv_step: UV_STEP.max(power_of_two_below(widest_uv / (1 << 29) as f32)),
        tangents,
        colors: source.colors.iter().any(|color| *color != [1.0; 4]),
    };
    Ok((format, bounds))
}

/// Interleaves the 21 bits of each position lane.
fn morton(row: &[i32]) -> u64 {
    let spread = |lane: i32| {
        const STEPS: [(u32, u64); 5] = [
            (32, 0x001f_0000_0000_ffff),
            (16, 0x001f_0000_ff00_00ff),
            (8, 0x100f_00f0_0f00_f00f),
            (4, 0x10c3_0c30_c30c_30c3),
            (2, 0x1249_2492_4924_9249),
        ];
        STEPS.iter().fold(lane as u64, |bits, &(shift, mask)| (bits | bits << shift) & mask)
    };
    spread(row[0]) | spread(row[1]) << 1 | spread(row[2]) << 2
}
