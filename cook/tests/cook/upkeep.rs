//! `cook cache`.

use std::fs::File;
use std::time::{Duration, SystemTime};

use cookhouse_fixtures::{Folder, Run};
use cookhouse_formats::ContentHash;
use serde_json::json;

use crate::support::{COOK, RING_STEPS, art, column, cook, cook_json, files, flip_a_bit, picture};

fn cache_bytes(folder: &Folder) -> u64 {
    let all = ["objects", "results", "journals", "roots"]
        .map(|kind| files(folder, &format!(".cookhouse/v1/{kind}")))
        .concat();
    all.iter().map(|file| file.metadata().unwrap().len()).sum()
}

/// Makes everything in the cache a day older.
fn age_cache_by_a_day(folder: &Folder) {
    for file in files(folder, ".cookhouse") {
        let day_before: SystemTime =
            file.metadata().unwrap().modified().unwrap() - Duration::from_secs(86_400);
        File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(day_before)
            .unwrap();
    }
}

#[test]
fn stats_ls_and_show_agree_with_the_files_and_the_build() {
    let folder = art();
    cook(
        &folder,
        "build art -o a.cooked --set collision.shape=convex",
    )
    .success();
    let stats = cook_json(&folder, "cache stats");
    assert_eq!(
        [&stats["bytes"], &stats["live"]["bytes"]],
        [cache_bytes(&folder); 2]
    );
    assert_eq!(
        [
            &stats["recipes"]["texture"]["count"],
            &stats["results"]["count"]
        ],
        [4, RING_STEPS + 1]
    );
    assert_eq!(
        cook(&folder, "cache ls").success().lines().count() as u64,
        RING_STEPS + 1
    );

    let texture = &cook_json(&folder, "cache show art/color.png")[0];
    assert_eq!(
        texture["derivation"]["inputs"],
        json!([{ "name": "image", "content": ContentHash::of(&picture(1)).to_string() }])
    );
    assert!(
        texture["users"][0]["output"]
            .as_str()
            .unwrap()
            .ends_with("a.cooked")
    );
    assert!(texture["users"][0]["live"] == true);
    let listed = cook_json(&folder, "cache ls");
    let [mesh, shape] = ["mesh", "shape"].map(|recipe| {
        listed
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["recipe"] == recipe)
            .unwrap()
    });
    let shown = cook_json(
        &folder,
        &format!("cache show {}", &mesh["object"].as_str().unwrap()[..10]),
    );
    assert_eq!(column(&shown, "readers"), json!([[shape["key"]]]));
    cook(&folder, "cache show nothing").assert_exit(1, &["no step", "`nothing`"]);
    cook(&folder, "cache stats --cache typo").assert_exit(1, &["typo", "no such cache"]);
}

#[test]
fn verify_finds_corrupt_files_and_repair_removes_only_those() {
    let folder = art();
    cook(&folder, "build art -o a.pack").success();
    cook(&folder, "cache verify").success();
    let damaged = ["results", "objects", "journals"]
        .map(|kind| files(&folder, &format!(".cookhouse/v1/{kind}")).remove(0));
    for file in &damaged {
        flip_a_bit(file);
    }
    let found = cook(&folder, "cache verify");
    let before = files(&folder, ".cookhouse/v1").len();
    assert!(found.status == Some(1), "{found:?}");
    assert!(found.stdout.contains("3 damaged"), "{found:?}");
    assert!(damaged.iter().all(|file| file.exists()), "{found:?}");
    cook(&folder, "cache verify --repair").success();
    assert!(files(&folder, ".cookhouse/v1").len() == before - 3);
    assert!(damaged.iter().all(|file| !file.exists()));
    cook(&folder, "cache verify").success();
}

#[test]
fn verify_reports_a_cooked_file_with_a_missing_object() {
    let folder = art();
    cook(&folder, "build art -o a.cooked").success();
    std::fs::remove_file(&files(&folder, ".cookhouse/v1/objects")[0]).unwrap();
    let found = cook(&folder, "cache verify --repair");
    assert!(found.status == Some(1), "{found:?}");
    assert!(found.stdout.contains("a.cooked: an object"), "{found:?}");
}

/// Three textures, cooked on three days. The first is used again on a fourth, by a build that has nothing to do.
fn cache_built_over_three_days() -> Folder {
    let folder = Folder::default();
    for image in [0, 1, 2, 0] {
        age_cache_by_a_day(&folder);
        folder.write(&format!("{image}.png"), picture(image));
        cook(&folder, &format!("build {image}.png -o {image}.pack")).success();
    }
    folder
}

