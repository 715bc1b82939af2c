//! A model as three crossed cards that show it from the front, the side and above, for drawing at a
//! distance.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use crate::canvas::{Canvas, ShapeSample};
use crate::mesh::{Material, Mesh, Primitive, Vertex};
use crate::png;

/// The atlas's side in texels. Each card has one quadrant of it.
const SIDE: usize = 256;
/// The supersampling factor along each axis.
const SAMPLES: usize = 3;

/// The columns of each matrix are a card's right, up and front axes.
const VIEWS: [Mat3; 3] = [
    Mat3::IDENTITY,
    Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::X),
    Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y),
];

/// The fraction of a quadrant that stays transparent on each side, so that mips do not mix the
/// cards.
const MARGIN: f32 = 0.03;

/// The index in [`VIEWS`] of the horizontal card.
const TOP_VIEW: usize = 2;

/// An orthographic view of the model, fitted to one quadrant of the atlas.
struct Card {
    axes: Mat3,
    /// The model's bounds along `axes`.
    min: Vec3,
    max: Vec3,
    quadrant: Vec2,
}

impl Card {
    fn new(view_index: usize, points: &[Vec3]) -> Self {
        let axes = VIEWS[view_index];
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for &point in points {
            let local = axes.transpose() * point;
            min = min.min(local);
            max = max.max(local);
        }
        let quadrant = Vec2::new((view_index % 2) as f32, (view_index / 2) as f32);
        Self {
            axes,
            min,
            max,
            quadrant,
        }
    }

    /// Maps a point on the card, from 0 to 1 with Y up, into the atlas.
    fn atlas_uv(&self, on_card: Vec2) -> Vec2 {
        let flipped = Vec2::new(on_card.x, 1.0 - on_card.y);
        (self.quadrant + MARGIN + flipped * (1.0 - 2.0 * MARGIN)) / 2.0
    }

    /// Returns a point's position in the atlas, with its nearness to the viewer in Z.
    fn project(&self, point: Vec3) -> Vec3 {
        let normalized = (self.axes.transpose() * point - self.min) / (self.max - self.min);
        self.atlas_uv(normalized.xy()).extend(normalized.z)
    }

    /// Adds a quad through `center`. `facing` is 1 for the card's front and -1 for its back.
    fn add_quad(&self, mesh: &mut Mesh, center: Vec3, facing: f32) {
        let depth = self.axes.z_axis.dot(center);
        let columns = if facing > 0.0 { [0.0, 1.0] } else { [1.0, 0.0] };
        let mut vertices = Vec::new();
        for y in [0.0, 1.0] {
            for x in columns {
                let on_card = Vec2::new(x, y);
                let local = self.min.xy() + (self.max - self.min).xy() * on_card;
                // The normals bulge outwards, as those of a tree's crown do.
                let bulge = ((on_card - 0.5) * 1.2).extend(0.6 * facing);
                vertices.push(Vertex {
                    position: self.axes * local.extend(depth),
                    normal: (self.axes * bulge + Vec3::Y * 0.6).normalize(),
                    uv: self.atlas_uv(on_card),
                    color: Vec3::ONE,
                });
            }
        }
        mesh.add_grid(2, vertices);
    }
}

/// Rasterises a primitive into a card's quadrant. The canvas's heights serve as a depth buffer.
fn rasterize(canvas: &mut Canvas, primitive: &Primitive, card: &Card) {
    let (Material::Solid { color, .. }
    | Material::Foliage { color, .. }
    | Material::Impostor { color }) = &primitive.material;
    let texture = image::load_from_memory(color)
        .expect("this crate wrote it")
        .into_rgba8();
    let is_opaque = matches!(primitive.material, Material::Solid { .. });
    // This leaves out the linear segment of the sRGB curve, which affects only the darkest values.
    let srgb_to_linear: [f32; 256] =
        std::array::from_fn(|encoded| libm::powf((encoded as f32 / 255.0 + 0.055) / 1.055, 2.4));
    for triangle in &primitive.mesh.triangles {
        let corners = triangle.map(|index| primitive.mesh.vertices[index as usize]);
        let [a, b, c] = corners.map(|corner| card.project(corner.position));
        let area = (b - a).xy().perp_dot((c - a).xy());
        let min = a.min(b).min(c).xy();
        let max = a.max(b).max(c).xy();
        canvas.draw_shape(min, max, 0.0, |point| {
            let edge = |from: Vec3, to: Vec3| (to - from).xy().perp_dot(point - from.xy()) / area;
            let barycentrics = Vec3::new(edge(b, c), edge(c, a), edge(a, b));
            let uv: Vec2 = (0..3).map(|i| corners[i].uv * barycentrics[i]).sum();
            let tint: Vec3 = (0..3)
                .map(|i| corners[i].color.min(Vec3::ONE) * barycentrics[i])
                .sum();
            let texel = uv.rem_euclid(Vec2::ONE) * (texture.width() - 1) as f32;
            let [red, green, blue, alpha] = texture[(texel.x as u32, texel.y as u32)].0;
            let albedo = [red, green, blue].map(|encoded| srgb_to_linear[usize::from(encoded)]);
            let is_covered = barycentrics.cmpge(Vec3::ZERO).all() && (is_opaque || alpha >= 128);
            ShapeSample {
                // A whole canvas side inside or outside turns antialiasing off. Supersampling does
                // that job.
                distance_inside: if is_covered { 1.0 } else { -1.0 },
                color: Vec3::from(albedo) * tint,
                height: barycentrics.dot(Vec3::new(a.z, b.z, c.z)),
            }
        });
    }
}

/// Downsamples with premultiplied alpha, so that the colour of empty samples does not tint the
/// edges.
fn resolve(mut canvas: Canvas) -> Canvas {
    // This keeps the division below finite where no sample is covered.
    const MIN_WEIGHT: f32 = 1e-3;
    for texel in &mut canvas.texels {
        texel.color *= texel.opacity + MIN_WEIGHT;
    }
    let mut atlas = canvas.downsampled(SAMPLES);
    for texel in &mut atlas.texels {
        texel.color /= texel.opacity + MIN_WEIGHT;
    }
    atlas
}

/// Renders a model into an atlas, and builds the cards that show it.
pub(super) fn bake(primitives: &[Primitive]) -> Primitive {
    let mut canvas = Canvas::transparent(SIDE * SAMPLES, Vec3::new(0.04, 0.07, 0.02));
    let mut mesh = Mesh::default();
    let vertices = primitives
        .iter()
        .flat_map(|primitive| &primitive.mesh.vertices);
    let points: Vec<Vec3> = vertices.map(|vertex| vertex.position).collect();
    // The horizontal card lies at the mean height of the vertices.
    let center = Vec3::Y * points.iter().map(|point| point.y).sum::<f32>() / points.len() as f32;
    for view_index in 0..VIEWS.len() {
        let card = Card::new(view_index, &points);
        for primitive in primitives {
            rasterize(&mut canvas, primitive, &card);
        }
        card.add_quad(&mut mesh, center, 1.0);
        // The horizontal card is never seen from below.
        if view_index != TOP_VIEW {
            card.add_quad(&mut mesh, center, -1.0);
        }
    }
    // Opacity is boosted, so that partly covered texels pass the alpha test.
    let color = png::encode_color(&resolve(canvas), |texel| texel.opacity * 1.3);
    Primitive {
        name: "impostor",
        mesh,
        material: Material::Impostor { color },
    }
}
