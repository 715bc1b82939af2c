//! Selects a variant from each of a prim's variant sets.

use super::arc::{ArcEnds, ArcKind, CompositionArc};
use super::prim::{Prim, VariantChoice};
use super::site::Site;
use crate::usd::layer::variant_key;
use crate::usd::path::Token;

/// A variant set from which nothing has been selected yet.
pub(super) struct VariantSet {
    site: Site,
    name: Token,
    /// The set's place in its site's list. The variants of earlier sets are stronger.
    place: u64,
}

pub(super) fn variant_sets_of(site: &Site) -> Vec<VariantSet> {
    let mut names = Vec::new();
    for opinion in site.opinions.iter().rev() {
        opinion
            .spec
            .variant_sets
            .apply(&mut names, |name| Some(name.clone()));
    }
    let mut sets = Vec::new();
    for (place, name) in (0..).zip(names) {
        let site = site.clone();
        sets.push(VariantSet { site, name, place });
    }
    sets
}

/// Takes the strongest set that has a selection out of `open_sets`, and returns the site of the selected
/// variant. `sites` are those of the prim so far. The choices in the lineage of `ancestors` come first.
pub(super) fn choose_variant(
    open_sets: &mut Vec<VariantSet>,
    sites: &[Site],
    ancestors: Option<&Prim>,
) -> Option<(Site, VariantChoice)> {
    // The sort is stable, so the sets of one site stay in their order.
    open_sets.sort_by(|a, b| a.site.arc.ranks.cmp(&b.site.arc.ranks));
    for index in 0..open_sets.len() {
        let set = &open_sets[index];
        let earlier = ancestors.and_then(|parent| set.earlier_choice(parent));
        if let Some(variant) = earlier.or_else(|| set.selection(sites)) {
            return Some(open_sets.remove(index).select(variant));
        }
    }
    None
}

impl VariantSet {
    /// The strongest selection among `sites`.
    fn selection(&self, sites: &[Site]) -> Option<Token> {
        let mut opinions = sites.iter().flat_map(|site| &site.opinions);
        opinions.find_map(|opinion| opinion.spec.selections.get(&self.name).cloned())
    }

    /// The variant that an ancestor of the prim chose from this very set.
    fn earlier_choice(&self, parent: &Prim) -> Option<Token> {
        let mut choices = parent.lineage().flat_map(|prim| &prim.choices);
        let choice = choices.find(|choice| {
            choice.stack_id == self.site.arc.ends.stack.id()
                && choice.path == self.site.path
                && choice.set == self.name
        })?;
        Some(choice.variant.clone())
    }

    fn select(self, variant: Token) -> (Site, VariantChoice) {
        let Self { site, name, place } = self;
        let ends = ArcEnds {
            stack: site.arc.ends.stack.clone(),
            source: site.path.clone(),
            destination: site.path.clone(),
            time: site.arc.ends.time,
        };
        let variant_site = Site {
            arc: CompositionArc::new(&site.arc, ArcKind::Variant, ends, place),
            path: site.path.clone(),
            opinions: site.opinions_under(&variant_key(&name, &variant)),
            is_ancestral: false,
        };
        let choice = VariantChoice {
            stack_id: site.arc.ends.stack.id(),
            path: site.path,
            set: name,
            variant,
        };
        (variant_site, choice)
    }
}
