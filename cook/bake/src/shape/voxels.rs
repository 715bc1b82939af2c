//! A mesh as cubic cells: those that its triangles touch, and those that they enclose.

use glam::{DVec3, I64Vec3};

use super::soup::{Soup, bounds};

/// Cells along the longest side.
const RESOLUTION: f64 = 96.0;

/// Cells between the grid's start and the mesh. The first is empty, so the outside is in one piece; the
/// fraction keeps faces at round coordinates off the walls between cells.
const BORDER: f64 = 1.4137;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Inside,
    Surface,
    Outside,
}

pub(super) struct Voxels {
    start: DVec3,
    step: f64,
    pub(super) size: I64Vec3,
    cells: Vec<Cell>,
    /// For each cell, the solid ones before it in memory, where X runs fastest.
    solid_before: Vec<u32>,
}

impl Voxels {
    pub(super) fn of(soup: &Soup) -> Self {
        let [low, high] = bounds(&soup.points);
        let step = (high - low).max_element().max(1e-6) / RESOLUTION;
        let size = ((high - low) / step + BORDER).as_i64vec3() + 2;
        let cells = vec![Cell::Inside; size.element_product() as usize];
        let mut voxels = Self {
            start: low - BORDER * step,
            step,
            size,
            cells,
            solid_before: vec![0],
        };
        for triangle in soup.corners() {
            voxels.mark(
                &triangle.map(|corner| voxels.in_cells(corner)),
                I64Vec3::ZERO,
                0,
            );
        }
        voxels.flood();
        let mut solid = 0;
        voxels.solid_before.extend(voxels.cells.iter().map(|&cell| {
            solid += u32::from(cell != Cell::Outside);
            solid
        }));
        voxels
    }

    pub(super) fn in_cells(&self, point: DVec3) -> DVec3 {
        (point - self.start) / self.step
    }

    pub(super) fn in_metres(&self, point: DVec3) -> DVec3 {
        self.start + point * self.step
    }

    fn index(&self, cell: I64Vec3) -> usize {
        (cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize
    }

    /// Marks the cells that a polygon touches, slicing it along one axis after another.
    fn mark(&mut self, polygon: &[DVec3], mut cell: I64Vec3, axis: usize) {
        let [first, last] = bounds(polygon).map(|corner| corner[axis] as i64);
        for layer in first..=last {
            cell[axis] = layer;
            if axis == 2 {
                let index = self.index(cell);
                self.cells[index] = Cell::Surface;
            } else {
                self.mark(
                    &slice(polygon, axis, layer as f64, layer as f64 + 1.0),
                    cell,
                    axis + 1,
                );
            }
        }
    }

    fn flood(&mut self) {
        let mut pending = vec![I64Vec3::ZERO];
        while let Some(cell) = pending.pop() {
            if cell.cmpge(I64Vec3::ZERO).all()
                && cell.cmplt(self.size).all()
                && self.is_inside(cell)
            {
                let index = self.index(cell);
                self.cells[index] = Cell::Outside;
                pending.extend(
                    I64Vec3::AXES
                        .into_iter()
                        .flat_map(|axis| [cell + axis, cell - axis]),
                );
            }
        }
    }

    /// Whether a cell is wholly within the mesh.
    pub(super) fn is_inside(&self, cell: I64Vec3) -> bool {
        self.cells[self.index(cell)] == Cell::Inside
    }

    pub(super) fn solid_cells(&self) -> i64 {
        self.solid_before[self.cells.len()].into()
    }

    /// Of the `length` cells along X from `first`: how many are solid, and the X of the first and the last.
    pub(super) fn row(&self, first: I64Vec3, length: i64) -> (i64, Option<[i64; 2]>) {
        let counts = &self.solid_before[self.index(first)..][..=length as usize];
        let before = counts[0];
        let after = counts[length as usize];
        let ends = [before + 1, after]
            .map(|count| first.x + counts.partition_point(|&so_far| so_far < count) as i64 - 1);
        ((after - before).into(), (after > before).then_some(ends))
    }
}

/// The part of a convex polygon from `low` to `high` along an axis (Sutherland and Hodgman, 1974).
pub(super) fn slice(polygon: &[DVec3], axis: usize, low: f64, high: f64) -> Vec<DVec3> {
    let keep = |polygon: &[DVec3], depth: &dyn Fn(DVec3) -> f64| {
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let start = depth(from);
            let end = depth(to);
            kept.extend((start >= 0.0).then_some(from));
            kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
        }
        kept
    };
    keep(&keep(polygon, &|point| point[axis] - low), &|point| {
        high - point[axis]
    })
}
