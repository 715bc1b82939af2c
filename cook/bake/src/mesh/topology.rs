//! How a source mesh's triangles connect, judged by their exact positions.

use cookhouse_importers::Mesh;
use cookhouse_math::hash::mix32;
use glam::Vec3;

use super::bounds::join_boxes;
use super::indexing::adapter;
use super::sets::DisjointSets;

/// A component with at least this fraction of its mesh's area is a surface in its own right, and
/// not a leaf or a scrap.
const MAJOR_FRACTION: f32 = 1.0 / 64.0;

/// A mesh's connectivity. A *point* is a position, and is identified by the index of the first
/// source vertex there.
pub(super) struct Topology<'a> {
    pub(super) source: &'a Mesh,
    /// Each vertex's point.
    pub(super) points: Vec<u32>,
    /// Each point's index in `components`.
    component_of_point: Vec<u32>,
    pub(super) components: Vec<Component>,
    /// The edges that only one triangle has: two points, and then that triangle's third.
    pub(super) open_edges: Vec<[u32; 3]>,
    /// The minimum and maximum corners of the triangles' bounding box.
    pub(super) bounds: [Vec3; 2],
}

/// Triangles that are connected through their points.
#[derive(Clone, Copy)]
pub(super) struct Component {
    pub(super) triangles: u32,
    pub(super) open_edges: u32,
    /// The length of all its open edges.
    perimeter: f32,
    pub(super) bounds: [Vec3; 2],
    /// The square root of its area.
    pub(super) size: f32,
    /// Whether it has at least `MAJOR_FRACTION` of the mesh's area.
    pub(super) is_major: bool,
}

impl Component {
    pub(super) fn area(&self) -> f32 {
        self.size * self.size
    }

    /// The length that it would have as a long strip, which is half its perimeter.
    pub(super) fn length(&self) -> f32 {
        self.perimeter / 2.0
    }

    /// The width that it would have as a long strip. It is infinite for a closed component.
    pub(super) fn width(&self) -> f32 {
        self.area() / self.length()
    }
}

impl<'a> Topology<'a> {
    pub(super) fn of(source: &'a Mesh) -> Self {
        Self::of_while(source, |_| ()).0
    }

    /// Like [`Self::of`], and runs `beside` on another thread meanwhile. Of the topology that it is
    /// given, only the points and the triangles are ready.
    pub(super) fn of_while<T: Send>(
        source: &'a Mesh,
        beside: impl FnOnce(&Self) -> T + Send,
    ) -> (Self, T) {
        let mut topology = Self {
            source,
            points: meshopt::generate_position_remap(&adapter(&source.positions)),
            component_of_point: Vec::new(),
            components: Vec::new(),
            open_edges: Vec::new(),
            bounds: [Vec3::ZERO; 2],
        };
        let (result, (found, open_edges)) = rayon::join(
            || beside(&topology),
            || rayon::join(|| topology.find_components(), || topology.find_open_edges()),
        );
        let (mut components, component_of_point) = found;
        for &[from, to, _] in &open_edges {
            let component = &mut components[component_of_point[from as usize] as usize];
            component.open_edges += 1;
            component.perimeter += topology.position(from).distance(topology.position(to));
        }
        if !components.is_empty() {
            topology.bounds = join_boxes(components.iter().map(|component| component.bounds));
        }
        topology.component_of_point = component_of_point;
        topology.components = components;
        topology.open_edges = open_edges;
        (topology, result)
    }

    /// Each triangle's points.
    pub(super) fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let triangles = self.source.indices.as_chunks::<3>().0.iter();
        triangles.map(|&[a, b, c]| {
            [
                self.points[a as usize],
                self.points[b as usize],
                self.points[c as usize],
            ]
        })
    }

    pub(super) fn position(&self, point: u32) -> Vec3 {
        self.source.positions[point as usize].into()
    }

    pub(super) fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        [self.position(a), self.position(b), self.position(c)]
    }

    /// The index of the component of a point that a triangle uses.
    pub(super) fn component_of(&self, point: u32) -> usize {
        self.component_of_point[point as usize] as usize
    }

    /// The longest side of the bounds.
    pub(super) fn extent(&self) -> f32 {
        (self.bounds[1] - self.bounds[0]).max_element()
    }

    /// The area of all triangles.
    pub(super) fn area(&self) -> f32 {
        self.components.iter().map(Component::area).sum()
    }

    fn find_open_edges(&self) -> Vec<[u32; 3]> {
        // Around an inner point each neighbour comes once before it and once after it, so their
        // hashes cancel. That leaves few edges to sort.
        let hash = |point: u32| {
            let mixed = mix32(point);
            mixed ^ mixed >> 13
        };
        let mut balance = vec![0u32; self.points.len()];
        for [a, b, c] in self.triangles() {
            for [point, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
                let sum = &mut balance[point as usize];
                *sum = sum.wrapping_add(hash(next)).wrapping_sub(hash(previous));
            }
        }
        let mut edges = Vec::new();
        for [a, b, c] in self
            .triangles()
            .filter(|&[a, b, c]| a != b && b != c && c != a)
        {
            for edge @ [from, to, _] in [[a, b, c], [b, c, a], [c, a, b]] {
                if balance[from as usize] != 0 && balance[to as usize] != 0 {
                    edges.push(edge);
                }
            }
        }
        let ends = |&[from, to, _]: &[u32; 3]| (from.min(to), from.max(to));
        edges.sort_unstable_by_key(ends);
        edges
            .chunk_by(|a, b| ends(a) == ends(b))
            .filter(|same| same.len() == 1)
            .map(|same| same[0])
            .collect()
    }

    /// Returns the components, and the index of each point's component.
    fn find_components(&self) -> (Vec<Component>, Vec<u32>) {
        let mut sets = DisjointSets::new(self.points.len());
        for [a, b, c] in self.triangles() {
            sets.join(a, b);
            sets.join(a, c);
        }
        let mut numbers = vec![u32::MAX; self.points.len()];
        let mut components: Vec<Component> = Vec::new();
        let mut areas: Vec<f64> = Vec::new();
        for triangle in self.triangles() {
            let [a, b, c] = self.corners(triangle);
            let number = &mut numbers[sets.find(triangle[0]) as usize];
            if *number == u32::MAX {
                *number = components.len() as u32;
                components.push(Component {
                    triangles: 0,
                    open_edges: 0,
                    perimeter: 0.0,
                    bounds: [a; 2],
                    size: 0.0,
                    is_major: false,
                });
                areas.push(0.0);
            }
            let component = &mut components[*number as usize];
            component.triangles += 1;
            component.bounds = [
                component.bounds[0].min(a).min(b).min(c),
                component.bounds[1].max(a).max(b).max(c),
            ];
            areas[*number as usize] += (b - a).as_dvec3().cross((c - a).as_dvec3()).length() / 2.0;
        }
        let total: f64 = areas.iter().sum();
        for (component, area) in components.iter_mut().zip(areas) {
            component.size = area.sqrt() as f32;
            component.is_major = area >= total * f64::from(MAJOR_FRACTION);
        }
        let component_of_point = (0..self.points.len() as u32)
            .map(|point| numbers[sets.find(point) as usize])
            .collect();
        (components, component_of_point)
    }
}
