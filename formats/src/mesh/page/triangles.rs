//! Codes a cluster's triangles by growing a region across their edges, as in Gumhold and Straßer,
//! "Real Time Compression of Triangle Mesh Connectivity" (1998).
//!
//! Each *gate*, which is an open edge, has one symbol. It says whether a triangle lies beyond the
//! gate, which point that triangle ends at, and at which of its corners there is a seam.

use super::entropy::{Context, Decoder, Encoder};
use super::surface::{NONE, Surface, next};
use crate::mesh::MAX_CLUSTER_TRIANGLES;

/// Where a triangle's third point is.
const NO_TRIANGLE: u8 = 0;
const NEW_POINT: u8 = 1;
/// At the far end of the open edge before the gate, or of the one after it.
const BEFORE: u8 = 2;
const AFTER: u8 = 3;
/// Its index follows.
const ANY_POINT: u8 = 4;
const PLACES: u8 = 5;

/// Which wedge a corner has. It is expected to have that of the triangle next to it.
const EXPECTED_WEDGE: u8 = 0;
const NEW_WEDGE: u8 = 1;
/// Its rank among the point's wedges follows.
const OTHER_WEDGE: u8 = 2;
const WEDGE_CHOICES: u8 = 3;

/// A rank at or above this is written as this symbol, and then as plain bits.
const MAX_RANK_SYMBOL: u32 = 15;
const RANK_BITS: u32 = 17;

/// A corner of the page's source, by the encoder's own numbers for its point and its wedge.
#[derive(Clone, Copy)]
pub(super) struct SourceCorner {
    pub(super) point: u32,
    pub(super) wedge: u32,
}

pub(super) struct TriangleEncoder {
    pub(super) surface: Surface,
    /// The source's number for each point and each wedge, in the order in which they were coded.
    pub(super) source_points: Vec<u32>,
    pub(super) source_wedges: Vec<u32>,
    /// The inverses of those two lists.
    coded_points: Vec<u32>,
    coded_wedges: Vec<u32>,
    /// For each source point, the start of the list of the current cluster's corners there.
    first_corners: Vec<u32>,
}

impl TriangleEncoder {
    /// Every source point and wedge has a number below `vertices`.
    pub(super) fn new(triangles: usize, vertices: usize) -> Self {
        Self {
            surface: Surface::with_capacity(triangles, vertices),
            source_points: Vec::with_capacity(vertices),
            source_wedges: Vec::with_capacity(vertices),
            coded_points: vec![NONE; vertices],
            coded_wedges: vec![NONE; vertices],
            first_corners: vec![NONE; vertices],
        }
    }

    pub(super) fn encode_cluster(&mut self, corners: &[SourceCorner], out: &mut Encoder) {
        let mut next_corners = [NONE; 3 * MAX_CLUSTER_TRIANGLES];
        for (index, corner) in (0..).zip(corners) {
            next_corners[index as usize] =
                std::mem::replace(&mut self.first_corners[corner.point as usize], index);
        }
        let mut is_coded = [false; MAX_CLUSTER_TRIANGLES];
        let mut remaining = corners.len() / 3;
        let mut seed = 0;
        self.surface.start_cluster();
        while remaining > 0 {
            let Some(gate) = self.surface.next_gate() else {
                while std::mem::replace(&mut is_coded[seed], true) {
                    seed += 1;
                }
                self.encode_seed(&corners[3 * seed..][..3], out);
                remaining -= 1;
                continue;
            };
            // The triangle beyond the gate runs along the same edge in the other direction.
            let start = self.source_points[self.surface.corner(next(gate)).point as usize];
            let end = self.source_points[self.surface.corner(gate).point as usize];
            let mut beyond = self.first_corners[start as usize];
            while beyond != NONE
                && (is_coded[beyond as usize / 3] || corners[next(beyond) as usize].point != end)
            {
                beyond = next_corners[beyond as usize];
            }
            if beyond == NONE {
                out.put(Context::Gate, NO_TRIANGLE, 0, 0);
                continue;
            }
            is_coded[beyond as usize / 3] = true;
            let second = next(beyond);
            let triangle = [
                corners[beyond as usize],
                corners[second as usize],
                corners[next(second) as usize],
            ];
            self.encode_across(gate, &triangle, out);
            remaining -= 1;
        }
        for corner in corners {
            self.first_corners[corner.point as usize] = NONE;
        }
    }

