//! OpenEXR: the colour or the luminance of the first layer, as seen through the display window.

use std::io::Cursor;

use exr::image::{AnyChannel, FlatSamples};
use exr::meta::MetaData;
use exr::prelude::traits::{ReadChannels, ReadLayers, read};
use image::{DynamicImage, Rgba32FImage};

use super::{probe_memory, unreadable, within_limits};
use crate::BakeError;

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32), BakeError> {
    let meta = MetaData::read_from_buffered(Cursor::new(bytes), false).map_err(unreadable)?;
    let mut shown = (0, 0);
    for header in &meta.headers {
        let [data, display] = [
            header.layer_size,
            header.shared_attributes.display_window.size,
        ];
        let stored = within_limits(data.0 as u64, data.1 as u64)?;
        probe_memory(stored, header.channels.bytes_per_pixel as u64)?;
        shown = within_limits(display.0 as u64, display.1 as u64)?;
    }
    Ok(shown)
}

/// Red, green, blue and alpha. A file with render passes names them `pass.R`; Blender's picture is `Combined`.
fn pick(channels: &[AnyChannel<FlatSamples>]) -> Result<[Option<&FlatSamples>; 4], BakeError> {
    let names: Vec<String> = channels
        .iter()
        .map(|channel| channel.name.to_string())
        .collect();
    let named = |name: String| {
        names
            .iter()
            .position(|own| *own == name)
            .map(|at| &channels[at].sample_data)
    };
    let passes = names
        .iter()
        .filter_map(|name| name.strip_suffix('R'))
        .filter(|pass| pass.is_empty() || pass.ends_with('.'));
    let grey = named("Y".into()).or(channels
        .first()
        .filter(|_| channels.len() == 1)
        .map(|only| &only.sample_data));
    match (
        passes.min_by_key(|pass| (!pass.is_empty(), !pass.contains("Combined"))),
        grey,
    ) {
        _ if named("RY".into()).is_some() => Err(unreadable(
            "luminance and chroma are not read; save it as RGB",
        )),
        (Some(pass), _) if channels.len() > 1 => {
            Ok(["R", "G", "B", "A"].map(|name| named(format!("{pass}{name}"))))
        }
        (_, Some(_)) => Ok([
            grey,
            grey,
            grey,
            named("A".into()).filter(|_| channels.len() > 1),
        ]),
        _ => Err(unreadable(format!(
            "it has neither colour nor luminance, only {}",
            names.join(", ")
        ))),
    }
}

pub(super) fn decode(bytes: &[u8], (width, height): (u32, u32)) -> Result<DynamicImage, BakeError> {
    let reader = read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes();
    let image = reader
        .non_parallel()
        .from_buffered(Cursor::new(bytes))
        .map_err(unreadable)?;
    let layer = &image.layer_data;
    let shown = image.attributes.display_window.position;
    let channels = pick(&layer.channel_data.list)?;
    let stored = |pixel: u32, shown: i32, start: i32, length: usize| {
        usize::try_from(i64::from(pixel) + i64::from(shown) - i64::from(start))
            .ok()
            .filter(|&at| at < length)
    };
    let start = layer.attributes.layer_position;
    let pixel = |x, y| {
        let place = stored(x, shown.0, start.0, layer.size.0).zip(stored(
            y,
            shown.1,
            start.1,
            layer.size.1,
        ));
        image::Rgba(std::array::from_fn(|index| match channels[index] {
            Some(samples) => place.map_or(0.0, |(x, y)| {
                samples.value_by_flat_index(y * layer.size.0 + x).to_f32()
            }),
            None => f32::from(index == 3),
        }))
    };
    Ok(Rgba32FImage::from_fn(width, height, pixel).into())
}
