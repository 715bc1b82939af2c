//! Finds wires, cables, railings and lattices: long, thin surfaces that matter by how much they
//! cover.
//!
//! A vertex's area is a third of that of the triangles around it. Divided by the length of the
//! area's gradient at the vertex, it is the radius of a tube or half the width of a ribbon (Desbrun
//! and others, "Implicit Fairing of Irregular Meshes", 1999).

use foldhash::HashMap;
use glam::Vec3;

use super::links::{Link, Links};
use super::overlap::{area_vector, box_around};
use super::params::MeshParams;
use super::sets::DisjointSets;
use super::topology::Topology;

/// A strand's radius is under this fraction of its mesh's longest side.
const MAX_RADIUS_FRACTION: f32 = 1.0 / 64.0;

/// A strand's area is at least this many times its radius squared. For a sphere, that ratio is
/// about 50.
const MIN_SLENDERNESS: f32 = 80.0;

/// At least this fraction of the area around a strand's vertices is in triangles whose corners are
/// all *thin*, which means that their radius is under `MAX_RADIUS_FRACTION` of the mesh. That
/// excludes a sharp ridge, whose flanks are not thin.
const MIN_THIN_FRACTION: f32 = 0.75;

/// A tube's triangles face all ways, so their normals sum to less than this fraction of their area.
/// A bevel's normals sum to more.
const MAX_FACING: f32 = 0.3;

/// Around a link's vertices, the normals sum to at least this fraction of the area. On a card with
/// a back they cancel.
const MIN_ROUNDNESS: f32 = 0.25;

/// A curvature estimate at a vertex, accumulated from the triangles around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Curvature {
    /// The gradient of the area with respect to the vertex's position.
    pub(super) gradient: Vec3,
    /// The sum of the triangles' normals, by their fractions of area.
    normal: Vec3,
    pub(super) area: f32,
}

impl Curvature {
    /// Adds a triangle to the entries of its `vertices`.
    pub(super) fn add(all: &mut [Self], vertices: [u32; 3], corners: [Vec3; 3]) {
        let vector = area_vector(corners);
        let length = vector.length();
        if !length.is_normal() {
            return;
        }
        let half_normal = vector * (0.5 / length);
        let [a, b, c] = corners;
        for (vertex, opposite) in vertices.into_iter().zip([c - b, a - c, b - a]) {
            let entry = &mut all[vertex as usize];
            entry.gradient += half_normal.cross(opposite);
            entry.normal += vector * (1.0 / 6.0);
            entry.area += length * (1.0 / 6.0);
        }
    }

    /// The radius of the tube that the vertex lies on. In a hollow it is infinite.
    pub(super) fn radius(&self) -> f32 {
        let length = self.gradient.length();
        // At a ribbon's edge the gradient and the normal are perpendicular, and at a fold the
        // normal is zero.
        let is_hollow = self.gradient.dot(self.normal) < -0.5 * length * self.area;
        if is_hollow || length == 0.0 {
            f32::INFINITY
        } else {
            self.area / length
        }
    }
}

/// Sums over a connected set of thin points.
#[derive(Default)]
struct Region {
    /// The area of the triangles whose corners are all thin.
    thin_area: f32,
    /// The area of the triangles that have any thin corner.
    touched_area: f32,
    normal: Vec3,
    /// The sum of the thin triangles' radii, by their areas.
    weighted_radii: f32,
    /// The sum of the lengths of its points' normals.
    vertex_normals: f32,
    /// The box around its points.
    bounds: Option<[Vec3; 2]>,
}

impl Region {
    fn radius(&self) -> f32 {
        self.weighted_radii / self.thin_area
    }

    fn is_tube(&self) -> bool {
        self.normal.length() < self.thin_area * MAX_FACING
            && self.thin_area > self.touched_area * MIN_THIN_FRACTION
    }

    fn is_strand(&self) -> bool {
        let is_ribbon = self.thin_area == self.touched_area;
        (self.is_tube() || is_ribbon)
            && self.thin_area > MIN_SLENDERNESS * self.radius() * self.radius()
    }

    /// Returns the region as a link, if it is a tube that is too short to be a strand alone. Short
    /// ribbons keep their area as leaves do.
    fn as_link(&self, root: u32) -> Option<Link> {
        let is_round = self.vertex_normals > self.thin_area * MIN_ROUNDNESS;
        (self.is_tube() && is_round && !self.is_strand()).then_some(Link {
            region: root,
            bounds: self.bounds?,
            radius: self.radius(),
            area: self.thin_area,
        })
    }
}

