//! Triangles, and the material that they wear.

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
    /// Anticlockwise from the front.
    pub(crate) triangles: Vec<[u32; 3]>,
}

/// Each image is a PNG file.
pub(crate) enum Material {
    /// Rough and opaque, with images that repeat.
    Solid {
        color: Vec<u8>,
        normal: Option<Vec<u8>>,
    },
    /// A cut-out that is seen from both sides, and lets this share of the light through.
    Foliage { color: Vec<u8>, transmission: f64 },
    /// A cut-out that is seen from the front.
    Impostor { color: Vec<u8> },
}

/// One primitive of a model.
pub(crate) struct Part {
    pub(crate) name: &'static str,
    pub(crate) mesh: Mesh,
    pub(crate) material: Material,
}

impl Mesh {
    /// Adds a sheet of vertices in rows of `columns`. From the front, columns run right and rows run up.
    pub(crate) fn sheet(&mut self, columns: usize, vertices: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len();
        self.vertices.extend(vertices);
        for corner in
            (first..self.vertices.len() - columns).filter(|i| (i - first) % columns != columns - 1)
        {
            let [a, b, c, d] = [0, 1, columns + 1, columns].map(|step| (corner + step) as u32);
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
}
