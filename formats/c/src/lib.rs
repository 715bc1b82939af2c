//! The pack reader's C interface. `include/cookhouse.h` is generated from this file.

use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CStr, CString, c_char};
use std::path::Path;

use cookhouse_formats::mesh::{Cluster, Mesh, Tolerance, VertexFormat};
use cookhouse_formats::pack::{Artefact, Pack};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// An open pack. One thread at a time may use it.
pub struct CookhousePack {
    pack: Pack,
    meshes: Vec<(Mesh, Artefact)>,
    /// The memory that the last `cookhouse_read_cut` gave pointers into.
    cut: CutStorage,
    /// The memory that the last `cookhouse_read_mip` gave pointers into.
    mip: MipStorage,
}

#[derive(Default)]
struct CutStorage {
    name: CString,
    vertices: Vec<CookhouseVertex>,
    indices: Vec<u32>,
    clusters: Vec<CookhouseCluster>,
}

#[derive(Default)]
struct MipStorage {
    name: CString,
    format: CString,
    bytes: Vec<u8>,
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
    /// The index among a node's materials of the one that it is drawn with.
    pub part: u32,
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

/// One mip of a texture. It stays valid until the pack's next `cookhouse_read_mip`, or until that is closed.
#[repr(C)]
pub struct CookhouseMip {
    /// The texture's name, in UTF-8.
    pub name: *const c_char,
    /// The format, as `cook inspect` names it.
    pub format: *const c_char,
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// 1, or 6 for a cube.
    pub faces: u32,
    /// The texture's number of mips.
    pub levels: u32,
    /// Rows of blocks, face after face.
    pub bytes: *const u8,
    /// The length of that array.
    pub byte_count: usize,
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs `work`, and keeps its error for `cookhouse_error`.
fn record_error<T>(work: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Option<T> {
    work()
        .map_err(|why| LAST_ERROR.set(c_string(&why.to_string())))
        .ok()
}

/// Why this thread's last call has failed. It stays valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_error() -> *const c_char {
    LAST_ERROR.with_borrow(|why| why.as_ptr())
}

/// Opens a `.pack` or a `.cooked` file, or returns null.
///
/// # Safety
/// `path` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_open(path: *const c_char) -> Option<Box<CookhousePack>> {
    record_error(|| {
        if path.is_null() {
            return Err("the path is null".into());
        }
        // SAFETY: the caller promises a string.
        let path = unsafe { CStr::from_ptr(path) };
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
    read: impl FnOnce(&mut CookhousePack) -> Result<T, Box<dyn Error>>,
) -> bool {
    let result = record_error(|| match pack {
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
    fn read_cut(&mut self, index: u32, metres: f64) -> Result<CookhouseCut, Box<dyn Error>> {
        let Some((mesh, bytes)) = self.meshes.get(index as usize) else {
            let path = self.pack.path().display();
            return Err(format!("{path}: there is no mesh {index}").into());
        };
        let refines = Tolerance::uniform(metres).refines(Default::default());
        let clusters = mesh
            .cut(bytes, refines)
            .map_err(|why| why.in_file(bytes.path()))?;
        self.cut = CutStorage {
            name: c_string(&self.pack.manifest().meshes[index as usize].name),
            ..CutStorage::default()
        };
        for cluster in &clusters {
            self.cut.push(cluster, &mesh.format)?;
        }
        Ok(CookhouseCut {
            name: self.cut.name.as_ptr(),
            vertices: self.cut.vertices.as_ptr(),
            vertex_count: self.cut.vertices.len(),
            indices: self.cut.indices.as_ptr(),
            index_count: self.cut.indices.len(),
            clusters: self.cut.clusters.as_ptr(),
            cluster_count: self.cut.clusters.len(),
        })
    }

    fn read_mip(&mut self, index: u32, level: u32) -> Result<CookhouseMip, Box<dyn Error>> {
        let path = self.pack.path().display();
        let missing = || format!("{path}: there is no mip {level} of a texture {index}");
        let textures = &self.pack.manifest().textures;
        let asset = textures.get(index as usize).ok_or_else(missing)?;
        let (texture, bytes) = self.pack.texture(index)?;
        if level as usize >= texture.mips.len() {
            return Err(missing().into());
        }
        let blocks = texture
            .read_mip(&bytes, level)
            .map_err(|why| why.in_file(bytes.path()))?;
        self.mip = MipStorage {
            name: c_string(&asset.name),
            format: c_string(texture.shape.format.name()),
            bytes: blocks,
        };
        let (width, height) = texture.shape.mip_size(level);
        Ok(CookhouseMip {
            name: self.mip.name.as_ptr(),
            format: self.mip.format.as_ptr(),
            width,
            height,
            faces: texture.shape.faces,
            levels: texture.mips.len() as u32,
            bytes: self.mip.bytes.as_ptr(),
            byte_count: self.mip.bytes.len(),
        })
    }
}

impl CutStorage {
    fn push(&mut self, cluster: &Cluster, format: &VertexFormat) -> Result<(), Box<dyn Error>> {
        let first_vertex = u32::try_from(self.vertices.len())?;
        let corners = cluster.triangles.as_flattened();
        self.clusters.push(CookhouseCluster {
            first_index: self.indices.len(),
            index_count: corners.len(),
            part: cluster.part,
        });
        for &corner in corners {
            self.indices.push(first_vertex + u32::from(corner));
        }
        for row in cluster.lanes.chunks(format.lanes()) {
            let vertex = format.vertex(row);
            self.vertices.push(CookhouseVertex {
                position: vertex.position.into(),
                normal: vertex.normal.into(),
                tangent: vertex.tangent.into(),
                uvs: vertex.uvs.map(Into::into),
                color: vertex.color.into(),
            });
        }
        Ok(())
    }
}