/// Each point's curvature. There are none unless the setting `preserve_area` is on.
pub(super) fn curvatures(topology: &Topology, params: &MeshParams) -> Vec<Curvature> {
    if !params.settings.preserve_area {
        return Vec::new();
    }
    let mut curvatures = vec![Curvature::default(); topology.points.len()];
    for triangle in topology.triangles() {
        Curvature::add(&mut curvatures, triangle, topology.corners(triangle));
    }
    curvatures
}

/// The points of the mesh's strands, each with the square root of its strand's area.
pub(super) fn find(topology: &Topology, curvatures: Vec<Curvature>) -> Vec<(u32, f32)> {
    if curvatures.is_empty() {
        return Vec::new();
    }
    let mut regions = ThinRegions::find(topology, &curvatures);
    let sizes = regions.strand_sizes(topology);
    let mut strand_points = Vec::new();
    if !sizes.is_empty() {
        for &point in &regions.points {
            if let Some(&size) = sizes.get(&regions.sets.find(point)) {
                strand_points.push((point, size));
            }
        }
    }
    strand_points
}

/// The connected regions of a mesh's thin points.
struct ThinRegions {
    /// The thin points, in order.
    points: Vec<u32>,
    /// Joins the points of each region. The root of a set identifies its region.
    sets: DisjointSets,
    /// The triangles that have a thin point, each with the first such point.
    triangles: Vec<([u32; 3], u32)>,
    /// Each region, after its root.
    by_root: Vec<(u32, Region)>,
}

impl ThinRegions {
    fn find(topology: &Topology, curvatures: &[Curvature]) -> Self {
        let radii: Vec<f32> = curvatures.iter().map(Curvature::radius).collect();
        let max_radius = topology.extent() * MAX_RADIUS_FRACTION;
        let is_thin = |point: u32| radii[point as usize] < max_radius;

        let mut sets = DisjointSets::new(radii.len());
        let mut triangles = Vec::new();
        for triangle in topology.triangles() {
            let Some(thin_point) = triangle.into_iter().find(|&point| is_thin(point)) else {
                continue;
            };
            triangles.push((triangle, thin_point));
            for point in triangle {
                if point != thin_point && is_thin(point) {
                    sets.join(thin_point, point);
                }
            }
        }

        let mut by_root: Vec<(u32, Region)> = Vec::new();
        let mut index_of_root = vec![u32::MAX; radii.len()];
        for &(triangle, thin_point) in &triangles {
            let root = sets.find(thin_point);
            let index = &mut index_of_root[root as usize];
            if *index == u32::MAX {
                *index = by_root.len() as u32;
                by_root.push((root, Region::default()));
            }
            let (_, region) = &mut by_root[*index as usize];
            let vector = area_vector(topology.corners(triangle)) / 2.0;
            let area = vector.length();
            region.touched_area += area;
            if triangle.into_iter().all(is_thin) {
                region.thin_area += area;
                region.normal += vector;
                region.weighted_radii += radii[thin_point as usize] * area;
            }
        }
        let points: Vec<u32> = (0..radii.len() as u32)
            .filter(|&point| is_thin(point))
            .collect();
        for &point in &points {
            let index = index_of_root[sets.find(point) as usize];
            if let Some((_, region)) = by_root.get_mut(index as usize) {
                let position = topology.position(point);
                let [min, max] = region.bounds.unwrap_or([position; 2]);
                region.bounds = Some([min.min(position), max.max(position)]);
                region.vertex_normals += curvatures[point as usize].normal.length();
            }
        }
        Self {
            points,
            sets,
            triangles,
            by_root,
        }
    }

    /// The strand's size for each region that is a strand or a link of one, keyed by the region's
    /// root.
    fn strand_sizes(&mut self, topology: &Topology) -> HashMap<u32, f32> {
        let mut sizes = HashMap::default();
        let mut links = Vec::new();
        for &(root, ref region) in &self.by_root {
            if region.is_strand() {
                sizes.insert(root, region.thin_area.sqrt());
            } else if let Some(link) = region.as_link(root) {
                links.push(link);
            }
        }
        if !links.is_empty() {
            let mut links = Links::new(links);
            for &(triangle, thin_point) in &self.triangles {
                if let Some(&size) = sizes.get(&self.sets.find(thin_point)) {
                    links.attach(box_around(topology.corners(triangle), 0.0), size);
                }
            }
            sizes.extend(links.into_strands());
        }
        sizes
    }
}
