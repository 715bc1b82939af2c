//! Jolt collision shapes, from cuts of cooked meshes.

mod convex;
mod decompose;
mod hull;
mod lever;
mod soup;
mod voxels;

use cookhouse_formats::shape::{Shape, ShapeInfo, ShapeKind};
use cookhouse_importers::ColliderKind;
use glam::{DAffine3, DVec3};
use oxijolt::limits::MAX_SHAPE_EXTENT;
use rayon::prelude::*;

use crate::{BakeError, Recipe};
use convex::Solid;
pub use lever::can_be_held_at;
use soup::{Cutter, Soup, bounds};

/// This recipe. Jolt restores only what the same version saved with the same features.
pub const RECIPE: Recipe = Recipe {
    name: "shape",
    version: 1,
    tools: "oxijolt 1.5.0+jolt-5.6.0, cross-platform-deterministic, debug-renderer",
};

/// The most corners of a hull that is a whole shape or an authored piece, and of a decomposition's piece.
const HULL_CORNERS: usize = 128;
const PIECE_CORNERS: usize = 48;

/// Everything but the meshes that shapes a cooked shape.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ShapeParams {
    /// A compound is made of the authored pieces if there are any, and else by decomposition.
    pub kind: ShapeKind,
    /// How far the triangles that it is made from may stray from the source, in metres. If absent, 1/500
    /// of the longest side, from 1 mm to 2 cm.
    pub tolerance: Option<f32>,
    /// The most that the player will enlarge the shape by. The tolerance holds even then.
    pub enlargement: f32,
    /// The most hulls in a decomposition.
    pub max_pieces: u32,
}

/// One placed mesh of a model.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Part {
    /// Index into the mesh artefacts.
    pub mesh: usize,
    /// From the mesh's space to the body's.
    pub to_body: DAffine3,
    /// What it stands for, if it is an authored piece.
    pub authored: Option<ColliderKind>,
}

fn refused(cause: impl std::fmt::Display) -> BakeError {
    BakeError::Shape(cause.to_string())
}

fn jolt_vector(vector: DVec3) -> oxijolt::Vec3 {
    vector.as_vec3().to_array().into()
}

/// Builds the artefact from the artefacts of `meshes`, placed as `parts`.
pub fn bake(
    meshes: &[Vec<u8>],
    parts: &[Part],
    params: &ShapeParams,
) -> Result<Vec<u8>, BakeError> {
    let cutter = Cutter::new(meshes, parts, params)?;
    let origin = cutter.origin;
    let all = || cutter.cut(parts);
    let mut info = ShapeInfo::new(params.kind, origin, 0);
    let solids = match params.kind {
        ShapeKind::Mesh => return save(&mesh(&all()?, &mut info)?, info),
        ShapeKind::Box => vec![Solid::cuboid(&all()?.points, Default::default())?],
        ShapeKind::Sphere => vec![Solid::sphere(&all()?.points)?],
        ShapeKind::Capsule => {
            let points = all()?.points;
            let [low, high] = bounds(&points);
            // Upright, unless the model is clearly longer another way.
            let axis = ((high - low) * DVec3::new(1.0, 1.01, 1.0)).max_position();
            vec![Solid::capsule(&points, DVec3::AXES[axis])?]
        }
        ShapeKind::Compound if parts.iter().all(|part| part.authored.is_some()) => parts
            .iter()
            .map(|part| authored(part, &cutter.cut(&[*part])?.points))
            .collect::<Result<_, _>>()?,
        ShapeKind::Compound => {
            let clouds = decompose::decompose(&all()?, params.max_pieces as usize);
            clouds
                .par_iter()
                .map(|cloud| Solid::hull(cloud, PIECE_CORNERS))
                .collect::<Result<_, _>>()?
        }
        _ => vec![Solid::hull(&all()?.points, HULL_CORNERS)?],
    };
    info.pieces = solids.len() as u32;
    info.volume = solids.iter().map(|solid| solid.volume).sum::<f64>() as f32;
    match solids.as_slice() {
        [only] if params.kind != ShapeKind::Compound && only.rotation == Default::default() => {
            info.origin += only.center;
            save(&only.shape, info)
        }
        _ => save(&convex::compound(&solids)?, info),
    }
}

fn save(shape: &oxijolt::Shape, info: ShapeInfo) -> Result<Vec<u8>, BakeError> {
    Ok(Shape::write(
        info,
        shape.save_binary_state().map_err(refused)?,
    ))
}

fn mesh(soup: &Soup, info: &mut ShapeInfo) -> Result<oxijolt::Shape, BakeError> {
    let points: Vec<_> = soup.points.iter().copied().map(jolt_vector).collect();
    let (shape, dropped) = oxijolt::Shape::new_mesh(&points, &soup.triangles).map_err(refused)?;
    let area: f64 = soup
        .corners()
        .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0)
        .sum();
    info.triangles = (soup.triangles.len() - dropped.count()) as u32;
    info.dropped_area = (f64::from(dropped.area()) / area) as f32;
    Ok(shape)
}

fn authored(part: &Part, points: &[DVec3]) -> Result<Solid, BakeError> {
    let hull = Solid::hull(points, HULL_CORNERS)?;
    match part.authored {
        Some(ColliderKind::Box) => {
            // A box that was turned before its transform was frozen is not along its node's axes.
            let cuboid = Solid::cuboid(
                points,
                cookhouse_formats::scene::Body::split(&part.to_body).0,
            )?;
            Ok(if cuboid.volume < hull.volume * 1.01 {
                cuboid
            } else {
                hull
            })
        }
        Some(ColliderKind::Sphere) => Solid::sphere(points),
        Some(ColliderKind::Capsule) => {
            let farthest = |from: DVec3| {
                points
                    .iter()
                    .copied()
                    .max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)))
            };
            let end = farthest(hull.center).unwrap_or_default();
            Solid::capsule(
                points,
                (end - farthest(end).unwrap_or_default()).normalize_or(DVec3::Y),
            )
        }
        _ => Ok(hull),
    }
}

/// Jolt's shapes lie within this of their origin along each axis, and so does their centre of mass.
fn check_size(size: DVec3) -> Result<(), BakeError> {
    let longest = size.max_element();
    let most = 2.0 * f64::from(MAX_SHAPE_EXTENT);
    if longest < most {
        Ok(())
    } else {
        Err(refused(format!(
            "it is {longest:.0} m long, and the limit is {most} m"
        )))
    }
}
