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
mod stage;
mod variants;

use std::rc::Rc;

use super::path::{PrimPath, Token};
use crate::error::Result;
use crate::limits;
use expansion::Expansion;
pub(super) use prim::{OpinionId, Prim};
pub(super) use stage::Stage;

impl Stage<'_> {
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
}
