//! Remote execution, on buildbox-casd.

use cookhouse_bake::shape::ShapeParams;
use cookhouse_fixtures::glb::{glb, plain};
use cookhouse_fixtures::{Folder, Run, images, shapes};
use cookhouse_formats::shape::ShapeKind;
use serde_json::json;

use crate::remote::{assert_one_warning, build_command, report};
use crate::servers::{Server, free_ports};
use crate::support::{cold_pack, cook, files, rocks, wait_until};

/// A heavy mesh, texture, shape and environment, and the light steps around them.
fn heavy_art() -> Folder {
    let folder = Folder::default();
    let mut material = plain([1.0; 3], 0.0, 1.0);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    folder.write(
        "ring.glb",
        glb(&shapes::torus(50), &[material], &["clouds.png"]),
    );
    folder
        .write("clouds.png", images::png(512, 512, images::clouds))
        .write(
            "sky.hdr",
            images::environment(512, |direction| direction.abs()),
        );
    folder.write(
        "a.scene.toml",
        "model = [{ source = 'ring.glb', body = 'static' }]\nenvironment.map = 'sky.hdr'",
    );
    folder
}

#[test]
fn heavy_steps_run_on_the_executor_and_match_a_local_build() {
    let folder = heavy_art();
    let server = Server::buildbox();
    let arguments = format!("a.scene.toml --executor grpc://127.0.0.1:{}", server.port);
    let build_report = report(&mut build_command(&folder, "a", &arguments));
    assert!(build_report["executed"] == 4, "{build_report}");
    assert!(build_report["cooked"] == 5, "{build_report}");
    assert!(build_report["warnings"] == json!([]), "{build_report}");
    assert!(folder.read("a.pack") == cold_pack(&folder, "a.scene.toml"));

    // Only the texture differs for another target, or for release.
    for options in ["--target mobile", "--release"] {
        let build_report = report(&mut build_command(
            &folder,
            "a",
            &format!("{arguments} {options}"),
        ));
        assert!(build_report["executed"] == 1, "{build_report}");
        assert!(folder.read("a.pack") == cold_pack(&folder, &format!("a.scene.toml {options}")));
    }

    // A corrupt source must fail the build without a warning about the executor.
    folder.write("clouds.png", &images::png(512, 512, images::clouds)[..9000]);
    let failed = Run::of(&mut build_command(&folder, "b", &arguments));
    assert!(failed.status == Some(1), "{failed:?}");
    assert!(
        failed.stderr.contains("clouds.png: cannot read"),
        "{failed:?}"
    );
    assert!(!failed.stderr.contains("warning"), "{failed:?}");
}

#[test]
fn an_unusable_executor_gives_one_warning_and_a_local_build() {
    let folder = rocks(3);
    let server = Server::buildbox();
    let silent = Server::buildbox();
    let [absent] = free_ports();
    let wanted = cold_pack(&folder, "rocks");
    silent.signal("STOP");
    for (name, port, options) in [
        ("absent", absent, ""),
        ("silent", silent.port, "--executor-timeout 1s"),
        ("other", server.port, "--executor-property ISA=arm-a32"),
    ] {
        let build_report = report(&mut build_command(
            &folder,
            name,
            &format!("rocks --executor grpc://127.0.0.1:{port} {options}"),
        ));
        assert_one_warning(&build_report, "the executor");
        assert!(build_report["executed"] == 0, "{build_report}");
        assert!(
            folder.read(&format!("{name}.pack")) == wanted,
            "{build_report}"
        );
    }
}

#[test]
fn a_server_that_stops_mid_cook_still_gives_the_right_pack() {
    let folder = rocks(24);
    let server = Server::buildbox();
    let mut command = build_command(
        &folder,
        "a",
        &format!("rocks --executor grpc://127.0.0.1:{}", server.port),
    );
    let cooking = std::thread::spawn(move || report(&mut command));
    wait_until("a step has come back", || {
        !files(&folder, "a/v1/objects").is_empty()
    });
    server.signal("KILL");
    let build_report = cooking.join().unwrap();
    assert_one_warning(&build_report, "the executor");
    assert!(
        build_report["executed"].as_u64() > Some(0),
        "{build_report}"
    );
    assert!(
        folder.read("a.pack") == cold_pack(&folder, "rocks"),
        "{build_report}"
    );
}

#[test]
fn a_worker_refuses_a_task_with_a_different_recipe() {
    let folder = Folder::default();
    let recipe = format!(
        "{:?}",
        cookhouse_bake::Recipe {
            name: "shape",
            version: 1,
            tools: "another"
        }
    );
    let params = ShapeParams {
        kind: ShapeKind::Box,
        tolerance: None,
        enlargement: 1.0,
        smallest_scale: 1.0,
        max_pieces: 1,
    };
    let empty_shape_task = (Vec::<u8>::new(), Vec::<u8>::new(), params);
    let task = std::collections::BTreeMap::from([("Shape", empty_shape_task)]);
    folder.write("input", rmp_serde::to_vec(&(recipe, task)).unwrap());
    cook(&folder, "work input output").assert_exit(1, &["would make other bytes", "another"]);
    assert!(!folder.path("output").exists());
}
