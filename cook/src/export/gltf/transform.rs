//! Expresses any affine transform in glTF's nodes, which can only translate, rotate and scale.
//!
//! By the singular value decomposition, a matrix that shears is a rotation, then a scale, then
//! another rotation. That takes two nodes. It is found by one-sided Jacobi rotations: Hestenes,
//! "Inversion of Matrices by Biorthogonalization and Related Results" (1958).

use cookhouse_formats::animation::BoneTransform;
use cookhouse_formats::scene::Transform;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::{Value, json};

/// Two axes count as perpendicular if the cosine of their angle is below this, which allows for
/// rounding in the source file.
const MAX_ROUNDING_COSINE: f64 = 1e-6;

/// The method converges quadratically, so this many sweeps reach the precision of doubles.
const SWEEPS: usize = 8;

const AXIS_PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// The transform as a clip sees it, which is without any shear.
pub(super) fn as_posed(transform: Transform) -> BoneTransform {
    match transform {
        // The usual decomposition divides each axis by its length, which gives NaN for an axis that
        // is scaled to nothing. `of_perpendicular_axes` allows for such axes.
        Transform::Matrix(matrix) if matrix.matrix3.determinant() == 0.0 => {
            of_perpendicular_axes(matrix)
        }
        _ => transform.into(),
    }
}

/// Decomposes a matrix whose axes are perpendicular. Any of the axes may be zero. A mirroring
/// becomes a negative scale on the shortest axis.
fn of_perpendicular_axes(matrix: DAffine3) -> BoneTransform {
    let columns = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| columns[b].length().total_cmp(&columns[a].length()));
    let [longest, middle, shortest] = order;
    let mut axes = DVec3::AXES;
    axes[longest] = columns[longest].normalize_or(axes[longest]);
    axes[middle] = columns[middle]
        .reject_from_normalized(axes[longest])
        .normalize_or(axes[longest].any_orthonormal_vector());
    axes[shortest] = axes[(shortest + 1) % 3].cross(axes[(shortest + 2) % 3]);
    BoneTransform {
        translation: matrix.translation,
        rotation: DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2])),
        scale: [0, 1, 2].map(|axis| columns[axis].dot(axes[axis])).into(),
    }
}

/// A node that has this transform and nothing else.
pub(super) fn to_json(transform: BoneTransform) -> Value {
    let mut node = json!({});
    if transform.translation != DVec3::ZERO {
        node["translation"] = json!(transform.translation);
    }
    if transform.rotation != DQuat::IDENTITY {
        node["rotation"] = json!(transform.rotation.normalize());
    }
    if transform.scale != DVec3::ONE {
        node["scale"] = json!(transform.scale);
    }
    node
}

/// Returns the transform of an extra parent if one is needed, and that of the node itself.
pub(super) fn split_shear(transform: Transform) -> (Option<BoneTransform>, BoneTransform) {
    let Transform::Matrix(mut matrix) = transform else {
        return (None, as_posed(transform));
    };
    let direction = |axis| matrix.matrix3.col(axis).normalize_or_zero();
    let is_perpendicular =
        |&(a, b): &(usize, usize)| direction(a).dot(direction(b)).abs() < MAX_ROUNDING_COSINE;
    if AXIS_PAIRS.iter().all(is_perpendicular) {
        return (None, of_perpendicular_axes(matrix));
    }
    let mut rotation = DMat3::IDENTITY;
    for _ in 0..SWEEPS {
        for (a, b) in AXIS_PAIRS {
            let step = jacobi_rotation(&matrix.matrix3, a, b);
            matrix.matrix3 *= step;
            rotation *= step;
        }
    }
    // `matrix` is now the original times `rotation`, and its axes are perpendicular. So the
    // original is `matrix` times the inverse of `rotation`, which is its transpose.
    let inner = of_perpendicular_axes(DAffine3::from_mat3(rotation.transpose()));
    // A rotation's scale is 1 apart from rounding. Making it exact keeps it out of the JSON.
    let inner = BoneTransform {
        scale: DVec3::ONE,
        ..inner
    };
    (Some(of_perpendicular_axes(matrix)), inner)
}

/// The rotation that makes two columns of `matrix` perpendicular when it multiplies on the right.
fn jacobi_rotation(matrix: &DMat3, a: usize, b: usize) -> DMat3 {
    let overlap = matrix.col(a).dot(matrix.col(b));
    if overlap == 0.0 {
        return DMat3::IDENTITY;
    }
    // This is the cotangent of twice the rotation's angle. `tangent` is that of the angle itself,
    // and is the smaller of the two solutions, so the rotation is at most 45 degrees.
    let cotangent =
        (matrix.col(b).length_squared() - matrix.col(a).length_squared()) / (2.0 * overlap);
    let tangent = cotangent.signum() / (cotangent.abs() + (1.0 + cotangent * cotangent).sqrt());
    let cosine = (1.0 + tangent * tangent).sqrt().recip();
    let sine = cosine * tangent;
    let mut rotation = DMat3::IDENTITY;
    *rotation.col_mut(a) = DVec3::AXES[a] * cosine - DVec3::AXES[b] * sine;
    *rotation.col_mut(b) = DVec3::AXES[a] * sine + DVec3::AXES[b] * cosine;
    rotation
}
