//! Photometric data for lights, in the IES LM-63 format with type C coordinates. All angles are in degrees.

use cookhouse_formats::scene::IesProfile;

use crate::error::{ImportError, Result, bail, ensure, parse_finite};

/// A light without rotational symmetry is resampled at this many horizontal angles, five degrees apart.
const HORIZONTAL_SAMPLES: usize = 72;

/// The longest list of numbers that a file may announce.
const MAX_VALUES: f32 = 1e7;

/// The length of the header that follows the tilt table, and the positions of the fields that are used.
const HEADER_LENGTH: f32 = 13.0;
const CANDELA_MULTIPLIER: usize = 2;
const VERTICAL_ANGLE_COUNT: usize = 3;
const HORIZONTAL_ANGLE_COUNT: usize = 4;
const PHOTOMETRIC_TYPE: usize = 5;
const BALLAST_FACTOR: usize = 10;

/// The measurements in a file.
struct Photometry {
    vertical_angles: Vec<f32>,
    horizontal_angles: Vec<f32>,
    /// For each horizontal angle in turn, the intensity at each vertical angle.
    candela: Vec<f32>,
    /// The factor that applies to every intensity.
    scale: f32,
}

/// The two measured angles on either side of an angle, as indices, and the blend factor between them.
#[derive(Clone, Copy)]
struct Interval {
    lower: usize,
    upper: usize,
    fraction: f32,
}

/// Reads a light profile. Also returns its peak intensity in candela.
pub fn import_profile(bytes: &[u8]) -> Result<(IesProfile, f32)> {
    let photometry = parse(&String::from_utf8_lossy(bytes))?;
    let peak = photometry.candela.iter().copied().fold(0.0, f32::max);
    let scale = photometry.scale;
    ensure!(
        (peak * scale).is_normal() && scale > 0.0,
        "the lamp gives no light, or too much"
    );
    Ok((resample(&photometry, peak)?, peak * scale))
}

fn parse(text: &str) -> Result<Photometry> {
    // U+001A is the end-of-file character of DOS.
    let is_separator = |c: char| c.is_whitespace() || [',', '=', '\u{1a}'].contains(&c);
    let mut words = text_after_tilt_keyword(text)?
        .split(is_separator)
        .filter(|word| !word.is_empty());
    let tilt = words.next().unwrap_or_default().to_ascii_uppercase();
    ensure!(
        matches!(&*tilt, "NONE" | "INCLUDE"),
        "a tilt table in another file is not read"
    );
    if tilt == "INCLUDE" {
        // The tilt table gives the light loss when the lamp is mounted at an angle. It is skipped.
        // It starts with the lamp's geometry and a count, followed by that many angles and factors.
        let pair_count = read_numbers(&mut words, 2.0)?[1];
        read_numbers(&mut words, 2.0 * pair_count)?;
    }

    let header = read_numbers(&mut words, HEADER_LENGTH)?;
    ensure!(
        header[PHOTOMETRIC_TYPE] == 1.0,
        "only photometric type C is read, and this is type A or B"
    );
    let vertical_count = header[VERTICAL_ANGLE_COUNT];
    let horizontal_count = header[HORIZONTAL_ANGLE_COUNT];
    let vertical_angles = read_numbers(&mut words, vertical_count)?;
    let mut horizontal_angles = read_numbers(&mut words, horizontal_count)?;
    let mut candela = read_numbers(&mut words, vertical_count * horizontal_count)?;
    let has_more = words.next().is_some_and(|word| word.parse::<f32>().is_ok());
    ensure!(
        !has_more,
        "it has more numbers than its header announces; decimals need a point, not a comma"
    );
    ensure!(
        ascends_within(&vertical_angles, 180.0) && ascends_within(&horizontal_angles, 360.0),
        "its angles must rise from 0, to 180 and to 360 at most"
    );

    if horizontal_angles[0] == 0.0 && horizontal_angles[horizontal_angles.len() - 1] > 180.0 {
        // Many files leave out the plane at 360 degrees, which closes the circle. It is the same as
        // the plane at 0, so that one is repeated.
        horizontal_angles.push(360.0);
        candela.extend_from_within(..vertical_angles.len());
    }
    let scale = header[CANDELA_MULTIPLIER] * header[BALLAST_FACTOR];
    Ok(Photometry {
        vertical_angles,
        horizontal_angles,
        candela,
        scale,
    })
}

