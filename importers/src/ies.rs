//! Lamps' photometric data in the IES LM-63 format, of type C.

use cookhouse_formats::scene::Profile;

use crate::ImportError;
use crate::error::{Result, ensure};

/// The half planes of a lamp that is not the same all round: one for each five degrees.
const PLANES: usize = 72;

const MAX_VALUES: f32 = 1e7;

/// The two of the rising `angles` that `angle` lies between, and its share of the way.
fn between(angles: &[f32], angle: f32) -> Option<(usize, usize, f32)> {
    let next = angles.partition_point(|&own| own < angle);
    match angles.get(next)? {
        &own if own == angle => Some((next, next, 0.0)),
        own => next
            .checked_sub(1)
            .map(|last| (last, next, (angle - angles[last]) / (own - angles[last]))),
    }
}

/// The measured half plane that stands for `turn`, by the symmetry that the first and last imply.
fn folded(turn: f32, planes: &[f32]) -> f32 {
    let half = 180.0 - (turn - 180.0).abs();
    match (planes[0], planes[planes.len() - 1]) {
        (first, last) if first == last => first,
        (0.0, 90.0) => 90.0 - (half - 90.0).abs(),
        (0.0, 180.0) => half,
        (90.0, 270.0) if !(90.0..=270.0).contains(&turn) => (180.0 - turn).rem_euclid(360.0),
        _ => turn,
    }
}

/// Reads a profile, and its peak in candela.
pub fn import_profile(bytes: &[u8]) -> std::result::Result<(Profile, f32), ImportError> {
    let text = String::from_utf8_lossy(bytes);
    let starts_line = |&at: &usize| {
        text[..at]
            .trim_end_matches([' ', '\t', '\u{feff}'])
            .chars()
            .next_back()
            .is_none_or(char::is_control)
    };
    let tilt = text
        .match_indices("TILT")
        .map(|found| found.0)
        .find(starts_line);
    let rest = &text[tilt.ok_or_else(|| {
        ImportError::new("it is not an IES file in UTF-8 or ASCII: no line starts with `TILT=`")
    })? + 4..];
    let mut words = rest
        .split(|own: char| own.is_whitespace() || [',', '=', '\u{1a}'].contains(&own))
        .filter(|word| !word.is_empty());
    let tilt = words.next().unwrap_or_default().to_ascii_uppercase();
    ensure!(
        matches!(&*tilt, "NONE" | "INCLUDE"),
        "a tilt table in another file is not read"
    );
    let mut take = |count: f32| -> Result<Vec<f32>> {
        ensure!(
            count.fract() == 0.0 && (0.0..=MAX_VALUES).contains(&count),
            "it cannot have {count} values"
        );
        let mut number = || {
            let word = words
                .next()
                .ok_or_else(|| ImportError::new("the file is cut off"))?;
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| ImportError::new(format_args!("`{word:.40}` is not a number")))
        };
        (0..count as usize).map(|_| number()).collect()
    };
    if tilt == "INCLUDE" {
        // It says how the output falls when the lamp is mounted otherwise than it was measured.
        let pairs = take(2.0)?[1];
        take(2.0 * pairs)?;
    }
    let header = take(13.0)?;
    ensure!(
        header[5] == 1.0,
        "only photometric type C is read, and this is type A or B"
    );
    let angles = take(header[3])?;
    let mut planes = take(header[4])?;
    let mut candela = take(header[3] * header[4])?;
    let has_more = words.next().is_some_and(|word| word.parse::<f32>().is_ok());
    ensure!(
        !has_more,
        "it has more numbers than its header announces; decimals need a point, not a comma"
    );
    let rises = |own: &[f32], most: f32| {
        own.is_sorted() && own.first() >= Some(&0.0) && own.last() <= Some(&most)
    };
    ensure!(
        rises(&angles, 180.0) && rises(&planes, 360.0),
        "its angles must rise from 0, to 180 and to 360 at most"
    );
    if planes[0] == 0.0 && planes[planes.len() - 1] > 180.0 {
        // Many files leave out the plane that closes the circle.
        planes.push(360.0);
        candela.extend_from_within(..angles.len());
    }
    let peak = candela.iter().copied().fold(0.0, f32::max);
    let scale = header[2] * header[10];
    ensure!(
        (peak * scale).is_normal() && scale > 0.0,
        "the lamp gives no light, or too much"
    );

    let columns = if planes.len() == 1 { 1 } else { PLANES };
    let mut shares = Vec::new();
    for column in 0..columns {
        let around = between(
            &planes,
            folded(column as f32 * 360.0 / columns as f32, &planes),
        );
        let (first, second, across) =
            around.ok_or_else(|| ImportError::new("its horizontal angles leave a gap"))?;
        shares.extend((0..Profile::ANGLES).map(|row| {
            let Some((last, next, down)) = between(&angles, row as f32 / 2.0) else {
                return 0.0;
            };
            let of = |plane: usize| {
                candela[plane * angles.len() + last] * (1.0 - down)
                    + candela[plane * angles.len() + next] * down
            };
            ((of(first) * (1.0 - across) + of(second) * across) / peak).max(0.0)
        }));
    }
    Ok((Profile { shares }, peak * scale))
}
