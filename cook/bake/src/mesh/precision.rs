//! Chooses how precisely each position is stored.
//!
//! All grids pass through zero and have a power of two for their step, so each contains the coarser
//! ones. The *base* grid follows the mesh's size and serves most points. The other points use the
//! coarsest grid that preserves their detail.
//!
//! `mesh/mod.rs` defines *point*, *lane*, *guard* and *overlay*.

use glam::{DVec3, IVec3, UVec3, Vec3};

use super::contacts::Contacts;
use super::guards::Guards;
use super::overlap::area_vector;
use super::params::MeshParams;
use super::topology::Topology;
use crate::BakeError;

/// Squared distances must stay finite in single precision.
const MAX_COORDINATE: f32 = 1e15;

/// The finest grid has at most `2 * 2^FINEST_BITS` steps along the mesh, so that 32-bit lanes have
/// room for positions outside the mesh.
const FINEST_BITS: u32 = 28;

/// The finest grid is at least this many bits finer than the base. That many extra bits fit the
/// GPU's usual vertex layout.
const SPARE_BITS: u32 = 4;

/// The minimum numbers of grid steps across the thickest triangle at a point, and across the gap
/// between an overlay and its base.
const STEPS_ACROSS_DETAIL: f32 = 16.0;
const STEPS_ACROSS_GAP: f32 = 8.0;

/// The minimum number of grid steps across a visible triangle, and across the surface under a small
/// component.
const STEPS_ACROSS_VISIBLE: f32 = 32.0;

/// The minimum number of grid steps across a sliver that would otherwise vanish or turn over.
const STEPS_ACROSS_SLIVER: f32 = 4.0;

/// A triangle that spans this fraction of its mesh is a floor or a wall, on which other things may
/// be placed.
const WIDE_FRACTION: f32 = 1.0 / 32.0;

/// An open component is a road if it has at least `MIN_ROAD_SIZE` and is at most `MAX_ROAD_WIDTH`
/// wide. It may carry markings of another file, and `ROAD_STEP` keeps a gap of 2 mm under them. All
/// three are in metres.
const MIN_ROAD_SIZE: f32 = 8.0;
const MAX_ROAD_WIDTH: f32 = 32.0;
const ROAD_STEP: f32 = 0.001;

/// The largest power of two below `value`.
pub(super) fn power_of_two_below(value: f32) -> f32 {
    // The mask keeps the exponent alone.
    f32::from_bits((value.max(1e-30).to_bits() - 1) & 0x7f80_0000)
}

/// The lanes that positions have while a mesh is baked.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// The position of lane zero. It lies outside the mesh, as coarser levels may grow.
    pub(super) origin: Vec3,
    /// The spacing of the finest grid.
    pub(super) step: f32,
    /// The base grid's step is `step` shifted left by this.
    pub(super) base_shift: u32,
    /// The box around the source, on the base grid.
    pub(super) bounds: [Vec3; 2],
}

impl Grid {
    pub(super) fn new(topology: &Topology, params: &MeshParams) -> Result<Self, BakeError> {
        let position_bits = params.settings.position_bits;
        let [min, max] = topology.bounds;
        if min.abs().max(max.abs()).max_element() > MAX_COORDINATE {
            return Err(BakeError::TooLarge(format!(
                "a position lies past {MAX_COORDINATE:e}"
            )));
        }
        let base = power_of_two_below(topology.extent() / (1 << position_bits) as f32);
        let wanted_shift = ((base / seam_step(params)) as u64).max(1).ilog2();
        let base_shift = wanted_shift.clamp(SPARE_BITS, FINEST_BITS - position_bits);
        // Adding zero turns -0 into 0.
        let snap = |corner: Vec3, round: fn(DVec3) -> DVec3| {
            (round(corner.as_dvec3() / f64::from(base)) * f64::from(base)).as_vec3() + 0.0
        };
        Ok(Self {
            origin: snap(min - topology.extent() / 4.0, DVec3::floor),
            step: base / (1 << base_shift) as f32,
            base_shift,
            bounds: [snap(min, DVec3::floor), snap(max, DVec3::ceil)],
        })
    }

    pub(super) fn base_step(&self) -> f32 {
        self.step * (1 << self.base_shift) as f32
    }

    /// The nearest lanes to `position` whose low `shifts` bits are zero.
    pub(super) fn snap(&self, position: Vec3, shifts: UVec3) -> IVec3 {
        // Counting half steps lets the shifts below round to the nearest.
        let half_steps = ((position.as_dvec3() - self.origin.as_dvec3())
            * (2.0 / f64::from(self.step)))
        .as_uvec3();
        ((((half_steps >> shifts) + 1u32) >> 1u32) << shifts).as_ivec3()
    }

    /// The lanes of a point of the finest grid.
    pub(super) fn lanes(&self, position: Vec3) -> IVec3 {
        self.snap(position, UVec3::ZERO)
    }

    /// The shift of the coarsest grid whose step is at most `step`, or else of the finest.
    pub(super) fn shift_for(&self, step: f32) -> u8 {
        ((step / self.step) as u32)
            .max(1)
            .ilog2()
            .min(self.base_shift) as u8
    }
}

/// The step at the borders that meshes may share. It does not depend on a mesh's size, so two
/// meshes round a shared vertex to the same position.
fn seam_step(params: &MeshParams) -> f32 {
    libm::ldexpf(
        1.0,
        -(params.settings.position_bits as i32) - i32::from(params.scale_bits),
    )
}

/// Returns a step that is too small to see: a quarter of a millimetre by default.
fn invisible_step(params: &MeshParams) -> f32 {
    seam_step(params) * 16.0
}

