//! A cooked texture as DDS or KTX2, which hold its very blocks, or decoded as PNG.

use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_bake::texture::{srgb_code, srgb_to_linear};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::texture::{TextureFormat, TextureShape};
use cookhouse_outputs::{Guard, OUTPUT_MARK, marked_png};
use dds::{ColorFormat, ImageViewMut};
use ddsfile::{AlphaMode, Caps2, D3D10ResourceDimension, Dds, DxgiFormat, NewDxgiParams};
use glam::{UVec2, Vec4};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use ktx2::{Format, Header, LevelIndex, dfd};

/// Where a DDS header has 44 unused bytes, in which tools leave their names.
const DDS_RESERVED_AT: usize = 32;

/// Writes the texture called `name`, or else the pack's only one, and returns its name.
pub fn export_texture(pack: &Pack, output: &Path, name: Option<&str>) -> Result<String> {
    Guard::of_pack(pack).claim(output)?;
    let encode = match crate::extension(output).as_str() {
        "dds" => dds,
        "ktx2" => ktx2,
        "png" => |shape, mips: &[Vec<u8>]| Ok(marked_png(&png(shape, mips)?, OUTPUT_MARK)),
        _ => bail!(
            "{}: a texture export must end in .dds, .ktx2 or .png",
            output.display()
        ),
    };
    let names: Vec<&str> = pack
        .manifest()
        .textures
        .iter()
        .map(|asset| asset.name.as_str())
        .collect();
    let index = match (name, names.len()) {
        (Some(name), _) => names
            .iter()
            .position(|own| *own == name)
            .ok_or_else(|| super::no_such(pack, "texture", name, names.clone()))?,
        (None, 1) => 0,
        (None, count) => {
            bail!(
                "{}: there are {count} textures, so name one with --texture: {names:?}",
                pack.path().display()
            )
        }
    };
    let (texture, bytes) = pack.texture(index as u32)?;
    let mips = (0..texture.mips.len() as u32).map(|level| texture.read_mip(&bytes, level));
    let mut mips = mips
        .collect::<Result<Vec<_>, _>>()
        .map_err(|cause| cause.in_file(bytes.path()))?;
    if texture.shape.format == TextureFormat::Rgb9e5 && texture.shape.faces == 6 {
        for (level, mip) in (0..).zip(&mut mips) {
            reverse_z(
                mip.as_chunks_mut().0,
                texture.shape.mip_size(level).0 as usize,
            );
        }
    }
    let file = encode(texture.shape, &mips).with_context(|| output.display().to_string())?;
    super::write_file(output, |out| out.write_all(&file)).map(|()| names[index].to_owned())
}

/// Takes an environment from the world's right-handed space to the left-handed one of a file's cube map.
fn reverse_z(texels: &mut [[u8; 4]], side: usize) {
    for (index, face) in texels.chunks_mut(side * side).enumerate() {
        // Z runs down the rows of the top and the bottom, and along those of the others.
        if matches!(index, 2 | 3) {
            face.reverse();
        }
        face.chunks_mut(side).for_each(<[_]>::reverse);
    }
    let (positive_z, negative_z) = texels[4 * side * side..].split_at_mut(side * side);
    positive_z.swap_with_slice(negative_z);
}

/// What Direct3D, Vulkan and the decoder call a format.
fn aliases(format: TextureFormat) -> Result<(DxgiFormat, Format, dds::Format)> {
    use {DxgiFormat as D, Format as V, dds::Format as I};
    Ok(match format {
        TextureFormat::Bc1Srgb => (D::BC1_UNorm_sRGB, V::BC1_RGB_SRGB_BLOCK, I::BC1_UNORM),
        TextureFormat::Bc3Srgb => (D::BC3_UNorm_sRGB, V::BC3_SRGB_BLOCK, I::BC3_UNORM),
        TextureFormat::Bc4 => (D::BC4_UNorm, V::BC4_UNORM_BLOCK, I::BC4_UNORM),
        TextureFormat::Bc5 => (D::BC5_UNorm, V::BC5_UNORM_BLOCK, I::BC5_UNORM),
        TextureFormat::Bc6h => (D::BC6H_UF16, V::BC6H_UFLOAT_BLOCK, I::BC6H_UF16),
        TextureFormat::Bc7 => (D::BC7_UNorm, V::BC7_UNORM_BLOCK, I::BC7_UNORM),
        TextureFormat::Bc7Srgb => (D::BC7_UNorm_sRGB, V::BC7_SRGB_BLOCK, I::BC7_UNORM),
        TextureFormat::R8 => (D::R8_UNorm, V::R8_UNORM, I::R8_UNORM),
        TextureFormat::Rg8 => (D::R8G8_UNorm, V::R8G8_UNORM, I::R8G8_UNORM),
        TextureFormat::Rgba8Srgb => (D::R8G8B8A8_UNorm_sRGB, V::R8G8B8A8_SRGB, I::R8G8B8A8_UNORM),
        TextureFormat::Rgba16Float => (
            D::R16G16B16A16_Float,
            V::R16G16B16A16_SFLOAT,
            I::R16G16B16A16_FLOAT,
        ),
        TextureFormat::Rgb9e5 => (
            D::R9G9B9E5_SharedExp,
            V::E5B9G9R9_UFLOAT_PACK32,
            I::R9G9B9E5_SHAREDEXP,
        ),
        other => bail!("{} cannot be exported", other.name()),
    })
}

