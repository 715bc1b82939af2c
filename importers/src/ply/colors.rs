//! The colours of vertices and faces, which are in sRGB.

use cookhouse_math::color::srgb_to_linear;

use super::header::{Element, NumberType};
use super::records::Record;

const CHANNEL_NAMES: [[&str; 3]; 3] = [
    ["red", "green", "blue"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["r", "g", "b"],
];

/// Reads the colour of each record of one element.
pub(super) struct ColorReader {
    channels: [usize; 3],
    channel_type: NumberType,
    /// The column of the opacity, and the value that is opaque.
    alpha: Option<(usize, f64)>,
}

impl ColorReader {
    /// Returns `None` if the element has no colours.
    pub(super) fn new(element: &Element) -> Option<Self> {
        let channels = CHANNEL_NAMES
            .into_iter()
            .find_map(|names| element.find_numbers(names))?;
        let type_of = |column: usize| element.properties[column].number_type;
        let alpha = element.find_numbers(["alpha"]);
        Some(Self {
            channels,
            channel_type: type_of(channels[0]),
            alpha: alpha.map(|[column]| (column, full_scale(type_of(column)))),
        })
    }

    /// Returns the channels as the file gives them, and the opacity from 0 to 1.
    pub(super) fn read(&self, record: &Record) -> [f32; 4] {
        let [red, green, blue] = self.channels.map(|column| record.number(column) as f32);
        let alpha = match self.alpha {
            Some((column, opaque)) => (record.number(column) / opaque).clamp(0.0, 1.0),
            None => 1.0,
        };
        [red, green, blue, alpha as f32]
    }

    /// Converts all of the element's colours to linear ones.
    pub(super) fn linearize(&self, colors: &mut [[f32; 4]]) {
        let mut white = full_scale(self.channel_type);
        // Some programs store the range 0 to 255 in floating-point properties.
        let mut channels = colors.iter().flat_map(|color| &color[..3]);
        if white == 1.0 && channels.any(|&channel| channel >= 2.0) {
            white = 255.0;
        }
        let to_linear = |channel: f32| srgb_to_linear(f64::from(channel.max(0.0)) / white) as f32;
        // Nearly all files have bytes, for which a table saves computing a power.
        let table: [f32; 256] = std::array::from_fn(|byte| to_linear(byte as f32));
        for channel in colors.iter_mut().flat_map(|color| &mut color[..3]) {
            let byte = *channel as u8;
            *channel = if f32::from(byte) == *channel {
                table[usize::from(byte)]
            } else {
                to_linear(*channel)
            };
        }
    }
}

/// The value of a channel at its brightest.
fn full_scale(number_type: NumberType) -> f64 {
    match number_type {
        NumberType::F32 | NumberType::F64 => 1.0,
        NumberType::U16 => 65_535.0,
        _ => 255.0,
    }
}
