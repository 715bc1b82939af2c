//! Wavefront OBJ, with a group for each surface.

use std::io::{self, Write};

use cookhouse_outputs::OUTPUT_MARK;

use super::surfaces::Surface;

pub(super) fn write(surfaces: &[Surface], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {OUTPUT_MARK}")?;
    let mut first = 1;
    let mut first_uv = 1;
    for (index, surface) in surfaces.iter().enumerate() {
        // A name is one word: anything else in it could be read as a statement.
        let name = surface
            .material
            .name
            .replace(|c: char| !c.is_alphanumeric(), "_");
        writeln!(out, "g {name}_{index}")?;
        for p in surface.positions.iter() {
            writeln!(out, "v {} {} {}", p.x, p.y, p.z)?;
        }
        for n in surface.normals.iter() {
            writeln!(out, "vn {} {} {}", n.x, n.y, n.z)?;
        }
        for uv in surface.uvs.iter() {
            writeln!(out, "vt {} {}", uv.x, 1.0 - uv.y)?;
        }
        for triangle in &surface.triangles {
            write!(out, "f")?;
            for corner in triangle.map(|corner| corner as usize) {
                if surface.uvs.is_empty() {
                    write!(out, " {0}//{0}", first + corner)?;
                } else {
                    write!(out, " {0}/{1}/{0}", first + corner, first_uv + corner)?;
                }
            }
            writeln!(out)?;
        }
        first += surface.positions.len();
        first_uv += surface.uvs.len();
    }
    Ok(())
}
