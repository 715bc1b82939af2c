//! What lies on what: markings on a road, labels on a bottle, small things on a wide floor, and the borders that
//! meshes share. It is found among the pieces of one mesh, and among the meshes of one model.

use std::collections::HashMap;
use std::ops::ControlFlow;

use cookhouse_formats::ContentHash;
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::proxy::Branch;
use cookhouse_formats::scene::world_transforms;
use cookhouse_importers::Model;
use glam::{DAffine3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::overlap::{Overlap, area_vector, box_around, search};
use super::topology::Topology;

/// A piece is an overlay if it lies within this share of its size above another.
const OVERLAY_REACH: f32 = 1.0 / 20.0;

/// Surfaces lie on each other only if the cosine between their normals is above this.
const FACING: f32 = 0.7;

/// A piece is tried at up to this many triangles, and is an overlay if a quarter of them lie on something.
const PROBES: u32 = 8;

/// A piece is small beside a mesh that is this many times as long. What it stands on must then be as precise as it.
const SMALL_PIECE_RATIO: f32 = 512.0;

/// A triangle whose box touches this many of an overlay's counts as covered. That bounds the cost for long slivers.
const MOST_TRIES: u32 = 256;

/// Each mesh is compared at its first node, and at further nodes while those add up to no more triangles than this.
const MOST_REPEATED_TRIANGLES: usize = 1 << 19;

/// The ends of edges that lie within one cell of this size, in metres, are the same.
const SHARED_CELL: f32 = 1.0 / 4096.0;

/// Where a mesh touches other surfaces. Points have the numbers of source vertices, and lengths are in its units.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contacts {
    /// The points of overlays, and of the triangles under them.
    pub(super) layers: Vec<Layer>,
    /// The points of triangles that touch a small piece, each with that piece's length.
    pub(super) supports: Vec<(u32, f32)>,
    /// The points of open edges that another mesh has too.
    pub(super) shared: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Layer {
    pub(super) point: u32,
    pub(super) is_above: bool,
    /// Between the two surfaces.
    pub(super) gap: f32,
    /// The square root of the overlay's area.
    pub(super) size: f32,
}

/// Keys hold this form, so it is a hash of everything.
impl std::fmt::Debug for Contacts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self {
            layers,
            supports,
            shared,
        } = self;
        let mut words = vec![layers.len() as u32, supports.len() as u32];
        for &Layer {
            point,
            is_above,
            gap,
            size,
        } in layers
        {
            words.extend([point, is_above.into(), gap.to_bits(), size.to_bits()]);
        }
        words.extend(
            supports
                .iter()
                .flat_map(|&(point, length)| [point, length.to_bits()]),
        );
        words.extend(shared);
        write!(
            formatter,
            "{}",
            ContentHash::of(bytemuck::cast_slice(&words))
        )
    }
}

impl Contacts {
    /// For each of a model's meshes, where it touches the others at the nodes that draw them.
    pub fn between_meshes(model: &Model) -> Vec<Self> {
        let mut contacts = vec![Self::default(); model.meshes.len()];
        let placements = choose_placements(model);
        if placements.len() < 2 {
            return contacts;
        }
        let topologies: Vec<Topology> = model.meshes.par_iter().map(Topology::of).collect();
        // Single precision is enough around the model, however far that is from its origin.
        let to_local = DAffine3::from_translation(-placements[0].1.translation);
        let place = |&(mesh, to_world): &(usize, DAffine3)| {
            Placed::new(mesh, &topologies[mesh], to_local * to_world)
        };
        let placed: Vec<Placed> = placements
            .iter()
            .map(place)
            .filter(|placed| placed.scale > 0.0)
            .collect();
        Scene::new(&placed, Pairs::OfDifferentNodes).find(&mut contacts);
        find_shared_edges(&placed, &mut contacts);
        contacts.iter_mut().for_each(Self::tidy);
        contacts
    }

    /// These, and the contacts between the pieces of the mesh itself.
    pub(super) fn with_those_within(&self, topology: &Topology) -> Self {
        let mut contacts = self.clone();
        if topology.pieces.len() > 1 {
            let placed = [Placed::new(0, topology, DAffine3::IDENTITY)];
            Scene::new(&placed, Pairs::OfDifferentPieces).find(std::slice::from_mut(&mut contacts));
            contacts.tidy();
        }
        contacts
    }

    /// Sorts the lists, and keeps the strictest of the entries for one point.
    fn tidy(&mut self) {
        self.layers
            .sort_by_key(|layer| (layer.point, layer.is_above));
        self.layers.dedup_by(|next, kept| {
            let is_repeat = (next.point, next.is_above) == (kept.point, kept.is_above);
            if is_repeat {
                kept.gap = kept.gap.min(next.gap);
                kept.size = kept.size.max(next.size);
            }
            is_repeat
        });
        self.supports
            .sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.supports.dedup_by_key(|support| support.0);
        self.shared.sort_unstable();
        self.shared.dedup();
    }
}

