//! The contents of an OBJ file, or of one block of its lines.

use std::ops::Range;

use glam::DVec3;

use crate::builder::ModelBuilder;

/// A face corner is written `position/tex_coord/normal`. These constants index arrays in that order.
pub(super) const POSITION: usize = 0;
pub(super) const TEX_COORD: usize = 1;
pub(super) const NORMAL: usize = 2;

/// The name of each attribute in messages.
pub(super) const ATTRIBUTE_NAMES: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// The index of an attribute that a corner lacks.
pub(super) const ABSENT: u32 = u32::MAX;

/// A statement that applies to the polygons after it.
pub(super) enum Change<'a> {
    /// `o`, with the object's name.
    Object(String),
    /// `usemtl`, with the text after that keyword.
    Material(&'a [u8]),
    /// `s`. Group 0, or `s off`, means flat shading.
    SmoothingGroup(u64),
}

#[derive(Default)]
pub(super) struct Geometry<'a> {
    /// Georeferenced scans need double precision until they are recentred.
    pub(super) positions: Vec<DVec3>,
    /// The colours of the positions, in sRGB. The list may end early.
    pub(super) colors: Vec<Option<[f32; 4]>>,
    /// The colours that ZBrush writes in comments, from the file's first position on.
    pub(super) painted_colors: Vec<[f32; 4]>,
    pub(super) uvs: Vec<[f32; 2]>,
    pub(super) normals: Vec<[f32; 3]>,
    /// Each corner's indices into the whole file's attributes, counted from 0. All are in range.
    pub(super) corners: Vec<[u32; 3]>,
    /// Where each polygon ends in `corners`. Each has at least three.
    pub(super) polygon_ends: Vec<usize>,
    /// Each change, with the number of polygons before it.
    pub(super) changes: Vec<(usize, Change<'a>)>,
    /// The argument of each `mtllib`.
    pub(super) libraries: Vec<String>,
    pub(super) omissions: Omissions,
}

impl Geometry<'_> {
    /// The entries of `corners` that belong to a range of polygons.
    pub(super) fn corners_of(&self, polygons: Range<usize>) -> Range<usize> {
        let start_of = |polygon: usize| match polygon {
            0 => 0,
            _ => self.polygon_ends[polygon - 1],
        };
        start_of(polygons.start)..start_of(polygons.end)
    }

    /// The position of an entry of `corners`.
    pub(super) fn position_at(&self, corner: usize) -> DVec3 {
        self.positions[self.corners[corner][POSITION] as usize]
    }

    pub(super) fn uv_at(&self, corner: usize) -> Option<[f32; 2]> {
        let index = self.corners[corner][TEX_COORD];
        (index != ABSENT).then(|| self.uvs[index as usize])
    }

    pub(super) fn normal_at(&self, corner: usize) -> Option<[f32; 3]> {
        let index = self.corners[corner][NORMAL];
        (index != ABSENT).then(|| self.normals[index as usize])
    }

    /// The colour of a position, in sRGB.
    pub(super) fn color_of(&self, position: usize) -> Option<[f32; 4]> {
        match self.painted_colors.get(position) {
            Some(&color) => Some(color),
            None => *self.colors.get(position)?,
        }
    }

    /// Adds the contents of the lines that follow.
    pub(super) fn append(&mut self, next: Self) {
        if !next.colors.is_empty() {
            self.colors.resize(self.positions.len(), None);
            self.colors.extend(next.colors);
        }
        for (polygon, change) in next.changes {
            self.changes
                .push((self.polygon_ends.len() + polygon, change));
        }
        let first_corner = self.corners.len();
        self.polygon_ends
            .extend(next.polygon_ends.iter().map(|end| first_corner + end));
        self.positions.extend(next.positions);
        self.painted_colors.extend(next.painted_colors);
        self.uvs.extend(next.uvs);
        self.normals.extend(next.normals);
        self.corners.extend(next.corners);
        self.libraries.extend(next.libraries);
        self.omissions.append(next.omissions);
    }
}

/// What the parser has left out.
#[derive(Default)]
pub(super) struct Omissions {
    pub(super) has_points_or_lines: bool,
    /// For each attribute, the first line with an index to a value that the file lacks. Some
    /// exporters write these indices even when they were told to leave the attribute out.
    pub(super) dangling_lines: [Option<usize>; 3],
    /// The line and the keyword of the first statement that is not known.
    pub(super) unknown: Option<(usize, String)>,
}

impl Omissions {
    fn append(&mut self, next: Self) {
        self.has_points_or_lines |= next.has_points_or_lines;
        for (first, next) in self.dangling_lines.iter_mut().zip(next.dangling_lines) {
            *first = first.or(next);
        }
        self.unknown = self.unknown.take().or(next.unknown);
    }

    pub(super) fn warn(&self, builder: &mut ModelBuilder) {
        for (attribute, first_line) in ATTRIBUTE_NAMES.iter().zip(self.dangling_lines) {
            if let Some(line) = first_line {
                builder.warn(format!(
                    "from line {line} on, indices to {attribute}s that the file lacks are dropped"
                ));
            }
        }
        if self.has_points_or_lines {
            builder.warn("points and lines are left out");
        }
        if let Some((line, keyword)) = &self.unknown {
            builder.warn(format!(
                "from line {line} on, unknown statements such as `{keyword:.40}` are left out"
            ));
        }
    }
}
