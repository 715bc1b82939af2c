//! Exports a cooked texture as DDS or KTX2, which store its blocks unchanged, or decoded as PNG.

use std::path::Path;

use anyhow::{Context, Result, bail};
use cookhouse_formats::pack::{Artefact, AssetEntry, AssetKind, Library, Pack};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use cookhouse_outputs::{Guard, OUTPUT_MARK, marked_png};

use super::containers::{encode_dds, encode_ktx2};
use super::decode::encode_png;
use super::not_found::not_found;

/// Writes the texture called `name`, or else the pack's only one, and returns its name. `name` is
/// first looked up among the names that the sources give the scene's textures, and then among asset
/// names such as `art/wall.png`.
pub fn export_texture(pack: &Pack, output: &Path, name: Option<&str>) -> Result<String> {
    let library = pack.library();
    let textures = &pack.manifest().textures;
    let names: Vec<&str> = textures.iter().map(|asset| asset.name.as_str()).collect();
    let is_asset = |name: &str| textures.iter().any(|asset| asset.library_name == name);
    let index = match (name, names.len()) {
        // Several textures can share an image's name, but only one has it as its asset's name.
        (Some(name), _) if is_asset(name) => return export_by_asset_name(pack, output, name),
        (Some(name), _) => match names.iter().position(|known| *known == name) {
            Some(index) => index,
            None => return export_by_asset_name(pack, output, name),
        },
        (None, 1) => 0,
        (None, count) => {
            bail!(
                "{}: there are {count} textures, so name one with --texture: {names:?}",
                pack.path().display()
            )
        }
    };
    let (texture, bytes) = pack.texture(index as u32)?;
    write_texture(library, &texture, &bytes, output)?;
    Ok(names[index].to_owned())
}

fn export_by_asset_name(pack: &Pack, output: &Path, name: &str) -> Result<String> {
    let library = pack.library();
    if let Ok(asset) = library.resolve(name)
        && asset.kind == AssetKind::Texture
    {
        export_texture_asset(library, &asset, output)?;
        return Ok(asset.name.into());
    }
    let textures = pack.manifest().textures.iter();
    let mut names: Vec<&str> = textures.map(|asset| asset.name.as_str()).collect();
    for asset in library.assets() {
        if asset.kind == AssetKind::Texture {
            names.push(asset.name);
        }
    }
    Err(not_found(pack, "texture", name, names))
}

/// Writes one texture of a library, and returns its shape.
pub(super) fn export_texture_asset(
    library: &Library,
    asset: &AssetEntry,
    output: &Path,
) -> Result<TextureShape> {
    let (texture, bytes) = library.read(asset, Texture::open)?;
    write_texture(library, &texture, &bytes, output)?;
    Ok(texture.shape)
}

fn write_texture(
    library: &Library,
    texture: &Texture,
    bytes: &Artefact,
    output: &Path,
) -> Result<()> {
    Guard::of_library(library).claim(output)?;
    let encode = match crate::files::extension(output).as_str() {
        "dds" => encode_dds,
        "ktx2" => encode_ktx2,
        "png" => |shape, mips: &[Vec<u8>]| Ok(marked_png(&encode_png(shape, mips)?, OUTPUT_MARK)),
        _ => bail!(
            "{}: a texture export must end in .dds, .ktx2 or .png",
            output.display()
        ),
    };
    let mips = (0..texture.mips.len() as u32).map(|level| texture.read_mip(bytes, level));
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
    crate::files::write_file(output, |out| out.write_all(&file))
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
