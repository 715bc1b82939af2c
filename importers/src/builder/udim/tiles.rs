//! The grid of UDIM tiles, and how their files are named.

use std::ops::RangeInclusive;

use cookhouse_formats::scene::TextureUse;
use glam::{Affine2, UVec2, Vec2};

use crate::{Mesh, paths};

/// The grid's columns and rows.
const GRID: [u32; 2] = [10, 100];

/// The number of the tile at the origin.
const FIRST_NUMBER: u32 = 1001;

/// At most this many interpretations of one file name are tried, as each looks for a file in every tile.
const MAX_IMPLIED_SETS: usize = 8;

/// A coordinate this near to a tile's border is on it. Unwrappers overshoot by a texel or two.
const BORDER_TOLERANCE: f32 = 1.0 / 512.0;

/// A face that reaches this far over a border still belongs to its tile, and does not repeat the image.
const MAX_OVERSHOOT: f32 = 1.0 / 128.0;

/// One unit square of texture coordinates. Rows count up the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tile {
    pub(super) row: u32,
    pub(super) column: u32,
}

impl Tile {
    /// The transform from the texture coordinates of the whole set to those of this tile's image.
    pub(super) fn to_image(self) -> Affine2 {
        // V points down the image while rows count up, so the row is added and the column
        // subtracted.
        Affine2::from_translation(Vec2::new(-(self.column as f32), self.row as f32))
    }

    /// Returns each file name token with its replacement for this tile.
    fn tokens(self) -> [(&'static str, String); 9] {
        let Self { column, row } = self;
        let number = (FIRST_NUMBER + row * GRID[0] + column).to_string();
        [
            ("<UDIM>", number.clone()),
            ("<udim>", number.clone()),
            ("%(UDIM)d", number),
            ("<UVTILE>", format!("u{}_v{}", column + 1, row + 1)),
            ("<uvtile>", format!("u{column}_v{row}")),
            ("<U>", (column + 1).to_string()),
            ("<V>", (row + 1).to_string()),
            ("<u>", column.to_string()),
            ("<v>", row.to_string()),
        ]
    }
}

/// A file path with tokens that are replaced by a tile's number or coordinates.
#[derive(Clone)]
pub(super) struct Template(String);

impl Template {
    /// Returns a template if `reference` contains a token such as `<UDIM>`.
    pub(super) fn explicit(reference: &str) -> Option<Self> {
        let tokens = Tile { row: 0, column: 0 }.tokens();
        tokens
            .iter()
            .any(|(token, _)| reference.contains(token))
            .then(|| Self(reference.to_owned()))
    }

    /// Returns the templates that `reference` could be a tile of, such as `wall.<UDIM>.png` for
    /// `wall.1001.png`. Numbers later in the file name are tried first.
    pub(super) fn implied(reference: &str) -> Vec<Self> {
        let (folder, name) = paths::split(reference);
        let with_token = |start: usize, length: usize, token: &str| {
            let before = &name[..start];
            let after = &name[start + length..];
            Self(format!("{folder}{before}{token}{after}"))
        };
        let numbers = FIRST_NUMBER..FIRST_NUMBER + GRID[0] * GRID[1];
        let mut templates = Vec::new();
        let mut start = name.len();
        for segment in name
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .rev()
        {
            start -= segment.len();
            let number = name[start..start + segment.len()].parse();
            if segment.len() == 4 && number.is_ok_and(|number| numbers.contains(&number)) {
                templates.push(with_token(start, segment.len(), "<UDIM>"));
            }
        }
        for (first_tile, token) in [("u1_v1", "<UVTILE>"), ("u0_v0", "<uvtile>")] {
            if let Some(start) = name.rfind(first_tile) {
                templates.push(with_token(start, first_tile.len(), token));
            }
        }
        templates.truncate(MAX_IMPLIED_SETS);
        templates
    }

    /// The reference to one tile's file.
    pub(super) fn reference(&self, tile: Tile) -> String {
        tile.tokens()
            .iter()
            .fold(self.0.clone(), |reference, (token, text)| {
                reference.replace(token, text)
            })
    }
}

/// The UV set and transform that map a vertex onto the tile grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mapping {
    uv_set: u8,
    transform: Affine2,
}

impl Mapping {
    pub(super) fn of(texture: &TextureUse) -> Self {
        Self {
            uv_set: texture.uv_set,
            transform: texture.transform,
        }
    }

    /// A vertex's position on the grid, in columns and rows.
    pub(super) fn grid_position(self, mesh: &Mesh, vertex: u32) -> Vec2 {
        let uv = mesh.uvs[usize::from(self.uv_set)]
            .get(vertex as usize)
            .copied()
            .unwrap_or_default();
        let position = self.transform.transform_point2(uv.into());
        Vec2::new(position.x, 1.0 - position.y)
    }

    /// The tile that holds all of a triangle, if one does.
    pub(super) fn containing_tile(self, mesh: &Mesh, triangle: &[u32; 3]) -> Option<Tile> {
        let positions = triangle.map(|vertex| self.grid_position(mesh, vertex));
        let centroid = positions.iter().sum::<Vec2>() / 3.0;
        let last = UVec2::from(GRID) - 1;
        // A triangle that lies along a border counts for the lower tile, as in `span`.
        let cell = (centroid.ceil() - 1.0).as_uvec2().min(last);
        let center = cell.as_vec2() + 0.5;
        let is_inside = |position: &Vec2| position.abs_diff_eq(center, 0.5 + MAX_OVERSHOOT);
        positions.iter().all(is_inside).then_some(Tile {
            row: cell.y,
            column: cell.x,
        })
    }

    /// The columns (`axis` 0) or rows (`axis` 1) that a polygon touches, clamped to the grid.
    pub(super) fn span(self, mesh: &Mesh, polygon: &[u32], axis: usize) -> RangeInclusive<u32> {
        let positions = polygon
            .iter()
            .map(|&vertex| self.grid_position(mesh, vertex)[axis]);
        let low = positions.clone().fold(f32::INFINITY, f32::min);
        let high = positions.fold(f32::NEG_INFINITY, f32::max);
        let cell = |index: f32| (index as u32).min(GRID[axis] - 1);
        let first = snap_to_border(low).floor();
        let last = snap_to_border(high).ceil() - 1.0;
        if first <= last {
            return cell(first)..=cell(last);
        }
        // The polygon has no extent on this axis and lies along a border.
        let nearer = cell(low.midpoint(high).ceil() - 1.0);
        nearer..=nearer
    }
}

/// Moves a grid coordinate onto a tile border if it is within the tolerance of one.
pub(super) fn snap_to_border(position: f32) -> f32 {
    if (position - position.round()).abs() <= BORDER_TOLERANCE {
        position.round()
    } else {
        position
    }
}