/// For each image of [`cache_built_over_three_days`], the number of its steps that are still cached.
fn cached_steps(folder: &Folder) -> [u64; 3] {
    [0, 1, 2].map(|image| {
        cook_json(folder, &format!("explain {image}.png -o other.pack"))["cached"]
            .as_u64()
            .unwrap()
    })
}

#[test]
fn gc_evicts_the_least_recently_used_entries_first() {
    let folder = cache_built_over_three_days();
    let total_bytes = cache_bytes(&folder);
    assert!(cook_json(&folder, "cache gc --max-size 0 --dry-run")["removed_bytes"] == total_bytes);
    assert!(cache_bytes(&folder) == total_bytes);
    for (max, wanted) in [
        (total_bytes, [1, 1, 1]),
        (total_bytes - 1, [1, 0, 1]),
        (total_bytes / 2, [1, 0, 0]),
        (0, [0, 0, 0]),
    ] {
        let left = cook_json(&folder, &format!("cache gc --max-size {max}"))["bytes"].clone();
        assert!(left == cache_bytes(&folder));
        assert!(cache_bytes(&folder) <= max);
        assert_eq!(
            (
                cached_steps(&folder),
                files(&folder, ".cookhouse/v1/objects").len() as u64
            ),
            (wanted, wanted.iter().sum())
        );
    }
}

#[test]
fn gc_removes_expired_entries_and_half_written_files() {
    let folder = cache_built_over_three_days();
    folder.write(".cookhouse/v1/objects/00/.partial-1", "half");
    for (age, wanted) in [("1w", [1, 1, 1]), ("36h", [1, 0, 1]), ("0.5d", [1, 0, 0])] {
        cook(&folder, &format!("cache gc --max-age {age}")).success();
        assert_eq!(cached_steps(&folder), wanted, "{age}");
    }
    assert!(!folder.path(".cookhouse/v1/objects/00/.partial-1").exists());
    cook(&folder, "cache gc --max-age 30").assert_exit(2, &["30d"]);
}

#[test]
fn a_result_dropped_from_a_journal_keeps_its_last_use_time() {
    let folder = cache_built_over_three_days();
    folder.write("0.png", picture(9));
    cook(&folder, "build 0.png -o 0.pack").success();
    cook(&folder, "cache gc --max-age 12h").success();
    assert_eq!(cached_steps(folder.write("0.png", picture(0))), [1, 0, 0]);
}

#[test]
fn gc_keeps_the_objects_of_a_cooked_file_after_a_project_move() {
    let folder = art();
    cook(
        &folder,
        "build art -o before/out/a.cooked --cache before/cache",
    )
    .success();
    std::fs::rename(folder.path("before"), folder.path("after")).unwrap();
    let collect = || {
        cook_json(
            &folder,
            "cache gc --max-size 0 --max-age 0s --cache after/cache",
        )
    };
    assert_eq!(collect()["removed"], 0);
    cook(&folder, "export after/out/a.cooked -o a.glb").success();
    std::fs::remove_file(folder.path("after/out/a.cooked")).unwrap();
    assert_eq!(collect()["bytes"], 0);
}

#[test]
fn gc_keeps_live_objects_if_the_journal_or_the_root_is_lost() {
    for lost in ["journals", "roots"] {
        let folder = art();
        cook(&folder, "build art -o a.cooked").success();
        std::fs::remove_dir_all(folder.path(&format!(".cookhouse/v1/{lost}"))).unwrap();
        cook(&folder, "cache gc --max-size 0").success();
        cook(&folder, "export a.cooked -o a.glb").success();
        assert_eq!(
            files(&folder, ".cookhouse/v1/objects").len() as u64,
            RING_STEPS - 1,
            "{lost}"
        );

        // The next build restores the lost file, even if it has nothing else to do.
        cook(&folder, "build art -o a.cooked").success();
        assert_eq!(files(&folder, &format!(".cookhouse/v1/{lost}")).len(), 1);
    }
}

