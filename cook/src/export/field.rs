//! Exports one of the terrain's fields as an EXR, a 16-bit PNG or raw samples.
//!
//! A *field* is a grid with one value for each terrain sample: the height, or something that
//! erosion computed.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::terrain::{TILE_CELLS, TerrainSurface, Tile, TileId, points_in_rect};
use cookhouse_outputs::{Guard, OUTPUT_MARK, marked_png};
use exr::prelude::{Image, SpecificChannels, WritableImage};
use glam::UVec2;
use rayon::prelude::*;

use super::not_found::not_found;
use crate::files::write_file;

/// The fields' names, in the order in which they are stored.
pub const FIELDS: [&str; 4] = ["height", "flow", "deposit", "wear"];

/// The largest field that is exported, which takes 2 GiB as floats.
const MAX_SAMPLES: u64 = 1 << 29;

/// The size and the value range of an exported field.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldReport {
    /// Columns and rows.
    pub size: [u32; 2],
    /// The minimum and maximum value, which a 16-bit file encodes as 0 and 65,535.
    pub range: [f32; 2],
}

/// The height of every sample, row by row. The tiles of each row are decoded in parallel.
fn read_heights(surface: &TerrainSurface, size: UVec2) -> Result<Vec<f32>> {
    let mut heights = vec![0.0; size.as_usizevec2().element_product()];
    let last_tile = surface.grid.block_range(0, TILE_CELLS)[1];
    for row in 0..=last_tile.y {
        let tile_coords: Vec<_> =
            points_in_rect([glam::IVec2::new(0, row), last_tile.with_y(row)]).collect();
        let tiles = tile_coords
            .par_iter()
            .map(|&coord| {
                surface.tile(TileId {
                    level: 0,
                    at: coord,
                })
            })
            .collect::<Result<Vec<_>, _>>()?;
        for (tile_coord, tile) in tile_coords.into_iter().zip(tiles) {
            for offset in Tile::samples() {
                let sample = (tile_coord * TILE_CELLS + offset).as_uvec2();
                if sample.cmplt(size).all() {
                    heights[(sample.y * size.x + sample.x) as usize] = tile.height(offset);
                }
            }
        }
    }
    Ok(heights)
}

/// Returns a field's size and its values, row by row.
fn read_field(pack: &Pack, field: &str) -> Result<(UVec2, Vec<f32>)> {
    let name = pack.path().display();
    let (Some(terrain), Some(surface)) = (&pack.manifest().scene.terrain, pack.surface()?) else {
        bail!("{name}: it has no terrain");
    };
    let size = match surface.grid.samples {
        Some(size) if size.as_u64vec2().element_product() <= MAX_SAMPLES => size,
        _ => bail!("{name}: the terrain has no end, or more than {MAX_SAMPLES} samples"),
    };
    let Some(index) = FIELDS.iter().position(|known| *known == field) else {
        return Err(not_found(pack, "field", field, FIELDS));
    };
    let values = if field == "height" {
        read_heights(&surface, size)?
    } else {
        let Some(table_index) = terrain.fields else {
            bail!("{name}: `{field}` needs `[terrain.erosion]`, without `keep_fields = false`");
        };
        let (table, bytes) = pack.terrain_table(table_index)?;
        table
            .read(&bytes, index)
            .map_err(|cause| cause.in_file(bytes.path()))?
    };
    ensure!(
        values.len() == size.as_usizevec2().element_product(),
        "{name}: a field has the wrong size"
    );
    Ok((size, values))
}

/// Maps `min..=max` onto the full range of 16 bits.
fn quantize(values: &[f32], min: f32, max: f32) -> Vec<u16> {
    let span = f64::from(max - min);
    values
        .iter()
        .map(|&value| (f64::from(value - min) / span * f64::from(u16::MAX)).round() as u16)
        .collect()
}

fn encode_exr(size: UVec2, values: &[f32]) -> Result<Vec<u8>> {
    let columns = size.x as usize;
    let pixel = |position: exr::math::Vec2<usize>| (values[position.y() * columns + position.x()],);
    let channels = SpecificChannels::build()
        .with_channel("Y")
        .with_pixel_fn(pixel);
    let mut image = Image::from_channels((columns, size.y as usize), channels);
    image.layer_data.attributes.software_name = Some(OUTPUT_MARK.into());
    let mut file = Cursor::new(Vec::new());
    image.write().to_buffered(&mut file)?;
    Ok(file.into_inner())
}

fn encode_png16(size: UVec2, samples: Vec<u16>) -> Result<Vec<u8>> {
    let image = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(size.x, size.y, samples)
        .context("the size is wrong")?;
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Png)?;
    Ok(marked_png(file.get_ref(), OUTPUT_MARK))
}

/// Writes one of [`FIELDS`] to an `.exr` or `.r32` file as floats, or to a `.png`, `.r16` or `.raw` file as 16 bits.
pub fn export_field(pack: &Pack, output: &Path, field: &str) -> Result<FieldReport> {
    Guard::of_pack(pack).claim(output)?;
    let (size, values) = read_field(pack, field)?;
    let min = values.iter().copied().fold(f32::MAX, f32::min);
    let max = values.iter().copied().fold(f32::MIN, f32::max);
    let file: Vec<u8> = match crate::files::extension(output).as_str() {
        "exr" => encode_exr(size, &values)?,
        "png" => encode_png16(size, quantize(&values, min, max))?,
        "r16" | "raw" => bytemuck::cast_slice(&quantize(&values, min, max)).to_vec(),
        "r32" => bytemuck::cast_slice(&values).to_vec(),
        _ => bail!(
            "{}: a field's export must end in .exr, .png, .r16, .raw or .r32",
            output.display()
        ),
    };
    write_file(output, |out| out.write_all(&file))?;
    Ok(FieldReport {
        size: size.into(),
        range: [min, max],
    })
}
