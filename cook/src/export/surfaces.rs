//! A cut of every instance, in world space and gathered by material.

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::FileError;
use cookhouse_formats::animation::{self, Deformable, Rig};
use cookhouse_formats::mesh::{Mesh, Tolerance, max_scale};
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::{Material, MeshUse, Node, Scene, world_transforms};
use glam::{DAffine3, Vec2, Vec3, Vec4};

/// The triangles that wear one material.
pub(super) struct Surface<'a> {
    pub(super) material: &'a Material,
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Vec<Vec3>,
    /// Empty if no mesh in the surface has any.
    pub(super) uvs: Vec<Vec2>,
    /// Empty if no mesh in the surface has any.
    pub(super) colors: Vec<Vec4>,
    pub(super) triangles: Vec<[u32; 3]>,
}

pub(super) struct Instances<'a> {
    scene: &'a Scene,
    meshes: Vec<(Mesh, Artefact)>,
    /// Empty in the default pose, which `meshes` already have.
    deformables: Vec<Deformable>,
    to_world: Vec<DAffine3>,
    /// Each mesh, with its node.
    placed: Vec<(usize, &'a MeshUse)>,
}

/// One instance's triangles.
#[derive(Default)]
struct Piece {
    shape: animation::Surface,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
    /// The part of each triangle.
    parts: Vec<u32>,
}

impl<'a> Instances<'a> {
    /// `posed` replaces the scene's nodes.
    pub(super) fn of(pack: &'a Pack, posed: Option<&'a [Node]>) -> Result<Self, FileError> {
        let scene = &pack.manifest().scene;
        let nodes = posed.unwrap_or(&scene.nodes);
        let placed = nodes
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some((index, node.mesh.as_ref()?)))
            .collect();
        let deformables = if posed.is_some() {
            pack.deformables()?
        } else {
            Vec::new()
        };
        Ok(Self {
            scene,
            meshes: pack.meshes()?,
            deformables,
            to_world: world_transforms(nodes),
            placed,
        })
    }

    fn deformable(&self, used: &MeshUse) -> Option<&Deformable> {
        self.deformables.get(used.deform.as_ref()?.mesh as usize)
    }

    /// Of authored levels: the one that an eye sees, or else the finest.
    fn shown(&self, tolerance: Tolerance) -> impl Iterator<Item = (usize, &'a MeshUse)> {
        self.placed
            .iter()
            .copied()
            .filter(move |&(node, used)| match used.lod {
                Some(range) if tolerance.per_metre > 0.0 => range.contains(
                    self.to_world[node]
                        .transform_point3(range.center.into())
                        .distance(tolerance.eye),
                ),
                _ => used.is_finest(),
            })
    }

    /// The matrices of a mesh's skin; none without one.
    fn joints(&self, node: usize, used: &MeshUse) -> Vec<DAffine3> {
        let skinned = used
            .deform
            .as_ref()
            .and_then(|deform| deform.skin)
            .zip(Rig::holding(&self.scene.rigs, node as u32));
        skinned.map_or(Vec::new(), |(skin, rig)| {
            self.scene.skins[skin as usize].matrices(&self.to_world[rig.nodes.start as usize..])
        })
    }

    /// Every vertex of a mesh that deforms, posed in the world, and the error that its own space allows.
    fn pose(
        &self,
        node: usize,
        used: &MeshUse,
        mesh: &Deformable,
        tolerance: Tolerance,
    ) -> (animation::Surface, f64) {
        let mut shape = mesh.surface.clone();
        let mut joints = self.joints(node, used);
        shape.deform(
            &mesh.deformation,
            used.deform.as_ref().map_or(&[], |deform| &deform.weights),
            &joints,
        );
        if joints.is_empty() {
            shape.carry(|_| self.to_world[node]);
            joints.push(self.to_world[node]);
        }
        let scale = joints
            .iter()
            .map(|joint| max_scale(&joint.matrix3))
            .fold(f64::MIN_POSITIVE, f64::max);
        let distances = shape
            .positions
            .iter()
            .map(|position| tolerance.eye.distance(position.as_dvec3()));
        let allowed = tolerance.metres + tolerance.per_metre * distances.fold(f64::MAX, f64::min);
        (shape, allowed / scale)
    }

    pub(super) fn triangles(&self, tolerance: Tolerance) -> u64 {
        let count = |(node, used): (usize, &MeshUse)| match self.deformable(used) {
            Some(mesh) => mesh
                .level_within(self.pose(node, used, mesh, tolerance).1)
                .0
                .len() as u64,
            None => self.meshes[used.mesh as usize]
                .0
                .triangles_in_cut(tolerance.refines(self.to_world[node])),
        };
        self.shown(tolerance).map(count).sum()
    }

    /// The least uniform error whose cut has at most `most` triangles.
    pub(super) fn finest_within(&self, most: u64) -> Tolerance {
        if self.triangles(Tolerance::FULL) <= most {
            return Tolerance::FULL;
        }
        // Positive floats sort as their bits do, so this bisection is exact.
        let mut low = 0;
        let mut high = f64::MAX.to_bits();
        while low < high {
            let middle = low.midpoint(high);
            if self.triangles(Tolerance::uniform(f64::from_bits(middle))) <= most {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Tolerance::uniform(f64::from_bits(high))
    }

    pub(super) fn surfaces(&self, tolerance: Tolerance) -> Result<Vec<Surface<'a>>, FileError> {
        let mut surfaces: BTreeMap<u32, Surface> = BTreeMap::new();
        for (node, used) in self.shown(tolerance) {
            let piece = self
                .posed(node, used, tolerance)
                .map_or_else(|| self.cut(node, used, tolerance), Ok)?;
            let mut numbers = HashMap::new();
            for (triangle, &part) in piece.shape.triangles.iter().zip(&piece.parts) {
                let material = used.materials[part as usize];
                let surface = surfaces
                    .entry(material)
                    .or_insert_with(|| Surface::new(&self.scene.materials[material as usize]));
                if surface.material.flat_shaded {
                    surface.add_flat(&piece, *triangle);
                    continue;
                }
                let number = |vertex| {
                    *numbers
                        .entry((material, vertex))
                        .or_insert_with(|| surface.add(&piece, vertex as usize))
                };
                let corners = triangle.map(number);
                surface.triangles.push(corners);
            }
        }
        Ok(surfaces.into_values().map(Surface::padded).collect())
    }

    fn posed(&self, node: usize, used: &MeshUse, tolerance: Tolerance) -> Option<Piece> {
        let mesh = self.deformable(used)?;
        let (mut shape, allowed) = self.pose(node, used, mesh, tolerance);
        let (range, parts) = mesh.level_within(allowed);
        shape.triangles = shape.triangles[range].to_vec();
        let parts = (0..)
            .zip(parts)
            .flat_map(|(part, &count)| std::iter::repeat_n(part, count as usize));
        Some(Piece {
            shape,
            uvs: mesh.uvs.clone(),
            colors: mesh.colors.clone(),
            parts: parts.collect(),
        })
    }

    fn cut(&self, node: usize, used: &MeshUse, tolerance: Tolerance) -> Result<Piece, FileError> {
        let (mesh, bytes) = &self.meshes[used.mesh as usize];
        let to_world = self.to_world[node];
        let clusters = mesh
            .cut(bytes, tolerance.refines(to_world))
            .map_err(|cause| cause.in_file(bytes.path()))?;
        // Clusters repeat the vertices on their borders; the export joins them again.
        let mut piece = Piece::default();
        let mut joined = HashMap::new();
        for cluster in &clusters {
            let join = |row| {
                *joined.entry(row).or_insert_with(|| {
                    let vertex = mesh.format.vertex(row);
                    piece.shape.positions.push(vertex.position);
                    piece.shape.normals.push(vertex.normal);
                    piece
                        .uvs
                        .extend((mesh.format.uv_sets > 0).then_some(vertex.uvs[0]));
                    piece
                        .colors
                        .extend(mesh.format.colors.then_some(vertex.color));
                    piece.shape.positions.len() as u32 - 1
                })
            };
            let numbers: Vec<u32> = cluster
                .lanes
                .chunks_exact(mesh.format.lanes())
                .map(join)
                .collect();
            piece.shape.triangles.extend(
                cluster
                    .triangles
                    .iter()
                    .map(|t| t.map(|corner| numbers[usize::from(corner)])),
            );
            piece
                .parts
                .resize(piece.shape.triangles.len(), cluster.part);
        }
        piece.shape.carry(|_| to_world);
        Ok(piece)
    }
}

