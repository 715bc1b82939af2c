//! Fits rectangular area lights to emissive triangles.

use std::collections::{BTreeMap, HashMap};

use glam::{Mat3, Vec2, Vec3};

/// A rectangular area light that emits along its local +Z axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Panel {
    /// The position of the rectangle's centre.
    pub center: Vec3,
    /// The rectangle's local X, Y and Z axes, as unit vectors.
    pub axes: Mat3,
    /// The rectangle's extent along its local X and Y axes.
    pub size: Vec2,
    /// The luminance at which the panel emits the same total light as its triangles.
    pub nits: Vec3,
}

/// A panel is split while its triangles cover less than this fraction of it. A single triangle
/// covers half of its panel, so it is never split.
const MIN_FILL: f32 = 0.45;

/// About this many edges of a convex hull are tried as a rectangle's direction, at most.
const MAX_DIRECTIONS: usize = 256;

/// A triangle that emits light from its front face.
#[derive(Clone, Copy, Debug)]
pub struct EmissiveTriangle {
    /// The corners, which run anticlockwise when seen from the front.
    pub corners: [Vec3; 3],
    /// The emitted luminance of each colour channel.
    pub nits: Vec3,
}

impl EmissiveTriangle {
    /// Returns the normal, scaled to the triangle's area.
    fn area_vector(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a) / 2.0
    }

    fn area(&self) -> f32 {
        self.area_vector().length()
    }

    /// Returns the part of the triangle that is in front of a plane, as triangles.
    fn clip(&self, origin: Vec3, normal: Vec3) -> Vec<Self> {
        let [a, b, c] = self.corners;
        let mut polygon = Vec::new();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let from_height = (from - origin).dot(normal);
            let to_height = (to - origin).dot(normal);
            if from_height > 0.0 {
                polygon.push(from);
            }
            if (from_height > 0.0) != (to_height > 0.0) {
                polygon.push(from.lerp(to, from_height / (from_height - to_height)));
            }
        }
        (2..polygon.len())
            .map(|last| Self {
                corners: [polygon[0], polygon[last - 1], polygon[last]],
                nits: self.nits,
            })
            .collect()
    }
}

/// A panel and the triangles that it approximates.
struct Cluster {
    panel: Panel,
    triangles: Vec<EmissiveTriangle>,
}

impl Cluster {
    fn new(triangles: Vec<EmissiveTriangle>) -> Option<Self> {
        let panel = fit_panel(&triangles)?;
        Some(Self { panel, triangles })
    }

    /// Returns 0 for a panel that is full enough. Otherwise large, bright panels come first.
    fn split_priority(&self) -> f32 {
        let panel_area = self.panel.size.element_product();
        let covered_area: f32 = self.triangles.iter().map(EmissiveTriangle::area).sum();
        if covered_area < MIN_FILL * panel_area {
            self.panel.nits.element_sum() * panel_area * self.panel.size.length()
        } else {
            0.0
        }
    }

    /// Cuts the triangles in two across the panel's longer side.
    fn halves(&self) -> [Vec<EmissiveTriangle>; 2] {
        let long_axis = self.panel.axes.col(self.panel.size.max_position());
        [long_axis, -long_axis].map(|normal| {
            self.triangles
                .iter()
                .flat_map(|triangle| triangle.clip(self.panel.center, normal))
                .collect()
        })
    }
}

/// Fits rectangular area lights to emissive triangles.
///
/// Each connected component gets a panel for each of up to six directions. If that makes more than
/// `max_panels`, all triangles are treated as one component. Panels that are mostly empty are then
/// halved until there are `max_panels`, the large and bright ones first.
pub fn fit_panels(triangles: &[EmissiveTriangle], max_panels: usize) -> Vec<Panel> {
    let emissive: Vec<EmissiveTriangle> = triangles
        .iter()
        .copied()
        .filter(|triangle| {
            triangle.nits.max_element() > 0.0 && triangle.area_vector().try_normalize().is_some()
        })
        .collect();
    let mut clusters: Vec<Cluster> = connected_components(&emissive)
        .into_iter()
        .flat_map(group_by_direction)
        .filter_map(Cluster::new)
        .collect();
    if clusters.len() > max_panels {
        clusters = group_by_direction(emissive)
            .into_iter()
            .filter_map(Cluster::new)
            .collect();
    }
    for _ in clusters.len()..max_panels {
        let priorities = clusters.iter().map(Cluster::split_priority).enumerate();
        let most_urgent = priorities
            .filter(|&(_, priority)| priority > 0.0)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = most_urgent else { break };
        let halves = clusters.remove(index).halves();
        clusters.extend(halves.into_iter().filter_map(Cluster::new));
    }
    clusters.into_iter().map(|cluster| cluster.panel).collect()
}

