//! Rocks and plants.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use cookhouse_generate::{Model, model};
use glam::Vec3;
use image::{Rgba, RgbaImage};

use crate::glb::Glb;

const SEEDS: [u64; 4] = [0, 1, 2, u64::MAX];

struct Generated {
    kind: Model,
    seed: u64,
    glb: Glb,
}

/// Every kind with every seed, grouped by kind.
static MODELS: LazyLock<Vec<Generated>> = LazyLock::new(|| {
    let mut models = Vec::new();
    for kind in Model::ALL {
        for seed in SEEDS {
            let glb = Glb::read(&model(kind, seed));
            models.push(Generated { kind, seed, glb });
        }
    }
    models
});

fn bounds(glb: &Glb) -> (Vec3, Vec3) {
    let corners = glb.triangles("POSITION").into_iter().flatten();
    corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), corner| {
        (low.min(corner), high.max(corner))
    })
}

/// The ranges that a kind's size, in metres, and its number of triangles must lie in.
struct ExpectedRanges {
    height: Range<f32>,
    width: Range<f32>,
    triangles: Range<usize>,
}

fn expected_ranges(kind: Model) -> ExpectedRanges {
    let ranges = |height, width, triangles| ExpectedRanges {
        height,
        width,
        triangles,
    };
    match kind {
        Model::Rock => ranges(0.45..1.5, 1.49..1.51, 500..3000),
        Model::Pine => ranges(12.5..15.5, 4.0..9.0, 2000..6000),
        Model::Oak => ranges(9.5..12.5, 8.0..13.5, 2000..6000),
        Model::Bush => ranges(1.1..1.55, 1.3..2.5, 500..3000),
        Model::Fern => ranges(0.55..0.85, 1.1..2.0, 300..3000),
        _ => ranges(0.33..0.52, 1.0..1.6, 100..400),
    }
}

fn decode_image(file: &[u8]) -> RgbaImage {
    image::load_from_memory(file).unwrap().into_rgba8()
}

fn is_opaque(pixel: &Rgba<u8>) -> bool {
    pixel[3] >= 128
}

#[test]
fn models_have_their_size_and_budget_and_stand_at_the_origin() {
    for Generated { kind, seed, glb } in &*MODELS {
        let expected = expected_ranges(*kind);
        let (low, high) = bounds(glb);
        let count = glb.triangles("POSITION").len();
        let size = high - low;
        let center = low.midpoint(high);
        let context = format!("{kind:?} {seed}: {low} to {high}, {count} triangles");
        assert!(expected.height.contains(&high.y), "{context}");
        assert!(expected.width.contains(&size.x.max(size.z)), "{context}");
        assert!(expected.triangles.contains(&count), "{context}");
        assert!(low.y < -0.01, "{context}");
        assert!(low.y > -0.6, "{context}");
        assert!(low.y > -0.26 * high.y, "{context}");
        assert!(center.with_y(0.0).length() < size.x * 0.25, "{context}");
    }
}

#[test]
fn seeds_give_different_shapes() {
    for same_kind in MODELS.chunks(SEEDS.len()) {
        for pair in same_kind.windows(2) {
            let (low, high) = bounds(&pair[0].glb);
            let (other_low, other_high) = bounds(&pair[1].glb);
            assert!(
                low.distance(other_low) + high.distance(other_high) > 0.02 * high.y,
                "{:?}",
                pair[0].kind
            );
        }
    }
}

#[test]
fn triangles_have_area_and_unit_normals_on_their_front() {
    for Generated { kind, seed, glb } in &*MODELS {
        let positions = glb.triangles("POSITION");
        let mut backwards = 0;
        for (&[a, b, c], normals) in positions.iter().zip(glb.triangles("NORMAL")) {
            let front = (b - a).cross(c - a);
            assert!(front.length() > 1e-7, "{kind:?} {seed}: {a} {b} {c}");
            assert!(
                normals
                    .iter()
                    .all(|normal| (normal.length() - 1.0).abs() < 1e-4),
                "{kind:?} {seed}"
            );
            backwards += usize::from(front.dot(normals.iter().sum()) < 0.0);
        }
        assert!(
            backwards * 100 <= positions.len(),
            "{kind:?} {seed}: {backwards}"
        );
    }
}

