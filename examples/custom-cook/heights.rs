//! Imports a grid of heights in metres: one line for each row, with the points a metre apart.

use cookhouse_formats::animation::Deformation;
use cookhouse_formats::scene::Transform;
use cookhouse_importers::{Files, ImportError, Importer, Mesh, ModelBuilder, Registration};

struct HeightsImporter;

inventory::submit! { Registration::new(&HeightsImporter, 100) }

impl Importer for HeightsImporter {
    fn name(&self) -> &'static str {
        "height grid"
    }

    fn version(&self) -> u32 {
        1
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["heights"]
    }

    fn has_explicit_materials(&self) -> bool {
        true
    }

    fn import(
        &self,
        bytes: &[u8],
        _files: &mut dyn Files,
        builder: &mut ModelBuilder,
    ) -> Result<(), ImportError> {
        let text = str::from_utf8(bytes).map_err(ImportError::new)?;
        let mesh = read_grid(text, builder)?;
        let mut mesh_use = builder.add_mesh(mesh, Deformation::default())?;
        mesh_use.materials = vec![builder.default_material()];
        builder.add_mesh_node("ground", None, Transform::default(), mesh_use)?;
        Ok(())
    }
}

fn read_grid(text: &str, builder: &mut ModelBuilder) -> Result<Mesh, ImportError> {
    let rows: Vec<&str> = text.trim().lines().collect();
    let width = rows.first().map_or(0, |row| row.split_whitespace().count());
    if width < 2 || rows.len() < 2 {
        return Err(ImportError::new("a grid needs two rows of two heights"));
    }
    let triangles = 2 * (width - 1) * (rows.len() - 1);
    builder.count_geometry(triangles, width * rows.len())?;

    let mut mesh = Mesh::default();
    for (z, row) in rows.iter().enumerate() {
        let error = |why: String| ImportError::new(format!("row {}: {why}", z + 1));
        if row.split_whitespace().count() != width {
            return Err(error(format!("it must have {width} heights")));
        }
        for (x, word) in row.split_whitespace().enumerate() {
            let height = word
                .parse()
                .map_err(|_| error(format!("`{word}` is no number")))?;
            mesh.positions.push([x as f32, height, z as f32]);
            if x > 0 && z > 0 {
                let corner = (z * width + x) as u32;
                let above = corner - width as u32;
                mesh.indices.extend([corner, above, above - 1]);
                mesh.indices.extend([corner, above - 1, corner - 1]);
            }
        }
    }
    mesh.parts = vec![triangles as u32];
    Ok(mesh)
}
