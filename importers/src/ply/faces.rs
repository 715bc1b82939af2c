//! Reads the `face` and `tristrips` elements.

use std::ops::Range;

use super::colors::ColorReader;
use super::header::Element;
use super::records::{RecordReader, to_index};
use crate::axes::flip_uv;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};

/// This index ends one triangle strip and starts the next.
const STRIP_RESTART: f64 = -1.0;

/// The file's faces. Their indices are not checked yet, as the vertices may come later in the file.
#[derive(Default)]
pub(super) struct Faces {
    /// The vertex at each corner, polygon after polygon.
    pub(super) corners: Vec<u32>,
    /// Where each polygon ends in `corners`.
    ends: Vec<usize>,
    /// This is empty, or has an entry for each corner.
    pub(super) uvs: Vec<[f32; 2]>,
    /// This is empty, or has an entry for each polygon.
    pub(super) colors: Vec<[f32; 4]>,
    /// This is empty, or has each polygon's index into the header's texture files. A negative index
    /// means no texture.
    pub(super) textures: Vec<i32>,
    /// The triangles of the strips, which have no attributes but those of their vertices.
    pub(super) strip_triangles: Vec<[u32; 3]>,
}

impl Faces {
    pub(super) fn polygon_count(&self) -> usize {
        self.ends.len()
    }

    /// A polygon's entries in `corners` and `uvs`.
    pub(super) fn corners_of(&self, polygon: usize) -> Range<usize> {
        let start = match polygon {
            0 => 0,
            _ => self.ends[polygon - 1],
        };
        start..self.ends[polygon]
    }

    pub(super) fn read_polygons(
        &mut self,
        element: &Element,
        reader: &mut RecordReader,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let index_column = find_indices(element)?;
        let uv_column = element.find_list("texcoord");
        let texture_column = element.find_numbers(["texnumber"]);
        let colors = ColorReader::new(element);
        let batches = reader.read_all(element, |faces: &mut Self, record| {
            let indices = record.list(index_column);
            for &index in indices {
                faces.corners.push(to_index(index)?);
            }
            faces.ends.push(faces.corners.len());
            if let Some(column) = uv_column {
                faces.push_uvs(record.list(column), indices.len())?;
            }
            if let Some([column]) = texture_column {
                faces.textures.push(record.number(column) as i32);
            }
            if let Some(colors) = &colors {
                faces.colors.push(colors.read(record));
            }
            Ok(())
        })?;
        for batch in batches {
            self.append(batch);
        }
        if let Some(colors) = colors {
            colors.linearize(&mut self.colors);
        }
        if (0..self.polygon_count()).any(|polygon| self.corners_of(polygon).len() < 3) {
            builder.warn("points and lines are left out");
        }
        Ok(())
    }

    fn append(&mut self, next: Self) {
        let first_corner = self.corners.len();
        self.ends
            .extend(next.ends.iter().map(|end| first_corner + end));
        self.corners.extend(next.corners);
        self.uvs.extend(next.uvs);
        self.colors.extend(next.colors);
        self.textures.extend(next.textures);
        self.strip_triangles.extend(next.strip_triangles);
    }

    fn push_uvs(&mut self, numbers: &[f64], corner_count: usize) -> Result<()> {
        // A face without a texture may have an empty list.
        ensure!(
            numbers.is_empty() || numbers.len() == 2 * corner_count,
            "`texcoord` has {} numbers for {corner_count} corners",
            numbers.len()
        );
        for &[u, v] in numbers.as_chunks().0 {
            self.uvs.push(flip_uv(u, v));
        }
        self.uvs.resize(self.corners.len(), [0.0; 2]);
        Ok(())
    }

    pub(super) fn read_strips(
        &mut self,
        element: &Element,
        reader: &mut RecordReader,
    ) -> Result<()> {
        let index_column = find_indices(element)?;
        let batches = reader.read_all(element, |faces: &mut Self, record| {
            let indices = record.list(index_column);
            for strip in indices.split(|&index| index == STRIP_RESTART) {
                faces.push_strip(strip)?;
            }
            Ok(())
        })?;
        for batch in batches {
            self.append(batch);
        }
        Ok(())
    }

    fn push_strip(&mut self, strip: &[f64]) -> Result<()> {
        for (step, &[a, b, c]) in strip.array_windows().enumerate() {
            // Strips turn corners by repeating a vertex.
            if a == b || b == c || a == c {
                continue;
            }
            let mut triangle = [to_index(a)?, to_index(b)?, to_index(c)?];
            // Every second triangle of a strip is listed clockwise.
            if step % 2 == 1 {
                triangle.swap(0, 1);
            }
            self.strip_triangles.push(triangle);
        }
        Ok(())
    }
}

fn find_indices(element: &Element) -> Result<usize> {
    let column = element.find_list("vertex_indices");
    match column.or_else(|| element.find_list("vertex_index")) {
        Some(column) => Ok(column),
        None => bail!("`{}` lacks the list `vertex_indices`", element.name),
    }
}
