//! Cached imports stay valid only while the same input gives the same model.

use cookhouse_importers::{ImportError, LIBRARIES, Model, RECIPE_VERSION};

use crate::fbx_file::Fbx;
use crate::gltf_file::Gltf;
use crate::support::{OBJ, PLY, STL, USD, import};
use crate::{fbx_animation, gltf_compression, gltf_materials, obj, ply, stl, usd_file};

#[test]
fn changed_output_needs_a_new_recipe_version() {
    let models = [
        Gltf::rich().import(),
        Gltf::rigged().import(),
        gltf_materials::layered().import(),
        gltf_compression::draco_square().import(),
        fbx_animation::face().import(),
        Fbx::rich().import(),
        import(OBJ, obj::RICH.as_bytes(), &obj::LIBRARIES),
    ];
    assert_pinned(models, 17, "83004565a92b5176");
}

#[test]
fn changed_output_of_usd_ply_or_stl_needs_a_new_recipe_version() {
    let models = [
        import(USD, usd_file::RICH.as_bytes(), &[]),
        import(PLY, ply::RICH.as_bytes(), &[]),
        import(STL, &stl::binary("", &stl::chamfer()), &[]),
    ];
    assert_pinned(models, 17, "65d5afb75f43a578");
}

#[track_caller]
fn assert_pinned<const N: usize>(
    models: [Result<Model, ImportError>; N],
    version: u32,
    pinned_hash: &str,
) {
    // `Debug` prints every field, and floats exactly. It prints their Rust names too, so renaming
    // a type or a field changes the hash without needing a new version.
    let hash = blake3::hash(format!("{:?}", models.map(Result::unwrap)).as_bytes()).to_hex();
    assert_eq!(
        (RECIPE_VERSION, &hash[..16]),
        (version, pinned_hash),
        "raise RECIPE_VERSION and pin the new hash"
    );
}

#[test]
fn library_versions_in_cache_keys_match_cargo_toml() {
    let pinned = include_str!("../../Cargo.toml").lines().filter_map(|line| {
        let version = line.split_once("\"=")?.1.split('"').next()?;
        Some(format!("{} {version}", line.split(' ').next()?))
    });
    assert_eq!(pinned.collect::<Vec<_>>().join(", "), LIBRARIES);
}