/// Skips the free-form labels, which end at the first line that starts with `TILT`.
fn text_after_tilt_keyword(text: &str) -> Result<&str> {
    for (offset, keyword) in text.match_indices("TILT") {
        let before = text[..offset].trim_end_matches([' ', '\t', '\u{feff}']);
        if before.chars().next_back().is_none_or(char::is_control) {
            return Ok(&text[offset + keyword.len()..]);
        }
    }
    bail!("it is not an IES file in UTF-8 or ASCII: no line starts with `TILT=`")
}

/// Reads `count` numbers. The count is a float because it comes from the file unchecked.
fn read_numbers<'a>(words: &mut impl Iterator<Item = &'a str>, count: f32) -> Result<Vec<f32>> {
    ensure!(
        count.fract() == 0.0 && (0.0..=MAX_VALUES).contains(&count),
        "it cannot have {count} values"
    );
    let mut numbers = Vec::new();
    for _ in 0..count as usize {
        let Some(word) = words.next() else {
            bail!("the file is cut off")
        };
        numbers.push(parse_finite(word)?);
    }
    Ok(numbers)
}

/// Whether `angles` is not empty, is sorted, and lies between 0 and `max`.
fn ascends_within(angles: &[f32], max: f32) -> bool {
    angles.is_sorted() && angles.first() >= Some(&0.0) && angles.last() <= Some(&max)
}

/// Interpolates the measurements bilinearly onto the profile's regular grid, relative to `peak`.
fn resample(photometry: &Photometry, peak: f32) -> Result<IesProfile> {
    let Photometry {
        vertical_angles,
        horizontal_angles,
        candela,
        ..
    } = photometry;
    let columns = if horizontal_angles.len() == 1 {
        1
    } else {
        HORIZONTAL_SAMPLES
    };
    let mut intensities = Vec::new();
    for column in 0..columns {
        let azimuth = apply_symmetry(column as f32 * 360.0 / columns as f32, horizontal_angles);
        let horizontal = find_interval(horizontal_angles, azimuth)
            .ok_or_else(|| ImportError::new("its horizontal angles leave a gap"))?;
        for row in 0..IesProfile::ANGLES {
            // Rows are half a degree apart. Directions that were not measured are dark.
            let Some(vertical) = find_interval(vertical_angles, row as f32 / 2.0) else {
                intensities.push(0.0);
                continue;
            };
            let intensity = horizontal.interpolate(|plane| {
                vertical.interpolate(|angle| candela[plane * vertical_angles.len() + angle])
            });
            intensities.push((intensity / peak).max(0.0));
        }
    }
    Ok(IesProfile {
        shares: intensities,
    })
}

impl Interval {
    fn interpolate(self, value_at: impl Fn(usize) -> f32) -> f32 {
        value_at(self.lower) * (1.0 - self.fraction) + value_at(self.upper) * self.fraction
    }
}

/// Locates `angle` among the sorted `angles`. Returns `None` if it is outside their range.
fn find_interval(angles: &[f32], angle: f32) -> Option<Interval> {
    let upper = angles.partition_point(|&measured| measured < angle);
    if *angles.get(upper)? == angle {
        return Some(Interval {
            lower: upper,
            upper,
            fraction: 0.0,
        });
    }
    let lower = upper.checked_sub(1)?;
    let fraction = (angle - angles[lower]) / (angles[upper] - angles[lower]);
    Some(Interval {
        lower,
        upper,
        fraction,
    })
}

/// Mirrors `azimuth` into the measured range. The first and last measured angles imply the light's symmetry.
fn apply_symmetry(azimuth: f32, measured: &[f32]) -> f32 {
    let in_first_half = 180.0 - (azimuth - 180.0).abs();
    match (measured[0], measured[measured.len() - 1]) {
        (first, last) if first == last => first,
        (0.0, 90.0) => 90.0 - (in_first_half - 90.0).abs(),
        (0.0, 180.0) => in_first_half,
        (90.0, 270.0) if !(90.0..=270.0).contains(&azimuth) => (180.0 - azimuth).rem_euclid(360.0),
        _ => azimuth,
    }
}
