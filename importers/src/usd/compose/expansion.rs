//! Follows the arcs that a prim's sites author, and those that the new sites author in turn.

use std::collections::{BTreeMap, HashSet};

use super::arc::{ArcEnds, ArcKind, CompositionArc};
use super::layer_stack::offset_between;
use super::prim::{Prim, VariantChoice};
use super::site::{Opinion, Site};
use super::stage::Stage;
use super::variants::{VariantSet, choose_variant, variant_sets_of};
use crate::error::{Result, ensure};
use crate::limits;
use crate::usd::layer::{PrimSpec, Reference};
use crate::usd::list_op::ListOp;
use crate::usd::path::{PrimPath, Target};

/// Setting up an arc takes about as long as this many look-ups of a child.
const STEPS_PER_ARC: usize = 4;

/// The state of composing one prim.
pub(super) struct Expansion<'s, 'a> {
    stage: &'s mut Stage<'a>,
    /// The parent of the stage's prim that this expansion is for.
    parent: &'s Prim,
    /// The sites whose arcs have not been followed yet.
    pending: Vec<Site>,
    /// The classes that have been implied, by layer stack and path.
    implied_classes: HashSet<(usize, PrimPath)>,
}

impl<'s, 'a> Expansion<'s, 'a> {
    /// Returns `sites` and all that they lead to, strongest first, and the variants that were chosen.
    ///
    /// With `repeats_choices`, a variant set takes the variant that an ancestor of the prim chose from it.
    pub(super) fn run(
        stage: &'s mut Stage<'a>,
        parent: &'s Prim,
        sites: Vec<Site>,
        repeats_choices: bool,
    ) -> Result<(Vec<Site>, Vec<VariantChoice>)> {
        let mut expansion = Self {
            stage,
            parent,
            pending: sites,
            implied_classes: HashSet::new(),
        };
        let mut sites = Vec::new();
        let mut open_sets: Vec<VariantSet> = Vec::new();
        let mut choices = Vec::new();
        let ancestors = if repeats_choices { Some(parent) } else { None };
        loop {
            while let Some(site) = expansion.pending.pop() {
                expansion.add_references(&site, ArcKind::Reference, |spec| &spec.references)?;
                expansion.add_references(&site, ArcKind::Payload, |spec| &spec.payloads)?;
                expansion.add_classes(&site, ArcKind::Inherit, |spec| &spec.inherits)?;
                expansion.add_classes(&site, ArcKind::Specialize, |spec| &spec.specializes)?;
                open_sets.extend(variant_sets_of(&site));
                sites.push(site);
            }
            sites.sort_by(|a, b| a.arc.ranks.cmp(&b.arc.ranks));
            // Variants come last and one at a time, as any site may hold the selection.
            expansion.stage.count_steps(open_sets.len() * sites.len())?;
            let Some((site, choice)) = choose_variant(&mut open_sets, &sites, ancestors) else {
                return Ok((sites, choices));
            };
            limits::USD_ARC_DEPTH.check(site.arc.depth as u64)?;
            expansion.pending.push(site);
            choices.push(choice);
        }
    }

    fn add_references(
        &mut self,
        site: &Site,
        kind: ArcKind,
        list_of: fn(&PrimSpec) -> &ListOp<Reference>,
    ) -> Result<()> {
        // Layers in different folders spell one file differently, so the list holds resolved keys.
        let mut keys = Vec::new();
        let mut authored = BTreeMap::new();
        for opinion in site.opinions.iter().rev() {
            list_of(&opinion.spec).apply(&mut keys, |reference| {
                let file = match &*reference.asset {
                    "" => None,
                    asset => opinion.stacked.layer.location.resolve(asset).pop(),
                };
                let key = (file, reference.prim.clone());
                authored.insert(key.clone(), (reference, opinion));
                Some(key)
            });
        }
        self.stage.count_steps(authored.len())?;
        for key in &keys {
            let (reference, opinion) = authored[key];
            if let Some(ends) = self.ends_of(site, reference, opinion)? {
                let source = ends.source.clone();
                if !self.add_arc(site, kind, ends)? {
                    self.stage.builder.warn(format!(
                        "the reference to @{}@<{source}> is left out: there is no such prim",
                        reference.asset
                    ));
                }
            }
        }
        Ok(())
    }

