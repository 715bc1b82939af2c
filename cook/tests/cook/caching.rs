//! The cache does exactly the work that is needed, and never changes the output.

use std::fs;

use cookhouse_fixtures::Folder;

use crate::support::{RING_STEPS, art, cook, cook_json, picture, ring};

/// The steps that a build ran. Its output must equal that of a build with an empty cache.
#[track_caller]
fn steps_run(folder: &Folder, inputs: &str) -> u64 {
    let report = cook_json(folder, &format!("build {inputs} -o warm.pack"));
    cook(folder, &format!("build {inputs} -o cold.pack --cache empty")).success();
    fs::remove_dir_all(folder.path("empty")).unwrap();
    assert!(folder.read("warm.pack") == folder.read("cold.pack"), "the cache served stale bytes");
    report["cooked"].as_u64().unwrap()
}

#[test]
fn a_second_cook_does_no_work_even_after_the_sources_move() {
    let folder = art();
    assert_eq!([steps_run(&folder, "art"), steps_run(&folder, "art")], [RING_STEPS, 0]);
    fs::rename(folder.path("art"), folder.path("moved")).unwrap();
    let report = cook_json(&folder, "build moved -o out.pack");
    assert_eq!([&report["cooked"], &report["cached"]], [0, RING_STEPS]);
}

#[test]
fn a_change_recooks_only_the_steps_that_read_it() {
    let folder = art();
    steps_run(&folder, "art");
    assert_eq!(steps_run(folder.write("art/color.png", picture(9)), "art"), 1, "the texture");
    assert_eq!(steps_run(folder.write("art/ring.glb", ring(0.5)), "art"), 1, "the import");
    assert_eq!(steps_run(&folder, "art --set mesh.position_bits=10"), 2, "the mesh, and the import that feeds it");
}

#[test]
fn a_side_file_that_appears_or_changes_is_noticed() {
    let folder = Folder::default();
    folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n");
    assert_eq!([steps_run(&folder, "a.obj"), steps_run(&folder, "a.obj")], [2, 0]);
    for color in ["1 0 0", "0 1 0"] {
        assert_eq!(steps_run(folder.write("a.mtl", format!("newmtl paint\nKd {color}\n")), "a.obj"), 1);
    }
}

#[test]
fn damage_to_any_one_file_of_the_cache_costs_only_recooking() {
    let folder = art();
    steps_run(&folder, "art");
    let entries = ["objects", "results"].map(|kind| walkdir::WalkDir::new(folder.path(".cookhouse/v1").join(kind)));
    let files: Vec<_> = entries.into_iter().flatten().flatten().filter(|entry| entry.file_type().is_file()).collect();
    assert_eq!(files.len() as u64, 2 * RING_STEPS - 1);
    for file in files {
        let mut bytes = fs::read(file.path()).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(file.path(), bytes).unwrap();
        assert!((1..=2).contains(&steps_run(&folder, "art")));
    }
}

#[test]
fn the_bytes_are_the_same_at_any_worker_count_and_place() {
    let packs = [1, 2, 7].map(|jobs| {
        let folder = art();
        cook(&folder, &format!("build art/ring.glb -o out.pack --jobs {jobs}")).success();
        folder.read("out.pack")
    });
    assert!(packs[0] == packs[1] && packs[0] == packs[2]);
}

#[test]
fn a_cooked_file_is_small_and_holds_what_the_pack_holds() {
    let folder = art();
    let [pack, cooked] = ["out.pack", "elsewhere/out.cooked"].map(|output| {
        cook(&folder, &format!("build art -o {output}")).success();
        cook(&folder, &format!("export {output} -o out.glb")).success();
        (folder.read(output).len(), (cook_json(&folder, &format!("inspect {output}")), folder.read("out.glb")))
    });
    assert!(pack.1 == cooked.1 && cooked.0 < pack.0 / 10);
}