fn dds(shape: TextureShape, mips: &[Vec<u8>]) -> Result<Vec<u8>> {
    let faces = shape.faces as usize;
    let is_cubemap = shape.faces == 6;
    let mut file = Dds::new_dxgi(NewDxgiParams {
        width: shape.width,
        height: shape.height,
        depth: None,
        format: aliases(shape.format)?.0,
        mipmap_levels: Some(mips.len() as u32),
        array_layers: is_cubemap.then_some(6),
        caps2: is_cubemap.then_some(Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES),
        is_cubemap,
        resource_dimension: D3D10ResourceDimension::Texture2D,
        alpha_mode: AlphaMode::Straight,
    })?;
    // DDS has each face with all its mips, where a pack has each mip with all its faces.
    let chain = |face: usize| {
        mips.iter()
            .flat_map(move |mip| &mip[mip.len() / faces * face..][..mip.len() / faces])
    };
    file.data = (0..faces).flat_map(chain).copied().collect();
    let mut bytes = Vec::new();
    file.write(&mut bytes)?;
    bytes[DDS_RESERVED_AT..][..OUTPUT_MARK.len()].copy_from_slice(OUTPUT_MARK.as_bytes());
    Ok(bytes)
}

fn ktx2(shape: TextureShape, mips: &[Vec<u8>]) -> Result<Vec<u8>> {
    let format = aliases(shape.format)?.1;
    let (basic, type_size) = dfd::Basic::from_format(format)?;
    let block = dfd::Block::Basic(basic).to_vec();
    let descriptor_at = Header::LENGTH + LevelIndex::LENGTH * mips.len();
    let descriptor_bytes = 4 + block.len() as u32;
    let writer = format!("KTXwriter\0{OUTPUT_MARK}\0");
    let mut key_values = [&(writer.len() as u32).to_le_bytes(), writer.as_bytes()].concat();
    key_values.resize(key_values.len().next_multiple_of(4), 0);
    let index = ktx2::Index {
        dfd_byte_offset: descriptor_at as u32,
        dfd_byte_length: descriptor_bytes,
        kvd_byte_offset: descriptor_at as u32 + descriptor_bytes,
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
    file.resize(descriptor_at, 0);
    file.extend(descriptor_bytes.to_le_bytes().into_iter().chain(block));
    file.extend(key_values);
    // The smallest mip comes first, and each starts on a whole block and a whole word.
    for (level, mip) in mips.iter().enumerate().rev() {
        file.resize(
            file.len()
                .next_multiple_of(shape.format.block().1.max(4) as usize),
            0,
        );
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

/// The largest mip, with a cube's faces one below the other. Light above 1 clips, and a normal gets its Z back.
pub(crate) fn png(shape: TextureShape, mips: &[Vec<u8>]) -> Result<Vec<u8>> {
    let size = UVec2::new(shape.width, shape.height * shape.faces);
    let mut codes: Vec<[u8; 4]> = match aliases(shape.format)?.2.precision() {
        dds::Precision::F32 => {
            let display = |[r, g, b, _]: [f32; 4]| [srgb_code(r), srgb_code(g), srgb_code(b), 255];
            decode_faces(shape, &mips[0], ColorFormat::RGBA_F32)?
                .into_iter()
                .map(display)
                .collect()
        }
        _ => decode_faces(shape, &mips[0], ColorFormat::RGBA_U8)?,
    };
    if matches!(shape.format, TextureFormat::Bc5 | TextureFormat::Rg8) {
        for [x, y, z, _] in &mut codes {
            let slope = glam::Vec2::new((*x).into(), (*y).into()) / 127.5 - 1.0;
            *z = ((1.0 - slope.length_squared()).max(0.0).sqrt() * 127.5 + 128.0) as u8;
        }
    }
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(
        codes.as_flattened(),
        size.x,
        size.y,
        image::ExtendedColorType::Rgba8,
    )?;
    Ok(file)
}

/// One mip of a material's texture, in linear values.
pub(crate) fn linear_texels(format: TextureFormat, size: UVec2, data: &[u8]) -> Result<Vec<Vec4>> {
    use TextureFormat::{Bc1Srgb, Bc3Srgb, Bc7Srgb, Rgba8Srgb};
    let linear = |&texel: &[f32; 4]| match format {
        Bc1Srgb | Bc3Srgb | Bc7Srgb | Rgba8Srgb => Vec4::from(texel)
            .truncate()
            .map(|code| srgb_to_linear(f64::from(code) * 255.0))
            .extend(texel[3]),
        _ => texel.into(),
    };
    let shape = TextureShape {
        format,
        width: size.x,
        height: size.y,
        faces: 1,
    };
    Ok(decode_faces(shape, data, ColorFormat::RGBA_F32)?
        .iter()
        .map(linear)
        .collect())
}

/// The texels of `shape`'s largest mip, face after face. `color` must be four of `T`.
fn decode_faces<T: bytemuck::Pod>(
    shape: TextureShape,
    mut data: &[u8],
    color: ColorFormat,
) -> Result<Vec<[T; 4]>> {
    let size = dds::Size::new(shape.width, shape.height * shape.faces);
    let mut texels = vec![[T::zeroed(); 4]; size.pixels() as usize];
    let view = ImageViewMut::new(bytemuck::cast_slice_mut(&mut texels), size, color)
        .expect("the sizes agree");
    dds::decode(
        &mut data,
        view,
        aliases(shape.format)?.2,
        &Default::default(),
    )?;
    Ok(texels)
}
