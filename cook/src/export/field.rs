//! One of the terrain's fields, as an EXR, a 16-bit PNG or raw samples.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::terrain::{Surface, TILE_CELLS, Tile, TileId, each_of};
use cookhouse_outputs::{Guard, OUTPUT_MARK, marked_png};
use exr::prelude::{Image, SpecificChannels, WritableImage};
use glam::UVec2;
use rayon::prelude::*;

use super::write_file;

/// The fields' names, in the order in which they are stored.
pub const FIELDS: [&str; 4] = ["height", "flow", "deposit", "wear"];

const MAX_SAMPLES: u64 = 1 << 29;

/// What a field's export wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldReport {
    /// Columns and rows.
    pub size: [u32; 2],
    /// The least and the greatest value, which a 16-bit file has at its lowest and highest code.
    pub range: [f32; 2],
}

fn heights(surface: &Surface, size: UVec2) -> Result<Vec<f32>> {
    let mut values = vec![0.0; size.as_usizevec2().element_product()];
    let last = surface.grid.squares(0, TILE_CELLS)[1];
    for row in 0..=last.y {
        let places: Vec<_> = each_of([glam::IVec2::new(0, row), last.with_y(row)]).collect();
        let tiles = places
            .par_iter()
            .map(|&at| surface.tile(TileId { level: 0, at }))
            .collect::<Result<Vec<_>, _>>()?;
        for (at, tile) in places.into_iter().zip(tiles) {
            let samples =
                Tile::samples().map(|own| ((at * TILE_CELLS + own).as_uvec2(), tile.height(own)));
            for (at, height) in samples.filter(|own| own.0.cmplt(size).all()) {
                values[(at.y * size.x + at.x) as usize] = height;
            }
        }
    }
    Ok(values)
}

/// Writes one of [`FIELDS`] to an `.exr` or `.r32` file as floats, or to a `.png`, `.r16` or `.raw` file as 16 bits.
pub fn export_field(pack: &Pack, output: &Path, field: &str) -> Result<FieldReport> {
    Guard::of_pack(pack).claim(output)?;
    let name = pack.path().display();
    let (terrain, surface) = pack
        .manifest()
        .scene
        .terrain
        .as_ref()
        .zip(pack.surface()?)
        .with_context(|| format!("{name}: it has no terrain"))?;
    let size = surface
        .grid
        .samples
        .filter(|size| size.as_u64vec2().element_product() <= MAX_SAMPLES);
    let size = size.with_context(|| {
        format!("{name}: the terrain has no end, or more than {MAX_SAMPLES} samples")
    })?;
    let values = match (FIELDS.iter().position(|own| *own == field), terrain.fields) {
        (None, _) => return Err(super::no_such(pack, "field", field, FIELDS)),
        (Some(0), _) => heights(&surface, size)?,
        (_, None) => {
            bail!("{name}: `{field}` needs `[terrain.erosion]`, without `keep_fields = false`")
        }
        (Some(index), Some(fields)) => {
            let (table, bytes) = pack.terrain_table(fields)?;
            table
                .read(&bytes, index)
                .map_err(|cause| cause.in_file(bytes.path()))?
        }
    };
    ensure!(
        values.len() == size.as_usizevec2().element_product(),
        "{name}: a field has the wrong size"
    );
    let range @ [least, most] = values
        .iter()
        .fold([f32::MAX, f32::MIN], |[least, most], &own| {
            [least.min(own), most.max(own)]
        });
    let codes = || {
        values
            .iter()
            .map(|&value| {
                (f64::from(value - least) / f64::from(most - least) * 65_535.0).round() as u16
            })
            .collect::<Vec<_>>()
    };
    let mut file = Cursor::new(Vec::new());
    match crate::extension(output).as_str() {
        "exr" => {
            let channels = SpecificChannels::build().with_channel("Y").with_pixel_fn(
                |at: exr::math::Vec2<usize>| (values[at.1 * size.x as usize + at.0],),
            );
            let mut image = Image::from_channels((size.x as usize, size.y as usize), channels);
            image.layer_data.attributes.software_name = Some(OUTPUT_MARK.into());
            image.write().to_buffered(&mut file)?;
        }
        "png" => {
            let image =
                image::ImageBuffer::<image::Luma<u16>, _>::from_raw(size.x, size.y, codes())
                    .context("the size is wrong")?;
            image.write_to(&mut file, image::ImageFormat::Png)?;
            file = Cursor::new(marked_png(file.get_ref(), OUTPUT_MARK));
        }
        "r16" | "raw" => file
            .get_mut()
            .extend_from_slice(bytemuck::cast_slice(&codes())),
        "r32" => file
            .get_mut()
            .extend_from_slice(bytemuck::cast_slice(&values)),
        _ => bail!(
            "{}: a field's export must end in .exr, .png, .r16, .raw or .r32",
            output.display()
        ),
    }
    write_file(output, |out| out.write_all(file.get_ref())).map(|()| FieldReport {
        size: size.into(),
        range,
    })
}
