//! Wavefront OBJ, with a group for each surface.

use std::io::{self, Write};

use cookhouse_outputs::OUTPUT_MARK;

use super::surface::Surface;

pub(super) fn write(surfaces: &[Surface], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {OUTPUT_MARK}")?;
    // OBJ indices start at 1 and run through the whole file.
    let mut first_vertex = 1;
    let mut first_uv = 1;
    for (index, surface) in surfaces.iter().enumerate() {
        // A name is one word: anything else in it could be read as a statement.
        let name = surface
            .material
            .name
            .replace(|c: char| !c.is_alphanumeric(), "_");
        writeln!(out, "g {name}_{index}")?;
        for position in &surface.positions {
            writeln!(out, "v {} {} {}", position.x, position.y, position.z)?;
        }
        for normal in &surface.normals {
            writeln!(out, "vn {} {} {}", normal.x, normal.y, normal.z)?;
        }
        for uv in &surface.uvs {
            // OBJ's V axis points up the image, and a pack's points down.
            writeln!(out, "vt {} {}", uv.x, 1.0 - uv.y)?;
        }
        for triangle in &surface.triangles {
            write!(out, "f")?;
            for corner in triangle.map(|corner| corner as usize) {
                if surface.uvs.is_empty() {
                    write!(out, " {0}//{0}", first_vertex + corner)?;
                } else {
                    write!(
                        out,
                        " {0}/{1}/{0}",
                        first_vertex + corner,
                        first_uv + corner
                    )?;
                }
            }
            writeln!(out)?;
        }
        first_vertex += surface.positions.len();
        first_uv += surface.uvs.len();
    }
    Ok(())
}
