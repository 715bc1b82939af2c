//! Quantises a mesh and merges the vertices that become equal.

use cookhouse_formats::mesh::VertexFormat;
use cookhouse_importers::Mesh;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::MeshParams;
use super::corners::Corners;
use crate::BakeError;

/// Squared distances must stay finite in single precision.
const MAX_COORDINATE: f32 = 1e15;

/// A texture coordinate's spacing: an eighth of a texel at 4096 pixels.
const UV_STEP: f32 = 1.0 / 32_768.0;

/// Distinct vertices along a Morton curve. Those at one position (its wedges) are adjacent.
pub(super) struct Vertices {
    pub(super) format: VertexFormat,
    pub(super) bounds: [Vec3; 2],
    pub(super) part_count: u32,
    width: usize,
    lanes: Vec<i32>,
    /// Each vertex's part: a vertex that two parts share is stored twice.
    pub(super) parts: Vec<u32>,
    /// Each vertex's position, as a number that its wedges share.
    pub(super) sites: Vec<u32>,
}

impl Vertices {
    pub(super) fn row(&self, vertex: u32) -> &[i32] {
        &self.lanes[vertex as usize * self.width..][..self.width]
    }

    /// The position in grid steps, which single precision holds exactly.
    pub(super) fn grid_position(&self, vertex: u32) -> [f32; 3] {
        let row = self.row(vertex);
        [row[0] as f32, row[1] as f32, row[2] as f32]
    }

    pub(super) fn site_count(&self) -> usize {
        self.sites.last().map_or(0, |&last| last as usize + 1)
    }
}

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

    let (lanes, parts, sites) = (Vec::with_capacity(rows.len()), Vec::new(), Vec::new());
    let mut vertices = Vertices { format, bounds, part_count, width, lanes, parts, sites };
    let mut welded = vec![0; wedges.len()];
    for (site, at_site) in order.chunk_by(|a, b| a.0 == b.0).enumerate() {
        for equal in at_site.chunk_by(|a, b| identity(a.1) == identity(b.1)) {
            equal.iter().for_each(|&(_, wedge)| welded[wedge as usize] = vertices.sites.len() as u32);
            let (part, row) = identity(equal[0].1);
            vertices.lanes.extend_from_slice(row);
            vertices.parts.push(part);
            vertices.sites.push(site as u32);
        }
    }
    indices.par_iter_mut().for_each(|index| *index = welded[*index as usize]);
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
    part: u32,
}

/// The wedges, and each corner's wedge. Corners that agree with their vertex's latest wedge reuse
/// it, which leaves the sort little more than the source's vertices to handle.
pub(super) fn split_wedges(source: &Mesh, corners: &Corners) -> (Vec<Wedge>, Vec<u32>) {
    let mut wedges: Vec<Wedge> = Vec::with_capacity(source.positions.len());
    let mut latest = vec![u32::MAX; source.positions.len()];
    let mut indices = Vec::with_capacity(source.indices.len());
    for (part, &triangles) in (0..).zip(&source.parts) {
        for corner in indices.len()..indices.len() + triangles as usize * 3 {
            let latest = &mut latest[source.indices[corner] as usize];
            let fits = |wedge: &Wedge| wedge.part == part && corners.agree(wedge.corner as usize, corner);
            if !wedges.get(*latest as usize).is_some_and(fits) {
                *latest = wedges.len() as u32;
                wedges.push(Wedge { corner: corner as u32, part });
            }
            indices.push(*latest);
        }
    }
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

    let widest_uv = source.uvs.iter().flatten().flatten().fold(0.0, |widest: f32, value| widest.max(value.abs()));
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
