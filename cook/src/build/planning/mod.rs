//! Planning: reads the inputs, their scene files and their project files, and lists what has to be cooked.

mod game;
mod plan;
mod planner;
mod rules;
mod scene;
mod terrain;

pub(crate) use plan::{LayerSource, Plan, PlannedImage, PlannedModel, PlannedScene};
pub(crate) use planner::plan_build;
pub(crate) use rules::ProjectRules;
pub(crate) use terrain::{PlannedTerrain, TerrainPart};
