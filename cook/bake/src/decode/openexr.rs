//! OpenEXR: the colour or the luminance of the first layer, as seen through the display window.

use std::io::Cursor;

use exr::image::{AnyChannel, FlatSamples};
use exr::meta::MetaData;
use exr::prelude::traits::{ReadChannels, ReadLayers, read};
use image::{DynamicImage, Rgba32FImage};

use super::error::image_error;
use super::limits::{check_size, probe_memory};
use crate::BakeError;

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let meta = MetaData::read_from_buffered(Cursor::new(bytes), false).map_err(image_error)?;
    let mut display_size = (0, 0);
    for header in &meta.headers {
        let data = header.layer_size;
        let display = header.shared_attributes.display_window.size;
        let data_size = check_size(data.0 as u64, data.1 as u64)?;
        probe_memory(data_size, header.channels.bytes_per_pixel as u64)?;
        display_size = check_size(display.0 as u64, display.1 as u64)?;
    }
    Ok(display_size)
}

/// Finds red, green, blue and alpha. A file with render passes names them like `pass.R`, and
/// Blender calls its finished picture `Combined`.
fn rgba_channels(
    channels: &[AnyChannel<FlatSamples>],
) -> Result<[Option<&FlatSamples>; 4], BakeError> {
    let names: Vec<String> = channels
        .iter()
        .map(|channel| channel.name.to_string())
        .collect();
    let find = |wanted: &str| {
        let index = names.iter().position(|name| name == wanted)?;
        Some(&channels[index].sample_data)
    };
    // `RY` is one of OpenEXR's two chroma channels.
    if find("RY").is_some() {
        return Err(image_error(
            "luminance and chroma are not read; save it as RGB",
        ));
    }
    if let [only] = channels {
        let grey = Some(&only.sample_data);
        return Ok([grey, grey, grey, None]);
    }
    let best_pass = names
        .iter()
        .filter_map(|name| name.strip_suffix('R'))
        .filter(|pass| pass.is_empty() || pass.ends_with('.'))
        .min_by_key(|pass| (!pass.is_empty(), !pass.contains("Combined")));
    if let Some(pass) = best_pass {
        return Ok(["R", "G", "B", "A"].map(|name| find(&format!("{pass}{name}"))));
    }
    let grey = find("Y");
    if grey.is_none() {
        return Err(image_error(format!(
            "it has neither colour nor luminance, only {}",
            names.join(", ")
        )));
    }
    Ok([grey, grey, grey, find("A")])
}

pub(super) fn decode(bytes: &[u8], size: (u32, u32)) -> Result<DynamicImage, BakeError> {
    let reader = read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes();
    let image = reader
        .non_parallel()
        .from_buffered(Cursor::new(bytes))
        .map_err(image_error)?;
    let layer = &image.layer_data;
    let channels = rgba_channels(&layer.channel_data.list)?;
    let display_origin = image.attributes.display_window.position;
    let data_origin = layer.attributes.layer_position;
    // Pixels of the display window that lie outside the data window have no samples.
    let sample_index = |x: u32, y: u32| {
        let column = i64::from(x) + i64::from(display_origin.0) - i64::from(data_origin.0);
        let row = i64::from(y) + i64::from(display_origin.1) - i64::from(data_origin.1);
        let column = usize::try_from(column).ok()?;
        let row = usize::try_from(row).ok()?;
        (column < layer.size.0 && row < layer.size.1).then(|| row * layer.size.0 + column)
    };
    let pixel = |x, y| {
        let index = sample_index(x, y);
        image::Rgba(std::array::from_fn(|channel| {
            match (channels[channel], index) {
                (Some(samples), Some(index)) => samples.value_by_flat_index(index).to_f32(),
                // An image without alpha is opaque.
                (None, _) if channel == 3 => 1.0,
                _ => 0.0,
            }
        }))
    };
    let (width, height) = size;
    Ok(Rgba32FImage::from_fn(width, height, pixel).into())
}
