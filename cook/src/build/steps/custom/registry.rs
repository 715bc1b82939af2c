//! The steps that a program which links the cook can add to it.

use std::path::Path;

/// A conversion of one source file, which a project file's `[[step]]` names under `registered`.
///
/// Its output is cached, so it must depend only on the [`StepInput`].
pub trait Step: Sync {
    /// The name by which a project file refers to it.
    fn name(&self) -> &'static str;

    /// Raise this whenever the same input gives a different output.
    fn version(&self) -> u32;

    /// Returns the bytes of the converted file, or why there are none.
    fn run(&self, input: &StepInput) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>>;
}

/// Everything that a [`Step`] may depend on.
#[non_exhaustive]
pub struct StepInput<'a> {
    /// The source's path from the project file's folder.
    pub path: &'a Path,
    /// The source's bytes.
    pub bytes: &'a [u8],
    /// The words that follow the step's name in the project file.
    pub arguments: &'a [String],
    /// The bytes of each file in the entry's `inputs`.
    pub further_inputs: &'a [Vec<u8>],
}

/// What a program passes to `inventory::submit!`, so that the cook finds its step.
pub struct StepRegistration(&'static dyn Step);

inventory::collect!(StepRegistration);

impl StepRegistration {
    /// Registers `step` under its name.
    pub const fn new(step: &'static dyn Step) -> Self {
        Self(step)
    }
}

pub(super) fn find(name: &str) -> Option<&'static dyn Step> {
    let mut steps = inventory::iter::<StepRegistration>().map(|registration| registration.0);
    steps.find(|step| step.name() == name)
}
