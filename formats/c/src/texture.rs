//! A texture's description, and its mips on demand.

use std::ffi::c_char;

use cookhouse_formats::pack::{Artefact, AssetKind};
use cookhouse_formats::texture::Texture;

use crate::asset::asset_of_kind;
use crate::error::{Fallible, required};
use crate::library::CookhouseLibrary;
use crate::result::{Arena, new_result};

/// What the library needs to read a texture's mips.
pub struct CookhouseTextureReader {
    pub(crate) name: String,
    pub(crate) texture: Texture,
    pub(crate) bytes: Artefact,
}

/// A texture's header.
#[repr(C)]
pub struct CookhouseTexture {
    /// The asset's name.
    pub name: *const c_char,
    /// The format, as `cook inspect` names it.
    pub format: *const c_char,
    /// The width of the largest mip in pixels.
    pub width: u32,
    /// The height of the largest mip in pixels.
    pub height: u32,
    /// 1, or 6 for a cube.
    pub faces: u32,
    /// The number of mips.
    pub levels: u32,
    /// A block's side in pixels, which is 1 if the format is not compressed.
    pub block_side: u32,
    /// A block's size in bytes.
    pub block_bytes: u32,
    /// For the library's use.
    reader: Box<CookhouseTextureReader>,
}

/// One mip of a texture.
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

/// Reads a texture's header, and none of its mips. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_open_texture(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseTexture {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Texture])?;
        let (texture, bytes) = library.read(&asset, Texture::open)?;
        let shape = texture.shape;
        let (block_side, block_bytes) = shape.format.block();
        Ok(CookhouseTexture {
            name: arena.text(asset.name),
            format: arena.text(shape.format.name()),
            width: shape.width,
            height: shape.height,
            faces: shape.faces,
            levels: texture.mips.len() as u32,
            block_side,
            block_bytes,
            reader: Box::new(CookhouseTextureReader {
                name: asset.name.into(),
                texture,
                bytes,
            }),
        })
    })
}

/// Reads and verifies a mip, of which level 0 is the largest. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_texture_mip(
    texture: Option<&CookhouseTexture>,
    level: u32,
) -> *const CookhouseMip {
    new_result(|arena| required(texture, "texture")?.reader.read_mip(level, arena))
}

impl CookhouseTextureReader {
    pub(crate) fn read_mip(&self, level: u32, arena: &mut Arena) -> Fallible<CookhouseMip> {
        let path = self.bytes.path();
        let levels = self.texture.mips.len() as u32;
        if level >= levels {
            let name = &self.name;
            return Err(format!("{}: there is no mip {level} of `{name}`", path.display()).into());
        }
        let mip = self.texture.read_mip(&self.bytes, level);
        let blocks = mip.map_err(|why| why.in_file(path))?;
        let shape = self.texture.shape;
        let (width, height) = shape.mip_size(level);
        Ok(CookhouseMip {
            name: arena.text(&self.name),
            format: arena.text(shape.format.name()),
            width,
            height,
            faces: shape.faces,
            levels,
            byte_count: blocks.len(),
            bytes: arena.array(blocks),
        })
    }
}
