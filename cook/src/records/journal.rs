//! The journal, which records the steps and the sources of the last successful build of an output.
//!
//! With it, the next build can detect that nothing has changed, explain why a step runs again, and
//! mark every step as used by touching one file. Like a [`Root`], it also gives the garbage
//! collector the output's path.
//!
//! The *shortcut* is the part of a journal that lets an unchanged build end without running any
//! step.

use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, Key, KeyBuilder, Kind, Store};
use cookhouse_formats::ContentHash;
use serde::{Deserialize, Serialize};

use super::Root;
use crate::sources::Observation;

/// Increase this when a type in this file changes. A journal of another version is ignored.
const VERSION: u32 = 1;

/// A result that a build used.
#[derive(Serialize, Deserialize)]
pub(crate) struct UsedStep {
    /// The path of the step's source, and then `: ` and the part if the file has several.
    pub(crate) label: String,
    key: ContentHash,
    /// The names of the assets that share the step. An earlier release's journal has none.
    #[serde(default)]
    pub(crate) assets: Vec<String>,
}

impl UsedStep {
    pub(crate) fn new(label: String, assets: Vec<String>, key: Key) -> Self {
        Self {
            label,
            key: ContentHash(key.0.0),
            assets,
        }
    }

    /// The name under which reports show the step.
    pub(crate) fn name(&self) -> &str {
        self.assets.first().unwrap_or(&self.label)
    }

    pub(crate) fn key(&self) -> Key {
        Key(Digest(self.key.0))
    }
}

/// The state that the up-to-date check compares. If none of it has changed, a build would write the
/// same output again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Shortcut {
    /// The hash of the options and of the cooker itself.
    pub(crate) fingerprint: ContentHash,
    /// Each query that the build made about its sources, with the answer.
    pub(crate) observations: Vec<Observation>,
    /// The hash of the output file.
    pub(crate) output: ContentHash,
    /// The objects that a `.cooked` output points to.
    pub(crate) objects: Vec<ContentHash>,
    pub(crate) steps: usize,
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    version: u32,
    /// The output's absolute path.
    output: String,
    /// The output's path relative to the cache, which stays right when both move together.
    #[serde(rename = "output_from_cache")]
    output_relative_to_cache: Option<String>,
    /// The address of a remote cache that has every step of this build.
    pub(crate) uploaded_to: Option<String>,
    // The next two fields are encoded separately, as most readers need only one of them.
    #[serde(with = "serde_bytes")]
    shortcut: Vec<u8>,
    #[serde(with = "serde_bytes")]
    used: Vec<u8>,
    /// The working folder, to which the paths in the steps' labels are relative.
    #[serde(default)]
    pub(crate) folder: Option<String>,
}

impl Journal {
    /// The key under which the journal for these inputs and this output is stored.
    pub(crate) fn scope(inputs: &[PathBuf], output: &PathBuf) -> std::io::Result<Key> {
        let mut key = KeyBuilder::new("journal", VERSION);
        for path in inputs.iter().chain([output]) {
            let path = std::path::absolute(path)?;
            // Going through the components drops a trailing separator.
            key = key.bytes(path.components().as_path().as_os_str().as_encoded_bytes());
        }
        Ok(key.finish())
    }

    pub(crate) fn new(
        store: &Store,
        output: &Path,
        used: &[UsedStep],
        shortcut: Option<&Shortcut>,
    ) -> std::io::Result<Self> {
        let output = output.canonicalize()?;
        let cache = store.root().canonicalize()?;
        Ok(Self {
            version: VERSION,
            output_relative_to_cache: crate::files::relative_path(&cache, &output)
                .to_str()
                .map(str::to_owned),
            output: output.to_string_lossy().into(),
            uploaded_to: None,
            // A path that is not Unicode cannot be encoded, so the next build goes without the shortcut.
            shortcut: shortcut
                .and_then(|shortcut| rmp_serde::to_vec(shortcut).ok())
                .unwrap_or_default(),
            used: rmp_serde::to_vec(used).expect("it is plain data"),
            folder: std::env::current_dir()?.to_str().map(str::to_owned),
        })
    }

    pub(crate) fn load(store: &Store, scope: Digest) -> Option<Self> {
        rmp_serde::from_slice(&store.get(Kind::Journal, scope)?)
            .ok()
            .filter(|journal: &Self| journal.version == VERSION)
    }

    pub(crate) fn save(&self, store: &Store, scope: Key) -> std::io::Result<()> {
        store.put(
            Kind::Journal,
            scope.0,
            &rmp_serde::to_vec(self).expect("it is plain data"),
        )
    }

    pub(crate) fn shortcut(&self) -> Option<Shortcut> {
        rmp_serde::from_slice(&self.shortcut).ok()
    }

    pub(crate) fn used(&self) -> Vec<UsedStep> {
        rmp_serde::from_slice(&self.used).unwrap_or_default()
    }

    pub(crate) fn root(&self) -> Root {
        Root {
            output: self.output.clone().into(),
            output_relative_to_cache: self.output_relative_to_cache.clone().map(Into::into),
        }
    }
}
