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
