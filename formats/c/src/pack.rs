//! Reads the meshes and textures of one pack by their indices, into memory that the pack owns.

use std::ffi::c_char;
use std::path::Path;

use cookhouse_formats::pack::Pack;

use crate::error::{Fallible, guard, required_text};
use crate::geometry::{CookhouseCluster, CookhouseVertex};
use crate::mesh::CookhouseMeshReader;
use crate::result::Arena;
use crate::texture::{CookhouseMip, CookhouseTextureReader};

/// An open pack. One thread at a time may use it.
pub struct CookhousePack {
    pack: Pack,
    meshes: Vec<CookhouseMeshReader>,
    /// The memory that the last `cookhouse_read_cut` gave pointers into.
    cut: Arena,
    /// The memory that the last `cookhouse_read_mip` gave pointers into.
    mip: Arena,
}

/// A mesh at one level of detail. It stays valid until the pack's next `cookhouse_read_cut`, or until that is closed.
#[repr(C)]
pub struct CookhouseCut {
    /// The mesh's name, in UTF-8.
    pub name: *const c_char,
    /// The vertices, cluster after cluster.
    pub vertices: *const CookhouseVertex,
    /// The length of that array.
    pub vertex_count: usize,
    /// Indices into `vertices`.
    pub indices: *const u32,
    /// The length of that array.
    pub index_count: usize,
    /// The clusters, which meet without cracks.
    pub clusters: *const CookhouseCluster,
    /// The length of that array.
    pub cluster_count: usize,
}

/// Opens a `.pack` or a `.cooked` file, or returns null.
///
/// # Safety
/// `path` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_open(path: *const c_char) -> Option<Box<CookhousePack>> {
    guard(|| {
        // SAFETY: the caller promises a string.
        let path = unsafe { required_text(path, "path") }?;
        let pack = Pack::open(Path::new(path), cookhouse_cache::object_path)?;
        let mut meshes = Vec::new();
        for (mesh, bytes) in pack.meshes()? {
            meshes.push(CookhouseMeshReader { mesh, bytes });
        }
        Ok(Box::new(CookhousePack {
            pack,
            meshes,
            cut: Arena::default(),
            mip: Arena::default(),
        }))
    })
}

/// Closes a pack, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_close(pack: Option<Box<CookhousePack>>) {
    drop(pack);
}

/// Returns the number of meshes.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_mesh_count(pack: Option<&CookhousePack>) -> u32 {
    pack.map_or(0, |open| open.meshes.len() as u32)
}

/// Returns the number of textures.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_texture_count(pack: Option<&CookhousePack>) -> u32 {
    pack.map_or(0, |open| open.pack.manifest().textures.len() as u32)
}

/// Reads and verifies the coarsest cut of a mesh that is within `metres` of its source, or with a negative number
/// that source. Returns whether it has filled `out`.
///
/// # Safety
/// `out` can be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_read_cut(
    pack: Option<&mut CookhousePack>,
    mesh: u32,
    metres: f64,
    out: *mut CookhouseCut,
) -> bool {
    // SAFETY: the caller promises that `out` can be written to.
    unsafe { fill(pack, out, |pack| pack.read_cut(mesh, metres)) }
}

/// Reads and verifies a mip, of which level 0 is the largest. Returns whether it has filled `out`.
/// That stays valid until the pack's next `cookhouse_read_mip`, or until the pack is closed.
///
/// # Safety
/// `out` can be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_read_mip(
    pack: Option<&mut CookhousePack>,
    texture: u32,
    level: u32,
    out: *mut CookhouseMip,
) -> bool {
    // SAFETY: the caller promises that `out` can be written to.
    unsafe { fill(pack, out, |pack| pack.read_mip(texture, level)) }
}

/// Writes the result of `read` to `out`, and returns whether there was one.
///
/// # Safety
/// `out` is null or can be written to.
unsafe fn fill<T>(
    pack: Option<&mut CookhousePack>,
    out: *mut T,
    read: impl FnOnce(&mut CookhousePack) -> Fallible<T>,
) -> bool {
    let result = guard(|| match pack {
        Some(pack) if !out.is_null() => read(pack),
        _ => Err("an argument is null".into()),
    });
    let Some(value) = result else {
        return false;
    };
    // SAFETY: `out` is not null, and the caller promises the rest.
    unsafe { out.write(value) };
    true
}

impl CookhousePack {
    fn read_cut(&mut self, index: u32, metres: f64) -> Fallible<CookhouseCut> {
        let Some(reader) = self.meshes.get(index as usize) else {
            let path = self.pack.path().display();
            return Err(format!("{path}: there is no mesh {index}").into());
        };
        let mut arena = Arena::default();
        let geometry = reader.read_cut(metres, &mut arena)?;
        let name = arena.text(&self.pack.manifest().meshes[index as usize].name);
        self.cut = arena;
        Ok(CookhouseCut {
            name,
            vertices: geometry.vertices,
            vertex_count: geometry.vertex_count,
            indices: geometry.indices,
            index_count: geometry.index_count,
            clusters: geometry.clusters,
            cluster_count: geometry.cluster_count,
        })
    }

    fn read_mip(&mut self, index: u32, level: u32) -> Fallible<CookhouseMip> {
        let Some(asset) = self.pack.manifest().textures.get(index as usize) else {
            let path = self.pack.path().display();
            return Err(format!("{path}: there is no mip {level} of a texture {index}").into());
        };
        let (texture, bytes) = self.pack.texture(index)?;
        let reader = CookhouseTextureReader {
            name: asset.name.clone(),
            texture,
            bytes,
        };
        let mut arena = Arena::default();
        let mip = reader.read_mip(level, &mut arena)?;
        self.mip = arena;
        Ok(mip)
    }
}
