//! The example, on the pack that the repository keeps.

#[test]
fn it_lists_the_sample_s_cube_and_texture() {
    let pack = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/versions/1/sample.pack"
    );
    let run = std::process::Command::new(env!("CARGO_BIN_EXE_read-pack"))
        .arg(pack)
        .output()
        .unwrap();
    let out = String::from_utf8_lossy(&run.stdout);
    assert!(
        run.status.success()
            && ["12 triangles in 1 clusters, up to y = 1.00", "8x8"]
                .iter()
                .all(|own| out.contains(own)),
        "{run:?}"
    );
}
