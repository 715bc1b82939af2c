//! The files that people write for the cook: scene files, project files and their JSON Schemas.

mod budgets;
mod custom_steps;
mod pack_list;
pub mod project_file;
mod reference;
pub mod scene_file;
pub mod schema;
mod settings_schema;
mod spanned;
mod warnings;

pub use warnings::WarningKind;
