//! The paths of prims and of their properties.

use std::fmt;
use std::rc::Rc;

use crate::error::{Result, ensure};

/// A name or another piece of text. Copies share their bytes.
pub(super) type Token = Rc<str>;

/// The names of a prim and its ancestors, outermost first. The empty path is the root, `/`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PrimPath(pub(super) Vec<Token>);

impl PrimPath {
    pub(super) fn child(&self, name: &Token) -> Self {
        let mut names = Vec::with_capacity(self.0.len() + 1);
        names.extend_from_slice(&self.0);
        names.push(name.clone());
        Self(names)
    }

    /// The prim's name, which is empty for the root.
    pub(super) fn name(&self) -> &str {
        self.0.last().map_or("", |name| name)
    }

    /// Whether this is `ancestor` or lies below it.
    pub(super) fn is_within(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }

    /// The path that this becomes if `from` moves to `to`, or `None` if it is not within `from`.
    pub(super) fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        let below = self.0.strip_prefix(from.0.as_slice())?;
        Some(Self([&to.0, below].concat()))
    }
}

impl fmt::Display for PrimPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "/{}", self.0.join("/"))
    }
}

/// What a relationship or a connection points to: a prim, or one of its properties.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub(super) prim: PrimPath,
    pub(super) property: Option<Token>,
}

impl Target {
    /// Parses a path such as `/Looks/Oak.inputs:tint`. A relative path starts at `anchor`.
    pub(super) fn parse(text: &str, anchor: &PrimPath) -> Result<Self> {
        let mut target = Self::default();
        if !text.starts_with('/') {
            target.prim = anchor.clone();
        }
        for element in without_variants(text).split('/') {
            if element == ".." {
                let has_parent = target.prim.0.pop().is_some();
                ensure!(has_parent, "the path <{text:.200}> leads above the root");
                continue;
            }
            let (name, property) = element.split_once('.').unwrap_or((element, ""));
            if !name.is_empty() {
                target.prim.0.push(name.into());
            }
            if !property.is_empty() {
                target.property = Some(property.into());
            }
        }
        Ok(target)
    }
}

/// Turns `/Car{paint=red}Body` into `/Car/Body`. A variant is a place in a layer, but not on the stage.
fn without_variants(path: &str) -> String {
    let mut plain = String::new();
    let mut is_in_variant = false;
    for character in path.chars() {
        match character {
            '{' => is_in_variant = true,
            '}' => {
                is_in_variant = false;
                plain.push('/');
            }
            _ if is_in_variant => {}
            _ => plain.push(character),
        }
    }
    plain
}