#[test]
fn unrelated_files_in_the_cache_folder_survive_every_command() {
    let folder = art();
    let hash_name = format!("ab/{}", "c".repeat(62));
    let mut names = Vec::from(
        [
            "leases/flat.pdf",
            "leases.lock",
            "index/conf",
            "index/db",
            "index.lock",
        ]
        .map(String::from),
    );
    names.extend(
        [
            "cookhouse-index/notes.txt",
            "objects/drafts/plan.partial-2",
            "../play/act1.cooked",
        ]
        .map(String::from),
    );
    names.extend(
        ["objects", "results", "journals", "roots"].map(|kind| format!("{kind}/{hash_name}")),
    );
    names.push("../play/0123456789abcdef.cooked".into());
    for name in &names {
        folder.write(&format!("docs/v1/{name}"), "mine");
    }
    // Only files that are two seconds old enter the index.
    std::thread::sleep(Duration::from_millis(2100));
    cook(&folder, "build art -o a.pack --cache docs").success();
    for command in [
        "build art -o b.pack",
        "cache verify --repair",
        "cache gc --max-size 0",
    ] {
        cook(&folder, &format!("{command} --cache docs")).success();
    }
    for name in &names {
        assert_eq!(folder.read(&format!("docs/v1/{name}")), b"mine", "{name}");
    }
    assert_eq!(
        files(&folder, "docs/v1/objects").len(),
        2,
        "the cache's own are gone"
    );
}

#[cfg(unix)]
#[test]
fn gc_keeps_the_objects_of_cook_play_only_while_it_runs() {
    let folder = art();
    let player =
        "#!/bin/sh\nbin/cook cache gc --max-size 0 && bin/cook export \"$1\" -o seen.glb\n";
    // `install` copies the programs, because running a file that this process has just written can fail with ETXTBSY.
    Run::of(
        folder
            .write("player", player)
            .command("install", "-D -t bin player")
            .arg(COOK),
    )
    .success();
    Run::of(&mut folder.command(folder.path("bin/cook").to_str().unwrap(), "play art")).success();
    assert!(folder.path("seen.glb").exists());
    assert!(cache_bytes(&folder) > 0);

    assert_eq!(cook_json(&folder, "cache gc --max-size 0")["bytes"], 0);
    assert_eq!(
        (cache_bytes(&folder), files(&folder, ".cookhouse/play")),
        (0, Vec::new())
    );
}

#[cfg(unix)]
#[test]
fn show_takes_any_spelling_of_a_path_from_any_folder() {
    let folder = art();
    cook(&folder, "build ./art/../art -o a.pack").success();
    std::os::unix::fs::symlink("art", folder.path("link")).unwrap();
    let recipes = |working_folder: &str, path: &str| {
        let mut command = folder.command(COOK, "cache show --json");
        command
            .args([path, "--cache"])
            .arg(folder.path(".cookhouse"))
            .current_dir(folder.path(working_folder));
        let shown: serde_json::Value =
            serde_json::from_str(&Run::of(&mut command).success()).unwrap();
        let mut recipes = Vec::from_iter(
            shown
                .as_array()
                .unwrap()
                .iter()
                .map(|step| step["recipe"].to_string()),
        );
        recipes.sort();
        recipes.join(" ")
    };
    let absolute = folder.path("art/ring.glb").display().to_string();
    for (working_folder, path) in [
        ("", "art/ring.glb"),
        ("", "link//ring.glb"),
        ("", r"Art\RING.glb"),
        ("", &absolute),
        ("art", "ring.glb"),
    ] {
        assert_eq!(
            recipes(working_folder, path),
            r#""import" "mesh""#,
            "{path}"
        );
    }
    std::fs::remove_file(folder.path("art/ring.glb")).unwrap();
    assert_eq!(recipes("", "link/ring.glb"), r#""import" "mesh""#);
}

#[test]
fn gc_keeps_the_objects_of_a_copied_or_renamed_cooked_file() {
    let folder = Folder::default();
    folder.write("a.png", picture(1));
    cook(&folder, "build a.png -o a.cooked").success();
    std::fs::copy(folder.path("a.cooked"), folder.path("copy.cooked")).unwrap();
    folder.write("a.png", picture(2));
    cook(&folder, "build a.png -o a.cooked").success();
    std::fs::rename(folder.path("a.cooked"), folder.path("renamed.cooked")).unwrap();
    // The second collection checks that the first has kept the root that leads to this folder.
    for _ in 0..2 {
        cook(&folder, "cache gc --max-size 0").success();
    }
    for name in ["copy.cooked", "renamed.cooked"] {
        cook(&folder, &format!("export {name} -o out.png")).success();
        std::fs::remove_file(folder.path(name)).unwrap();
    }
    assert_eq!(cook_json(&folder, "cache gc --max-size 0")["bytes"], 0);
}
