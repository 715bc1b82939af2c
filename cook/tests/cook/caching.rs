//! The cache does exactly the work that is needed, and never changes the output.

use std::fs;

use cookhouse_cache::{Digest, Kind, Store};
use cookhouse_cook::{BuildOptions, Progress, build};
use cookhouse_fixtures::Folder;

use crate::support::{
    RING_STEPS, art, cold_pack, cook, cook_json, files, flip_a_bit, picture, ring,
};

/// Builds, and returns the number of steps that ran. The output must equal the output of a build
/// with an empty cache.
#[track_caller]
fn steps_run(folder: &Folder, inputs: &str) -> u64 {
    let report = cook_json(folder, &format!("build {inputs} -o warm.pack"));
    assert!(
        folder.read("warm.pack") == cold_pack(folder, inputs),
        "the cache served stale bytes"
    );
    report["cooked"].as_u64().unwrap()
}

#[test]
fn a_second_cook_does_no_work_even_after_the_sources_move() {
    let folder = art();
    assert_eq!(
        [steps_run(&folder, "art"), steps_run(&folder, "art")],
        [RING_STEPS, 0]
    );
    fs::rename(folder.path("art"), folder.path("moved")).unwrap();
    let report = cook_json(&folder, "build moved -o out.pack");
    assert_eq!([&report["cooked"], &report["cached"]], [0, RING_STEPS]);
}

#[test]
fn a_change_recooks_only_the_steps_that_read_it() {
    let folder = art();
    steps_run(&folder, "art");
    assert_eq!(
        steps_run(folder.write("art/color.png", picture(9)), "art"),
        1,
        "the texture"
    );
    assert_eq!(
        steps_run(folder.write("art/ring.glb", ring(0.5)), "art"),
        1,
        "the import"
    );
    assert_eq!(
        steps_run(&folder, "art --set mesh.position_bits=10"),
        2,
        "the mesh, and the import that feeds it"
    );
}

#[test]
fn a_side_file_that_appears_or_changes_is_noticed() {
    let folder = Folder::default();
    folder.write(
        "a.obj",
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n",
    );
    assert_eq!(
        [steps_run(&folder, "a.obj"), steps_run(&folder, "a.obj")],
        [2, 0]
    );
    for color in ["1 0 0", "0 1 0"] {
        assert_eq!(
            steps_run(
                folder.write("a.mtl", format!("newmtl paint\nKd {color}\n")),
                "a.obj"
            ),
            1
        );
    }
}

#[test]
fn a_corrupt_cache_file_only_causes_recooking() {
    let folder = art();
    steps_run(&folder, "art");
    let files = [
        files(&folder, ".cookhouse/v1/objects"),
        files(&folder, ".cookhouse/v1/results"),
    ]
    .concat();
    // Each step has a result and an object, except for the import, which has no object.
    assert_eq!(files.len() as u64, 2 * RING_STEPS - 1);
    for file in files {
        flip_a_bit(&file);
        fs::remove_file(folder.path("warm.pack")).unwrap();
        assert!((1..=2).contains(&steps_run(&folder, "art")));
    }
}

#[test]
fn packs_are_identical_for_any_worker_count_and_folder() {
    let packs = [1, 2, 7].map(|jobs| {
        let folder = art();
        cook(
            &folder,
            &format!("build art/ring.glb -o out.pack --jobs {jobs}"),
        )
        .success();
        folder.read("out.pack")
    });
    assert!(packs[0] == packs[1]);
    assert!(packs[0] == packs[2]);
}

#[test]
fn a_cooked_file_is_small_and_has_the_same_content_as_a_pack() {
    let folder = art();
    for (output, export) in [
        ("out.pack", "pack.glb"),
        ("elsewhere/out.cooked", "cooked.glb"),
    ] {
        cook(&folder, &format!("build art -o {output}")).success();
        cook(&folder, &format!("export {output} -o {export}")).success();
    }
    assert_eq!(
        cook_json(&folder, "inspect out.pack"),
        cook_json(&folder, "inspect elsewhere/out.cooked")
    );
    assert!(folder.read("pack.glb") == folder.read("cooked.glb"));
    assert!(folder.read("elsewhere/out.cooked").len() < folder.read("out.pack").len() / 10);
}

