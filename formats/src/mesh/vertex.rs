//! Quantised vertices. A vertex is a row of integers, its lanes: position (3), normal (2), then
//! whichever of texture coordinates (2 a set), tangent (3) and colour (4) the mesh has.

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use serde::{Deserialize, Serialize};

use crate::{FormatError, error::require};

/// Unless its format is [wide](VertexFormat::wide), a position lane is below
/// `1 << MAX_POSITION_BITS`, so that three fit two words on the GPU.
pub const MAX_POSITION_BITS: u32 = 21;

/// A vertex in floats. Attributes that its mesh lacks have their defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// The position in the mesh's space.
    pub position: Vec3,
    /// The normal, which has unit length.
    pub normal: Vec3,
    /// The two sets of texture coordinates.
    pub uvs: [Vec2; 2],
    /// Unit length, with the bitangent's sign in `w`.
    pub tangent: Vec4,
    /// Linear colour and opacity.
    pub color: Vec4,
}

impl Default for Vertex {
    fn default() -> Self {
        let tangent = Vec4::new(1.0, 0.0, 0.0, 1.0);
        Self {
            position: Vec3::ZERO,
            normal: Vec3::Z,
            uvs: [Vec2::ZERO; 2],
            tangent,
            color: Vec4::ONE,
        }
    }
}

/// Which attributes a mesh has, and the grids that they lie on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct VertexFormat {
    /// The position of grid point zero.
    pub origin: Vec3,
    /// The grid's spacing, a power of two. Every level and part shares the grid.
    pub step: f32,
    /// Bits in each octahedral coordinate of a normal or tangent.
    pub normal_bits: u8,
    /// Sets of texture coordinates: 0, 1 or 2.
    pub uv_sets: u8,
    /// The spacing of texture coordinates, a power of two.
    pub uv_step: f32,
    /// Whether there are tangents.
    pub tangents: bool,
    /// Whether there are colours.
    pub colors: bool,
    /// Whether position lanes may take up to 31 bits, as small detail in a large mesh needs.
    #[serde(default)]
    pub wide: bool,
}

impl VertexFormat {
    /// Returns the number of integers in a vertex.
    pub fn lanes(&self) -> usize {
        5 + 2 * usize::from(self.uv_sets)
            + 3 * usize::from(self.tangents)
            + 4 * usize::from(self.colors)
    }

    pub(super) fn check(&self) -> Result<(), FormatError> {
        let finite = self.origin.is_finite() && self.step.is_finite() && self.uv_step.is_finite();
        require(
            finite && (2..=16).contains(&self.normal_bits) && self.uv_sets <= 2,
            "the vertex format is impossible",
        )
    }

    /// Returns the largest encoded value of a normal's coordinate. The range is symmetric about 0,
    /// so the axes are exact.
    pub(super) fn normal_range(&self) -> f32 {
        ((1 << (self.normal_bits - 1)) - 1) as f32
    }

    /// Writes the lanes of `vertex` to `row`.
    pub fn quantise(&self, vertex: &Vertex, row: &mut [i32]) {
        let steps = (vertex.position.as_dvec3() - self.origin.as_dvec3()) / f64::from(self.step);
        (steps + 0.5).as_ivec3().write_to_slice(row);
        let mut lanes = row[3..].iter_mut();
        // Rounds halves away from zero without a call into the C library.
        let mut push = |values: &[f32]| {
            for (value, lane) in values.iter().zip(&mut lanes) {
                *lane = (value + 0.5f32.copysign(*value)) as i32;
            }
        };
        push(&(octahedral(vertex.normal) * self.normal_range()).to_array());
        for uv in &vertex.uvs[..usize::from(self.uv_sets)] {
            push(&(*uv / self.uv_step).to_array());
        }
        if self.tangents {
            push(&(octahedral(vertex.tangent.truncate()) * self.normal_range()).to_array());
            push(&[f32::from(vertex.tangent.w < 0.0)]);
        }
        if self.colors {
            // Storing square roots distributes the 8 bits of precision much as sRGB does.
            let [r, g, b, a] = vertex.color.clamp(Vec4::ZERO, Vec4::ONE).to_array();
            push(&[r.sqrt(), g.sqrt(), b.sqrt(), a].map(|value| value * 255.0));
        }
    }

    /// Decodes the position in `row`. Equal lanes give bit-identical positions, which keeps cuts
    /// free of cracks.
    pub fn position(&self, row: &[i32]) -> Vec3 {
        (self.origin.as_dvec3() + IVec3::from_slice(row).as_dvec3() * f64::from(self.step))
            .as_vec3()
    }

    /// The vertex in `row`.
    pub fn vertex(&self, row: &[i32]) -> Vertex {
        let mut lanes = row[3..].iter().map(|&lane| lane as f32);
        let mut next = || lanes.next().unwrap_or(0.0);
        let mut vertex = Vertex {
            position: self.position(row),
            ..Vertex::default()
        };
        vertex.normal = unit_from_octahedral(Vec2::new(next(), next()) / self.normal_range());
        for uv in &mut vertex.uvs[..usize::from(self.uv_sets)] {
            *uv = Vec2::new(next(), next()) * self.uv_step;
        }
        if self.tangents {
            let direction = unit_from_octahedral(Vec2::new(next(), next()) / self.normal_range());
            vertex.tangent = direction.extend(1.0 - 2.0 * next());
        }
        if self.colors {
            let encoded = Vec4::new(next(), next(), next(), next()) / 255.0;
            vertex.color = (encoded.truncate() * encoded.truncate()).extend(encoded.w);
        }
        vertex
    }
}

/// Maps a direction to the square from -1 to 1. Cigolle and others, "A Survey of Efficient
/// Representations for Independent Unit Vectors" (2014).
#[inline]
pub fn octahedral(direction: Vec3) -> Vec2 {
    let on_octahedron = direction / direction.abs().element_sum().max(f32::MIN_POSITIVE);
    if on_octahedron.z >= 0.0 {
        on_octahedron.xy()
    } else {
        fold(on_octahedron.xy())
    }
}

/// The inverse of [`octahedral`].
pub fn unit_from_octahedral(point: Vec2) -> Vec3 {
    let z = 1.0 - point.abs().element_sum();
    (if z >= 0.0 { point } else { fold(point) })
        .extend(z)
        .normalize_or(Vec3::Z)
}

/// Reflects a point across the edge of the diamond `|x| + |y| = 1`, which separates the
/// octahedron's two halves. Zero counts as positive, whatever its sign bit.
fn fold(point: Vec2) -> Vec2 {
    let reflected = Vec2::ONE - Vec2::new(point.y, point.x).abs();
    Vec2::select(point.cmpge(Vec2::ZERO), reflected, -reflected)
}