#[test]
fn rocks_are_closed_and_wound_outwards() {
    for Generated { kind, seed, glb } in &*MODELS {
        if *kind != Model::Rock {
            continue;
        }
        let mut edges = HashMap::new();
        let mut volume = 0.0;
        for [a, b, c] in glb.triangles("POSITION") {
            volume += a.dot(b.cross(c)) / 6.0;
            for edge in [[a, b], [b, c], [c, a]] {
                let key = edge.map(|end| end.to_array().map(f32::to_bits));
                *edges.entry(key).or_insert(0) += 1;
            }
        }
        for (&[from, to], &count) in &edges {
            assert_eq!(count, 1, "seed {seed}: an edge is used twice");
            assert!(
                edges.contains_key(&[to, from]),
                "seed {seed}: an edge is open"
            );
        }
        assert!((0.25..2.0).contains(&volume), "seed {seed}: {volume}");
    }
}

#[test]
fn leaves_are_translucent_cut_outs_that_survive_the_last_mip() {
    const TRANSMISSION: &str = "KHR_materials_diffuse_transmission";
    for Generated { kind, seed, glb } in &*MODELS {
        if *kind == Model::Rock || *seed != 0 {
            continue;
        }
        assert!(glb.primitives().len() <= 2);
        assert!(glb.document["nodes"].as_array().unwrap().len() == 1);
        let leaves = glb.item("materials", &glb.primitives().last().unwrap()["material"]);
        assert!(leaves["doubleSided"] == true, "{kind:?}");
        assert!(leaves["alphaMode"] == "MASK", "{kind:?}");
        assert!(leaves["extensions"][TRANSMISSION]["diffuseTransmissionFactor"].is_number());
        let extensions = glb.document["extensionsUsed"].as_array().unwrap();
        assert!(extensions.contains(&TRANSMISSION.into()));
        if matches!(kind, Model::Pine | Model::Oak | Model::Bush) {
            let texture = glb.item(
                "textures",
                &leaves["pbrMetallicRoughness"]["baseColorTexture"]["index"],
            );
            let image = decode_image(glb.bytes("images", &texture["source"]));
            let opaque_count = image.pixels().filter(|pixel| is_opaque(pixel)).count();
            assert!(opaque_count * 2 > image.pixels().len(), "{kind:?}");
        }
    }
}

#[test]
fn a_pine_impostor_matches_the_bounds_and_shows_a_green_cone() {
    let impostor = Glb::read(&cookhouse_generate::impostor(Model::Pine, 1));
    let full = Glb::read(&model(Model::Pine, 1));
    let (impostor_min, impostor_max) = bounds(&impostor);
    let (full_min, full_max) = bounds(&full);
    assert!(impostor_min.abs_diff_eq(full_min, 1e-4));
    assert!(impostor_max.abs_diff_eq(full_max, 1e-4));
    assert_eq!(impostor.triangles("POSITION").len(), 10);

    let image = decode_image(impostor.bytes("images", &0.into()));
    let is_green = |pixel: &Rgba<u8>| is_opaque(pixel) && pixel[1] > pixel[0];
    // The front view fills the top left quadrant of the atlas, which is 128 texels wide.
    let green_in_row = |y: u32| (0..128).filter(|&x| is_green(&image[(x, y)])).count();
    let near_top = green_in_row(24);
    let near_bottom = green_in_row(90);
    assert_eq!(green_in_row(1), 0);
    assert!(near_bottom > 50, "{near_bottom}");
    assert!(near_bottom > 2 * near_top, "{near_top} {near_bottom}");
}
