//! Decodes ASTC on the CPU, to preview a mobile pack on a GPU that cannot sample it.

use basisu::astc::decode::{MAX_BLOCK_TEXELS, decode_block_hdr16, decode_block_ldr8};
use basisu::astc::unpack::unpack_block;

use super::shape::{AstcRole, TextureFormat, TextureShape};
use crate::FormatError;

/// The profiles of ASTC that a GPU samples. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AstcSupport {
    /// Whether it samples every role but [`AstcRole::Hdr`].
    pub ldr: bool,
    /// Whether it samples [`AstcRole::Hdr`].
    pub hdr: bool,
}

impl AstcSupport {
    /// The shape in which such a GPU holds a texture.
    pub fn sampled_shape(self, shape: TextureShape) -> TextureShape {
        let format = match shape.format {
            TextureFormat::Astc(AstcRole::Hdr, _) if !self.hdr => TextureFormat::Rgba16Float,
            TextureFormat::Astc(AstcRole::Srgb, _) if !self.ldr => TextureFormat::Rgba8Srgb,
            TextureFormat::Astc(AstcRole::Linear, _) if !self.ldr => TextureFormat::Rgba8,
            TextureFormat::Astc(AstcRole::Normal, _) if !self.ldr => TextureFormat::Rg8,
            TextureFormat::Astc(AstcRole::Mask, _) if !self.ldr => TextureFormat::R8,
            other => other,
        };
        TextureShape { format, ..shape }
    }

    /// Converts a whole mip of a texture of `shape` to the format of [`Self::sampled_shape`].
    pub fn sampled_mip(
        self,
        shape: TextureShape,
        level: u32,
        mip: Vec<u8>,
    ) -> Result<Vec<u8>, FormatError> {
        let sampled = self.sampled_shape(shape);
        let TextureFormat::Astc(role, block) = shape.format else {
            return Ok(mip);
        };
        if sampled == shape {
            return Ok(mip);
        }
        let side = block as usize;
        let (width, height) = shape.mip_size(level);
        let columns = (width as usize).div_ceil(side);
        let (_, texel_bytes) = sampled.format.block();
        let texel_bytes = texel_bytes as usize;
        let row_bytes = width as usize * texel_bytes;

        let mut texels = vec![0; sampled.mip_bytes(level) as usize];
        let mut block_rows = mip.as_chunks::<16>().0.chunks(columns);
        let faces = texels.chunks_mut(row_bytes * height as usize);
        let bands = faces.flat_map(|face| face.chunks_mut(row_bytes * side));
        for (band, blocks) in bands.zip(&mut block_rows) {
            for (column, block) in blocks.iter().enumerate() {
                let decoded = decode_block(block, side as u32, role);
                let decoded = decoded
                    .ok_or_else(|| FormatError::Damaged("an ASTC block is invalid".into()))?;
                for (row, decoded_row) in band.chunks_mut(row_bytes).zip(decoded.chunks(side)) {
                    let row = row[column * side * texel_bytes..].chunks_mut(texel_bytes);
                    for (texel, decoded) in row.zip(decoded_row) {
                        texel.copy_from_slice(&decoded[..texel_bytes]);
                    }
                }
            }
        }
        Ok(texels)
    }
}

/// Returns each texel as four half floats, or as four bytes that zeros follow.
fn decode_block(
    block: &[u8; 16],
    side: u32,
    role: AstcRole,
) -> Option<[[u8; 8]; MAX_BLOCK_TEXELS]> {
    let fields = unpack_block(block, side, side)?;
    if role == AstcRole::Hdr {
        let mut texels = [[0; 4]; MAX_BLOCK_TEXELS];
        decode_block_hdr16(&fields, side, side, &mut texels)?;
        return Some(bytemuck::cast(texels));
    }
    let mut texels = [[0; 4]; MAX_BLOCK_TEXELS];
    decode_block_ldr8(&fields, side, side, role == AstcRole::Srgb, &mut texels)?;
    Some(texels.map(|[red, green, blue, alpha]| [red, green, blue, alpha, 0, 0, 0, 0]))
}