/// The meshes to compare, each with its map to the model's space.
fn choose_placements(model: &Model) -> Vec<(usize, DAffine3)> {
    let triangles = |mesh: usize| model.meshes[mesh].indices.len() / 3;
    let mut is_placed = vec![false; model.meshes.len()];
    let mut placements = Vec::new();
    let mut repeats = Vec::new();
    for (node, to_world) in model.nodes.iter().zip(world_transforms(&model.nodes)) {
        if let Some(used) = node.mesh.as_ref().filter(|used| used.is_finest()) {
            let is_repeat = std::mem::replace(&mut is_placed[used.mesh as usize], true);
            let list = if is_repeat {
                &mut repeats
            } else {
                &mut placements
            };
            list.push((used.mesh as usize, to_world));
        }
    }
    repeats.sort_by_key(|&(mesh, _)| triangles(mesh));
    let mut repeated = 0;
    for (mesh, to_world) in repeats {
        repeated += triangles(mesh);
        if repeated <= MOST_REPEATED_TRIANGLES {
            placements.push((mesh, to_world));
        }
    }
    placements
}

/// A mesh at one node.
struct Placed<'a> {
    mesh: usize,
    topology: &'a Topology<'a>,
    /// Each source vertex's position there.
    positions: Vec<Vec3>,
    scale: f32,
    is_mirrored: bool,
}

impl<'a> Placed<'a> {
    fn new(mesh: usize, topology: &'a Topology<'a>, transform: DAffine3) -> Self {
        let place = |&position: &[f32; 3]| {
            transform
                .transform_point3(Vec3::from(position).as_dvec3())
                .as_vec3()
        };
        Self {
            mesh,
            topology,
            positions: topology.source.positions.iter().map(place).collect(),
            scale: max_scale(&transform.matrix3) as f32,
            is_mirrored: transform.matrix3.determinant() < 0.0,
        }
    }

    /// Anticlockwise.
    fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        let [b, c] = if self.is_mirrored { [c, b] } else { [b, c] };
        [
            self.positions[a as usize],
            self.positions[b as usize],
            self.positions[c as usize],
        ]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pairs {
    OfDifferentPieces,
    OfDifferentNodes,
}

/// A piece of a placed mesh.
struct Body {
    node: usize,
    size: f32,
    is_major: bool,
    bounds: [Vec3; 2],
}

/// A triangle of a placed mesh.
#[derive(Clone, Copy)]
struct Face {
    body: usize,
    points: [u32; 3],
    corners: [Vec3; 3],
}

/// A ray from the middle of a triangle, against its normal.
struct Probe {
    body: usize,
    start: Vec3,
    normal: Vec3,
    /// The distance to the nearest surface that the triangle lies on.
    gap: Option<f32>,
}

struct Scene<'a> {
    placed: &'a [Placed<'a>],
    pairs: Pairs,
    /// The pieces of one placed mesh after another.
    bodies: Vec<Body>,
    first_bodies: Vec<usize>,
}

