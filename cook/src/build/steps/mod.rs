//! The steps of a build, and the graph that they start from.
//!
//! The first steps come from the plan. Each import then reveals the meshes, clips and textures of its
//! model, and the model's shapes, proxies and retargeted clips start as soon as those are cooked.

mod artefacts;
mod audio_and_fonts;
mod bake;
mod broken;
mod context;
mod cooked;
mod custom;
mod embedded;
mod image_analysis;
mod image_batch;
mod images;
mod import;
mod import_cache;
mod materials;
mod proxies;
mod raw_files;
mod retarget;
mod shape_parts;
mod shapes;
mod state;
mod stopwatch;
mod terrain;

pub(crate) use broken::broken_sources;
pub(crate) use context::Context;
pub(crate) use cooked::{BodyOwner, CharacterId, Cooked, CookedModel, CookedShapes};
pub use custom::{Step, StepInput, StepRegistration};

use super::planning::{Plan, ProjectRules};
use super::report::BuildReport;
use super::scheduler::{Scheduler, Span};
use state::{BuildGraph, BuildState};

/// Runs every step that the plan calls for. Failures and warnings go into `report`.
pub(crate) fn run<'a>(
    plan: &'a Plan,
    context: &'a Context<'a>,
    rules: &'a mut ProjectRules,
    scheduler: &mut Scheduler,
    report: &'a mut BuildReport,
) -> (Cooked, Vec<Span>) {
    let mut state = BuildState::new(plan, context, rules, report);
    let mut graph = BuildGraph::default();
    let imports = import::add_steps(&mut state, &mut graph);
    images::add_standalone_step(&mut state, &imports, &mut graph);
    images::add_scene_steps(&mut state, &mut graph);
    audio_and_fonts::add_steps(&mut state, &mut graph);
    raw_files::add_steps(&mut state, &mut graph);
    terrain::add_steps(&mut state, &mut graph);
    shapes::add_steps(plan, &imports, &mut graph);
    retarget::add_steps(plan, &imports, &mut graph);
    proxies::add_steps(plan, &imports, &mut graph);
    let spans = scheduler.run(graph, &mut state);
    (state.into_cooked(), spans)
}
