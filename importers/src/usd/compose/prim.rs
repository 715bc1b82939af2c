//! A prim on the stage, and its metadata.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::site::{Opinion, Site};
use crate::error::ImportError;
use crate::usd::layer::Specifier;
use crate::usd::path::{PrimPath, Token};

/// A selection that has been made for a site.
pub(super) struct VariantChoice {
    pub(super) stack_id: usize,
    pub(super) path: PrimPath,
    pub(super) set: Token,
    pub(super) variant: Token,
}

/// Identifies a spec and the time at which it is read. Prims with equal ids have equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::usd) struct OpinionId {
    layer: usize,
    spec: usize,
    time_bits: Option<u64>,
}

impl OpinionId {
    fn of(site: &Site, opinion: &Opinion) -> Self {
        Self {
            layer: opinion.stacked.layer.id,
            spec: opinion.spec.index,
            time_bits: site.time_of(opinion).map(f64::to_bits),
        }
    }
}

pub(in crate::usd) struct Prim {
    pub(in crate::usd) path: PrimPath,
    pub(super) parent: Option<Rc<Prim>>,
    /// The strongest comes first.
    pub(super) sites: Vec<Site>,
    pub(super) choices: Vec<VariantChoice>,
    /// Whether the prim is `instanceable` and has arcs. Its descendants then come from those arcs alone.
    pub(super) is_instance: bool,
}

impl Prim {
    /// This prim, its parent, and so on up to the root.
    pub(in crate::usd) fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |prim| prim.parent.as_deref())
    }

    /// The schema, such as `Mesh`. It is empty for a prim without a type.
    pub(in crate::usd) fn type_name(&self) -> &str {
        let mut names = self
            .opinions()
            .filter_map(|(_, opinion)| opinion.spec.metadata_text("typeName"));
        names.find(|name| !name.is_empty()).unwrap_or("")
    }

    /// Whether the prim is part of the scene, unlike a class or an `over` of nothing.
    pub(in crate::usd) fn is_defined(&self) -> bool {
        for (site, opinion) in self.opinions() {
            match opinion.spec.specifier {
                Specifier::Def => return true,
                // Inheriting from a class does not make a prim one.
                Specifier::Class if !site.is_inherited_directly() => return false,
                Specifier::Class | Specifier::Over => {}
            }
        }
        false
    }

    /// The names of the children, with those of weaker layers first.
    pub(in crate::usd) fn child_names(&self) -> Vec<Token> {
        let mut names = Vec::new();
        let mut listed = HashSet::new();
        for site in self.sites_for_children().rev() {
            for opinion in site.opinions.iter().rev() {
                for name in &opinion.spec.child_names {
                    if listed.insert(name) {
                        names.push(name.clone());
                    }
                }
            }
        }
        names
    }

    /// The names of the properties that start with `prefix`.
    pub(in crate::usd) fn property_names(&self, prefix: &str) -> BTreeSet<&Token> {
        let names = self
            .opinions()
            .flat_map(|(_, opinion)| opinion.spec.properties.keys());
        names.filter(|name| name.starts_with(prefix)).collect()
    }

    /// The ids of the instances that a point instancer has switched off.
    pub(in crate::usd) fn inactive_ids(&self) -> Vec<i64> {
        let mut ids = Vec::new();
        for (_, opinion) in self.opinions().rev() {
            opinion.spec.inactive_ids.apply(&mut ids, |&id| Some(id));
        }
        ids
    }

    /// The specs that have a property for which `is_relevant` holds.
    pub(in crate::usd) fn opinion_ids(&self, is_relevant: impl Fn(&str) -> bool) -> Vec<OpinionId> {
        let mut ids = Vec::new();
        for (site, opinion) in self.opinions() {
            if opinion.spec.properties.keys().any(|name| is_relevant(name)) {
                ids.push(OpinionId::of(site, opinion));
            }
        }
        ids
    }

    /// For an instance, the specs that its descendants come from.
    pub(in crate::usd) fn prototype_ids(&self) -> Option<Vec<OpinionId>> {
        if !self.is_instance {
            return None;
        }
        let mut ids = Vec::new();
        for site in self.sites_for_children() {
            ids.extend(
                site.opinions
                    .iter()
                    .map(|opinion| OpinionId::of(site, opinion)),
            );
        }
        Some(ids)
    }

    /// Prefixes an error with the prim's path.
    pub(in crate::usd) fn locate(&self, error: ImportError) -> ImportError {
        error.context(format_args!("prim {}", self.path))
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        let number = self
            .opinions()
            .find_map(|(_, opinion)| opinion.spec.metadata_number(key))?;
        Some(number != 0.0)
    }

    pub(super) fn sites_for_children(&self) -> impl DoubleEndedIterator<Item = &Site> {
        self.sites
            .iter()
            .filter(|site| !(self.is_instance && site.is_ancestral))
    }

    /// All the opinions, strongest first.
    pub(super) fn opinions(&self) -> impl DoubleEndedIterator<Item = (&Site, &Opinion)> {
        self.sites
            .iter()
            .flat_map(|site| site.opinions.iter().map(move |opinion| (site, opinion)))
    }
}