pub(super) struct Precision {
    grid: Grid,
    /// For each point, the low bits that are zero in each of its lanes.
    shifts: Vec<[u8; 3]>,
}

impl Precision {
    /// Finds the precision that the shapes of the triangles need.
    pub(super) fn for_triangles(topology: &Topology, grid: Grid, params: &MeshParams) -> Self {
        let mut precision = Self {
            grid,
            shifts: vec![[grid.base_shift as u8; 3]; topology.points.len()],
        };
        precision.keep_triangles(topology, invisible_step(params));
        precision.keep_roads(topology, params.metre());
        precision
    }

    /// Adds the precision that is needed where surfaces lie on each other or meet.
    pub(super) fn keep_contacts(
        &mut self,
        topology: &Topology,
        contacts: &Contacts,
        guards: &Guards,
        params: &MeshParams,
    ) {
        for layer in &contacts.layers {
            self.refine(layer.point, layer.gap / STEPS_ACROSS_GAP);
        }
        for &(point, length) in &contacts.supports {
            self.refine(
                point,
                (length / STEPS_ACROSS_VISIBLE).max(invisible_step(params)),
            );
        }
        // The seams are refined next, unless the mesh is so small that its base grid is already
        // finer than their step.
        if seam_step(params) > self.grid.base_step() {
            return;
        }
        let seam_shifts = [self.grid.shift_for(seam_step(params)); 3];
        for point in topology
            .open_edges
            .iter()
            .flat_map(|&[from, to, _]| [from, to])
        {
            if guards.get(point).is_some_and(|guard| guard.is_seam) {
                self.shifts[point as usize] = seam_shifts;
            }
        }
    }

    /// The position lanes of a point.
    pub(super) fn lanes(&self, point: u32, position: Vec3) -> IVec3 {
        self.grid
            .snap(position, self.shifts[point as usize].map(u32::from).into())
    }

    /// Makes a point at least as precise as `step`.
    fn refine(&mut self, point: u32, step: f32) {
        if step < self.grid.base_step() {
            let max_shift = self.grid.shift_for(step);
            for shift in self.shifts[point as usize].iter_mut() {
                *shift = max_shift.min(*shift);
            }
        }
    }

    fn keep_triangles(&mut self, topology: &Topology, invisible: f32) {
        let base = self.grid.base_step();
        let mut thickest = vec![0.0f32; self.shifts.len()];
        let mut slivers = Vec::new();
        for triangle in topology.triangles() {
            // Edges are in base steps, so that no square overflows.
            let [a, b, c] = topology.corners(triangle);
            let edges = [b - a, c - b, a - c].map(|edge| edge * base.recip());
            let longest = edges
                .map(Vec3::length_squared)
                .into_iter()
                .fold(0.0, f32::max);
            let thickness = (edges[0].cross(edges[1]).length_squared() / longest).sqrt() * base;
            if !thickness.is_normal() {
                continue;
            }
            for point in triangle {
                thickest[point as usize] = thickest[point as usize].max(thickness);
            }
            if thickness < base * 2.0 {
                slivers.push((triangle, thickness));
            }
            if base > invisible {
                let is_wide = longest.sqrt() * base > topology.extent() * WIDE_FRACTION;
                let step = if is_wide {
                    invisible
                } else {
                    invisible.max(thickness / STEPS_ACROSS_VISIBLE)
                };
                for point in triangle {
                    self.refine(point, step);
                }
                self.keep_axis_aligned(triangle, [a, b, c], invisible);
            }
        }
        for (point, thickness) in (0..)
            .zip(thickest)
            .filter(|&(_, thickness)| thickness > 0.0)
        {
            self.refine(point, thickness / STEPS_ACROSS_DETAIL);
        }
        self.keep_slivers(topology, slivers);
    }

    /// Refines the roads, so that rounding does not lift them through their markings.
    fn keep_roads(&mut self, topology: &Topology, metre: f32) {
        if ROAD_STEP * metre >= self.grid.base_step() {
            return;
        }
        for triangle in topology.triangles() {
            let component = &topology.components[topology.component_of(triangle[0])];
            if component.size >= MIN_ROAD_SIZE * metre
                && component.width() <= MAX_ROAD_WIDTH * metre
            {
                for point in triangle {
                    self.refine(point, ROAD_STEP * metre);
                }
            }
        }
    }

    /// Refines the slivers that rounding would flatten or flip. Each is a triangle and its
    /// thickness.
    fn keep_slivers(&mut self, topology: &Topology, slivers: Vec<([u32; 3], f32)>) {
        for (triangle, thickness) in slivers {
            let snapped =
                triangle.map(|point| self.lanes(point, topology.position(point)).as_dvec3());
            let normal = area_vector(topology.corners(triangle)).as_dvec3();
            let snapped_normal = (snapped[1] - snapped[0]).cross(snapped[2] - snapped[0]);
            if snapped_normal.dot(normal) <= 0.0 {
                for point in triangle {
                    self.refine(point, thickness / STEPS_ACROSS_SLIVER);
                }
            }
        }
    }

    /// Refines the coordinate that is constant over an axis-aligned triangle, so that a level floor
    /// or an upright wall keeps its place. That costs nothing, as the lane does not vary.
    fn keep_axis_aligned(&mut self, triangle: [u32; 3], [a, b, c]: [Vec3; 3], step: f32) {
        for axis in (0..3).filter(|&axis| a[axis] == b[axis] && a[axis] == c[axis]) {
            for point in triangle {
                let shift = &mut self.shifts[point as usize][axis];
                *shift = self.grid.shift_for(step).min(*shift);
            }
        }
    }
}
