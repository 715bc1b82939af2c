//! The grid of UDIM tiles, and how their files are named.

use std::ops::RangeInclusive;

use cookhouse_formats::scene::TextureUse;
use glam::{Affine2, Vec2};

use crate::{Mesh, paths};

/// The grid's columns and rows.
const GRID: [u32; 2] = [10, 100];

/// The number of the tile at the origin.
const FIRST_NUMBER: u32 = 1001;

/// A coordinate this near to a tile's border is on it. Unwrappers overshoot by a texel or two.
const BORDER_TOLERANCE: f32 = 1.0 / 512.0;

/// One unit square of texture coordinates. Rows count up the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tile {
    pub(super) row: u32,
    pub(super) column: u32,
}

impl Tile {
    /// From the coordinates of the whole set to those of this tile's image.
    pub(super) fn to_image(self) -> Affine2 {
        Affine2::from_translation(Vec2::new(-(self.column as f32), self.row as f32))
    }

    /// What each token in a file's name stands for.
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

/// A reference to a file in which tokens stand for a tile.
#[derive(Clone)]
pub(super) struct Template(String);

impl Template {
    /// The reference itself, if it has a token.
    pub(super) fn stated(reference: &str) -> Option<Self> {
        let tokens = Tile { row: 0, column: 0 }.tokens();
        tokens
            .iter()
            .any(|(token, _)| reference.contains(token))
            .then(|| Self(reference.to_owned()))
    }

    /// The set that `reference` would belong to, if its file is named like a tile.
    pub(super) fn implied(reference: &str) -> Option<Self> {
        let (folder, name) = paths::split(reference);
        let numbers = FIRST_NUMBER..FIRST_NUMBER + GRID[0] * GRID[1];
        let is_tile_number =
            |digits: &&str| digits.len() == 4 && digits.parse().is_ok_and(|n| numbers.contains(&n));
        let number = name
            .rsplit(|letter: char| !letter.is_ascii_digit())
            .find(is_tile_number);
        let (written, token) = match number {
            Some(digits) => (digits, "<UDIM>"),
            None if name.contains("u1_v1") => ("u1_v1", "<UVTILE>"),
            None => ("u0_v0", "<uvtile>"),
        };
        let (before, after) = name.rsplit_once(written)?;
        Some(Self(format!("{folder}{before}{token}{after}")))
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

/// How a texture gets from a vertex to the grid.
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

    /// A vertex's place in columns and rows.
    pub(super) fn place(self, mesh: &Mesh, vertex: u32) -> Vec2 {
        let uv = mesh.uvs[usize::from(self.uv_set)]
            .get(vertex as usize)
            .copied()
            .unwrap_or_default();
        let place = self.transform.transform_point2(uv.into());
        Vec2::new(place.x, 1.0 - place.y)
    }

    /// The columns (`axis` 0) or the rows (1) that a polygon touches. Beyond the grid, its edge counts.
    pub(super) fn span(self, mesh: &Mesh, polygon: &[u32], axis: usize) -> RangeInclusive<u32> {
        let places = polygon.iter().map(|&vertex| self.place(mesh, vertex)[axis]);
        let low = places.clone().fold(f32::INFINITY, f32::min);
        let high = places.fold(f32::NEG_INFINITY, f32::max);
        let cell = |index: f32| (index as u32).min(GRID[axis] - 1);
        let first = snapped(low).floor();
        let last = snapped(high).ceil() - 1.0;
        if first <= last {
            return cell(first)..=cell(last);
        }
        // It lies along a border.
        let nearer = cell(low.midpoint(high).ceil() - 1.0);
        nearer..=nearer
    }
}

/// A column or a row, moved onto a border that it nearly touches.
pub(super) fn snapped(place: f32) -> f32 {
    if (place - place.round()).abs() <= BORDER_TOLERANCE {
        place.round()
    } else {
        place
    }
}
