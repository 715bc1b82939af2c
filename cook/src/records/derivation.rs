//! Derivations, which list a step's recipe, parameters and inputs, and the results stored under
//! them.

use std::collections::BTreeSet;
use std::fmt::Debug;

use cookhouse_bake::Recipe;
use cookhouse_cache::{Digest, Key, KeyBuilder};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;
use serde::{Deserialize, Serialize};

/// Increase this when [`StoredResult`] or the computation of keys changes.
const VERSION: u32 = 1;

/// How many changed parameters are named.
const MAX_NAMED_CHANGES: usize = 4;

/// A file or an artefact that a step read, or looked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// The input's role, such as `image`, or its path as the model writes it.
    pub name: String,
    /// The input's BLAKE3 hash in hexadecimal, or `None` if it was not found.
    pub content: Option<String>,
}

/// Everything that determines a step's result. Its hash is the step's cache key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Derivation {
    /// The recipe's name, such as `mesh`.
    pub recipe: String,
    /// The recipe's version.
    pub version: u32,
    /// The libraries and any instruction set that affect the result.
    pub tools: String,
    /// The settings that affect the result.
    pub parameters: String,
    /// The files and artefacts that the step read.
    pub inputs: Vec<Input>,
}

impl Derivation {
    /// Parameters enter in their `Debug` form, which is derived and so cannot leave a field out.
    pub(crate) fn new(recipe: Recipe, parameters: &impl Debug) -> Self {
        let Recipe {
            name,
            version,
            tools,
        } = recipe;
        Self {
            recipe: name.into(),
            version,
            tools: tools.into(),
            parameters: format!("{parameters:?}"),
            inputs: Vec::new(),
        }
    }

    /// Adds an input. `content` is `None` for a file that was looked for and not found.
    pub(crate) fn with_input(mut self, name: &str, content: Option<Digest>) -> Self {
        self.inputs.push(Input {
            name: name.into(),
            content: content.map(|content| content.to_string()),
        });
        self
    }

    pub(crate) fn key(&self) -> Key {
        KeyBuilder::new("step", VERSION)
            .bytes(&rmp_serde::to_vec(self).expect("it is plain data"))
            .finish()
    }

    /// Describes each difference from an earlier run's derivation, for `cook explain`.
    pub(crate) fn changes_since(&self, old: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        if self.recipe != old.recipe || self.version != old.version {
            changes.push(format!(
                "its recipe was {} {}, and is {} {}",
                old.recipe, old.version, self.recipe, self.version
            ));
        }
        for (what, before, after) in [
            ("tools", &old.tools, &self.tools),
            ("settings", &old.parameters, &self.parameters),
        ] {
            if before != after {
                changes.push(format!(
                    "its {what} changed from `{}` to `{}`",
                    items_only_in(before, after),
                    items_only_in(after, before)
                ));
            }
        }
        // Shapes have several inputs of one name, so inputs with the same name are paired in order.
        let mut unmatched: Vec<&Input> = old.inputs.iter().collect();
        for Input { name, content } in &self.inputs {
            let before = unmatched
                .iter()
                .position(|input| input.name == *name)
                .map(|index| &unmatched.remove(index).content);
            let what = match (before, content) {
                (Some(before), _) if before == content => continue,
                (Some(Some(_)), Some(_)) => "changed",
                (Some(Some(_)), None) => "is gone",
                (Some(None), _) => "has appeared",
                (None, _) => "is read for the first time",
            };
            changes.push(format!("its input `{name}` {what}"));
        }
        changes.extend(
            unmatched
                .iter()
                .map(|input| format!("its input `{}` is no longer read", input.name)),
        );
        changes.dedup();
        changes
    }
}

/// The first few items of `text` that `other` lacks. Both are comma-separated lists or `Debug` output.
fn items_only_in(text: &str, other: &str) -> String {
    let other_items: BTreeSet<&str> = split_items(other).collect();
    let items: Vec<String> = split_items(text)
        .filter(|item| !other_items.contains(item))
        .take(MAX_NAMED_CHANGES)
        .map(close_parentheses)
        .collect();
    items.join(", ")
}

fn split_items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '{', '}'])
        .map(|item| item.trim_matches([' ', ')', ']']))
}

/// Restores the closing parentheses that [`split_items`] has trimmed.
fn close_parentheses(item: &str) -> String {
    let opened = item.matches('(').count();
    let closed = item.matches(')').count();
    item.to_owned() + &")".repeat(opened.saturating_sub(closed))
}

/// A step's result, as the cache stores it under the derivation's key.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredResult {
    pub(crate) derivation: Derivation,
    /// How long the step took when it ran.
    pub(crate) seconds: f32,
    pub(crate) artefact: Option<ArtefactRef>,
    /// The encoded result of a step that makes no artefact, such as an import.
    #[serde(with = "serde_bytes")]
    pub(crate) data: Vec<u8>,
}

impl StoredResult {
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        rmp_serde::from_slice(bytes).ok()
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(self).expect("it is plain data")
    }

    pub(crate) fn object(&self) -> Option<Digest> {
        self.artefact.map(|artefact| Digest(artefact.hash.0))
    }

    /// The hash of what the step made.
    pub(crate) fn output(&self) -> ContentHash {
        self.artefact
            .map_or_else(|| ContentHash::of(&self.data), |artefact| artefact.hash)
    }
}
