//! Runs the example on the sample pack that the repository keeps.

use std::process::Command;

const SAMPLE_PACK: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../fixtures/versions/1/sample.pack"
);

#[test]
fn it_lists_the_sample_s_cube_and_texture() {
    let output = Command::new(env!("CARGO_BIN_EXE_read-pack"))
        .arg(SAMPLE_PACK)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("12 triangles in 1 clusters, up to y = 1.00"),
        "{text}"
    );
    assert!(text.contains("8x8"), "{text}");
}

/// The sample's scene is named like its file.
#[test]
fn it_finds_the_sample_s_scene_by_name_and_poses_its_figure() {
    let output = Command::new(env!("CARGO_BIN_EXE_read-pack"))
        .args([SAMPLE_PACK, "sample.pack"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("node \"hero\" at [-1.00, 0.00, 0.00]"),
        "{text}"
    );
    assert!(text.contains("base colour 8x8"), "{text}");
    let walk = text.lines().find(|line| line.starts_with("clip \"Walk\""));
    let (_, top) = walk.unwrap().rsplit_once("y = ").unwrap();
    let is_as_tall_as_a_person = (1.5..2.0).contains(&top.parse::<f32>().unwrap());
    assert!(is_as_tall_as_a_person, "{text}");
}
