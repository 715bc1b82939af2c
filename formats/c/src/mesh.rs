//! A mesh's groups, and its pages and cuts on demand.

use std::ffi::c_char;

use cookhouse_formats::mesh::{GroupId, Mesh, Tolerance};
use cookhouse_formats::pack::{Artefact, AssetKind};

use crate::asset::asset_of_kind;
use crate::error::{Fallible, required};
use crate::geometry::CookhouseGeometry;
use crate::library::CookhouseLibrary;
use crate::result::{Arena, new_result};

/// What the library needs to read a mesh's pages.
pub struct CookhouseMeshReader {
    pub(crate) mesh: Mesh,
    pub(crate) bytes: Artefact,
}

/// Clusters that were simplified together, and that are read as one page.
#[repr(C)]
pub struct CookhouseGroup {
    /// The centre of a sphere around the group and all the groups below it.
    pub center: [f32; 3],
    /// That sphere's radius.
    pub radius: f32,
    /// How far the group's simplification lies from the source. Draw the group if that is too far. A
    /// root has `FLT_MAX`.
    pub error: f32,
    /// The round of simplification that formed it. Level 0 has the source's triangles.
    pub level: u32,
    /// The number of clusters in its page.
    pub cluster_count: u32,
    /// The number of triangles in its page.
    pub triangle_count: u32,
    /// Its page has at most this many vertices.
    pub vertex_count: u32,
    /// The earlier groups that hold its simplification. They must be drawn whenever it is.
    pub parents: *const u32,
    /// The length of that array, which is 0 for a root.
    pub parent_count: usize,
}

/// A mesh's header.
#[repr(C)]
pub struct CookhouseMesh {
    /// The asset's name.
    pub name: *const c_char,
    /// The minimum and the maximum corner of the box around it.
    pub bounds: [[f32; 3]; 2],
    /// The number of parts, each of which takes one material.
    pub part_count: u32,
    /// The number of triangles at full detail.
    pub triangle_count: u64,
    /// The groups, in order of decreasing error.
    pub groups: *const CookhouseGroup,
    /// The length of that array.
    pub group_count: usize,
    /// For the library's use.
    reader: Box<CookhouseMeshReader>,
}

/// Reads a mesh's header, and none of its pages. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_open_mesh(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseMesh {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Mesh])?;
        let (mesh, bytes) = library.read(&asset, Mesh::open)?;
        let groups: Vec<_> = mesh.group_ids().map(|id| group(&mesh, id, arena)).collect();
        Ok(CookhouseMesh {
            name: arena.text(asset.name),
            bounds: mesh.bounds.map(Into::into),
            part_count: mesh.parts,
            triangle_count: mesh.triangles(),
            group_count: groups.len(),
            groups: arena.array(groups),
            reader: Box::new(CookhouseMeshReader { mesh, bytes }),
        })
    })
}

fn group(mesh: &Mesh, id: GroupId, arena: &mut Arena) -> CookhouseGroup {
    let group = &mesh.groups[id.index()];
    let parents: Vec<u32> = mesh.parents(id).iter().map(|parent| parent.0).collect();
    CookhouseGroup {
        center: group.center.into(),
        radius: group.radius,
        error: group.error,
        level: group.level,
        cluster_count: group.clusters,
        triangle_count: group.triangles,
        vertex_count: group.vertices,
        parent_count: parents.len(),
        parents: arena.array(parents),
    }
}

/// Reads and verifies the page of one of a mesh's groups. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_mesh_page(
    mesh: Option<&CookhouseMesh>,
    group: u32,
) -> *const CookhouseGeometry {
    new_result(|arena| required(mesh, "mesh")?.reader.read_page(group, arena))
}

/// Reads and verifies the coarsest cut of a mesh that is within `metres` of its source, or with a
/// negative number that source. Its clusters meet without cracks. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_mesh_cut(
    mesh: Option<&CookhouseMesh>,
    metres: f64,
) -> *const CookhouseGeometry {
    new_result(|arena| required(mesh, "mesh")?.reader.read_cut(metres, arena))
}

impl CookhouseMeshReader {
    fn read_page(&self, group: u32, arena: &mut Arena) -> Fallible<CookhouseGeometry> {
        let path = self.bytes.path();
        if group as usize >= self.mesh.groups.len() {
            return Err(format!("{}: the mesh has no group {group}", path.display()).into());
        }
        let page = self.mesh.read_page(&self.bytes, GroupId(group));
        let clusters = page.map_err(|why| why.in_file(path))?;
        CookhouseGeometry::new(&clusters, &self.mesh.format, arena)
    }

    pub(crate) fn read_cut(&self, metres: f64, arena: &mut Arena) -> Fallible<CookhouseGeometry> {
        let refines = Tolerance::uniform(metres).refines(Default::default());
        let cut = self.mesh.cut(&self.bytes, refines);
        let clusters = cut.map_err(|why| why.in_file(self.bytes.path()))?;
        CookhouseGeometry::new(&clusters, &self.mesh.format, arena)
    }
}