impl<'a> Surface<'a> {
    fn new(material: &'a Material) -> Self {
        let (positions, normals, uvs, colors, triangles) = Default::default();
        Self {
            material,
            positions,
            normals,
            uvs,
            colors,
            triangles,
        }
    }

    fn add(&mut self, piece: &Piece, vertex: usize) -> u32 {
        let number = self.positions.len();
        self.positions.push(piece.shape.positions[vertex]);
        self.normals
            .push(piece.shape.normals[vertex].normalize_or(Vec3::Y));
        if let Some(&uv) = piece.uvs.get(vertex) {
            self.uvs.resize(number, Vec2::ZERO);
            self.uvs.push(uv);
        }
        if let Some(&color) = piece
            .colors
            .get(vertex)
            .filter(|_| !self.material.ignores_vertex_colors)
        {
            self.colors.resize(number, Vec4::ONE);
            self.colors.push(color);
        }
        number as u32
    }

    /// Adds a triangle with vertices of its own, which have the normal of its plane.
    fn add_flat(&mut self, piece: &Piece, triangle: [u32; 3]) {
        let corners = triangle.map(|vertex| self.add(piece, vertex as usize));
        let [a, b, c] = corners.map(|corner| self.positions[corner as usize].as_dvec3());
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            self.normals[corners[0] as usize..].fill(normal.as_vec3());
        }
        self.triangles.push(corners);
    }

    /// Gives every vertex the attributes that any has.
    fn padded(mut self) -> Self {
        let length = |present: bool| if present { self.positions.len() } else { 0 };
        self.uvs.resize(length(!self.uvs.is_empty()), Vec2::ZERO);
        self.colors
            .resize(length(!self.colors.is_empty()), Vec4::ONE);
        self
    }
}
