//! `cook build`: finds the sources that have changed, cooks them, and writes the output and the
//! reports.
//!
//! A build goes through these modules in order:
//!
//! 1. [`planning`] reads the inputs and lists what they ask for. It finds files through [`crate::sources`].
//! 2. [`steps`] turns the plan into a dependency graph, which the [`scheduler`] runs. A step looks in
//!    [`storage`] first, and runs one of the [`tasks`] on a miss.
//! 3. [`assembly`] names the results and joins them into a pack, which has to pass the [`checks`] and
//!    the project's [`budgets`].
//! 4. [`output`] writes the pack, and the journal that lets the next build end early.
//!
//! A *step* is one node of the dependency graph, such as an import or a bake. An *artefact* is the
//! cooked bytes of one asset, which the cache stores as an *object*. A *recipe* names the code that
//! bakes it, with a version. A *derivation* lists a step's recipe, parameters and inputs, and its
//! hash is the cache key. A *placement* is a model or a scene at a node of a scene file.
//!
//! A pack's *table* lists its assets. Each has a *name*, which is unique and derives from its
//! source's path, and a *label*, which is what the source calls it. A *base* is a pack that the
//! output builds on. *Linking* expands a scene's placements into one flat list of nodes.

mod assembly;
mod asset_names;
mod attempt;
mod budgets;
mod checks;
mod driver;
mod explain;
mod model;
mod options;
mod output;
mod packs;
mod planning;
mod report;
mod reports;
mod scheduler;
mod steps;
mod storage;
mod tasks;
mod warnings;
mod worker;

pub use driver::build;
pub use options::BuildOptions;
pub use packs::{PacksOptions, PacksReport, WrittenPack, build_packs};
pub use report::{BuildReport, PendingStep};
pub use scheduler::Progress;
pub use steps::{Step, StepInput, StepRegistration};
pub use worker::work;
