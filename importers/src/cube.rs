//! Colour grades in Adobe's and Resolve's `.cube` format.

use cookhouse_formats::scene::Grade;
use glam::Vec3;

use crate::ImportError;
use crate::error::{bail, ensure};

const MAX_SIDE: u32 = 65;

/// Reads a three-dimensional table.
pub fn import_grade(bytes: &[u8]) -> Result<Grade, ImportError> {
    let text = String::from_utf8_lossy(bytes);
    let mut grade = Grade {
        side: 0,
        domain: [Vec3::ZERO, Vec3::ONE],
        colors: Vec::new(),
    };
    for (line, text) in (1..).zip(
        text.trim_start_matches('\u{feff}')
            .lines()
            .flat_map(|line| line.split('\r')),
    ) {
        let words: Vec<&str> = text
            .split('#')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .take(5)
            .collect();
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| {
                ImportError::new(format_args!("line {line}: `{word:.40}` is not a number"))
            })
        };
        let color = |[r, g, b]: [&str; 3]| {
            Ok::<_, ImportError>(Vec3::new(number(r)?, number(g)?, number(b)?))
        };
        match words[..] {
            [] | ["TITLE", ..] => {}
            ["LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE"] => {
                bail!("line {line}: tables in video range are not read; export it in full range")
            }
            [_, _, _]
                if grade.side == 0
                    && text
                        .trim_start()
                        .starts_with(|first: char| first.is_ascii_digit()) =>
            {
                bail!("line {line}: there is no `LUT_3D_SIZE` before the colours")
            }
            ["LUT_3D_SIZE", side] => {
                grade.side = side.parse().unwrap_or(0);
                ensure!(
                    (2..=MAX_SIDE).contains(&grade.side),
                    "line {line}: the size must be from 2 to {MAX_SIDE}"
                );
            }
            ["LUT_1D_SIZE", ..] => bail!("line {line}: one-dimensional tables are not read"),
            ["DOMAIN_MIN", r, g, b] => grade.domain[0] = color([r, g, b])?,
            ["DOMAIN_MAX", r, g, b] => grade.domain[1] = color([r, g, b])?,
            ["LUT_3D_INPUT_RANGE", least, most] => {
                grade.domain = [color([least; 3])?, color([most; 3])?]
            }
            [r, g, b] if grade.colors.len() < grade.side.pow(3) as usize => {
                grade.colors.push(color([r, g, b])?)
            }
            [_, _, _] => {
                bail!("line {line}: there are more colours than `LUT_3D_SIZE` has announced")
            }
            [word, ..] => bail!(
                "line {line}: `{word:.40}` starts neither a known keyword's line nor three numbers"
            ),
        }
    }
    let found = grade.colors.len();
    let wanted = grade.side.pow(3) as usize;
    ensure!(grade.side > 0, "there is no `LUT_3D_SIZE`");
    ensure!(
        found == wanted,
        "the file is cut off: it has {found} of {wanted} colours"
    );
    ensure!(
        grade.colors.iter().all(|color| color.max_element() < 200.0),
        "its colours look like integer codes; white must be 1"
    );
    ensure!(
        grade.domain[0].cmplt(grade.domain[1]).all(),
        "the domain's least colour must be below its greatest"
    );
    Ok(grade)
}
