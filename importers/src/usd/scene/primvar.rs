//! Primvars, which are attributes that vary over a surface.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::topology::{CornerIndex, Topology, to_indices};
use crate::error::{Result, bail, ensure};
use crate::usd::compose::Prim;
use crate::usd::path::Token;
use crate::usd::value::Value;

/// The names of primvars' attributes start with this.
pub(super) const PREFIX: &str = "primvars:";

/// What a primvar has one element for.
#[derive(Clone, Copy)]
enum Interpolation {
    Mesh,
    Face,
    Point,
    Corner,
}

/// A primvar that has been checked against its mesh.
pub(super) struct Primvar {
    numbers: Rc<Vec<f64>>,
    width: usize,
    /// The element of each face, point or corner. This is empty if the elements are in that order.
    indices: Vec<usize>,
    interpolation: Interpolation,
}

impl Primvar {
    /// Reads `attribute`, whose elements must have a count of numbers within `widths`. Returns `None`
    /// if it has no elements.
    pub(super) fn read(
        prim: &Prim,
        attribute: &str,
        widths: RangeInclusive<usize>,
        topology: &Topology,
    ) -> Result<Option<Self>> {
        let (numbers, width) = match prim.value(attribute) {
            None => return Ok(None),
            Some(Value::Numbers { numbers, .. }) if numbers.is_empty() => return Ok(None),
            Some(Value::Numbers { numbers, width, .. }) if widths.contains(&width) => {
                (numbers, width)
            }
            Some(_) => bail!("it has the wrong type"),
        };
        let default = if attribute == "normals" {
            "vertex"
        } else {
            "constant"
        };
        let interpolation_name = prim
            .property_metadata(attribute, "interpolation")
            .unwrap_or(default);
        let (interpolation, expected_count) = match interpolation_name {
            "constant" => (Interpolation::Mesh, 1),
            "uniform" => (Interpolation::Face, topology.faces.len()),
            // These two differ only on a subdivided surface.
            "vertex" | "varying" => (Interpolation::Point, topology.points.len()),
            "faceVarying" => (Interpolation::Corner, topology.corner_points.len()),
            other => bail!("`{other:.40}` is not an interpolation"),
        };

        let element_count = numbers.len() / width;
        let indices = to_indices(
            &prim.array(&format!("{attribute}:indices"), 1)?,
            element_count,
        )?;
        let count = if indices.is_empty() {
            element_count
        } else {
            indices.len()
        };
        ensure!(
            count == expected_count,
            "it has {count} values, and `{interpolation_name}` interpolation needs {expected_count}"
        );
        Ok(Some(Self {
            numbers,
            width,
            indices,
            interpolation,
        }))
    }

    /// A primvar with `width` numbers for each point.
    pub(super) fn per_point(numbers: Vec<f64>, width: usize) -> Self {
        Self {
            numbers: Rc::new(numbers),
            width,
            indices: Vec::new(),
            interpolation: Interpolation::Point,
        }
    }

    /// The numbers at one corner.
    pub(super) fn at(&self, corner: CornerIndex) -> &[f64] {
        let place = match self.interpolation {
            Interpolation::Mesh => 0,
            Interpolation::Face => corner.face,
            Interpolation::Point => corner.point,
            Interpolation::Corner => corner.corner,
        };
        let element = self.indices.get(place).copied().unwrap_or(place);
        &self.numbers[element * self.width..][..self.width]
    }
}

/// Whether a prim has a primvar of this name with more than one value.
pub(super) fn varies(prim: &Prim, name: &str) -> bool {
    let attribute = format!("{PREFIX}{name}");
    let interpolation = prim.property_metadata(&attribute, "interpolation");
    interpolation.is_some_and(|interpolation| interpolation != "constant")
        && prim.value(&attribute).is_some()
}

/// The names of a prim's sets of texture coordinates. The usual name, `st`, comes first.
pub(super) fn uv_set_names(prim: &Prim) -> Vec<Token> {
    let mut names: Vec<Token> = Vec::new();
    for attribute in prim.property_names(PREFIX) {
        let type_name = prim
            .property_metadata(attribute, "typeName")
            .unwrap_or_default();
        let is_pair = ["texCoord2", "float2", "double2", "half2"]
            .iter()
            .any(|pair| type_name.starts_with(pair));
        if is_pair && prim.value(attribute).is_some() {
            names.push(attribute[PREFIX.len()..].into());
        }
    }
    names.sort_by_key(|name| !name.starts_with("st"));
    names
}
