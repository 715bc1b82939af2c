//! Each recipe's output, pinned. When a hash here has to change, raise that recipe's version with
//! it: otherwise caches would go on serving the old bytes.

use cookhouse_bake::shape::{Part, ShapeParams};
use cookhouse_bake::texture::Usage;
use cookhouse_bake::{Recipe, clip, font, lighting, mesh, shape, sound, texture};
use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::{Mesh, images, shapes, sounds};
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Deformation, Influence};
use cookhouse_formats::scene::Channel;
use cookhouse_formats::shape::ShapeKind;

use crate::clips::rigged;
use crate::decoded::{OPAQUE, TRANSLUCENT, fast_encoding, params};

/// Returns the recipe's version and a short hash of its artefacts.
fn pin(recipe: Recipe, artefacts: &[Vec<u8>]) -> (u32, String) {
    (
        recipe.version,
        ContentHash::of(&artefacts.concat()).to_string()[..16].to_owned(),
    )
}

#[test]
fn the_mesh_recipe_makes_the_pinned_bytes() {
    let params = mesh::MeshParams {
        tangent_uv_set: Some(0),
        ..Default::default()
    };
    let sources = [
        Mesh {
            normals: Vec::new(),
            ..shapes::torus(40)
        },
        shapes::split_into_parts(shapes::boulder(45), |p| u32::from(p.x > 0.0)),
        shapes::leaf_cloud(600),
    ];
    assert_eq!(
        pin(
            mesh::RECIPE,
            &sources.map(|source| mesh::bake(source, &params).unwrap())
        ),
        (10, "f688db6969a69bce".into())
    );
}

#[test]
fn the_deformable_recipe_makes_the_pinned_bytes() {
    let source = Mesh {
        normals: Vec::new(),
        ..shapes::torus(6)
    };
    let mut skin = Deformation::default();
    for point in source.positions.iter() {
        skin.push_vertex(
            [Influence {
                joint: 1,
                weight: point[0],
            }]
            .into_iter(),
            0,
        )
    }
    let artefact = mesh::bake_deformable(
        &source,
        &skin,
        &mesh::MeshParams {
            tangent_uv_set: Some(0),
            ..Default::default()
        },
    );
    assert_eq!(
        pin(mesh::DEFORMABLE_RECIPE, &[artefact]),
        (8, "96e01de58353ef35".into())
    );
}

#[test]
fn the_clip_recipe_makes_the_pinned_bytes() {
    let (model, skeleton) = rigged(Figure::default());
    let (_, other) = rigged(Figure {
        legs: 0.8,
        droop: 0.7,
        ..Figure::default()
    });
    let plain_and_retargeted = |(_, source): &(String, _)| {
        [
            clip::bake(source, &skeleton, None),
            clip::bake_retargeted(source, &skeleton, None, &other, None).unwrap(),
        ]
    };
    assert_eq!(
        pin(
            clip::RECIPE,
            &model
                .clips
                .iter()
                .flat_map(plain_and_retargeted)
                .collect::<Vec<_>>()
        ),
        (4, "590f037a4d00df35".into())
    );
}

#[test]
fn the_texture_recipe_makes_the_pinned_bytes() {
    let clouds = images::png(50, 30, images::clouds);
    let bake = |(usage, settings)| {
        texture::bake(
            &clouds,
            params(usage, &format!("texels=compressed {settings}")),
        )
        .unwrap()
    };
    let portable = [
        (Usage::Normal, ""),
        (Usage::Mask(Channel::Green), ""),
        (
            TRANSLUCENT,
            "format=uncompressed alpha_cutoff=0.5 max_size=40",
        ),
        (Usage::Hdr, "format=uncompressed"),
        (TRANSLUCENT, "format=bc3 preset=best"),
    ];
    assert_eq!(
        pin(texture::recipe(), &portable.map(bake)),
        (6, "9a162457fd032f3f".into())
    );
    // The others depend on the instruction set, which the key names. Those of AVX2 are pinned.
    if texture::recipe().tools.ends_with("avx2") {
        let settings = ["preset=fast", "", "preset=best", "format=bc1"];
        let all = [OPAQUE, TRANSLUCENT, Usage::Hdr]
            .map(|usage| settings.map(|settings| bake((usage, settings))));
        assert_eq!(
            pin(texture::recipe(), all.as_flattened()),
            (6, "af9ad5f8b7b01f36".into())
        );
    } else {
        eprintln!(
            "no BC1, BC6H or BC7 bytes are pinned for {}",
            texture::recipe().tools
        );
    }
}

#[test]
fn the_shape_recipe_makes_the_pinned_bytes_at_any_worker_count() {
    let meshes = [mesh::bake(shapes::torus(12), &Default::default()).unwrap()];
    let parts = [Part {
        mesh: 0,
        to_body: glam::DAffine3::IDENTITY,
        authored: None,
    }];
    let bake = |kind| {
        shape::bake(
            &meshes,
            &parts,
            &ShapeParams {
                kind,
                tolerance: None,
                enlargement: 1.0,
                smallest_scale: 1.0,
                max_pieces: 4,
            },
        )
        .unwrap()
    };
    let kinds = [
        ShapeKind::Mesh,
        ShapeKind::Convex,
        ShapeKind::Compound,
        ShapeKind::Box,
        ShapeKind::Sphere,
        ShapeKind::Capsule,
    ];
    for workers in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .build()
            .unwrap();
        assert_eq!(
            pin(shape::RECIPE, &pool.install(|| kinds.map(bake))),
            (3, "8b60792090e93478".into())
        );
    }
}

