//! Builds Jolt collision shapes from cooked meshes. Each mesh contributes a *cut* of its DAG, which
//! is its triangles at the level of detail that meets the shape's tolerance.

mod constraint;
mod convex;
mod decompose;
mod hull;
mod jolt;
mod params;
mod soup;
mod triangle_mesh;
mod voxels;

use cookhouse_formats::shape::{Shape, ShapeInfo, ShapeKind};
use cookhouse_importers::ColliderKind;
use glam::DVec3;
use rayon::prelude::*;

use crate::{BakeError, Recipe};
pub use constraint::accepts_constraint_at;
use convex::ConvexShape;
use jolt::shape_error;
pub use params::{Part, ShapeParams};
use soup::{SoupBuilder, bounds};

/// The recipe of [`bake`]. Jolt restores only what the same version saved with the same features.
pub const RECIPE: Recipe = Recipe {
    name: "shape",
    version: 3,
    tools: "oxijolt 1.5.0+jolt-5.6.0, cross-platform-deterministic, debug-renderer",
};

/// The limits on the corners of a whole or authored hull, and of one hull of a decomposition.
const MAX_HULL_CORNERS: usize = 128;
const MAX_DECOMPOSED_CORNERS: usize = 48;

/// Builds the artefact from the artefacts of `meshes`, placed as `parts`.
pub fn bake(
    meshes: &[Vec<u8>],
    parts: &[Part],
    params: &ShapeParams,
) -> Result<Vec<u8>, BakeError> {
    let builder = SoupBuilder::new(meshes, parts, params)?;
    let origin = builder.origin;
    let whole_model = || builder.cut(parts);
    let mut info = ShapeInfo::new(params.kind, origin, 0);
    let solids = match params.kind {
        ShapeKind::Mesh => {
            let smallest_scale = f64::from(params.smallest_scale);
            let shape = triangle_mesh::build(whole_model()?, smallest_scale, &mut info)?;
            return save(&shape, info);
        }
        ShapeKind::Box => vec![ConvexShape::cuboid(
            &whole_model()?.points,
            Default::default(),
        )?],
        ShapeKind::Sphere => vec![ConvexShape::sphere(&whole_model()?.points)?],
        ShapeKind::Capsule => {
            let points = whole_model()?.points;
            let [low, high] = bounds(&points);
            // The capsule stands upright unless the model is clearly longer along another axis.
            let axis = ((high - low) * DVec3::new(1.0, 1.01, 1.0)).max_position();
            vec![ConvexShape::capsule(&points, DVec3::AXES[axis])?]
        }
        ShapeKind::Compound if parts.iter().all(|part| part.authored.is_some()) => parts
            .iter()
            .map(|part| authored_shape(part, &builder.cut(&[*part])?.points))
            .collect::<Result<_, _>>()?,
        ShapeKind::Compound => {
            let point_sets = decompose::decompose(&whole_model()?, params.max_pieces as usize);
            point_sets
                .par_iter()
                .map(|points| ConvexShape::hull(points, MAX_DECOMPOSED_CORNERS))
                .collect::<Result<_, _>>()?
        }
        _ => vec![ConvexShape::hull(&whole_model()?.points, MAX_HULL_CORNERS)?],
    };
    info.pieces = solids.len() as u32;
    info.volume = solids.iter().map(|solid| solid.volume).sum::<f64>() as f32;
    match solids.as_slice() {
        // A single unrotated shape needs no compound, as its offset fits in the origin.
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
        shape.save_binary_state().map_err(shape_error)?,
    ))
}

/// Fits the kind of shape that an artist asked for to the points of their collider.
fn authored_shape(part: &Part, points: &[DVec3]) -> Result<ConvexShape, BakeError> {
    let hull = ConvexShape::hull(points, MAX_HULL_CORNERS)?;
    match part.authored {
        Some(ColliderKind::Box) => {
            // A box that was turned before its transform was frozen is not along its node's axes,
            // so the box that is fitted along them may be far too large.
            let rotation = cookhouse_formats::scene::Body::split_rotation(&part.to_body).0;
            let cuboid = ConvexShape::cuboid(points, rotation)?;
            // The box is used only if its volume is within 1% of the hull's.
            Ok(if cuboid.volume < hull.volume * 1.01 {
                cuboid
            } else {
                hull
            })
        }
        Some(ColliderKind::Sphere) => ConvexShape::sphere(points),
        Some(ColliderKind::Capsule) => {
            let farthest = |from: DVec3| {
                points
                    .iter()
                    .copied()
                    .max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)))
            };
            let end = farthest(hull.center).unwrap_or_default();
            let other_end = farthest(end).unwrap_or_default();
            ConvexShape::capsule(points, (end - other_end).normalize_or(DVec3::Y))
        }
        _ => Ok(hull),
    }
}
