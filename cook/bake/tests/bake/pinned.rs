//! Each recipe's output, pinned. When a hash here has to change, raise that recipe's version with it:
//! otherwise caches would go on serving the old bytes.

use cookhouse_bake::texture::Usage;
use cookhouse_bake::{Recipe, lighting, mesh, texture};
use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::{Mesh, images, shapes};
use cookhouse_formats::ContentHash;
use cookhouse_formats::scene::Channel;

fn pin(recipe: Recipe, artefacts: &[Vec<u8>]) -> (u32, String) {
    (recipe.version, ContentHash::of(&artefacts.concat()).to_string()[..16].to_owned())
}

#[test]
fn the_mesh_recipe_makes_the_pinned_bytes() {
    let params = mesh::MeshParams { tangent_uv_set: Some(0), ..Default::default() };
    let sources = [
        Mesh { normals: Vec::new(), ..shapes::torus(40) },
        shapes::in_parts(shapes::boulder(45), |p| u32::from(p.x > 0.0)),
    ];
    assert_eq!(
        pin(mesh::RECIPE, &sources.map(|source| mesh::bake(source, &params).unwrap())),
        (1, "e78c3d12e484ee72".into())
    );
}

#[test]
fn the_texture_recipe_makes_the_pinned_bytes() {
    let bake = |usage, file: &[u8]| texture::bake(file, usage).unwrap();
    let clouds = images::png(50, 30, crate::texture::clouds);
    let artefacts = [bake(Usage::Normal, &clouds), bake(Usage::Mask(Channel::Green), &clouds)];
    assert_eq!(pin(texture::recipe(), &artefacts), (1, "b77950b5a0defbb5".into()));
    // BC7's bytes depend on the instruction set, which the key names. Those of AVX2 are pinned.
    if texture::recipe().tools.ends_with("avx2") {
        let colors = [true, false].map(|alpha| bake(Usage::Color { alpha }, &clouds));
        assert_eq!(pin(texture::recipe(), &colors), (1, "7df9ae968d3da13d".into()));
    } else {
        eprintln!("no BC7 bytes are pinned for {}", texture::recipe().tools);
    }
}

#[test]
fn the_environment_recipe_makes_the_pinned_bytes() {
    let artefact = lighting::environment(&images::environment(512, |direction| direction * direction * 9.0)).unwrap();
    assert_eq!(pin(lighting::RECIPE, &[artefact]), (1, "a63c94239e3d4621".into()));
}

#[test]
fn recipes_name_the_library_versions_that_are_built() {
    let lock = std::fs::read_to_string(in_repository("Cargo.lock")).unwrap();
    let tools = [mesh::RECIPE, texture::recipe(), lighting::RECIPE].map(|recipe| recipe.tools).join(", ");
    let libraries: Vec<_> = tools.split(", ").filter_map(|tool| tool.split_once(' ')).collect();
    assert!(libraries.len() >= 3);
    for (name, version) in libraries {
        assert!(lock.contains(&format!("name = \"{name}\"\nversion = \"{version}\"")), "{name} is not at {version}");
    }
}
