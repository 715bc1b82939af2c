//! A cut of every instance, in world space and gathered by material.

use std::collections::{BTreeMap, HashMap};

use cookhouse_formats::FileError;
use cookhouse_formats::mesh::{Mesh, Tolerance};
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::{Material, MeshUse, world_transforms};
use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};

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
    materials: &'a [Material],
    meshes: Vec<(Mesh, Artefact)>,
    placed: Vec<(&'a MeshUse, DAffine3)>,
}

impl<'a> Instances<'a> {
    pub(super) fn of(pack: &'a Pack) -> Result<Self, FileError> {
        let scene = &pack.manifest().scene;
        let nodes = scene.nodes.iter().zip(world_transforms(&scene.nodes));
        let placed = nodes.filter_map(|(node, to_world)| Some((node.mesh.as_ref()?, to_world))).collect();
        Ok(Self { materials: &scene.materials, meshes: pack.meshes()?, placed })
    }

    pub(super) fn triangles(&self, tolerance: Tolerance) -> u64 {
        let count = |&(used, to_world): &(&MeshUse, _)| {
            self.meshes[used.mesh as usize].0.triangles_in_cut(tolerance.refines(to_world))
        };
        self.placed.iter().map(count).sum()
    }

    /// The least uniform error whose cut has at most `most` triangles.
    pub(super) fn finest_within(&self, most: u64) -> Tolerance {
        if self.triangles(Tolerance::FULL) <= most {
            return Tolerance::FULL;
        }
        // Positive floats sort as their bits do, so this bisection is exact.
        let (mut low, mut high) = (0, f64::MAX.to_bits());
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
        for &(used, to_world) in &self.placed {
            let (mesh, bytes) = &self.meshes[used.mesh as usize];
            let clusters = mesh.cut(bytes, tolerance.refines(to_world)).map_err(|cause| cause.in_file(bytes.path()))?;
            let mirrored = to_world.matrix3.determinant() < 0.0;
            let to_normal = cofactors(&to_world.matrix3) * if mirrored { -1.0 } else { 1.0 };
            // Clusters repeat the vertices on their borders; the export joins them again.
            let mut joined: HashMap<(u32, &[i32]), u32> = HashMap::new();
            for cluster in &clusters {
                let material = used.materials[cluster.part as usize];
                let surface =
                    surfaces.entry(material).or_insert_with(|| Surface::new(&self.materials[material as usize]));
                let join = |row| {
                    *joined.entry((material, row)).or_insert_with(|| surface.add(mesh, row, &to_world, &to_normal))
                };
                let numbers: Vec<u32> = cluster.lanes.chunks_exact(mesh.format.lanes()).map(join).collect();
                let wind = |&[a, b, c]: &[u8; 3]| if mirrored { [a, c, b] } else { [a, b, c] };
                surface
                    .triangles
                    .extend(cluster.triangles.iter().map(|t| wind(t).map(|corner| numbers[usize::from(corner)])));
            }
        }
        Ok(surfaces.into_values().map(Surface::padded).collect())
    }
}

/// The inverse transpose times the determinant, which exists even when a scale is zero.
fn cofactors(m: &DMat3) -> DMat3 {
    DMat3::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis))
}

impl<'a> Surface<'a> {
    fn new(material: &'a Material) -> Self {
        let (positions, normals, uvs, colors, triangles) = Default::default();
        Self { material, positions, normals, uvs, colors, triangles }
    }

    fn add(&mut self, mesh: &Mesh, row: &[i32], to_world: &DAffine3, to_normal: &DMat3) -> u32 {
        let (vertex, number) = (mesh.format.vertex(row), self.positions.len());
        self.positions.push(to_world.transform_point3(vertex.position.as_dvec3()).as_vec3());
        self.normals.push((*to_normal * vertex.normal.as_dvec3()).normalize_or(glam::DVec3::Y).as_vec3());
        if mesh.format.uv_sets > 0 {
            self.uvs.resize(number, Vec2::ZERO);
            self.uvs.push(vertex.uvs[0]);
        }
        if mesh.format.colors {
            self.colors.resize(number, Vec4::ONE);
            self.colors.push(vertex.color);
        }
        number as u32
    }

    /// Gives every vertex the attributes that any has.
    fn padded(mut self) -> Self {
        let length = |present: bool| if present { self.positions.len() } else { 0 };
        self.uvs.resize(length(!self.uvs.is_empty()), Vec2::ZERO);
        self.colors.resize(length(!self.colors.is_empty()), Vec4::ONE);
        self
    }
}
