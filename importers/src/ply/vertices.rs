//! Reads the `vertex` element.

use glam::DVec3;

use super::colors::ColorReader;
use super::header::Element;
use super::records::RecordReader;
use crate::axes::flip_uv;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};

const NORMAL_NAMES: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];

const UV_NAMES: [[&str; 2]; 4] = [
    ["s", "t"],
    ["u", "v"],
    ["texture_u", "texture_v"],
    ["texture_s", "texture_t"],
];

/// Each attribute is empty or has an entry for each position.
#[derive(Default)]
pub(super) struct Vertices {
    /// Georeferenced scans need double precision until they are recentred.
    pub(super) positions: Vec<DVec3>,
    pub(super) normals: Vec<[f32; 3]>,
    pub(super) uvs: Vec<[f32; 2]>,
    pub(super) colors: Vec<[f32; 4]>,
}

impl Vertices {
    pub(super) fn read(
        element: &Element,
        reader: &mut RecordReader,
        builder: &mut ModelBuilder,
    ) -> Result<Self> {
        let Some(position_columns) = element.find_numbers(["x", "y", "z"]) else {
            bail!("the vertices lack the properties `x`, `y` and `z`");
        };
        let normal_columns = NORMAL_NAMES
            .into_iter()
            .find_map(|names| element.find_numbers(names));
        let uv_columns = UV_NAMES
            .into_iter()
            .find_map(|names| element.find_numbers(names));
        let colors = ColorReader::new(element);

        builder.count_geometry(0, element.count)?;
        let batches = reader.read_all(element, |vertices: &mut Self, record| {
            let position = DVec3::from(position_columns.map(|column| record.number(column)));
            ensure!(position.is_finite(), "the position is not finite");
            vertices.positions.push(position);
            if let Some(columns) = normal_columns {
                let normal = columns.map(|column| record.number(column) as f32);
                vertices.normals.push(normal);
            }
            if let Some([u, v]) = uv_columns {
                vertices
                    .uvs
                    .push(flip_uv(record.number(u), record.number(v)));
            }
            if let Some(colors) = &colors {
                vertices.colors.push(colors.read(record));
            }
            Ok(())
        })?;
        let mut vertices = Self::default();
        for batch in batches {
            vertices.positions.extend(batch.positions);
            vertices.normals.extend(batch.normals);
            vertices.uvs.extend(batch.uvs);
            vertices.colors.extend(batch.colors);
        }
        if let Some(colors) = colors {
            colors.linearize(&mut vertices.colors);
        }
        Ok(vertices)
    }
}
