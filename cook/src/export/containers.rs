//! Writes DDS and KTX2 files.

use anyhow::{Result, bail};
use cookhouse_formats::texture::{AstcBlock, AstcRole, TextureFormat, TextureShape};
use cookhouse_outputs::OUTPUT_MARK;
use ddsfile::{AlphaMode, Caps2, D3D10ResourceDimension, Dds, DxgiFormat, NewDxgiParams};
use ktx2::{Format, Header, LevelIndex, dfd};

/// The offset of a DDS header's 44 unused bytes, in which tools leave their names.
const DDS_RESERVED_OFFSET: usize = 32;

/// A format's identifiers in Direct3D, Vulkan and the block decoder.
pub(super) struct FormatNames {
    dxgi: DxgiFormat,
    vulkan: Format,
    pub(super) decoder: dds::Format,
}

pub(super) fn format_names(format: TextureFormat) -> Result<FormatNames> {
    use {DxgiFormat as Dxgi, Format as Vulkan, dds::Format as Decoder};
    let (dxgi, vulkan, decoder) = match format {
        TextureFormat::Bc1Srgb => (
            Dxgi::BC1_UNorm_sRGB,
            Vulkan::BC1_RGB_SRGB_BLOCK,
            Decoder::BC1_UNORM,
        ),
        TextureFormat::Bc3Srgb => (
            Dxgi::BC3_UNorm_sRGB,
            Vulkan::BC3_SRGB_BLOCK,
            Decoder::BC3_UNORM,
        ),
        TextureFormat::Bc4 => (Dxgi::BC4_UNorm, Vulkan::BC4_UNORM_BLOCK, Decoder::BC4_UNORM),
        TextureFormat::Bc5 => (Dxgi::BC5_UNorm, Vulkan::BC5_UNORM_BLOCK, Decoder::BC5_UNORM),
        TextureFormat::Bc6h => (
            Dxgi::BC6H_UF16,
            Vulkan::BC6H_UFLOAT_BLOCK,
            Decoder::BC6H_UF16,
        ),
        TextureFormat::Bc7 => (Dxgi::BC7_UNorm, Vulkan::BC7_UNORM_BLOCK, Decoder::BC7_UNORM),
        TextureFormat::Bc7Srgb => (
            Dxgi::BC7_UNorm_sRGB,
            Vulkan::BC7_SRGB_BLOCK,
            Decoder::BC7_UNORM,
        ),
        TextureFormat::R8 => (Dxgi::R8_UNorm, Vulkan::R8_UNORM, Decoder::R8_UNORM),
        TextureFormat::Rg8 => (Dxgi::R8G8_UNorm, Vulkan::R8G8_UNORM, Decoder::R8G8_UNORM),
        TextureFormat::Rgba8Srgb => (
            Dxgi::R8G8B8A8_UNorm_sRGB,
            Vulkan::R8G8B8A8_SRGB,
            Decoder::R8G8B8A8_UNORM,
        ),
        TextureFormat::Rgba8 => (
            Dxgi::R8G8B8A8_UNorm,
            Vulkan::R8G8B8A8_UNORM,
            Decoder::R8G8B8A8_UNORM,
        ),
        TextureFormat::Astc(..) => bail!("DDS does not hold ASTC; export a .ktx2 or a .png"),
        TextureFormat::Rgba16Float => (
            Dxgi::R16G16B16A16_Float,
            Vulkan::R16G16B16A16_SFLOAT,
            Decoder::R16G16B16A16_FLOAT,
        ),
        TextureFormat::Rgb9e5 => (
            Dxgi::R9G9B9E5_SharedExp,
            Vulkan::E5B9G9R9_UFLOAT_PACK32,
            Decoder::R9G9B9E5_SHAREDEXP,
        ),
        other => bail!("{} cannot be exported", other.name()),
    };
    Ok(FormatNames {
        dxgi,
        vulkan,
        decoder,
    })
}