impl<'a> Scene<'a> {
    fn new(placed: &'a [Placed<'a>], pairs: Pairs) -> Self {
        let mut scene = Self {
            placed,
            pairs,
            bodies: Vec::new(),
            first_bodies: Vec::new(),
        };
        for (node, mesh) in placed.iter().enumerate() {
            let first = scene.bodies.len();
            scene.first_bodies.push(first);
            for piece in &mesh.topology.pieces {
                let size = piece.size * mesh.scale;
                scene.bodies.push(Body {
                    node,
                    size,
                    is_major: piece.is_major,
                    bounds: [Vec3::MAX, Vec3::MIN],
                });
            }
            for (point, &position) in (0..).zip(&mesh.positions) {
                // A vertex that no triangle uses, or that is not its point's first, has no piece.
                if mesh.topology.piece_of(point) < mesh.topology.pieces.len() {
                    let bounds = &mut scene.bodies[first + mesh.topology.piece_of(point)].bounds;
                    *bounds = [bounds[0].min(position), bounds[1].max(position)];
                }
            }
        }
        scene
    }

    fn for_each_face(&self, mut visit: impl FnMut(Face)) {
        for (mesh, first) in self.placed.iter().zip(&self.first_bodies) {
            for points in mesh.topology.triangles() {
                visit(Face {
                    body: first + mesh.topology.piece_of(points[0]),
                    points,
                    corners: mesh.corners(points),
                });
            }
        }
    }

    fn are_paired(&self, a: usize, b: usize) -> bool {
        match self.pairs {
            Pairs::OfDifferentPieces => a != b,
            Pairs::OfDifferentNodes => self.bodies[a].node != self.bodies[b].node,
        }
    }

    /// Leaves and cards of hair lie on their like by chance, and may sink into them.
    fn can_carry(&self, base: usize, overlay: usize) -> bool {
        let [under, over] = [&self.bodies[base], &self.bodies[overlay]];
        self.are_paired(base, overlay) && (under.is_major || under.size >= over.size * 2.0)
    }

    fn reach(&self, body: usize) -> f32 {
        self.bodies[body].size * OVERLAY_REACH
    }

    /// Adds to the contacts of each mesh.
    fn find(&self, contacts: &mut [Contacts]) {
        self.find_layers(&self.overlay_gaps(), contacts);
        self.find_supports(contacts);
    }

    fn probes(&self) -> Vec<Probe> {
        let pieces = self.placed.iter().flat_map(|mesh| &mesh.topology.pieces);
        let strides: Vec<u32> = pieces
            .map(|piece| piece.triangles.div_ceil(PROBES).max(2) | 1)
            .collect();
        let mut until_next = vec![0; self.bodies.len()];
        let mut probes = Vec::new();
        self.for_each_face(|Face { body, corners, .. }| {
            if until_next[body] > 0 {
                until_next[body] -= 1;
            } else if let Some(normal) = area_vector(corners).try_normalize() {
                probes.push(Probe {
                    body,
                    start: corners.into_iter().sum::<Vec3>() / 3.0,
                    normal,
                    gap: None,
                });
                until_next[body] = strides[body] - 1;
            }
        });
        probes
    }

    /// For each body that is an overlay, the least gap that was found under it.
    fn overlay_gaps(&self) -> Vec<Option<f32>> {
        let mut probes = self.probes();
        let ray_box = |probe: &Probe| {
            let end = probe.start - probe.normal * self.reach(probe.body);
            [probe.start.min(end), probe.start.max(end)]
        };
        let tree = Branch::tree(&probes.iter().map(ray_box).collect::<Vec<_>>());
        self.for_each_face(|face| {
            search(&tree, box_around(face.corners, 0.0), |index| {
                let probe = &mut probes[index];
                if self.can_carry(face.body, probe.body)
                    && let Some(gap) = probe.distance_to(face.corners)
                    && gap <= probe.gap.unwrap_or(self.reach(probe.body))
                {
                    probe.gap = Some(gap);
                }
                ControlFlow::Continue(())
            });
        });

        let mut gaps: Vec<Option<f32>> = vec![None; self.bodies.len()];
        let mut votes = vec![0; self.bodies.len()];
        for probe in probes {
            votes[probe.body] += if probe.gap.is_some() { 3 } else { -1 };
            gaps[probe.body] = probe
                .gap
                .into_iter()
                .chain(gaps[probe.body])
                .reduce(f32::min);
        }
        gaps.into_iter()
            .zip(votes)
            .map(|(gap, votes)| gap.filter(|_| votes >= 0))
            .collect()
    }

    fn find_layers(&self, gaps: &[Option<f32>], contacts: &mut [Contacts]) {
        if gaps.iter().all(Option::is_none) {
            return;
        }
        let mut note = |face: &Face, overlay: usize, gap: f32| {
            let mesh = &self.placed[self.bodies[face.body].node];
            let size = self.bodies[overlay].size / mesh.scale;
            let layer = |point| Layer {
                point,
                is_above: face.body == overlay,
                gap: gap / mesh.scale,
                size,
            };
            contacts[mesh.mesh].layers.extend(face.points.map(layer));
        };
        let mut overlays = Vec::new();
        self.for_each_face(|face| {
            if let Some(gap) = gaps[face.body] {
                note(&face, face.body, gap);
                overlays.push((face, gap));
            }
        });
        let swept_box = |(face, _): &(Face, f32)| {
            let drop = area_vector(face.corners).normalize_or_zero() * self.reach(face.body);
            let [least, most] = box_around(face.corners, 0.0);
            [least.min(least - drop), most.max(most - drop)]
        };
        let tree = Branch::tree(&overlays.iter().map(swept_box).collect::<Vec<_>>());
        self.for_each_face(|base| {
            let Some(normal) = area_vector(base.corners).try_normalize() else {
                return;
            };
            let mut tries = 0;
            let mut cover: Option<(usize, f32)> = None;
            search(&tree, box_around(base.corners, 0.0), |index| {
                let (overlay, gap) = overlays[index];
                tries += 1;
                let is_closer = cover.is_none_or(|(_, least)| gap < least);
                if is_closer
                    && self.can_carry(base.body, overlay.body)
                    && lies_over(
                        overlay.corners,
                        base.corners,
                        normal,
                        self.reach(overlay.body),
                    )
                {
                    cover = Some((overlay.body, gap));
                }
                if tries < MOST_TRIES {
                    return ControlFlow::Continue(());
                }
                if self.can_carry(base.body, overlay.body) {
                    cover.get_or_insert((overlay.body, gap));
                }
                ControlFlow::Break(())
            });
            if let Some((overlay, gap)) = cover {
                note(&base, overlay, gap);
            }
        });
    }

    fn find_supports(&self, contacts: &mut [Contacts]) {
        let length =
            |body: usize| (self.bodies[body].bounds[1] - self.bodies[body].bounds[0]).max_element();
        let extents: Vec<f32> = self
            .placed
            .iter()
            .map(|mesh| mesh.topology.extent() * mesh.scale)
            .collect();
        let widest = extents.iter().copied().fold(0.0, f32::max);
        let is_small = |body: usize, extent: f32| {
            length(body) > 0.0 && length(body) * SMALL_PIECE_RATIO < extent
        };
        let small: Vec<usize> = (0..self.bodies.len())
            .filter(|&body| is_small(body, widest))
            .collect();
        if small.is_empty() {
            return;
        }
        let surroundings = |&body: &usize| {
            let [least, most] = self.bodies[body].bounds;
            [least - length(body), most + length(body)]
        };
        let tree = Branch::tree(&small.iter().map(surroundings).collect::<Vec<_>>());
        self.for_each_face(|face| {
            let node = self.bodies[face.body].node;
            // A small piece has its own precision.
            if is_small(face.body, extents[node]) {
                return;
            }
            let mut shortest = f32::MAX;
            let mut tries = 0;
            search(&tree, box_around(face.corners, 0.0), |index| {
                if self.are_paired(face.body, small[index]) && is_small(small[index], extents[node])
                {
                    shortest = shortest.min(length(small[index]));
                }
                tries += 1;
                if tries < MOST_TRIES {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if shortest < f32::MAX {
                let mesh = &self.placed[node];
                contacts[mesh.mesh]
                    .supports
                    .extend(face.points.map(|point| (point, shortest / mesh.scale)));
            }
        });
    }
}

impl Probe {
    /// How far below its start it meets a triangle that faces its way.
    fn distance_to(&self, corners: [Vec3; 3]) -> Option<f32> {
        let normal = area_vector(corners).try_normalize()?;
        let cosine = normal.dot(self.normal);
        let [a, b, c] = corners.map(|corner| corner - self.start);
        let is_within = [(a, b), (b, c), (c, a)]
            .into_iter()
            .all(|(from, to)| from.cross(to - from).dot(self.normal) >= 0.0);
        if cosine < FACING || !is_within {
            return None;
        }
        // Surfaces that coincide, to the precision of their heights, have no order to keep.
        let noise = (self.start.abs() + a.abs()).dot(normal.abs()) * (2.0 * f32::EPSILON);
        Some(-a.dot(normal) / cosine).filter(|&distance| distance > noise)
    }
}

/// Whether some of `overlay` lies within `reach` above `base`, whose unit normal is `normal`, and faces its way.
fn lies_over(overlay: [Vec3; 3], base: [Vec3; 3], normal: Vec3, reach: f32) -> bool {
    area_vector(overlay).normalize_or_zero().dot(normal) > FACING
        && Overlap::of(overlay, base, normal)
            .corners()
            .any(|(_, height)| height > 0.0 && height <= reach)
}

fn find_shared_edges(placed: &[Placed], contacts: &mut [Contacts]) {
    let cells = |mesh: &Placed, edge: [u32; 3]| {
        let [a, b, inner] = edge.map(|point| {
            (mesh.positions[point as usize] / SHARED_CELL)
                .round()
                .as_i64vec3()
                .to_array()
        });
        ([a.min(b), a.max(b)], inner)
    };
    let mut first_users = HashMap::new();
    for (node, mesh) in placed.iter().enumerate() {
        for &edge in &mesh.topology.open_edges {
            let (ends, inner) = cells(mesh, edge);
            let (other, other_edge) = *first_users.entry(ends).or_insert((node, edge));
            // A copy of the same triangle, such as a leaf's back, does not go on from the edge.
            if other != node && cells(&placed[other], other_edge).1 != inner {
                contacts[mesh.mesh].shared.extend(&edge[..2]);
                contacts[placed[other].mesh].shared.extend(&other_edge[..2]);
            }
        }
    }
}
