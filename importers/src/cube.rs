//! Colour grades in Adobe's and Resolve's `.cube` format.

use cookhouse_formats::scene::ColorLut;
use glam::Vec3;

use crate::error::{Result, bail, ensure, parse_finite};

/// The largest supported number of entries along one axis of the table.
const MAX_SIDE: u32 = 65;

/// A table with a component this large contains integer values, such as 0 to 255, instead of
/// colours from 0 to 1.
const INTEGER_VALUE_THRESHOLD: f32 = 200.0;

/// No valid line has more than four words, so one more is enough to detect a line that is too long.
const MAX_WORDS: usize = 5;

/// Reads a three-dimensional colour lookup table.
pub fn import_grade(bytes: &[u8]) -> Result<ColorLut> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let mut grade = ColorLut {
        side: 0,
        domain: [Vec3::ZERO, Vec3::ONE],
        colors: Vec::new(),
    };
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (line_number, line) in (1..).zip(lines) {
        read_line(line, &mut grade)
            .map_err(|error| error.context(format_args!("line {line_number}")))?;
    }

    let found = grade.colors.len();
    let expected = grade.side.pow(3) as usize;
    ensure!(grade.side > 0, "there is no `LUT_3D_SIZE`");
    ensure!(
        found == expected,
        "the file is cut off: it has {found} of {expected} colours"
    );
    ensure!(
        grade
            .colors
            .iter()
            .all(|color| color.max_element() < INTEGER_VALUE_THRESHOLD),
        "its colours look like integer codes; white must be 1"
    );
    let [min, max] = grade.domain;
    ensure!(
        min.cmplt(max).all(),
        "the domain's least colour must be below its greatest"
    );
    Ok(grade)
}

fn read_line(line: &str, grade: &mut ColorLut) -> Result<()> {
    let before_comment = line.split('#').next().unwrap_or_default();
    let words: Vec<&str> = before_comment.split_whitespace().take(MAX_WORDS).collect();
    let starts_with_digit = line
        .trim_start()
        .starts_with(|first: char| first.is_ascii_digit());
    match words[..] {
        [] | ["TITLE", ..] => {}
        ["LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE"] => {
            bail!("tables in video range are not read; export it in full range")
        }
        [_, _, _] if grade.side == 0 && starts_with_digit => {
            bail!("there is no `LUT_3D_SIZE` before the colours")
        }
        ["LUT_3D_SIZE", side] => {
            grade.side = side.parse().unwrap_or(0);
            ensure!(
                (2..=MAX_SIDE).contains(&grade.side),
                "the size must be from 2 to {MAX_SIDE}"
            );
        }
        ["LUT_1D_SIZE", ..] => bail!("one-dimensional tables are not read"),
        ["DOMAIN_MIN", r, g, b] => grade.domain[0] = parse_color(r, g, b)?,
        ["DOMAIN_MAX", r, g, b] => grade.domain[1] = parse_color(r, g, b)?,
        ["LUT_3D_INPUT_RANGE", min, max] => {
            grade.domain[0] = Vec3::splat(parse_finite(min)?);
            grade.domain[1] = Vec3::splat(parse_finite(max)?);
        }
        [r, g, b] => {
            let has_room = grade.colors.len() < grade.side.pow(3) as usize;
            ensure!(
                has_room,
                "there are more colours than `LUT_3D_SIZE` has announced"
            );
            grade.colors.push(parse_color(r, g, b)?);
        }
        [word, ..] => bail!("`{word:.40}` starts neither a known keyword's line nor three numbers"),
    }
    Ok(())
}

fn parse_color(r: &str, g: &str, b: &str) -> Result<Vec3> {
    Ok(Vec3::new(
        parse_finite(r)?,
        parse_finite(g)?,
        parse_finite(b)?,
    ))
}
