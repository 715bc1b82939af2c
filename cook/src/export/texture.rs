//! Exports a cooked texture as DDS or KTX2, which store its blocks unchanged, or decoded as PNG.

use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::texture::TextureFormat;
use cookhouse_outputs::{Guard, OUTPUT_MARK, marked_png};

use super::containers::{encode_dds, encode_ktx2};
use super::decode::encode_png;
use super::not_found::not_found;

/// Writes the texture called `name`, or else the pack's only one, and returns its name.
pub fn export_texture(pack: &Pack, output: &Path, name: Option<&str>) -> Result<String> {
    Guard::of_pack(pack).claim(output)?;
    let encode = match crate::files::extension(output).as_str() {
        "dds" => encode_dds,
        "ktx2" => encode_ktx2,
        "png" => |shape, mips: &[Vec<u8>]| Ok(marked_png(&encode_png(shape, mips)?, OUTPUT_MARK)),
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
            .position(|known| *known == name)
            .ok_or_else(|| not_found(pack, "texture", name, names.clone()))?,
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
    // A cube map in this format is an environment.
    if texture.shape.format == TextureFormat::Rgb9e5 && texture.shape.faces == 6 {
        for (level, mip) in (0..).zip(&mut mips) {
            reverse_z(
                mip.as_chunks_mut().0,
                texture.shape.mip_size(level).0 as usize,
            );
        }
    }
    let file = encode(texture.shape, &mips).with_context(|| output.display().to_string())?;
    crate::files::write_file(output, |out| out.write_all(&file))?;
    Ok(names[index].to_owned())
}

/// Converts an environment from the world's right-handed space to the left-handed one of a file's cube map.
fn reverse_z(texels: &mut [[u8; 4]], side: usize) {
    // The faces are in the order +X, -X, +Y, -Y, +Z, -Z.
    for (index, face) in texels.chunks_mut(side * side).enumerate() {
        // Z runs down the rows of the top and bottom faces, and along the rows of the other faces.
        // Reversing a whole face and then each of its rows flips it vertically.
        if matches!(index, 2 | 3) {
            face.reverse();
        }
        face.chunks_mut(side).for_each(<[_]>::reverse);
    }
    let (positive_z, negative_z) = texels[4 * side * side..].split_at_mut(side * side);
    positive_z.swap_with_slice(negative_z);
}
