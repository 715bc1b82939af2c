//! Voxelises a mesh into the cells that its triangles touch and the cells that they enclose.

use glam::{DVec3, I64Vec3};

use super::soup::{TriangleSoup, bounds};

/// The number of cells along the longest side of the grid.
const RESOLUTION: f64 = 96.0;

/// Cells between the grid's start and the mesh. The first is empty, so the outside is connected;
/// the fraction keeps faces at round coordinates off the walls between cells.
const BORDER: f64 = 1.4137;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Inside,
    Surface,
    Outside,
}

pub(super) struct Voxels {
    origin: DVec3,
    cell_size: f64,
    /// The number of cells along each axis.
    pub(super) size: I64Vec3,
    cells: Vec<Cell>,
    /// For each cell, the number of solid cells before it in memory, where X runs fastest.
    solid_before: Vec<u32>,
}

impl Voxels {
    pub(super) fn of(soup: &TriangleSoup) -> Self {
        let [low, high] = bounds(&soup.points);
        let cell_size = (high - low).max_element().max(1e-6) / RESOLUTION;
        let size = ((high - low) / cell_size + BORDER).as_i64vec3() + 2;
        let cells = vec![Cell::Inside; size.element_product() as usize];
        let mut voxels = Self {
            origin: low - BORDER * cell_size,
            cell_size,
            size,
            cells,
            solid_before: vec![0],
        };
        for triangle in soup.corners() {
            voxels.rasterize(
                &triangle.map(|corner| voxels.in_cells(corner)),
                I64Vec3::ZERO,
                0,
            );
        }
        voxels.flood_outside();
        let mut solid = 0;
        voxels.solid_before.extend(voxels.cells.iter().map(|&cell| {
            solid += u32::from(cell != Cell::Outside);
            solid
        }));
        voxels
    }

    pub(super) fn in_cells(&self, point: DVec3) -> DVec3 {
        (point - self.origin) / self.cell_size
    }

    pub(super) fn in_metres(&self, point: DVec3) -> DVec3 {
        self.origin + point * self.cell_size
    }

    fn index(&self, cell: I64Vec3) -> usize {
        (cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize
    }

    /// Marks the cells that a polygon touches, slicing it along one axis after another.
    fn rasterize(&mut self, polygon: &[DVec3], mut cell: I64Vec3, axis: usize) {
        let [first, last] = bounds(polygon).map(|corner| corner[axis] as i64);
        for layer in first..=last {
            cell[axis] = layer;
            if axis == 2 {
                let index = self.index(cell);
                self.cells[index] = Cell::Surface;
            } else {
                self.rasterize(
                    &clip_to_slab(polygon, axis, layer as f64, layer as f64 + 1.0),
                    cell,
                    axis + 1,
                );
            }
        }
    }

    /// Marks every cell that can be reached from the grid's corner without crossing the surface.
    fn flood_outside(&mut self) {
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

    /// Returns whether a cell lies wholly inside the mesh.
    pub(super) fn is_inside(&self, cell: I64Vec3) -> bool {
        self.cells[self.index(cell)] == Cell::Inside
    }

    pub(super) fn solid_cells(&self) -> i64 {
        self.solid_before[self.cells.len()].into()
    }

    /// Returns a prefix sum of the solid cells, for `length` cells along X from `first`.
    fn row_prefix_sums(&self, first: I64Vec3, length: i64) -> &[u32] {
        &self.solid_before[self.index(first)..][..=length as usize]
    }

    /// Counts the solid cells among `length` cells along X from `first`.
    pub(super) fn count_solid(&self, first: I64Vec3, length: i64) -> i64 {
        let sums = self.row_prefix_sums(first, length);
        (sums[length as usize] - sums[0]).into()
    }

    /// Returns the first and the last solid cell among `length` cells along X from `first`.
    pub(super) fn solid_ends(&self, first: I64Vec3, length: i64) -> Option<[I64Vec3; 2]> {
        let sums = self.row_prefix_sums(first, length);
        let before = sums[0];
        let after = sums[length as usize];
        let cell_reaching = |count: u32| {
            let offset = sums.partition_point(|&sum| sum < count) as i64 - 1;
            first.with_x(first.x + offset)
        };
        (after > before).then(|| [cell_reaching(before + 1), cell_reaching(after)])
    }
}

/// Returns the part of a convex polygon from `low` to `high` along an axis.
pub(super) fn clip_to_slab(polygon: &[DVec3], axis: usize, low: f64, high: f64) -> Vec<DVec3> {
    let above_low = clip(polygon, |point| point[axis] - low);
    clip(&above_low, |point| high - point[axis])
}

/// Keeps the part of a polygon where `depth` is not negative (Sutherland and Hodgman, 1974).
fn clip(polygon: &[DVec3], depth: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut clipped = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let from_depth = depth(from);
        let to_depth = depth(to);
        if from_depth >= 0.0 {
            clipped.push(from);
        }
        if from_depth * to_depth < 0.0 {
            clipped.push(from.lerp(to, from_depth / (from_depth - to_depth)));
        }
    }
    clipped
}
