//! Gates for the bake functions.

mod bed;
mod chain;
mod clips;
mod dag;
mod decoded;
mod erosion;
mod erosion_reference;
mod exact_texels;
mod fonts;
mod gpu_files;
mod hard_meshes;
mod image_files;
mod lighting;
mod normal_maps;
mod opacity;
mod pinned;
mod psd_files;
mod sky;
mod terrain;
mod texture;
mod tiff_files;
mod vertices;
