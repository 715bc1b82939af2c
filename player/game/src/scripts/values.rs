//! How values cross between scripts and the game.

use cookhouse_script::HostError;
use glam::DVec3;
use rhai::{Dynamic, Map};

/// Reads a float or an integer that fits single precision.
pub(super) fn number(value: &Dynamic) -> Result<f64, HostError> {
    let number = value
        .as_float()
        .or_else(|_| value.as_int().map(|whole| whole as f64));
    match number {
        Ok(number) if number.abs() < 1e30 => Ok(number),
        _ => Err(format!("expected a finite number, found `{value}`").into()),
    }
}

pub(super) fn vector(value: &Dynamic) -> Result<DVec3, HostError> {
    match value.as_array_ref().as_deref().map(Vec::as_slice) {
        Ok([x, y, z]) => Ok(DVec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err(format!("expected a list of 3 numbers, found `{value}`").into()),
    }
}

pub(super) fn list(vector: DVec3) -> Dynamic {
    Vec::from(vector.to_array().map(Dynamic::from)).into()
}

pub(super) fn map<'a>(rows: impl IntoIterator<Item = (&'a str, Dynamic)>) -> Dynamic {
    Map::from_iter(rows.into_iter().map(|(key, value)| (key.into(), value))).into()
}
