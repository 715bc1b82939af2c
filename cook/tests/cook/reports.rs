//! `cook diff`, the trace and the page.

use base64::prelude::{BASE64_STANDARD, Engine};
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, Mesh, images, shapes};
use serde_json::{Value, json};

use crate::support::{RING_STEPS, art, column, cook, cook_json, picture};

#[test]
fn a_diff_lists_just_what_differs_even_when_indices_shift() {
    let folder = art();
    let ring =
        |x: u32| format!("{{ source = 'art/ring.glb', name = 'ring', position = [{x}, 0, 0] }}");
    folder.write(
        "a.scene.toml",
        format!("model = [{}]\ncamera = [{{ name = 'old' }}]", ring(1)),
    );
    cook(&folder, "build a.scene.toml -o a.pack").success();
    cook(&folder, "build a.scene.toml -o a.cooked").success();
    cook(&folder, "diff a.pack a.cooked --exit-code").success();

    folder
        .write(
            "a.scene.toml",
            format!("node = [{{ name = 'first' }}]\nmodel = [{}]", ring(2)),
        )
        .write("art/color.png", picture(9));
    cook(&folder, "build a.scene.toml -o b.pack").success();
    let diff = cook_json(&folder, "diff a.pack b.pack");
    let rows: Vec<_> = diff["differences"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["change"], row["kind"], row["name"]]))
        .collect();
    let wanted = [
        ["changed", "scene", "a.scene.toml"],
        ["changed", "texture", "art/color.png"],
    ];
    assert_eq!(json!(rows), json!(wanted));
    let fields = diff["differences"][0]["fields"].as_object().unwrap();
    let moved = "nodes.ring.transform.Trs.translation";
    assert_eq!(
        Vec::from_iter(fields.keys()),
        ["nodes.first", "nodes.old", moved]
    );
    assert!(fields["nodes.first"][0].is_null() && fields["nodes.old"][1].is_null());
    assert_eq!(fields[moved], json!([[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]));
    let summary = cook_json(&folder, "inspect b.pack");
    let first_bytes = |list: &str| column(&summary[list], "bytes")[0].as_u64().unwrap();
    // The scene's name is the first in the table.
    assert_eq!(
        diff["new_bytes"],
        first_bytes("textures") + first_bytes("assets")
    );
    assert_eq!(
        cook(&folder, "diff a.pack b.pack --exit-code").status,
        Some(1)
    );
}

#[test]
fn the_trace_has_each_step_that_ran_on_a_named_worker() {
    let folder = art();
    // The two textures that come from `finish.png` share their lookup and their bake.
    for ran in [RING_STEPS - 1, 0] {
        cook(&folder, "build art -o a.pack --trace t.json --jobs 2").success();
        let trace: Value = serde_json::from_slice(&folder.read("t.json")).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let count = |stage: &str| {
            events
                .iter()
                .filter(|event| event["cat"] == stage && event["tid"].as_u64() < Some(2))
                .count() as u64
        };
        assert_eq!([count("import") + count("bake"), count("lookup")], [ran, 4]);
        let mut spans = events.iter().filter(|event| event["ph"] == "X");
        assert!(spans.all(|event| {
            events
                .iter()
                .any(|track| track["ph"] == "M" && track["tid"] == event["tid"])
        }));
    }
}

#[test]
fn the_html_report_is_self_contained_with_previews_and_escaping() {
    let folder = Folder::default();
    folder.write(
        "art/ball.glb",
        glb(
            &Mesh {
                name: "<script>&".into(),
                ..shapes::sphere(20)
            },
            &[matte([1.0; 3])],
            &[],
        ),
    );
    folder.write(
        "art/red.png",
        images::png(512, 256, |_, _| [200, 0, 0, 255]),
    );
    cook(&folder, "build art -o a.pack").success();
    cook(&folder, "build art -o a.pack --report a.html").success();
    let page = String::from_utf8(folder.read("a.html")).unwrap();
    assert!(page.contains("&lt;script&gt;&amp;"));
    assert!(!page.contains("<script"));
    assert!(!page.contains("http"));
    assert!(page.contains("4,800 triangles"));
    assert!(page.contains("512×256 bc7_srgb"));

    let decode = |rest: &str| {
        image::load_from_memory(
            &BASE64_STANDARD
                .decode(rest.split('\'').next().unwrap())
                .unwrap(),
        )
        .unwrap()
        .into_rgba8()
    };
    // The largest artefact comes first, and the flat image is compressed to almost nothing.
    let [ball, texture] = page
        .split("base64,")
        .skip(1)
        .map(decode)
        .collect::<Vec<_>>()
        .try_into()
        .unwrap();
    assert!(texture.dimensions() == (64, 32));
    assert!(
        texture
            .pixels()
            .all(|pixel| pixel[0].abs_diff(200) < 3 && pixel[1] < 3)
    );
    // The ball's disc spans 94% of the thumbnail, whose half-width is 48 pixels.
    assert_near(
        ball.pixels()
            .map(|pixel| f64::from(pixel[3]) / 255.0)
            .sum::<f64>(),
        std::f64::consts::PI * (48.0f64 * 0.94).powi(2),
        0.01,
    );
}
