//! Resolves the values of a prim's attributes, and the targets of its relationships.

use std::rc::Rc;

use super::prim::Prim;
use crate::builder::ModelBuilder;
use crate::error::{Result, bail};
use crate::usd::assets::Layer;
use crate::usd::path::{Target, Token};
use crate::usd::value::{Value, evaluate};

impl Prim {
    /// An attribute's value at the start time, and the layer that it comes from.
    pub(in crate::usd) fn value_and_layer(&self, name: &str) -> Option<(Value, &Rc<Layer>)> {
        for (site, opinion) in self.opinions() {
            let Some(property) = opinion.spec.properties.get(name) else {
                continue;
            };
            let sampled = evaluate(&property.samples, site.time_of(opinion));
            match sampled.or_else(|| property.default.clone()) {
                Some(Value::Blocked) => return None,
                Some(value) => return Some((value, &opinion.stacked.layer)),
                None => {}
            }
        }
        None
    }

    pub(in crate::usd) fn value(&self, name: &str) -> Option<Value> {
        self.value_and_layer(name).map(|(value, _)| value)
    }

    /// The value of a token or string attribute.
    pub(in crate::usd) fn text(&self, name: &str) -> Option<Token> {
        self.value(name)?.texts().first().cloned()
    }

    /// The numbers of an array whose elements must have `expected_width` numbers each. There are
    /// none if the attribute has no value.
    pub(in crate::usd) fn array(&self, name: &str, expected_width: usize) -> Result<Rc<Vec<f64>>> {
        match self.value(name) {
            None => Ok(Rc::default()),
            Some(Value::Numbers { numbers, width, .. })
                if width == expected_width || numbers.is_empty() =>
            {
                Ok(numbers)
            }
            Some(_) => {
                bail!("`{name}` has the wrong type: each element needs {expected_width} numbers")
            }
        }
    }

    /// The value of a vector, quaternion or matrix attribute.
    pub(in crate::usd) fn vector<const N: usize>(&self, name: &str) -> Result<Option<[f64; N]>> {
        Ok(self.array(name, N)?.first_chunk().copied())
    }

    pub(in crate::usd) fn number(&self, name: &str) -> Result<Option<f64>> {
        Ok(self.array(name, 1)?.first().copied())
    }

    /// The strongest opinion of a property's metadata, such as `interpolation`.
    pub(in crate::usd) fn property_metadata(&self, name: &str, key: &str) -> Option<&str> {
        self.opinions()
            .find_map(|(_, opinion)| opinion.spec.properties.get(name)?.metadata.get(key)?.text())
    }

    /// The targets of a relationship, or the connections of an attribute, as paths on the stage.
    pub(in crate::usd) fn targets(&self, name: &str, builder: &mut ModelBuilder) -> Vec<Target> {
        let mut targets = Vec::new();
        for (site, opinion) in self.opinions().rev() {
            let Some(property) = opinion.spec.properties.get(name) else {
                continue;
            };
            property.targets.apply(&mut targets, |target| {
                let Some(prim) = site.arc.to_stage(&target.prim) else {
                    builder.warn(format!(
                        "`{name}` cannot reach {}, which lies outside the referenced prim",
                        target.prim
                    ));
                    return None;
                };
                let property = target.property.clone();
                Some(Target { prim, property })
            });
        }
        targets
    }
}