    /// Codes a triangle that starts a region, with a symbol for each corner.
    fn encode_seed(&mut self, triangle: &[SourceCorner], out: &mut Encoder) {
        let mut points = [NONE; 3];
        let mut wedges = [NONE; 3];
        for (slot, &corner) in triangle.iter().enumerate() {
            let known = self.coded_points[corner.point as usize];
            let mut expected = NONE;
            if known == NONE {
                out.put(Context::Seed, WEDGE_CHOICES, 0, 0);
            } else {
                expected = self.surface.points[known as usize].latest_wedge;
                out.put(
                    Context::Seed,
                    self.wedge_choice(corner, expected),
                    known,
                    self.surface.index_bits(),
                );
            }
            points[slot] = self.point(corner, NONE);
            wedges[slot] = self.wedge(corner, slot, NONE, expected, out);
        }
        self.surface.add_triangle(points, wedges, NONE);
    }

    fn encode_across(&mut self, gate: u32, triangle: &[SourceCorner; 3], out: &mut Encoder) {
        let known = self.coded_points[triangle[2].point as usize];
        let mut expected = [
            self.surface.corner(next(gate)).wedge,
            self.surface.corner(gate).wedge,
            NONE,
        ];
        let mut place = NEW_POINT;
        if known != NONE {
            (place, expected[2]) = match (
                self.surface.corner_before(gate),
                self.surface.corner_after(gate),
            ) {
                (_, Some(after)) if after.point == known => (AFTER, after.wedge),
                (Some(before), _) if before.point == known => (BEFORE, before.wedge),
                _ => (ANY_POINT, self.surface.points[known as usize].latest_wedge),
            };
        }
        let mut seams = 0;
        for slot in (0..3).rev() {
            let mut choice = self.wedge_choice(triangle[slot], expected[slot]);
            // Two corners of a degenerate triangle may have one wedge. Only the first can add it.
            if choice == NEW_WEDGE
                && triangle[..slot]
                    .iter()
                    .any(|earlier| earlier.wedge == triangle[slot].wedge)
            {
                choice = OTHER_WEDGE;
            }
            seams = seams * WEDGE_CHOICES + choice;
        }
        if place == ANY_POINT {
            out.put(
                Context::Gate,
                place + PLACES * seams,
                known,
                self.surface.index_bits(),
            );
        } else {
            out.put(Context::Gate, place + PLACES * seams, 0, 0);
        }

        let mut points = [NONE; 3];
        let mut wedges = [NONE; 3];
        for slot in 0..3 {
            points[slot] = self.point(triangle[slot], gate);
            wedges[slot] = self.wedge(triangle[slot], slot, gate, expected[slot], out);
        }
        self.surface.add_triangle(points, wedges, gate);
    }

    #[inline(always)]
    fn wedge_choice(&self, corner: SourceCorner, expected: u32) -> u8 {
        match self.coded_wedges[corner.wedge as usize] {
            known if known == expected => EXPECTED_WEDGE,
            NONE => NEW_WEDGE,
            _ => OTHER_WEDGE,
        }
    }

    #[inline(always)]
    fn point(&mut self, corner: SourceCorner, gate: u32) -> u32 {
        let coded = &mut self.coded_points[corner.point as usize];
        if *coded == NONE {
            *coded = self.surface.add_point(gate);
            self.source_points.push(corner.point);
        }
        *coded
    }