    /// Loads what a reference names. It warns and returns `None` if that is missing.
    fn ends_of(
        &mut self,
        site: &Site,
        reference: &Reference,
        opinion: &Opinion,
    ) -> Result<Option<ArcEnds>> {
        let stage = &mut *self.stage;
        let referrer = &opinion.stacked.layer;
        let mut stack = site.arc.ends.stack.clone();
        if !reference.asset.is_empty() {
            let found =
                stage
                    .assets
                    .find_layer(&referrer.location, &reference.asset, stage.builder)?;
            let Some(layer) = found else {
                return Ok(None);
            };
            stack = stage.stack_of(layer)?;
        }

        let mut source = reference.prim.clone();
        if source.0.is_empty() {
            let default_prim = stack.root_layer().root.metadata_text("defaultPrim");
            source = Target::parse(default_prim.unwrap_or(""), &source)?.prim;
        }
        if source.0.is_empty() {
            stage.builder.warn(format!(
                "the reference to @{}@ is left out: it names no prim, and the layer has no `defaultPrim`",
                reference.asset
            ));
            return Ok(None);
        }

        let offset = offset_between(referrer, stack.root_layer(), reference.layer_offset);
        let time = if reference.asset.is_empty() {
            site.arc
                .ends
                .time
                .map(|time| reference.layer_offset.to_inner_time(time))
        } else {
            site.time_of(opinion).map(|time| offset.to_inner_time(time))
        };
        Ok(Some(ArcEnds {
            stack,
            source,
            destination: site.path.clone(),
            time,
        }))
    }

    fn add_classes(
        &mut self,
        site: &Site,
        kind: ArcKind,
        list_of: fn(&PrimSpec) -> &ListOp<Target>,
    ) -> Result<()> {
        let mut classes = Vec::new();
        for opinion in site.opinions.iter().rev() {
            list_of(&opinion.spec).apply(&mut classes, |class| Some(class.prim.clone()));
        }
        for class in classes {
            let ends = ArcEnds {
                stack: site.arc.ends.stack.clone(),
                source: class.clone(),
                destination: site.path.clone(),
                time: site.arc.ends.time,
            };
            // A class need not exist. Assets name one so that the scenes that use them can define it.
            self.add_arc(site, kind, ends)?;
            self.add_implied_classes(site, kind, class)?;
        }
        Ok(())
    }

    /// Looks for a class in each layer stack between `site` and the stage. This is what lets a scene
    /// override a class that one of its assets inherits.
    fn add_implied_classes(
        &mut self,
        site: &Site,
        kind: ArcKind,
        mut class: PrimPath,
    ) -> Result<()> {
        let mut heir = site.path.clone();
        for crossed in site.arc.chain() {
            let Some(parent) = &crossed.parent else { break };
            let ArcEnds {
                source,
                destination,
                ..
            } = &crossed.ends;
            heir = crossed.to_destination(&heir);
            let moved_class = class
                .moved(source, destination)
                .unwrap_or_else(|| class.clone());
            let stack = &parent.ends.stack;
            let is_same_site = moved_class == class && stack.id() == crossed.ends.stack.id();
            class = moved_class;
            if is_same_site || !self.implied_classes.insert((stack.id(), class.clone())) {
                continue;
            }
            let ends = ArcEnds {
                stack: stack.clone(),
                source: class.clone(),
                destination: heir.clone(),
                time: parent.ends.time,
            };
            let sequence = self.stage.count_steps(STEPS_PER_ARC)?;
            let mut sites = vec![Site::root_of(CompositionArc::new(
                parent, kind, ends, sequence,
            ))];
            for name in &class.0 {
                sites = self.stage.descend(sites.iter(), name)?;
            }
            self.add_sites(sites);
        }
        Ok(())
    }

    /// Adds the sites that an arc from `site` leads to, and says whether there are any.
    fn add_arc(&mut self, site: &Site, kind: ArcKind, ends: ArcEnds) -> Result<bool> {
        ensure!(
            !site.arc.would_cycle(&site.path, &ends.stack, &ends.source),
            "the references form a cycle through @{}@<{}>",
            ends.stack.root_layer().location,
            ends.source
        );
        let sequence = self.stage.count_steps(STEPS_PER_ARC)?;
        let arc = CompositionArc::new(&site.arc, kind, ends, sequence);
        limits::USD_ARC_DEPTH.check(arc.depth as u64)?;

        // The source may owe its opinions, or its existence, to the arcs of its ancestors. An arc from
        // one part of an asset to another thus composes the asset's root again, with the same variants.
        let is_internal = arc.ends.stack.id() == site.arc.ends.stack.id();
        let mut sites = vec![Site::root_of(arc.clone())];
        for (level, name) in arc.ends.source.0.iter().enumerate() {
            if level > 0 {
                (sites, _) = Expansion::run(self.stage, self.parent, sites, is_internal)?;
            }
            sites = self.stage.descend(sites.iter(), name)?;
        }
        let exists = !sites.is_empty();
        self.add_sites(sites);
        Ok(exists)
    }

    fn add_sites(&mut self, sites: Vec<Site>) {
        for mut site in sites {
            site.is_ancestral = false;
            self.pending.push(site);
        }
    }
}
