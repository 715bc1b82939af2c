//! A model as three crossed cards that show it from the front, the side and above, for drawing from afar.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use crate::canvas::{Canvas, Texel};
use crate::mesh::{Material, Mesh, Part, Vertex};
use crate::png;

/// The atlas's side, and the samples along each of its texels. It has a quarter for each card.
const SIDE: usize = 256;
const SAMPLES: usize = 3;

/// Each card's right, up and front.
const VIEWS: [Mat3; 3] = [
    Mat3::IDENTITY,
    Mat3::from_cols(Vec3::NEG_Z, Vec3::Y, Vec3::X),
    Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y),
];

/// The share of a quarter that stays clear on each side, so that mips do not mix the cards.
const MARGIN: f32 = 0.03;

/// Lays a part's triangles on the canvas, the nearest showing. `project` gives a place on it, and a height.
fn draw(canvas: &mut Canvas, part: &Part, project: impl Fn(Vec3) -> Vec3) {
    let (Material::Solid { color, .. }
    | Material::Foliage { color, .. }
    | Material::Impostor { color }) = &part.material;
    let image = image::load_from_memory(color)
        .expect("this crate wrote it")
        .into_rgba8();
    let linear: [f32; 256] =
        std::array::from_fn(|code| libm::powf((code as f32 / 255.0 + 0.055) / 1.055, 2.4));
    for corners in part
        .mesh
        .triangles
        .iter()
        .map(|triangle| triangle.map(|index| part.mesh.vertices[index as usize]))
    {
        let [a, b, c] = corners.map(|corner| project(corner.position));
        let area = (b - a).xy().perp_dot((c - a).xy());
        canvas.lay([a.min(b).min(c).xy(), a.max(b).max(c).xy()], 0.0, |point| {
            let shares = Vec3::from(
                [(b, c), (c, a), (a, b)]
                    .map(|(from, to)| (to - from).xy().perp_dot(point - from.xy()) / area),
            );
            let uv = (0..3)
                .map(|at| corners[at].uv * shares[at])
                .sum::<Vec2>()
                .rem_euclid(Vec2::ONE)
                * (image.width() - 1) as f32;
            let pixel = image[(uv.x as u32, uv.y as u32)];
            let is_drawn = shares.cmpge(Vec3::ZERO).all()
                && (pixel[3] >= 128 || matches!(part.material, Material::Solid { .. }));
            let tint = (0..3)
                .map(|at| corners[at].color.min(Vec3::ONE) * shares[at])
                .sum::<Vec3>();
            (
                if is_drawn { 1.0 } else { -1.0 },
                Vec3::from([0, 1, 2].map(|at| linear[usize::from(pixel[at])])) * tint,
                shares.dot(Vec3::new(a.z, b.z, c.z)),
            )
        });
    }
}

pub(super) fn of(parts: &[Part]) -> Part {
    let mut canvas = Canvas::clear(SIDE * SAMPLES, Vec3::new(0.04, 0.07, 0.02));
    let mut mesh = Mesh::default();
    let points = || {
        parts
            .iter()
            .flat_map(|part| &part.mesh.vertices)
            .map(|vertex| vertex.position)
    };
    // The level card lies where most of the model is.
    let middle = Vec3::Y * points().map(|point| point.y).sum::<f32>() / points().count() as f32;
    for (index, view) in VIEWS.into_iter().enumerate() {
        let seen = || points().map(|point| view.transpose() * point);
        let least = seen().fold(Vec3::MAX, Vec3::min);
        let most = seen().fold(Vec3::MIN, Vec3::max);
        let quarter = Vec2::new((index % 2) as f32, (index / 2) as f32);
        let place = |share: Vec2| {
            (quarter + MARGIN + Vec2::new(share.x, 1.0 - share.y) * (1.0 - 2.0 * MARGIN)) / 2.0
        };
        let project = |point: Vec3| {
            let share = (view.transpose() * point - least) / (most - least);
            place(share.xy()).extend(share.z)
        };
        for part in parts.iter() {
            draw(&mut canvas, part, project);
        }
        // Each face has normals of its own, which bulge as a crown does. The level card is not seen from below.
        for facing in [1.0, -1.0].into_iter().take(if index == 2 { 1 } else { 2 }) {
            let corner = |share: Vec2| Vertex {
                position: view
                    * (least.xy() + (most - least).xy() * share).extend(view.z_axis.dot(middle)),
                normal: (view * ((share - 0.5) * 1.2).extend(0.6 * facing) + Vec3::Y * 0.6)
                    .normalize(),
                uv: place(share),
                color: Vec3::ONE,
            };
            mesh.sheet(
                2,
                [0.0, 1.0]
                    .into_iter()
                    .flat_map(|y| [-facing, facing].map(|x: f32| corner(Vec2::new(x.max(0.0), y)))),
            );
        }
    }
    // Clear samples have the canvas's own colour, which would tint the edges.
    for texel in canvas.texels.iter_mut() {
        texel.color *= texel.opacity + 1e-3;
    }
    let mut atlas = canvas.shrunk(SAMPLES);
    for texel in atlas.texels.iter_mut() {
        texel.color /= texel.opacity + 1e-3;
    }
    Part {
        name: "impostor",
        mesh,
        material: Material::Impostor {
            color: png::color(&atlas, |texel: &Texel| texel.opacity * 1.3),
        },
    }
}
