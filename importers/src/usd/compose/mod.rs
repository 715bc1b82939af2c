//! Composes layers into a stage: sublayers, inherits, variants, references, payloads and specialises.
//!
//! A prim is composed from its parent. It starts with the child of each of the parent's sites, and then
//! gains a site for every arc that those sites author. Its sites are sorted by strength, so the value of
//! an attribute is the first opinion that they have of it.

mod arc;
mod attribute;
mod expansion;
mod layer_stack;
mod prim;
mod site;
mod variants;

use std::collections::HashMap;
use std::rc::Rc;

use super::assets::{Assets, Layer};
use super::path::{PrimPath, Token};
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::limits;
use arc::CompositionArc;
use expansion::Expansion;
use layer_stack::LayerStack;
pub(super) use prim::{OpinionId, Prim};
use site::Site;

/// Composes prims as they are asked for.
pub(super) struct Stage<'a> {
    pub(super) assets: Assets<'a>,
    pub(super) builder: &'a mut ModelBuilder,
    /// The layer whose metadata is that of the stage.
    pub(super) root_layer: Rc<Layer>,
    /// The prim at `/`.
    pub(super) root: Rc<Prim>,
    /// The layer stacks, by the id of their root layer.
    stacks: HashMap<usize, Rc<LayerStack>>,
    /// The prims that have been looked up by path, and their ancestors.
    found_prims: HashMap<PrimPath, Option<Rc<Prim>>>,
    /// A measure of the work done so far.
    steps: u64,
}

impl<'a> Stage<'a> {
    pub(super) fn open(mut assets: Assets<'a>, builder: &'a mut ModelBuilder) -> Result<Self> {
        let root_layer = assets.root_layer(builder)?;
        let stack = Rc::new(LayerStack::load(root_layer.clone(), &mut assets, builder)?);
        let start_time = root_layer.root.metadata_number("startTimeCode");
        let root = Prim {
            path: PrimPath::default(),
            parent: None,
            sites: vec![Site::root_of(CompositionArc::root(
                stack.clone(),
                start_time,
            ))],
            choices: Vec::new(),
            is_instance: false,
        };
        Ok(Self {
            assets,
            builder,
            root_layer,
            root: Rc::new(root),
            stacks: HashMap::from([(stack.id(), stack)]),
            found_prims: HashMap::new(),
            steps: 0,
        })
    }

    /// Composes a child of `parent`. Returns `None` if there is no such prim, or it is not active.
    pub(super) fn child(&mut self, parent: &Rc<Prim>, name: &Token) -> Result<Option<Rc<Prim>>> {
        let path = parent.path.child(name);
        limits::USD_NESTING.check(path.0.len() as u64)?;
        let sites = self.descend(parent.sites_for_children(), name)?;
        if sites.is_empty() {
            return Ok(None);
        }
        let (sites, choices) = Expansion::run(self, parent, sites, false)
            .map_err(|error| error.context(format_args!("prim {path}")))?;
        let mut prim = Prim {
            path,
            parent: Some(parent.clone()),
            sites,
            choices,
            is_instance: false,
        };
        if prim.flag("active") == Some(false) {
            return Ok(None);
        }
        let has_arcs = prim.sites.iter().any(|site| !site.is_ancestral);
        prim.is_instance = has_arcs && prim.flag("instanceable") == Some(true);
        Ok(Some(Rc::new(prim)))
    }

    /// The active prim at `path`, if there is one.
    pub(super) fn prim_at(&mut self, path: &PrimPath) -> Result<Option<Rc<Prim>>> {
        if let Some(found) = self.found_prims.get(path) {
            return Ok(found.clone());
        }
        let mut prim = self.root.clone();
        for name in &path.0 {
            let child_path = prim.path.child(name);
            let found = match self.found_prims.get(&child_path) {
                Some(found) => found.clone(),
                None => self.child(&prim, name)?,
            };
            self.found_prims.insert(child_path, found.clone());
            let Some(child) = found else {
                return Ok(None);
            };
            prim = child;
        }
        Ok(Some(prim))
    }

    /// The sites that a child takes from those of its parent.
    fn descend<'s>(
        &mut self,
        sites: impl Iterator<Item = &'s Site>,
        name: &Token,
    ) -> Result<Vec<Site>> {
        let mut child_sites = Vec::new();
        for site in sites {
            self.count_steps(site.opinions.len())?;
            child_sites.extend(site.child(name));
        }
        Ok(child_sites)
    }

    fn stack_of(&mut self, root: Rc<Layer>) -> Result<Rc<LayerStack>> {
        if let Some(stack) = self.stacks.get(&root.id) {
            return Ok(stack.clone());
        }
        let stack = Rc::new(LayerStack::load(root, &mut self.assets, self.builder)?);
        self.stacks.insert(stack.id(), stack.clone());
        Ok(stack)
    }

    /// Counts work against its limit, and returns the total so far.
    fn count_steps(&mut self, steps: usize) -> Result<u64> {
        self.steps += steps as u64;
        let max_steps = limits::usd_composition_steps(self.assets.spec_count);
        ensure!(
            self.steps <= max_steps,
            "the references multiply beyond the limit of {max_steps} steps of composition; mark repeated prims as `instanceable`"
        );
        Ok(self.steps)
    }
}
