//! Files of heights: images of any depth, and raw little-endian samples.

use glam::UVec2;

use super::plane::Plane;
use super::{MapParams, check_size, holes, refused};
use crate::BakeError;
use crate::decode::{Elevations, decode_elevations, decoded_size};

/// No ground is this far from 0. Maps mark missing data by values beyond it, or by one of these.
const HIGHEST_METRES: f32 = 1e6;
const VOIDS: [f32; 3] = [-9999.0, -32_767.0, -32_768.0];

fn raw(
    file: &[u8],
    bytes: usize,
    size: Option<UVec2>,
    signed: bool,
) -> Result<Elevations, BakeError> {
    let size = size.unwrap_or(UVec2::splat((file.len() / bytes).isqrt() as u32));
    if size
        .as_u64vec2()
        .element_product()
        .checked_mul(bytes as u64)
        != Some(file.len() as u64)
    {
        let length = file.len();
        let UVec2 { x, y } = size;
        return Err(refused(format!(
            "its {length} bytes are not {x} by {y} samples of {bytes} bytes; `raw_size` gives its columns and rows"
        )));
    }
    check_size(size)?;
    let (codes, code_range) = match (bytes, signed) {
        (2, true) => (
            file.as_chunks()
                .0
                .iter()
                .map(|&code| i16::from_le_bytes(code).into())
                .collect(),
            [-32_768.0, 32_767.0],
        ),
        (2, false) => (
            file.as_chunks()
                .0
                .iter()
                .map(|&code| u16::from_le_bytes(code).into())
                .collect(),
            [0.0, 65_535.0],
        ),
        _ => (
            file.as_chunks()
                .0
                .iter()
                .map(|&code| f32::from_le_bytes(code))
                .collect(),
            [0.0, 1.0],
        ),
    };
    Ok(Elevations::new(size.into(), codes, code_range))
}

/// An image's first channel from 0 up, and its highest code; 1 for floats.
pub(super) fn image(file: &[u8]) -> Result<(Plane<f32>, f64), BakeError> {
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

/// In metres, with its holes filled.
pub(super) fn read(file: &[u8], params: &MapParams) -> Result<Plane<f32>, BakeError> {
    let Elevations {
        size,
        codes,
        code_range: [lowest, highest],
        metres,
    } = match params.raw_bytes {
        _ if params.signed && params.raw_bytes != Some(2) => {
            return Err(refused("`raw_signed` is for .r16 and .raw files"));
        }
        Some(bytes) => raw(file, bytes, params.raw_size, params.signed)?,
        None if params.raw_size.is_some() => {
            return Err(refused("`raw_size` is for .r16, .raw and .r32 files"));
        }
        None => check_size(decoded_size(file)?.into()).and_then(|()| decode_elevations(file))?,
    };
    let [low, high] = params.range.unwrap_or(metres);
    let holds_floats = highest == 1.0;
    let mut plane = Plane {
        size: size.into(),
        values: codes,
    };
    for value in &mut plane.values {
        let height =
            (low + (f64::from(*value) - lowest) * (high - low) / (highest - lowest)) as f32;
        // Under a range, every integer code is a height.
        let is_void = VOIDS.contains(value) && (holds_floats || params.range.is_none());
        let is_absurd = !is_ground(height);
        if is_absurd && is_ground(*value) && !is_void {
            return Err(refused(format!(
                "it reaches {height} m; heights are within {HIGHEST_METRES} m of 0"
            )));
        }
        *value = if is_void || is_absurd {
            f32::NAN
        } else {
            height
        };
    }
    if plane.values.iter().all(|height| height.is_nan()) {
        return Err(refused("every sample is marked as missing"));
    }
    holes::fill(&mut plane);
    Ok(plane)
}

fn is_ground(metres: f32) -> bool {
    (-HIGHEST_METRES..=HIGHEST_METRES).contains(&metres)
}
