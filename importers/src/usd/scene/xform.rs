//! Multiplies out a prim's stack of transform operations.

use glam::{DAffine3, DMat4, DVec3, DVec4};

use crate::builder::ModelBuilder;
use crate::error::{Result, bail, ensure};
use crate::usd::compose::Prim;
use crate::usd::value::to_rotation;

/// A prim's transform.
#[derive(Clone, Copy, Default)]
pub(super) struct Xform {
    pub(super) matrix: DAffine3,
    /// Whether the matrix leads to the stage's space, ignoring the transforms of the prim's ancestors.
    pub(super) resets_stack: bool,
}

impl Xform {
    pub(super) fn read(prim: &Prim, builder: &mut ModelBuilder) -> Result<Self> {
        let mut xform = Self::default();
        // These two kinds of prim only group others, and cannot be transformed.
        if matches!(prim.type_name(), "" | "Scope") {
            return Ok(xform);
        }
        let Some(order) = prim.value("xformOpOrder") else {
            return Ok(xform);
        };
        for entry in order.texts() {
            if &**entry == "!resetXformStack!" {
                xform.matrix = DAffine3::IDENTITY;
                xform.resets_stack = true;
                continue;
            }
            let inverted_name = entry.strip_prefix("!invert!");
            let name = inverted_name.unwrap_or(entry);
            match read_operation(prim, name)? {
                Some(matrix) if inverted_name.is_some() => xform.matrix *= matrix.inverse(),
                Some(matrix) => xform.matrix *= matrix,
                // Exporters declare operations that they leave at their defaults.
                None if prim.property_metadata(name, "typeName").is_some() => {}
                None => builder.warn(format!("prim {} lists `{name}`, but lacks it", prim.path)),
            }
        }
        ensure!(xform.matrix.is_finite(), "the transform is not finite");
        Ok(xform)
    }
}

/// The matrix of an attribute such as `xformOp:translate:pivot`, or `None` if it has no value.
fn read_operation(prim: &Prim, name: &str) -> Result<Option<DAffine3>> {
    let kind = name.split(':').nth(1).unwrap_or_default();
    let axes = kind.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
    let verb = &kind[..kind.len() - axes.len()];
    let axes: Option<Vec<usize>> = axes.chars().map(|letter| "XYZ".find(letter)).collect();
    Ok(match (verb, axes.as_deref()) {
        ("translate", Some([])) => prim
            .vector(name)?
            .map(|offset| DAffine3::from_translation(offset.into())),
        ("translate", Some(&[axis])) => prim
            .number(name)?
            .map(|distance| DAffine3::from_translation(DVec3::AXES[axis] * distance)),
        ("scale", Some([])) => prim
            .vector(name)?
            .map(|scale| DAffine3::from_scale(scale.into())),
        ("scale", Some(&[axis])) => prim.number(name)?.map(|factor| scale_along(axis, factor)),
        ("rotate", Some(&[axis])) => prim
            .number(name)?
            .map(|degrees| rotation_about(axis, degrees)),
        // The angles are always listed as X, Y and Z. The name gives the order in which they apply.
        ("rotate", Some(&[first, second, third])) => prim.vector::<3>(name)?.map(|degrees| {
            let about = |axis: usize| rotation_about(axis, degrees[axis]);
            about(third) * about(second) * about(first)
        }),
        ("orient", Some([])) => prim
            .vector(name)?
            .map(|quaternion| DAffine3::from_quat(to_rotation(quaternion))),
        ("transform", Some([])) => prim.vector(name)?.map(to_affine).transpose()?,
        _ => bail!("`{name:.60}` is not a transform operation"),
    })
}

fn scale_along(axis: usize, factor: f64) -> DAffine3 {
    let mut scale = DVec3::ONE;
    scale[axis] = factor;
    DAffine3::from_scale(scale)
}

fn rotation_about(axis: usize, degrees: f64) -> DAffine3 {
    DAffine3::from_axis_angle(DVec3::AXES[axis], degrees.to_radians())
}

/// USD's matrices multiply row vectors, so its rows are our columns.
fn to_affine(elements: [f64; 16]) -> Result<DAffine3> {
    let matrix = DMat4::from_cols_array(&elements);
    ensure!(
        matrix.row(3).abs_diff_eq(DVec4::W, 1e-4),
        "the matrix is not affine"
    );
    Ok(DAffine3::from_mat4(matrix))
}
