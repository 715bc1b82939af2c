//! What a step is made from, which is also what its key is made from.

use std::collections::BTreeSet;
use std::fmt::Debug;

use cookhouse_bake::Recipe;
use cookhouse_cache::{Digest, Key, KeyBuilder};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::ArtefactRef;
use serde::{Deserialize, Serialize};

/// Rises when [`Stored`] or the way to a key changes.
const VERSION: u32 = 1;

/// How many changed parameters are named.
const NAMED_CHANGES: usize = 4;

/// Something that a step read, or looked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// Its role, or the reference by which a model names it.
    pub name: String,
    /// Its BLAKE3 hash in hexadecimal; absent if it was not found.
    pub content: Option<String>,
}

/// Everything that shapes a step's result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Derivation {
    /// Such as `mesh`.
    pub recipe: String,
    /// The recipe's version.
    pub version: u32,
    /// The libraries, and any instruction set.
    pub tools: String,
    /// The settings that bear on it.
    pub parameters: String,
    /// What it read.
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

    pub(crate) fn with(mut self, name: &str, content: Option<Digest>) -> Self {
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

    /// How it differs from that of an earlier run, in words.
    pub(crate) fn changes_since(&self, old: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        if (&self.recipe, self.version) != (&old.recipe, old.version) {
            changes.push(format!(
                "its recipe was {} {}, and is {} {}",
                old.recipe, old.version, self.recipe, self.version
            ));
        }
        for (what, was, is) in [
            ("tools", &old.tools, &self.tools),
            ("settings", &old.parameters, &self.parameters),
        ] {
            if was != is {
                changes.push(format!(
                    "its {what} changed from `{}` to `{}`",
                    only_in(was, is),
                    only_in(is, was)
                ));
            }
        }
        // Shapes have several inputs of one name, so inputs pair up by their order among those.
        let mut earlier: Vec<&Input> = old.inputs.iter().collect();
        for Input { name, content } in &self.inputs {
            let was = earlier
                .iter()
                .position(|input| input.name == *name)
                .map(|at| &earlier.remove(at).content);
            let what = match (was, content) {
                (Some(was), _) if was == content => continue,
                (Some(Some(_)), Some(_)) => "changed",
                (Some(Some(_)), None) => "is gone",
                (Some(None), _) => "has appeared",
                (None, _) => "is read for the first time",
            };
            changes.push(format!("its input `{name}` {what}"));
        }
        changes.extend(
            earlier
                .iter()
                .map(|input| format!("its input `{}` is no longer read", input.name)),
        );
        changes.dedup();
        changes
    }
}

/// The first few items of a list or a `Debug` form that another lacks.
fn only_in(own: &str, other: &str) -> String {
    let items = |text| {
        str::split(text, [',', '{', '}']).map(|item: &str| item.trim_matches([' ', ')', ']']))
    };
    let others: BTreeSet<&str> = items(other).collect();
    let closed = |item: &str| {
        item.to_owned()
            + &")".repeat(
                item.matches('(')
                    .count()
                    .saturating_sub(item.matches(')').count()),
            )
    };
    items(own)
        .filter(|item| !others.contains(item))
        .take(NAMED_CHANGES)
        .map(closed)
        .collect::<Vec<_>>()
        .join(", ")
}

/// A step's result, as the cache holds it under the derivation's key.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub(crate) derivation: Derivation,
    /// How long the step took when it ran.
    pub(crate) seconds: f32,
    pub(crate) artefact: Option<ArtefactRef>,
    /// What an import found.
    #[serde(with = "serde_bytes")]
    pub(crate) data: Vec<u8>,
}

impl Stored {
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
