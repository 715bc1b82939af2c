//! Planning: reads the inputs, their scene files and their project files, and lists what has to be cooked.

mod aliases;
mod custom_steps;
mod game;
mod names;
mod placeholder_references;
mod placeholders;
mod plan;
mod planner;
mod reach;
mod root;
mod rules;
mod scale;
mod scene;
mod target;
mod terrain;
mod waivers;

pub(crate) use custom_steps::Conversion;
pub(crate) use names::{AssetName, Variation};
pub(crate) use placeholders::{BrokenSources, silent_wav};
pub(crate) use plan::{LayerSource, Placed, Plan, PlannedImage, PlannedModel, PlannedScene};
pub(crate) use planner::plan_build;
pub(crate) use rules::ProjectRules;
pub(crate) use scale::{scale_qualifier, split_scale};
pub(crate) use terrain::{PlannedTerrain, TerrainPart};