/// Groups the triangles that share corners, by union-find.
fn connected_components(triangles: &[EmissiveTriangle]) -> Vec<Vec<EmissiveTriangle>> {
    fn find_root(parents: &mut [usize], mut index: usize) -> usize {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    }
    let mut parents = Vec::from_iter(0..triangles.len());
    let mut first_triangle_at = HashMap::new();
    for (index, triangle) in triangles.iter().enumerate() {
        for corner in triangle.corners {
            let key = corner.to_array().map(f32::to_bits);
            let neighbor = *first_triangle_at.entry(key).or_insert(index);
            let root = find_root(&mut parents, index);
            let neighbor_root = find_root(&mut parents, neighbor);
            parents[root] = neighbor_root;
        }
    }
    let mut components = BTreeMap::<_, Vec<_>>::new();
    for (index, &triangle) in triangles.iter().enumerate() {
        let root = find_root(&mut parents, index);
        components.entry(root).or_default().push(triangle);
    }
    components.into_values().collect()
}

/// Groups triangles by which face of a cube their normals point to. The cube is aligned with the
/// largest triangle.
fn group_by_direction(triangles: Vec<EmissiveTriangle>) -> [Vec<EmissiveTriangle>; 6] {
    let largest_area = |project: &dyn Fn(Vec3) -> Vec3| {
        triangles
            .iter()
            .map(|triangle| project(triangle.area_vector()))
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap_or(Vec3::Z)
    };
    let z = largest_area(&|area| area).normalize();
    let across = largest_area(&|area| area.reject_from_normalized(z))
        .normalize_or_zero()
        .reject_from_normalized(z);
    let x = across.normalize_or(z.any_orthonormal_vector());
    let to_cube = Mat3::from_cols(x, z.cross(x), z).transpose();
    let mut groups: [Vec<EmissiveTriangle>; 6] = Default::default();
    for triangle in triangles {
        let facing = to_cube * triangle.area_vector();
        let axis = facing.abs().max_position();
        groups[2 * axis + usize::from(facing[axis] < 0.0)].push(triangle);
    }
    groups
}

/// Fits the smallest panel that covers the triangles. It lies just in front of them all, so that
/// none shadows it.
fn fit_panel(triangles: &[EmissiveTriangle]) -> Option<Panel> {
    let total_area: Vec3 = triangles.iter().map(EmissiveTriangle::area_vector).sum();
    let normal = total_area.try_normalize()?;
    let (x, y) = normal.any_orthonormal_pair();
    let corners = || triangles.iter().flat_map(|triangle| triangle.corners);
    let projected = corners().map(|corner| Vec2::new(corner.dot(x), corner.dot(y)));
    let Rectangle {
        direction,
        center,
        size,
    } = smallest_rectangle(&convex_hull(projected.collect()))?;
    let tangent = x * direction.x + y * direction.y;
    let axes = Mat3::from_cols(tangent, normal.cross(tangent), normal);
    let front = corners()
        .map(|corner| corner.dot(normal))
        .fold(f32::MIN, f32::max);
    let intensity: Vec3 = triangles
        .iter()
        .map(|triangle| triangle.nits * triangle.area())
        .sum();
    let nits = intensity / size.element_product();
    nits.is_finite().then_some(Panel {
        // The small offset keeps the panel in front of the foremost corner.
        center: axes * center.extend(front + 1e-4 * size.min_element()),
        axes,
        size,
        nits,
    })
}

/// A rotated rectangle. Its centre and size are in the frame whose X axis is `direction`.
struct Rectangle {
    direction: Vec2,
    center: Vec2,
    size: Vec2,
}

/// The rectangle of least area has a side along the convex hull (Freeman and Shapira, 1975).
fn smallest_rectangle(hull: &[Vec2]) -> Option<Rectangle> {
    let bounds_along = |direction: Vec2| {
        let rotated = || {
            hull.iter()
                .map(|point| Vec2::new(point.dot(direction), point.dot(direction.perp())))
        };
        let min = rotated().fold(Vec2::MAX, Vec2::min);
        let max = rotated().fold(Vec2::MIN, Vec2::max);
        Rectangle {
            direction,
            center: min.midpoint(max),
            size: max - min,
        }
    };
    let edges = hull.iter().zip(hull.iter().cycle().skip(1));
    edges
        .step_by(hull.len() / MAX_DIRECTIONS + 1)
        .filter_map(|(from, to)| (to - from).try_normalize())
        .map(bounds_along)
        .min_by(|a, b| {
            a.size
                .element_product()
                .total_cmp(&b.size.element_product())
        })
}

/// Finds the convex hull by Andrew's monotone chain.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
