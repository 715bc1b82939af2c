//! Parsers for the values of command-line options.

use std::time::Duration;

use cookhouse_formats::text::numbers;

/// About 300 years, which keeps every duration within what `Duration` can hold.
const MAX_SECONDS: f64 = 1e10;

/// Splits text such as `500M` into a non-negative number and its unit in lower case.
fn split_unit(text: &str) -> Option<(f64, String)> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let [number] = numbers(digits)?;
    let unit = text[digits.len()..].to_ascii_lowercase();
    (number >= 0.0).then_some((number, unit))
}

/// Parses a number of bytes. `M`, `MB` and `MiB` all mean 1,048,576 bytes.
pub(crate) fn parse_size(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected bytes, or a size such as 500M or 20G";
    let (number, unit) = split_unit(text).ok_or(EXPECTED)?;
    let prefix = unit
        .strip_suffix("ib")
        .or(unit.strip_suffix('b'))
        .unwrap_or(&unit);
    let power = match prefix {
        "" => 0,
        "k" => 1,
        "m" => 2,
        "g" => 3,
        "t" => 4,
        _ => return Err(EXPECTED),
    };
    Ok((number * 1024f64.powi(power)) as u64)
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected a time such as 10s, 5m, 12h, 30d or 2w";
    let (number, unit) = split_unit(text).ok_or(EXPECTED)?;
    let seconds_per_unit = match unit.as_str() {
        "s" => 1.0,
        "m" => 60.0,
        "h" => 3600.0,
        "d" => 86_400.0,
        "w" => 604_800.0,
        _ => return Err(EXPECTED),
    };
    let seconds = number * seconds_per_unit;
    if seconds < MAX_SECONDS {
        Ok(Duration::from_secs_f64(seconds))
    } else {
        Err(EXPECTED)
    }
}

pub(crate) fn parse_property(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

pub(crate) fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    let [seconds] = numbers(text).ok_or("expected a number")?;
    Ok(seconds)
}

/// Parses the geometric error that a mesh export may have.
pub(crate) fn parse_error(text: &str) -> Result<f64, &'static str> {
    match numbers(text) {
        Some([error]) if error >= 0.0 => Ok(error),
        _ => Err("expected a number, 0 or more"),
    }
}

pub(crate) fn parse_point(text: &str) -> Result<[f64; 3], &'static str> {
    numbers(text).ok_or("expected three numbers with commas between them")
}
