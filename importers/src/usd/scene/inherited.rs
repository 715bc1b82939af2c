//! The state that a prim passes down to its descendants.

use std::collections::BTreeMap;

use super::primvar::PREFIX;
use crate::builder::ModelBuilder;
use crate::usd::compose::Prim;
use crate::usd::path::{PrimPath, Token};

/// The relationships that bind a material, starting with the one that suits a game best.
const BINDINGS: [&str; 3] = [
    "material:binding:preview",
    "material:binding",
    "material:binding:full",
];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Binding {
    material: PrimPath,
    overrides_descendants: bool,
}

/// Instances whose inherited states are equal look the same, so they can share their conversion.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Inherited {
    pub(super) is_invisible: bool,
    /// Whether the purpose is `guide` or `proxy`.
    pub(super) is_stand_in: bool,
    /// There is one for each of [`BINDINGS`].
    bindings: [Option<Binding>; 3],
    /// The primvars that have a single value, as the bits of its numbers.
    constants: BTreeMap<Token, Vec<u64>>,
}

impl Inherited {
    /// The state of `prim`, whose parent has this one.
    pub(super) fn with(&self, prim: &Prim, builder: &mut ModelBuilder) -> Self {
        let mut state = self.clone();
        // A prim without a type has no visibility or purpose, whatever attributes it is given.
        if !prim.type_name().is_empty() {
            state.is_invisible |= prim.text("visibility").as_deref() == Some("invisible");
            if let Some(purpose) = prim.text("purpose") {
                state.is_stand_in = matches!(&*purpose, "guide" | "proxy");
            }
        }
        state.add_bindings(prim, builder);
        state.add_constants(prim);
        state
    }

    /// The state that the ancestors of a point instancer's prototype give it. They do not hide it,
    /// as prototypes are often kept out of sight.
    pub(super) fn for_prototype(&self, prototype: &Prim, builder: &mut ModelBuilder) -> Self {
        let ancestors: Vec<&Prim> = prototype.lineage().skip(1).collect();
        let mut state = Self::default();
        for ancestor in ancestors.into_iter().rev() {
            state = state.with(ancestor, builder);
        }
        state.is_invisible = self.is_invisible;
        state.is_stand_in = self.is_stand_in;
        state
    }

    /// The path of the bound material.
    pub(super) fn material(&self) -> Option<&PrimPath> {
        let binding = self.bindings.iter().flatten().next()?;
        Some(&binding.material)
    }

    /// The value of a constant primvar of the prim or of an ancestor.
    pub(super) fn constant(&self, primvar: &str) -> Option<Vec<f32>> {
        let bits = self.constants.get(primvar)?;
        Some(
            bits.iter()
                .map(|&bits| f64::from_bits(bits) as f32)
                .collect(),
        )
    }

    fn add_bindings(&mut self, prim: &Prim, builder: &mut ModelBuilder) {
        for (binding, name) in self.bindings.iter_mut().zip(BINDINGS) {
            if binding
                .as_ref()
                .is_some_and(|binding| binding.overrides_descendants)
            {
                continue;
            }
            if let Some(target) = prim.targets(name, builder).into_iter().next() {
                let strength = prim.property_metadata(name, "bindMaterialAs");
                *binding = Some(Binding {
                    material: target.prim,
                    overrides_descendants: strength == Some("strongerThanDescendants"),
                });
            }
        }
        if !prim
            .property_names("material:binding:collection")
            .is_empty()
        {
            builder.warn("materials that are bound to collections are left out");
        }
    }

    fn add_constants(&mut self, prim: &Prim) {
        for attribute in prim.property_names(PREFIX) {
            let name = &attribute[PREFIX.len()..];
            let interpolation = prim.property_metadata(attribute, "interpolation");
            if interpolation.is_some_and(|interpolation| interpolation != "constant") {
                self.constants.remove(name);
            } else if let Some(value) = prim.value(attribute) {
                let index = prim
                    .value(&format!("{attribute}:indices"))
                    .and_then(|indices| indices.number());
                // Only colours and opacities are of use, and they have at most four numbers.
                let element = value.element(index.unwrap_or(0.0) as usize);
                if (1..=4).contains(&element.len()) {
                    let bits = element.iter().map(|number| number.to_bits());
                    self.constants.insert(name.into(), bits.collect());
                }
            }
        }
    }
}
