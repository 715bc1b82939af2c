//! Imports the Polygon File Format, as text and in both binary byte orders.
//!
//! The format has no units or axes. Like OBJ, it is read as metres with +Y up.

mod colors;
mod faces;
mod header;
mod mesh;
mod records;
mod vertices;

use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::importer::Importer;
use crate::model::Files;
use crate::registry::Registration;
use crate::words::without_byte_order_mark;
use faces::Faces;
use header::Header;
use records::RecordReader;
use vertices::Vertices;

/// Imports PLY files.
pub struct PlyImporter;

inventory::submit! { Registration::new(&PlyImporter, 36) }

impl Importer for PlyImporter {
    fn name(&self) -> &'static str {
        "PLY"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["ply"]
    }

    fn has_explicit_materials(&self) -> bool {
        false
    }

    fn import(&self, bytes: &[u8], _: &mut dyn Files, builder: &mut ModelBuilder) -> Result<()> {
        let bytes = without_byte_order_mark(bytes);
        let header = Header::read(bytes)?;
        let has_faces = header.count_of("face") > 0 || header.count_of("tristrips") > 0;
        ensure!(
            has_faces || header.count_of("vertex") == 0,
            "the file is a point cloud, with no faces; reconstruct a surface from it first"
        );

        let mut reader = RecordReader::new(bytes, &header);
        let mut vertices = Vertices::default();
        let mut faces = Faces::default();
        for element in header.elements.iter().filter(|element| element.count > 0) {
            match element.name.as_str() {
                "vertex" => vertices = Vertices::read(element, &mut reader, builder)?,
                "face" => faces.read_polygons(element, &mut reader, builder)?,
                "tristrips" => faces.read_strips(element, &mut reader)?,
                other => {
                    builder.warn(format!("the `{other:.40}` elements are left out"));
                    reader.read_all::<()>(element, |(), _| Ok(()))?;
                }
            }
        }
        reader.check_end(builder)?;
        mesh::add(&vertices, &faces, &header.texture_files, builder)
    }
}
