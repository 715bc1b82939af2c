//! Collision shapes.

use std::ffi::c_char;

use cookhouse_formats::pack::AssetKind;
use cookhouse_formats::shape::Shape;

use crate::asset::asset_of_kind;
use crate::error::required;
use crate::library::CookhouseLibrary;
use crate::result::new_result;

/// A collision shape.
#[repr(C)]
pub struct CookhouseShape {
    /// `mesh`, `convex`, `compound`, `box`, `sphere` or `capsule`.
    pub kind: *const c_char,
    /// Where Jolt's origin lies in the body's space.
    pub origin: [f64; 3],
    /// The number of convex hulls, or 0 for a mesh.
    pub piece_count: u32,
    /// The total volume of the hulls in cubic metres, or 0 for a mesh.
    pub volume: f32,
    /// The number of triangles in a mesh, or 0 for other kinds.
    pub triangle_count: u32,
    /// The state that Jolt has saved. Only the same build of Jolt can restore it.
    pub bytes: *const u8,
    /// The length of that array.
    pub byte_count: usize,
}

/// Reads and verifies a collision shape. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_shape(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseShape {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Shape])?;
        let (shape, bytes) = library.read(&asset, Shape::open)?;
        let state = shape
            .read_state(&bytes)
            .map_err(|why| why.in_file(bytes.path()))?;
        Ok(CookhouseShape {
            kind: arena.text(shape.info.kind.name()),
            origin: shape.info.origin.into(),
            piece_count: shape.info.pieces,
            volume: shape.info.volume,
            triangle_count: shape.info.triangles,
            byte_count: state.len(),
            bytes: arena.array(state),
        })
    })
}
