//! Triangle meshes and their materials.

use glam::{Vec2, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
    /// Multiplies the material's colour, and is clamped to 1.
    pub(crate) color: Vec3,
}

#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    /// The winding is anticlockwise when seen from the front.
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// A material, whose textures are encoded PNG files.
pub(crate) enum Material {
    /// A rough, opaque surface with tiling textures.
    Solid {
        color: Vec<u8>,
        normal: Option<Vec<u8>>,
    },
    /// An alpha-tested, double-sided surface. `transmission` is the fraction of light that passes
    /// through.
    Foliage { color: Vec<u8>, transmission: f64 },
    /// An alpha-tested, single-sided surface.
    Impostor { color: Vec<u8> },
}

/// A mesh with one material, which becomes a glTF primitive.
pub(crate) struct Primitive {
    pub(crate) name: &'static str,
    pub(crate) mesh: Mesh,
    pub(crate) material: Material,
}

impl Mesh {
    /// Adds a grid of vertices in rows of `columns`. From the front, columns run right and rows run
    /// up.
    pub(crate) fn add_grid(&mut self, columns: usize, vertices: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len();
        self.vertices.extend(vertices);
        let last_row = self.vertices.len() - columns;
        for corner in first..last_row {
            let is_last_column = (corner - first) % columns == columns - 1;
            if is_last_column {
                continue;
            }
            let [a, b, c, d] = [0, 1, columns + 1, columns].map(|offset| (corner + offset) as u32);
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
}
