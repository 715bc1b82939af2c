//! The pack reader's C interface. `include/cookhouse.h` is generated from this file.

use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CStr, CString, c_char};
use std::path::Path;

use cookhouse_formats::mesh::{Mesh, Tolerance};
use cookhouse_formats::pack::{Artefact, Pack};

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
}

/// An open pack. One thread at a time may use it.
pub struct CookhousePack {
    pack: Pack,
    meshes: Vec<(Mesh, Artefact)>,
    /// What the last reads have lent to the caller.
    cut: (
        CString,
        Vec<CookhouseVertex>,
        Vec<u32>,
        Vec<CookhouseCluster>,
    ),
    mip: ([CString; 2], Vec<u8>),
}

/// A vertex. What its mesh lacks has a default.
#[repr(C)]
pub struct CookhouseVertex {
    /// Metres, right-handed, with +Y up.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// With the bitangent's sign.
    pub tangent: [f32; 4],
    /// Two sets, with the origin at an image's top left.
    pub uvs: [[f32; 2]; 2],
    /// Linear, with opacity.
    pub color: [f32; 4],
}

/// Up to 128 triangles of one material.
#[repr(C)]
pub struct CookhouseCluster {
    /// Where its indices start.
    pub first_index: usize,
    /// Three for each triangle, anticlockwise.
    pub index_count: usize,
    /// Which of a node's materials it wears.
    pub part: u32,
}

/// A mesh at one level of detail. It holds until the pack's next `cookhouse_read_cut`, or until that is closed.
#[repr(C)]
pub struct CookhouseCut {
    /// In UTF-8.
    pub name: *const c_char,
    /// Cluster after cluster.
    pub vertices: *const CookhouseVertex,
    /// Their number.
    pub vertex_count: usize,
    /// Into all of those.
    pub indices: *const u32,
    /// Their number.
    pub index_count: usize,
    /// They meet without cracks.
    pub clusters: *const CookhouseCluster,
    /// Their number.
    pub cluster_count: usize,
}

/// One mip of a texture. It holds until the pack's next `cookhouse_read_mip`, or until that is closed.
#[repr(C)]
pub struct CookhouseMip {
    /// The texture's, in UTF-8.
    pub name: *const c_char,
    /// As `cook inspect` names it.
    pub format: *const c_char,
    /// In pixels.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// 1, or 6 for a cube.
    pub faces: u32,
    /// The texture's number of mips.
    pub levels: u32,
    /// Rows of blocks, face after face.
    pub bytes: *const u8,
    /// Their number.
    pub byte_count: usize,
}

fn text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs `work`, and keeps its error for `cookhouse_error`.
fn noting<T>(work: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Option<T> {
    work().map_err(|why| ERROR.set(text(&why.to_string()))).ok()
}

/// Why this thread's last call has failed. It holds until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_error() -> *const c_char {
    ERROR.with_borrow(|why| why.as_ptr())
}

/// Opens a `.pack` or a `.cooked` file, or returns null.
///
/// # Safety
/// `path` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_open(path: *const c_char) -> Option<Box<CookhousePack>> {
    noting(|| {
        // SAFETY: the caller promises a string.
        let path = (!path.is_null())
            .then(|| unsafe { CStr::from_ptr(path) })
            .ok_or("the path is null")?;
        let pack = Pack::open(Path::new(path.to_str()?), cookhouse_cache::object_path)?;
        Ok(Box::new(CookhousePack {
            meshes: pack.meshes()?,
            pack,
            cut: Default::default(),
            mip: Default::default(),
        }))
    })
}

/// Closes a pack, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_close(pack: Option<Box<CookhousePack>>) {
    drop(pack);
}

/// Its number of meshes.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_mesh_count(pack: Option<&CookhousePack>) -> u32 {
    pack.map_or(0, |own| own.meshes.len() as u32)
}

/// Its number of textures.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_texture_count(pack: Option<&CookhousePack>) -> u32 {
    pack.map_or(0, |own| own.pack.manifest().textures.len() as u32)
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
    let cut = noting(|| {
        let CookhousePack {
            pack, meshes, cut, ..
        } = pack
            .filter(|_| !out.is_null())
            .ok_or("an argument is null")?;
        let missing = || format!("{}: there is no mesh {mesh}", pack.path().display());
        let (header, bytes) = meshes.get(mesh as usize).ok_or_else(missing)?;
        let read = header.cut(
            bytes,
            Tolerance::uniform(metres).refines(Default::default()),
        );
        *cut = (
            text(&pack.manifest().meshes[mesh as usize].name),
            Vec::new(),
            Vec::new(),
            Vec::new(),
        );
        let (name, vertices, indices, clusters) = cut;
        for cluster in read.map_err(|why| why.in_file(bytes.path()))? {
            let first = u32::try_from(vertices.len())?;
            let corners = cluster.triangles.as_flattened();
            clusters.push(CookhouseCluster {
                first_index: indices.len(),
                index_count: corners.len(),
                part: cluster.part,
            });
            indices.extend(corners.iter().map(|&corner| first + u32::from(corner)));
            vertices.extend(
                cluster
                    .lanes
                    .chunks(header.format.lanes())
                    .map(|row| header.format.vertex(row))
                    .map(|own| CookhouseVertex {
                        position: own.position.into(),
                        normal: own.normal.into(),
                        tangent: own.tangent.into(),
                        uvs: own.uvs.map(Into::into),
                        color: own.color.into(),
                    }),
            );
        }
        Ok(CookhouseCut {
            name: name.as_ptr(),
            vertices: vertices.as_ptr(),
            vertex_count: vertices.len(),
            indices: indices.as_ptr(),
            index_count: indices.len(),
            clusters: clusters.as_ptr(),
            cluster_count: clusters.len(),
        })
    });
    // SAFETY: it is not null, and the caller promises the rest.
    cut.map(|cut| unsafe { out.write(cut) }).is_some()
}

/// Reads and verifies a mip, of which level 0 is the largest. Returns whether it has filled `out`.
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
    let mip = noting(|| {
        let CookhousePack { pack, mip, .. } = pack
            .filter(|_| !out.is_null())
            .ok_or("an argument is null")?;
        let missing = || {
            format!(
                "{}: there is no mip {level} of a texture {texture}",
                pack.path().display()
            )
        };
        let name = &pack
            .manifest()
            .textures
            .get(texture as usize)
            .ok_or_else(missing)?
            .name;
        let (header, bytes) = pack.texture(texture)?;
        header.mips.get(level as usize).ok_or_else(missing)?;
        let blocks = header
            .read_mip(&bytes, level)
            .map_err(|why| why.in_file(bytes.path()))?;
        *mip = ([text(name), text(header.shape.format.name())], blocks);
        let [name, format] = mip.0.each_ref().map(|own| own.as_ptr());
        let (width, height) = header.shape.mip_size(level);
        let faces = header.shape.faces;
        let levels = header.mips.len() as u32;
        Ok(CookhouseMip {
            name,
            format,
            width,
            height,
            faces,
            levels,
            bytes: mip.1.as_ptr(),
            byte_count: mip.1.len(),
        })
    });
    // SAFETY: it is not null, and the caller promises the rest.
    mip.map(|mip| unsafe { out.write(mip) }).is_some()
}
