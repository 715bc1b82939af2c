//! The state that the composition of all prims shares.

use std::collections::HashMap;
use std::rc::Rc;

use super::arc::CompositionArc;
use super::layer_stack::LayerStack;
use super::prim::Prim;
use super::site::Site;
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::limits;
use crate::usd::assets::{Assets, Layer};
use crate::usd::path::{PrimPath, Token};

/// Composes prims as they are asked for.
pub(in crate::usd) struct Stage<'a> {
    pub(in crate::usd) assets: Assets<'a>,
    pub(in crate::usd) builder: &'a mut ModelBuilder,
    /// The layer whose metadata is that of the stage.
    pub(in crate::usd) root_layer: Rc<Layer>,
    /// The prim at `/`.
    pub(in crate::usd) root: Rc<Prim>,
    /// The layer stacks, by the id of their root layer.
    stacks: HashMap<usize, Rc<LayerStack>>,
    /// The prims that have been looked up by path, and their ancestors.
    pub(super) found_prims: HashMap<PrimPath, Option<Rc<Prim>>>,
    /// A measure of the work done so far.
    steps: u64,
}

impl<'a> Stage<'a> {
    pub(in crate::usd) fn open(
        mut assets: Assets<'a>,
        builder: &'a mut ModelBuilder,
    ) -> Result<Self> {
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

    /// The sites that a child takes from those of its parent.
    pub(super) fn descend<'s>(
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

    pub(super) fn stack_of(&mut self, root: Rc<Layer>) -> Result<Rc<LayerStack>> {
        if let Some(stack) = self.stacks.get(&root.id) {
            return Ok(stack.clone());
        }
        let stack = Rc::new(LayerStack::load(root, &mut self.assets, self.builder)?);
        self.stacks.insert(stack.id(), stack.clone());
        Ok(stack)
    }

    /// Counts work against its limit, and returns the total so far.
    pub(super) fn count_steps(&mut self, steps: usize) -> Result<u64> {
        self.steps += steps as u64;
        let max_steps = limits::usd_composition_steps(self.assets.spec_count);
        ensure!(
            self.steps <= max_steps,
            "the references multiply beyond the limit of {max_steps} steps of composition; mark repeated prims as `instanceable`"
        );
        Ok(self.steps)
    }
}