#[test]
fn the_environment_recipe_makes_the_pinned_bytes() {
    let artefact = lighting::environment(&images::environment(512, |direction| {
        direction * direction * 9.0
    }))
    .unwrap();
    assert_eq!(
        pin(lighting::RECIPE, &[artefact]),
        (4, "d8742dbd70f77f50".into())
    );
}

#[test]
fn the_sound_and_font_recipes_make_the_pinned_bytes() {
    let saw = sounds::wav(
        22_050,
        2,
        (0..60_000).map(|index| (index % 97) as f32 / 97.0 - 0.5),
    );
    let pins = [
        pin(sound::RECIPE, &[sound::bake(saw).unwrap()]),
        pin(font::RECIPE, &[font::bake(font::DEFAULT, "Åß€").unwrap()]),
    ];
    assert_eq!(
        pins,
        [
            (2, "51cfc9ddd6efc117".into()),
            (2, "018abbe9fdc98c27".into())
        ]
    );
}

#[test]
fn recipes_name_the_library_versions_that_are_built() {
    let lock = std::fs::read_to_string(in_repository("Cargo.lock")).unwrap();
    let tools = [
        mesh::RECIPE,
        texture::recipe(),
        lighting::RECIPE,
        shape::RECIPE,
        sound::RECIPE,
        font::RECIPE,
    ]
    .map(|recipe| recipe.tools)
    .join(", ");
    let libraries: Vec<_> = tools
        .split(", ")
        .filter_map(|tool| tool.split_once(' '))
        .collect();
    assert!(libraries.len() >= 3);
    for (name, version) in libraries {
        assert!(
            lock.contains(&format!("name = \"{name}\"\nversion = \"{version}\"")),
            "{name} is not at {version}"
        );
    }
}

#[test]
fn the_terrain_recipes_make_the_pinned_bytes() {
    use cookhouse_bake::terrain::{BedParams, Step};
    let keys = "size = [100, 70]\ngenerator = { kind = 'canyon', wavelength = 150, amplitude = 30, island = 90 }\nerosion = {}
        layer = [{ name = 'a' }, { where = { slope = [10, 50], wear = [0.3, 1], patches = [9, 0.7] } }]
        road = [{ points = [[0, 0], [9, 20], [40, 22]], width = 3, layer = 'a' }]\nscatter = [{ sources = ['a'], spacing = 3, layers = ['a'] }]";
    let (terrain, Some(cookhouse_authoring::scene_file::HeightSource::Generator(grid, relief))) =
        crate::terrain::terrain(keys)
    else {
        panic!()
    };
    let steps = [
        Step::Generate(grid, relief, Some(Default::default())),
        Step::Tiles(
            terrain
                .layers
                .iter()
                .map(|layer| (layer.rule, false))
                .collect(),
            terrain.roads.clone(),
        ),
        Step::Heightfields(2),
        Step::Scatter(2, terrain.roads, terrain.scatters[0].clone().into()),
        Step::Bed(
            2,
            BedParams {
                level: 3.0,
                center: glam::DVec2::X,
                size: None,
                cells: 64,
            },
        ),
    ];
    let fields = steps[0].bake(Vec::new()).unwrap();
    let tiles = steps[1].bake(vec![fields.clone()]).unwrap();
    let artefacts = [fields, tiles.clone()].into_iter().chain(
        steps[2..]
            .iter()
            .map(|step| step.bake(vec![tiles.clone()]).unwrap()),
    );
    let pins: Vec<_> = steps
        .iter()
        .zip(artefacts)
        .map(|(step, artefact)| pin(step.recipe(), &[artefact]))
        .collect();
    assert_eq!(
        pins,
        [
            (4, "7f22eb200b708181"),
            (3, "4e407cb7c2fb0eee"),
            (2, "5a7b1dee7e2e43c7"),
            (2, "603814573e3c4ede"),
            (2, "927878632fcfd8ab")
        ]
        .map(|(version, hash)| (version, hash.to_owned()))
    );
}

#[test]
fn the_texture_recipe_makes_the_pinned_table_for_a_ground() {
    // The table, unlike BC7, is the same on every instruction set.
    let params = texture::LayerParams {
        side: 32,
        kind: texture::LayerKind::Ground,
        texels: cookhouse_settings::Texels::Auto,
        encoding: fast_encoding(),
    };
    let artefact = texture::bake_layer(&images::png(40, 24, images::clouds), params).unwrap();
    let table = cookhouse_formats::texture::Texture::open(&artefact)
        .unwrap()
        .read_companion(&artefact)
        .unwrap()
        .unwrap();
    assert_eq!(
        pin(texture::recipe(), &[table]),
        (6, "34b9cb53bfe283a2".into())
    );
}

#[test]
fn the_proxy_recipe_makes_the_pinned_bytes() {
    let cooked = mesh::bake(shapes::boulder(60), &Default::default()).unwrap();
    let artefact = cookhouse_bake::proxy::bake(&cooked).unwrap();
    assert!(
        (4096..=16_384).contains(
            &cookhouse_formats::proxy::Proxy::open(&artefact)
                .unwrap()
                .facets
                .len()
        )
    );
    assert_eq!(
        pin(cookhouse_bake::proxy::RECIPE, &[artefact]),
        (2, "186885a24572ace7".into())
    );
}
