//! One cache under many processes, kills and failing disks.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use cookhouse_fixtures::{ChildGuard, Folder, Run};

use crate::support::{
    COOK, RING_STEPS, art, cold_pack, cook, cook_json, files, picture, rocks, wait_until,
};

fn start(folder: &Folder, arguments: &str) -> ChildGuard {
    ChildGuard(
        folder
            .command(COOK, arguments)
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

#[test]
fn concurrent_builds_are_correct_during_garbage_collection() {
    let folder = rocks(6);
    let outputs = ["0.pack", "1.pack", "2.pack", "3.cooked"];
    let mut cooks = outputs.map(|output| start(&folder, &format!("build rocks -o {output}")));
    while cooks
        .iter_mut()
        .any(|cook| cook.0.try_wait().unwrap().is_none())
    {
        cook(&folder, "cache gc --max-size 0").success();
    }
    assert!(
        cooks
            .iter_mut()
            .all(|cook| cook.0.wait().unwrap().success())
    );
    let wanted = cold_pack(&folder, "rocks");
    assert!(
        outputs[..3]
            .iter()
            .all(|output| folder.read(output) == wanted)
    );
    cook(&folder, "cache gc --max-size 0").success();
    cook(&folder, "export 3.cooked -o a.glb").success();
}

#[test]
fn a_killed_build_keeps_finished_steps_and_writes_no_output() {
    for signal in ["INT", "KILL"] {
        let folder = rocks(24);
        let mut running = start(&folder, "build rocks -o a.pack --jobs 1");
        wait_until("some steps are done", || {
            files(&folder, ".cookhouse/v1/objects").len() >= 2
        });
        folder.write("signal", format!("kill -{signal} {}", running.0.id()));
        Run::of(&mut folder.command("sh", "signal")).success();
        assert!(!running.0.wait().unwrap().success());
        assert!(!folder.path("a.pack").exists());

        let finished = files(&folder, ".cookhouse/v1/results").len();
        cook(&folder, "cache verify").success();
        let cached = cook_json(&folder, "explain rocks -o a.pack")["cached"]
            .as_u64()
            .unwrap();
        assert!(finished >= 3, "{cached} of {finished}");
        assert!(cached >= 2, "{cached} of {finished}");
        // The dead build's lease protects nothing.
        assert_eq!(cook_json(&folder, "cache gc --max-size 0")["bytes"], 0);
    }
}

#[test]
fn a_full_disk_fails_cleanly_and_costs_only_recooking() {
    let folder = art();
    // This image's texture is small enough to be written, so some steps succeed.
    folder.write(
        "art/color.png",
        cookhouse_fixtures::images::png(4, 4, |_, _| [9; 4]),
    );
    folder.write("a.pack", "old").write(
        "full",
        format!("trap '' XFSZ; ulimit -f 8; exec '{COOK}' build art -o a.pack"),
    );
    Run::of(&mut folder.command("sh", "full"))
        .assert_exit(1, &["art/ring.glb", "cannot write to the cache"]);
    assert_eq!(folder.read("a.pack"), b"old");
    cook(&folder, "cache verify").success();
    assert!(cook_json(&folder, "build art -o a.pack")["cached"].as_u64() > Some(0));
    assert!(folder.read("a.pack") == cold_pack(&folder, "art"));
}

#[test]
fn a_read_only_cache_serves_hits_and_misses_are_still_cooked() {
    let folder = art();
    cook(&folder, "build art -o a.pack").success();
    folder.write("art/color.png", picture(9));
    let wanted = cold_pack(&folder, "art");
    // Permissions do not bind root, so root runs a copy of the program as nobody.
    std::fs::copy(COOK, folder.path("cook")).unwrap();
    let chmod = |arguments| Run::of(&mut folder.command("chmod", arguments)).success();
    chmod("-R a+rwX .");
    chmod("-R a-w .cookhouse");
    let run = |arguments: &str| {
        let mut command = folder.command("env", &format!("./cook {arguments}"));
        const NOBODY: u32 = 65_534;
        let is_root = folder.path("art").metadata().unwrap().uid() == 0;
        if is_root {
            command.uid(NOBODY);
        }
        Run::of(&mut command)
    };
    let pack = run("build art -o b.pack");
    let manifest = run("build art -o b.cooked");
    chmod("-R u+w .cookhouse");
    pack.assert_exit(0, &["warning: cannot write to the cache"]);
    assert!(
        pack.stdout
            .contains(&format!("1 cooked, {} cached", RING_STEPS - 1)),
        "{pack:?}"
    );
    assert!(folder.read("b.pack") == wanted, "{pack:?}");
    manifest.assert_exit(1, &["b.cooked", "cannot write to the cache"]);
}
