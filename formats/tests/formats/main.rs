//! Gates for the cooked formats, scene files and settings.

mod encodings;
mod files;
mod manual;
mod pages;
mod samples;
mod scene_file;
mod settings;
