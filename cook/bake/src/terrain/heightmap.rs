//! Reads height maps from images of any bit depth and from raw little-endian samples.

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::checks::{check_size, terrain_error};
use super::holes;
use super::plane::Plane;
use super::spacing::with_square_cells;
use crate::BakeError;
use crate::decode::{Elevations, decode_elevations, decoded_size, ground_scale};

/// The parameters for reading a height map file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapParams {
    /// The distance between samples, in metres. If absent, a GeoTIFF has its own scale, and any
    /// other map has a sample every metre.
    pub cell: Option<f64>,
    /// The heights in metres of the lowest and the highest value that the file's sample type can
    /// hold (0 and 1 for floats). If absent, the values are metres.
    pub range: Option<[f64; 2]>,
    /// The bytes of a sample in a raw file, which is 2 for integers and 4 for floats.
    pub raw_bytes: Option<usize>,
    /// A raw file's columns and rows. If absent, it is square.
    pub raw_size: Option<UVec2>,
    /// Whether a raw file's 16-bit samples are signed.
    pub signed: bool,
}

/// The largest plausible distance from height 0, in metres. Maps mark missing data by values beyond
/// it, or by one of `NO_DATA_VALUES`.
const MAX_HEIGHT: f32 = 1e6;
const NO_DATA_VALUES: [f32; 3] = [-9999.0, -32_767.0, -32_768.0];

fn read_raw(
    file: &[u8],
    sample_bytes: usize,
    size: Option<UVec2>,
    signed: bool,
) -> Result<Elevations, BakeError> {
    let size = size.unwrap_or(UVec2::splat((file.len() / sample_bytes).isqrt() as u32));
    let samples = size.as_u64vec2().element_product();
    if samples.checked_mul(sample_bytes as u64) != Some(file.len() as u64) {
        let length = file.len();
        let UVec2 { x, y } = size;
        return Err(terrain_error(format!(
            "its {length} bytes are not {x} by {y} samples of {sample_bytes} bytes; `raw_size` gives its columns and rows"
        )));
    }
    check_size(size)?;
    let (codes, code_range) = match (sample_bytes, signed) {
        (2, true) => (
            parse_samples(file, i16::from_le_bytes),
            [-32_768.0, 32_767.0],
        ),
        (2, false) => (parse_samples(file, u16::from_le_bytes), [0.0, 65_535.0]),
        _ => (parse_samples(file, f32::from_le_bytes), [0.0, 1.0]),
    };
    Ok(Elevations::new(size.into(), codes, code_range))
}

fn parse_samples<const N: usize, T: Into<f32>>(
    file: &[u8],
    parse: impl Fn([u8; N]) -> T,
) -> Vec<f32> {
    let (samples, _) = file.as_chunks();
    samples.iter().map(|&bytes| parse(bytes).into()).collect()
}

/// Returns an image's first channel, shifted to start at 0, and its highest possible value.
pub(super) fn read_mask(file: &[u8]) -> Result<(Plane<f32>, f64), BakeError> {
    let Elevations {
        size,
        mut codes,
        code_range: [lowest, highest],
        ..
    } = decode_elevations(file)?;
    for code in codes.iter_mut() {
        *code = if code.is_nan() {
            0.0
        } else {
            *code - lowest as f32
        }
    }
    Ok((
        Plane {
            size: size.into(),
            values: codes,
        },
        highest - lowest,
    ))
}

/// Reads a height map. Returns its heights and the distance between them, in metres.
pub(super) fn read(file: &[u8], params: &MapParams) -> Result<(Plane<f32>, f64), BakeError> {
    if params.cell.is_none()
        && params.raw_bytes.is_none()
        && let Some(scale) = ground_scale(file)?
    {
        return with_square_cells(
            read_heights(file, params, scale.height_unit)?,
            scale.spacing,
        );
    }
    Ok((read_heights(file, params, 1.0)?, params.cell.unwrap_or(1.0)))
}

/// Reads the heights in metres, and fills their holes. `unit` is the metres in the file's unit.
fn read_heights(file: &[u8], params: &MapParams, unit: f64) -> Result<Plane<f32>, BakeError> {
    let Elevations {
        size,
        codes,
        code_range: [lowest, highest],
        metres,
    } = decode(file, params)?;
    let [low, high] = params.range.unwrap_or(metres.map(|height| height * unit));
    // Only float samples have a nominal range that ends at 1.
    let holds_floats = highest == 1.0;
    let mut plane = Plane {
        size: size.into(),
        values: codes,
    };
    for value in &mut plane.values {
        let height =
            (low + (f64::from(*value) - lowest) * (high - low) / (highest - lowest)) as f32;
        // If `range` is set, every integer sample is a valid height.
        let is_missing = NO_DATA_VALUES.contains(value) && (holds_floats || params.range.is_none());
        let is_out_of_range = !is_plausible_height(height);
        if is_out_of_range && is_plausible_height(*value) && !is_missing {
            return Err(terrain_error(format!(
                "it reaches {height} m; heights are within {MAX_HEIGHT} m of 0"
            )));
        }
        *value = if is_missing || is_out_of_range {
            f32::NAN
        } else {
            height
        };
    }
    if plane.values.iter().all(|height| height.is_nan()) {
        return Err(terrain_error("every sample is marked as missing"));
    }
    holes::fill(&mut plane);
    Ok(plane)
}

fn is_plausible_height(metres: f32) -> bool {
    (-MAX_HEIGHT..=MAX_HEIGHT).contains(&metres)
}

fn decode(file: &[u8], params: &MapParams) -> Result<Elevations, BakeError> {
    if params.signed && params.raw_bytes != Some(2) {
        return Err(terrain_error("`raw_signed` is for .r16 and .raw files"));
    }
    if let Some(sample_bytes) = params.raw_bytes {
        return read_raw(file, sample_bytes, params.raw_size, params.signed);
    }
    if params.raw_size.is_some() {
        return Err(terrain_error("`raw_size` is for .r16, .raw and .r32 files"));
    }
    check_size(decoded_size(file)?.into())?;
    decode_elevations(file)
}