    /// Returns a corner's wedge. It is added if it is new, and its rank is written if it is needed.
    #[inline(always)]
    fn wedge(
        &mut self,
        corner: SourceCorner,
        slot: usize,
        gate: u32,
        expected: u32,
        out: &mut Encoder,
    ) -> u32 {
        let point = self.coded_points[corner.point as usize];
        let coded = &mut self.coded_wedges[corner.wedge as usize];
        if *coded == NONE {
            *coded = self.surface.add_wedge(point, slot, gate, expected);
            self.source_wedges.push(corner.wedge);
        } else if *coded != expected {
            let rank = self
                .surface
                .wedges_at(point)
                .take_while(|wedge| wedge != coded)
                .count() as u32;
            if rank < MAX_RANK_SYMBOL {
                out.put(Context::WedgeRank, rank as u8, 0, 0);
            } else {
                out.put(Context::WedgeRank, MAX_RANK_SYMBOL as u8, rank, RANK_BITS);
            }
        }
        *coded
    }
}

/// Adds a cluster's triangles to `surface`. Returns `None` if they refer to what does not exist.
pub(super) fn decode_cluster(
    count: usize,
    surface: &mut Surface,
    input: &mut Decoder,
) -> Option<()> {
    let end = surface.corners.len() + 3 * count;
    surface.start_cluster();
    while surface.corners.len() < end {
        let Some(gate) = surface.next_gate() else {
            decode_seed(surface, input)?;
            continue;
        };
        let symbol = input.get(Context::Gate);
        let (point, expected) = match symbol % PLACES {
            NO_TRIANGLE => continue,
            NEW_POINT => (surface.add_point(gate), NONE),
            BEFORE => surface
                .corner_before(gate)
                .map(|corner| (corner.point, corner.wedge))?,
            AFTER => surface
                .corner_after(gate)
                .map(|corner| (corner.point, corner.wedge))?,
            _ => decode_point(surface, input)?,
        };
        let first = surface.corner(next(gate));
        let second = surface.corner(gate);
        let points = [first.point, second.point, point];
        let mut wedges = [first.wedge, second.wedge, expected];
        let mut seams = symbol / PLACES;
        if seams > 0 {
            for slot in 0..3 {
                wedges[slot] = decode_wedge(
                    seams % WEDGE_CHOICES,
                    points[slot],
                    slot,
                    gate,
                    wedges[slot],
                    surface,
                    input,
                )?;
                seams /= WEDGE_CHOICES;
            }
        } else if expected == NONE {
            wedges[2] = surface.add_wedge(point, 2, gate, NONE);
        }
        surface.add_triangle(points, wedges, gate);
    }
    Some(())
}

fn decode_seed(surface: &mut Surface, input: &mut Decoder) -> Option<()> {
    let mut points = [NONE; 3];
    let mut wedges = [NONE; 3];
    for slot in 0..3 {
        let choice = input.get(Context::Seed);
        (points[slot], wedges[slot]) = match choice {
            WEDGE_CHOICES => (surface.add_point(NONE), NONE),
            _ => decode_point(surface, input)?,
        };
        wedges[slot] = decode_wedge(
            choice,
            points[slot],
            slot,
            NONE,
            wedges[slot],
            surface,
            input,
        )?;
    }
    surface.add_triangle(points, wedges, NONE);
    Some(())
}

/// Reads a point's index, and returns it with the point's latest wedge.
fn decode_point(surface: &Surface, input: &mut Decoder) -> Option<(u32, u32)> {
    let point = input.input.get(surface.index_bits());
    Some((point, surface.points.get(point as usize)?.latest_wedge))
}

fn decode_wedge(
    choice: u8,
    point: u32,
    slot: usize,
    gate: u32,
    expected: u32,
    surface: &mut Surface,
    input: &mut Decoder,
) -> Option<u32> {
    match choice {
        EXPECTED_WEDGE if expected != NONE => Some(expected),
        OTHER_WEDGE => {
            let mut rank = u32::from(input.get(Context::WedgeRank));
            if rank == MAX_RANK_SYMBOL {
                rank = input.input.get(RANK_BITS);
            }
            surface.wedges_at(point).nth(rank as usize)
        }
        _ => Some(surface.add_wedge(point, slot, gate, expected)),
    }
}
