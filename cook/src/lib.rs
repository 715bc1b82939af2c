//! The offline content cooker: turns source art into a pack, doing only the work that its cache lacks.

mod build;
mod diff;
mod export;
mod files;
mod generate;
mod hashing_writer;
mod inspect;
mod patch;
mod records;
mod sources;
mod starter;
pub mod upkeep;
mod watch;
mod why;

pub use build::{BuildOptions, BuildReport, PendingStep, Progress, build, work};
pub use build::{PacksOptions, PacksReport, WrittenPack, build_packs};
pub use build::{Step, StepInput, StepRegistration};
pub use cookhouse_cache::{ExecutorOptions, RemoteOptions};
pub use diff::{Difference, PackDiff, diff};
pub use export::{
    AssetExport, AssetReport, Detail, ExportReport, FIELDS, FieldReport, PoseTime, export_asset,
    export_field, export_mesh, export_posed_mesh, export_texture,
};
pub use files::{open_library, open_mounted, open_pack, open_pack_file};
pub use generate::generate;
pub use inspect::{
    AssetSummary, BaseSummary, ClipSummary, FontSummary, MeshSummary, PackSummary, ShapeSummary,
    SoundSummary, TerrainSummary, TextureSummary, inspect, inspect_file,
};
pub use patch::{ApplyReport, PatchReport, apply_patch, create_patch};
pub use records::{Derivation, Input};
pub use starter::new_project;
pub use watch::watch;
pub use why::{ExplainedAsset, Reason, ReasonKind, WhyReport, why};
