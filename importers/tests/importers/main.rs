//! Imports of small files with known answers, written by the tests themselves.

mod fbx;
mod fbx_animation;
mod fbx_file;
mod format_detection;
mod gltf;
mod gltf_animation;
mod gltf_compression;
mod gltf_errors;
mod gltf_file;
mod gltf_materials;
mod light_tables;
mod lods;
mod mutation;
mod obj;
mod recipe;
mod support;
mod udim;
mod unregistered;
mod uv_sets;
