//! Tests of scene files and project files.

mod scene_file;