fn astc_in_vulkan(role: AstcRole, block: AstcBlock) -> Format {
    let [srgb, hdr, linear] = match block {
        AstcBlock::B4x4 => [
            Format::ASTC_4x4_SRGB_BLOCK,
            Format::ASTC_4x4_SFLOAT_BLOCK,
            Format::ASTC_4x4_UNORM_BLOCK,
        ],
        AstcBlock::B5x5 => [
            Format::ASTC_5x5_SRGB_BLOCK,
            Format::ASTC_5x5_SFLOAT_BLOCK,
            Format::ASTC_5x5_UNORM_BLOCK,
        ],
        AstcBlock::B6x6 => [
            Format::ASTC_6x6_SRGB_BLOCK,
            Format::ASTC_6x6_SFLOAT_BLOCK,
            Format::ASTC_6x6_UNORM_BLOCK,
        ],
        AstcBlock::B8x8 => [
            Format::ASTC_8x8_SRGB_BLOCK,
            Format::ASTC_8x8_SFLOAT_BLOCK,
            Format::ASTC_8x8_UNORM_BLOCK,
        ],
    };
    match role {
        AstcRole::Srgb => srgb,
        AstcRole::Hdr => hdr,
        _ => linear,
    }
}

pub(super) fn encode_dds(shape: TextureShape, mips: &[Vec<u8>]) -> Result<Vec<u8>> {
    let faces = shape.faces as usize;
    let is_cubemap = shape.faces == 6;
    let mut file = Dds::new_dxgi(NewDxgiParams {
        width: shape.width,
        height: shape.height,
        depth: None,
        format: format_names(shape.format)?.dxgi,
        mipmap_levels: Some(mips.len() as u32),
        array_layers: is_cubemap.then_some(6),
        caps2: is_cubemap.then_some(Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES),
        is_cubemap,
        resource_dimension: D3D10ResourceDimension::Texture2D,
        alpha_mode: AlphaMode::Straight,
    })?;
    // DDS has each face with all its mips, where a pack has each mip with all its faces.
    file.data.clear();
    for face in 0..faces {
        for mip in mips {
            let face_bytes = mip.len() / faces;
            file.data
                .extend_from_slice(&mip[face * face_bytes..][..face_bytes]);
        }
    }
    let mut bytes = Vec::new();
    file.write(&mut bytes)?;
    bytes[DDS_RESERVED_OFFSET..][..OUTPUT_MARK.len()].copy_from_slice(OUTPUT_MARK.as_bytes());
    Ok(bytes)
}

pub(super) fn encode_ktx2(shape: TextureShape, mips: &[Vec<u8>]) -> Result<Vec<u8>> {
    let format = match shape.format {
        TextureFormat::Astc(role, block) => astc_in_vulkan(role, block),
        other => format_names(other)?.vulkan,
    };
    let (basic, type_size) = dfd::Basic::from_format(format)?;
    let block = dfd::Block::Basic(basic).to_vec();
    let descriptor_offset = Header::LENGTH + LevelIndex::LENGTH * mips.len();
    // The data format descriptor starts with its own length, in four bytes.
    let descriptor_bytes = 4 + block.len() as u32;
    let writer = format!("KTXwriter\0{OUTPUT_MARK}\0");
    let mut key_values = [&(writer.len() as u32).to_le_bytes(), writer.as_bytes()].concat();
    // KTX2 pads each key and value to a multiple of four bytes.
    key_values.resize(key_values.len().next_multiple_of(4), 0);
    let index = ktx2::Index {
        dfd_byte_offset: descriptor_offset as u32,
        dfd_byte_length: descriptor_bytes,
        kvd_byte_offset: descriptor_offset as u32 + descriptor_bytes,
        kvd_byte_length: key_values.len() as u32,
        sgd_byte_offset: 0,
        sgd_byte_length: 0,
    };
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: shape.width,
        pixel_height: shape.height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: shape.faces,
        level_count: mips.len() as u32,
        supercompression_scheme: None,
        index,
    };
    let mut file = header.as_bytes().to_vec();
    file.resize(descriptor_offset, 0);
    file.extend(descriptor_bytes.to_le_bytes());
    file.extend(block);
    file.extend(key_values);
    // The smallest mip comes first, and each starts on a whole block and a whole word.
    let (_, block_bytes) = shape.format.block();
    let alignment = block_bytes.max(4) as usize;
    for (level, mip) in mips.iter().enumerate().rev() {
        file.resize(file.len().next_multiple_of(alignment), 0);
        let length = mip.len() as u64;
        let entry = LevelIndex {
            byte_offset: file.len() as u64,
            byte_length: length,
            uncompressed_byte_length: length,
        };
        file[Header::LENGTH + LevelIndex::LENGTH * level..][..LevelIndex::LENGTH]
            .copy_from_slice(&entry.as_bytes());
        file.extend(mip);
    }
    Ok(file)
}
