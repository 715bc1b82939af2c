//! The [`Task`] trait, and the message in which a task travels to a remote worker.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use cookhouse_bake::{BakeError, Recipe};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// A pure function that makes one artefact, together with its arguments.
pub(crate) trait Task: Serialize + DeserializeOwned + Send + 'static {
    /// Tells a remote worker which type to decode. No two types may share a name.
    const NAME: &'static str;

    fn recipe(&self) -> Recipe;

    /// Returns the artefact's bytes.
    fn run(self) -> Result<Vec<u8>, BakeError>;
}

/// A [`Task`] of any type.
pub(crate) trait AnyTask: Send {
    /// The task's recipe as text, which is how a worker compares it with the sender's recipe.
    fn recipe_text(&self) -> String;

    /// The instruction sets that a worker needs, as named in the Remote Execution API's platform
    /// lexicon.
    fn instruction_sets(&self) -> Vec<&'static str>;

    /// Returns the bytes of a [`TaskMessage`].
    fn encode(&self) -> Vec<u8>;

    fn bake(self: Box<Self>) -> Result<Vec<u8>, BakeError>;
}

/// A message is the recipe's text, and a map with one entry from the task's name to the task.
type Message<T> = (String, BTreeMap<String, T>);

impl<T: Task> AnyTask for T {
    fn recipe_text(&self) -> String {
        format!("{:?}", self.recipe())
    }

    fn instruction_sets(&self) -> Vec<&'static str> {
        let architecture = if cfg!(target_arch = "aarch64") {
            "arm-a64"
        } else {
            "x86-64"
        };
        let mut sets = vec![architecture];
        if self.recipe().tools.ends_with("avx2") {
            sets.push("x86-avx2");
        }
        sets
    }

    fn encode(&self) -> Vec<u8> {
        let message: Message<&T> = (self.recipe_text(), BTreeMap::from([(T::NAME.into(), self)]));
        rmp_serde::to_vec_named(&message).expect("a task is plain data")
    }

    fn bake(self: Box<Self>) -> Result<Vec<u8>, BakeError> {
        self.run()
    }
}

/// An encoded task whose name and recipe have been read.
pub(crate) struct TaskMessage<'a> {
    pub(crate) recipe_text: String,
    pub(crate) task_name: String,
    bytes: &'a [u8],
}

impl<'a> TaskMessage<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self> {
        let (recipe_text, tasks): Message<IgnoredAny> = rmp_serde::from_slice(bytes)?;
        let task_name = tasks.into_keys().next().context("it holds no task")?;
        Ok(Self {
            recipe_text,
            task_name,
            bytes,
        })
    }

    pub(crate) fn decode<T: Task>(&self) -> Result<Box<dyn AnyTask>> {
        let (_, mut tasks): Message<T> = rmp_serde::from_slice(self.bytes)?;
        Ok(Box::new(
            tasks.remove(T::NAME).context("it holds another task")?,
        ))
    }
}
