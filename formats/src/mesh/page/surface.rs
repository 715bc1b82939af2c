//! The surface that a page's triangles have built so far. The encoder and the decoder each grow one,
//! so they agree on what the next triangle can refer to.
//!
//! Corner `3 * t + i` is the `i`th corner of triangle `t`. It also names the edge that starts there.

pub(super) const NONE: u32 = u32::MAX;

/// The search for an edge's twin looks at no more open edges than this, which bounds the cost of a
/// point that very many triangles share.
const MAX_SEARCHED_EDGES: usize = 6;

#[inline(always)]
pub(super) fn next(corner: u32) -> u32 {
    if corner % 3 == 2 {
        corner - 2
    } else {
        corner + 1
    }
}

#[inline(always)]
pub(super) fn previous(corner: u32) -> u32 {
    if corner.is_multiple_of(3) {
        corner + 2
    } else {
        corner - 1
    }
}

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) point: u32,
    pub(super) wedge: u32,
    /// The point at which the corner's edge ends.
    end: u32,
    is_open: bool,
    /// The open edges before this one that start and that end where it does.
    earlier_outgoing: u32,
    earlier_incoming: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    /// The gate across which the point was first reached, if any.
    pub(super) gate: u32,
    pub(super) latest_wedge: u32,
    /// The latest edges that start and that end here. They may have been closed since.
    outgoing: u32,
    incoming: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Wedge {
    /// The first corner that has this wedge.
    pub(super) corner: u32,
    /// The gate across which that corner's triangle was reached, if any.
    pub(super) gate: u32,
    /// The wedge at the same point that the corner would have had without a seam, if any.
    pub(super) sibling: u32,
    /// The wedge that was made before this one at the same point, if any.
    pub(super) earlier: u32,
}

pub(super) struct Surface {
    pub(super) corners: Vec<Corner>,
    pub(super) points: Vec<Point>,
    pub(super) wedges: Vec<Wedge>,
    /// The current cluster's edges that are yet to be tried as gates.
    gates: Vec<u32>,
}

impl Surface {
    pub(super) fn with_capacity(triangles: usize, vertices: usize) -> Self {
        Self {
            corners: Vec::with_capacity(3 * triangles),
            points: Vec::with_capacity(vertices),
            wedges: Vec::with_capacity(vertices),
            gates: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn corner(&self, corner: u32) -> &Corner {
        &self.corners[corner as usize]
    }

    pub(super) fn start_cluster(&mut self) {
        self.gates.clear();
    }

    /// Returns the newest edge of this cluster that is still open, and that has not been tried.
    #[inline(always)]
    pub(super) fn next_gate(&mut self) -> Option<u32> {
        loop {
            let gate = self.gates.pop()?;
            if self.corner(gate).is_open {
                return Some(gate);
            }
        }
    }

    /// The number of bits in the index of a point.
    pub(super) fn index_bits(&self) -> u32 {
        self.points.len().next_power_of_two().ilog2()
    }

    #[inline(always)]
    pub(super) fn add_point(&mut self, gate: u32) -> u32 {
        self.points.push(Point {
            gate,
            latest_wedge: NONE,
            outgoing: NONE,
            incoming: NONE,
        });
        self.points.len() as u32 - 1
    }

    /// Adds a wedge for the corner at `slot` of the next triangle.
    #[inline(always)]
    pub(super) fn add_wedge(&mut self, point: u32, slot: usize, gate: u32, sibling: u32) -> u32 {
        let wedge = self.wedges.len() as u32;
        self.wedges.push(Wedge {
            corner: (self.corners.len() + slot) as u32,
            gate,
            sibling,
            earlier: std::mem::replace(&mut self.points[point as usize].latest_wedge, wedge),
        });
        wedge
    }

    /// A point's wedges, the latest first.
    pub(super) fn wedges_at(&self, point: u32) -> impl Iterator<Item = u32> {
        let latest = self.points[point as usize].latest_wedge;
        let earlier = |&wedge: &u32| Some(self.wedges.get(wedge as usize)?.earlier);
        std::iter::successors(Some(latest), earlier).take_while(|&wedge| wedge != NONE)
    }

    /// The corner at the far end of the open edge that leads into a gate's start.
    #[inline(always)]
    pub(super) fn corner_before(&mut self, gate: u32) -> Option<Corner> {
        let start = self.corner(gate).point;
        let edge = &mut self.points[start as usize].incoming;
        loop {
            let corner = self.corners.get(*edge as usize)?;
            if corner.is_open {
                return Some(*corner);
            }
            *edge = corner.earlier_incoming;
        }
    }

    /// The corner at the far end of the open edge that leads on from a gate's end.
    #[inline(always)]
    pub(super) fn corner_after(&mut self, gate: u32) -> Option<Corner> {
        let edge = self.latest_outgoing(self.corner(gate).end);
        (edge != NONE).then(|| *self.corner(next(edge)))
    }

    #[inline(always)]
    fn latest_outgoing(&mut self, point: u32) -> u32 {
        let edge = &mut self.points[point as usize].outgoing;
        while let Some(corner) = self.corners.get(*edge as usize)
            && !corner.is_open
        {
            *edge = corner.earlier_outgoing;
        }
        *edge
    }

    /// Adds a triangle. If it was reached across a gate, its first edge is that gate's twin.
    #[inline(always)]
    pub(super) fn add_triangle(&mut self, points: [u32; 3], wedges: [u32; 3], gate: u32) {
        if gate == NONE {
            self.add_edge(points[0], points[1], wedges[0]);
        } else {
            self.corners[gate as usize].is_open = false;
            self.corners
                .push(closed_corner(points[0], points[1], wedges[0]));
        }
        self.add_edge(points[1], points[2], wedges[1]);
        self.add_edge(points[2], points[0], wedges[2]);
    }

    #[inline(always)]
    fn add_edge(&mut self, start: u32, end: u32, wedge: u32) {
        let mut corner = closed_corner(start, end, wedge);
        if !self.close_edge(end, start) {
            let edge = self.corners.len() as u32;
            corner.is_open = true;
            corner.earlier_outgoing =
                std::mem::replace(&mut self.points[start as usize].outgoing, edge);
            corner.earlier_incoming =
                std::mem::replace(&mut self.points[end as usize].incoming, edge);
            self.gates.push(edge);
        }
        self.corners.push(corner);
    }

    /// Closes an open edge between these points, and returns whether there was one.
    #[inline(always)]
    fn close_edge(&mut self, start: u32, end: u32) -> bool {
        let mut edge = self.latest_outgoing(start);
        for _ in 0..MAX_SEARCHED_EDGES {
            let Some(corner) = self.corners.get_mut(edge as usize) else {
                break;
            };
            if corner.is_open && corner.end == end {
                corner.is_open = false;
                return true;
            }
            edge = corner.earlier_outgoing;
        }
        false
    }
}

#[inline(always)]
fn closed_corner(point: u32, end: u32, wedge: u32) -> Corner {
    Corner {
        point,
        wedge,
        end,
        is_open: false,
        earlier_outgoing: NONE,
        earlier_incoming: NONE,
    }
}
