//! Source discovery: finds and reads a build's files, and records every query so that it can be repeated.

mod boundary;
mod filter;
mod folder_cache;
mod inputs;
mod paths;
pub(crate) mod patterns;
mod references;
mod search;
mod size_limits;
mod tracker;

pub(crate) use boundary::{AllowedFolders, Boundary};
pub(crate) use filter::FilteredInput;
pub(crate) use folder_cache::{FolderCache, fold_name};
pub(crate) use inputs::{InputFile, InputKind};
pub(crate) use paths::folder_of;
pub(crate) use references::{ModelReferences, find_scene_reference, intended_path};
pub(crate) use search::{Search, existing_file};
pub(crate) use size_limits::digest_within_limits;
pub(crate) use tracker::{Observation, SourceQuery, SourceTracker, files_read};