#[test]
fn a_build_is_up_to_date_until_anything_that_it_looked_at_changes() {
    let folder = art();
    let is_up_to_date = |options: &str| {
        let report = cook_json(&folder, &format!("build art -o warm.pack {options}"));
        assert!(
            folder.read("warm.pack") == cold_pack(&folder, &format!("art {options}")),
            "the output is stale"
        );
        report["up_to_date"] == true
    };
    let rename = |from: &str, to: &str| fs::rename(folder.path(from), folder.path(to)).unwrap();
    let changes: [(&str, &dyn Fn()); 10] = [
        ("the first build", &|| {}),
        ("a new model", &|| {
            _ = folder.write(
                "art/more/a.obj",
                "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n",
            )
        }),
        ("a library that was absent", &|| {
            _ = folder.write("art/more/A.MTL", "newmtl m\nmap_Kd ../../maps/m.png\n")
        }),
        ("a texture that was absent", &|| {
            _ = folder.write("maps/M.png", picture(7))
        }),
        ("a better match for it", &|| {
            _ = folder.write("maps/m.png", picture(8))
        }),
        ("a project file above", &|| {
            _ = folder.write("cookhouse.toml", "cook.texture.max_size = 16")
        }),
        ("one beside the texture", &|| {
            _ = folder.write(
                "maps/cookhouse.toml",
                "asset = [{ path = '*', cook.texture.format = 'bc1' }]",
            )
        }),
        ("a renamed model", &|| {
            rename("art/ring.glb", "art/torus.glb")
        }),
        ("a damaged output", &|| {
            flip_a_bit(&folder.path("warm.pack"))
        }),
        ("a deleted output", &|| rename("warm.pack", "gone")),
    ];
    for (what, change) in changes {
        change();
        assert_eq!(
            [is_up_to_date(""), is_up_to_date("")],
            [false, true],
            "{what}"
        );
    }
    folder
        .write("art/color.png", picture(1))
        .write("art/notes.txt", "");
    assert_eq!(
        [is_up_to_date(""), is_up_to_date("--set mesh.normal_bits=8")],
        [true, false]
    );
}

#[test]
fn a_cooked_file_is_not_up_to_date_while_an_object_is_missing() {
    let folder = art();
    cook(&folder, "build art -o a.cooked").success();
    fs::remove_file(&files(&folder, ".cookhouse/v1/objects")[0]).unwrap();
    assert!(cook_json(&folder, "build art -o a.cooked")["cooked"].as_u64() >= Some(1));
    cook(&folder, "export a.cooked -o a.glb").success();
}

#[test]
fn a_lost_or_corrupt_index_or_journal_causes_no_recooking() {
    let folder = art();
    // A file enters the index only once its time stamp is two seconds old.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    steps_run(&folder, "art");
    let bookkeeping_files = || {
        [
            files(&folder, ".cookhouse/v1/cookhouse-index"),
            files(&folder, ".cookhouse/v1/journals"),
        ]
        .concat()
    };
    assert_eq!(bookkeeping_files().len(), 2, "the index and the journal");
    for file in &bookkeeping_files() {
        flip_a_bit(file);
    }
    assert_eq!(steps_run(&folder, "art"), 0);
    for file in bookkeeping_files().iter() {
        fs::remove_file(file).unwrap();
    }
    assert_eq!(steps_run(&folder, "art"), 0);
}

#[test]
fn a_file_that_is_edited_during_a_build_does_not_poison_the_cache() {
    // The edit is made after each lookup and each step in turn. A single worker keeps their order fixed.
    for edit_after_step in 0..12 {
        let folder = art();
        let mut options = BuildOptions::new(
            vec![folder.path("art")],
            folder.path("warm.pack"),
            folder.path(".cookhouse"),
        );
        options.jobs = 1.try_into().ok();
        let replace = |name: &str, bytes: Vec<u8>| {
            fs::rename(folder.write("new", bytes).path("new"), folder.path(name)).unwrap()
        };
        let edit = |progress: Progress| {
            if progress.done == edit_after_step {
                replace("art/color.png", picture(9));
                replace("art/ring.glb", ring(0.5));
            }
        };
        assert_eq!(build(&options, edit).unwrap().failed, [""; 0]);
        build(&options, |_| {}).unwrap();
        assert!(
            folder.read("warm.pack") == cold_pack(&folder, "art"),
            "at {edit_after_step}"
        );
        steps_run(
            folder
                .write("art/color.png", picture(1))
                .write("art/ring.glb", ring(1.0)),
            "art",
        );
    }
}

#[test]
fn objects_deleted_or_corrupted_during_a_build_are_recooked() {
    let corruptions: [fn(&std::path::Path); 2] =
        [|file| fs::remove_file(file).unwrap(), flip_a_bit];
    for corrupt in corruptions {
        let folder = art();
        let mut is_damaged = false;
        let options = BuildOptions::new(
            vec![folder.path("art")],
            folder.path("warm.pack"),
            folder.path(".cookhouse"),
        );
        let report = build(&options, |_| {
            let objects = files(&folder, ".cookhouse/v1/objects");
            if !is_damaged && !objects.is_empty() {
                is_damaged = true;
                for file in &objects {
                    corrupt(file);
                }
            }
        });
        assert!(is_damaged);
        assert!(report.unwrap().cooked as u64 == RING_STEPS);
        assert!(folder.read("warm.pack") == cold_pack(&folder, "art"));
    }
}

#[test]
fn verify_determinism_reports_only_a_wrong_cached_result() {
    let folder = art();
    cook(&folder, "build art -o a.pack --verify-determinism").success();
    let store = Store::new(folder.path(".cookhouse"));
    let [color, bumps] = ["art/color.png", "art/bumps.png"].map(|file| {
        let key = cook_json(&folder, &format!("cache show {file}"))[0]["key"]
            .as_str()
            .unwrap()
            .to_owned();
        Digest(blake3::Hash::from_hex(key).unwrap().into())
    });
    store
        .put(
            Kind::Result,
            color,
            &store.get(Kind::Result, bumps).unwrap(),
        )
        .unwrap();
    cook(&folder, "build art -o b.pack --verify-determinism")
        .assert_exit(1, &["art/color.png", "afresh"]);
    assert!(!folder.path("b.pack").exists());
}
