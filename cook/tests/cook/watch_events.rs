//! What wakes `cook watch`, and what does not.

use std::io::Write;
use std::ops::ControlFlow;
use std::os::unix::fs::symlink;
use std::time::Duration;

use cookhouse_fixtures::Folder;
use notify::{RecursiveMode, Watcher};
use serde_json::json;

use crate::support::{cold_pack, cook};
use crate::watching::Watch;

/// Several times as long as the watch waits for a save to end.
const SETTLING_TIME: Duration = Duration::from_millis(600);

fn triangle(size: u32) -> String {
    format!("v 0 0 0\nv {size} 0 0\nv 0 1 0\nf 1 2 3\n")
}

#[test]
fn an_idle_watch_opens_nothing_and_its_own_writes_cause_no_build() {
    let folder = Folder::default();
    folder.write("art/a.obj", triangle(1));
    let watch = Watch::start(
        &folder,
        "art -o art/a.pack --cache art/cache --depfile art/a.d",
    );
    assert_eq!(watch.next_report()["written"], true);
    folder.write("art/a.obj", triangle(2));
    assert_eq!(watch.next_report()["written"], true);

    let (sender, events) = std::sync::mpsc::channel();
    let mut observer = notify::recommended_watcher(sender).unwrap();
    observer
        .watch(&folder.path("art"), RecursiveMode::NonRecursive)
        .unwrap();
    // A watch that polls lists the folder several times a second, and so is never this quiet.
    let falls_silent = (0..200).any(|_| events.recv_timeout(2 * SETTLING_TIME).is_err());
    assert!(falls_silent);
    // Each build sends a report, so there has been no further build.
    assert_eq!(watch.reports.try_recv().ok(), None);
}

#[test]
fn watch_notices_new_folders_links_project_files_and_bases() {
    let folder = Folder::default();
    folder.write("base.obj", triangle(9));
    cook(&folder, "build base.obj -o base.pack").success();
    let inputs = "game/art --base base.pack";
    let watch = Watch::start(&folder, &format!("{inputs} -o a.pack"));
    assert_eq!(watch.next_report()["written"], false);
    let assert_follows = |change: &str| {
        let expected = cold_pack(&folder, inputs);
        while watch.next_report()["failed"] != json!([]) || folder.read("a.pack") != expected {
            eprintln!("still waiting for {change}");
        }
    };

    folder.write("game/art/a.obj", triangle(1));
    assert_follows("an input folder that appears");
    std::fs::create_dir(folder.path("game/art/props")).unwrap();
    std::thread::sleep(SETTLING_TIME);
    folder.write("game/art/props/b.obj", triangle(2));
    assert_follows("a file in a folder that was empty");
    folder.write("game/cookhouse.toml", "");
    assert_follows("a project file above");

    folder.write("game/one/c.obj", triangle(3));
    folder.write("game/two/c.obj", triangle(4));
    symlink("one", folder.path("game/current")).unwrap();
    symlink("../current/c.obj", folder.path("game/art/c.obj")).unwrap();
    assert_follows("a new link");
    folder.write("game/one/c.obj", triangle(5));
    assert_follows("an edit to a link's target");
    symlink("two", folder.path("game/next")).unwrap();
    std::fs::rename(folder.path("game/next"), folder.path("game/current")).unwrap();
    assert_follows("a retargeted link");

    std::fs::rename(folder.path("game/art/props"), folder.path("old")).unwrap();
    folder.write("game/art/props/b.obj", triangle(6));
    assert_follows("a replaced folder");
    folder.write("game/art/props/b.obj", triangle(7));
    assert_follows("an edit in the replaced folder");
    cook(&folder, "build game/art/a.obj -o base.pack").success();
    assert_follows("a changed base");
}

#[test]
fn a_file_that_is_saved_in_several_writes_builds_once() {
    let folder = Folder::default();
    folder.write("a.obj", triangle(1));
    let watch = Watch::start(&folder, "a.obj -o a.pack");
    watch.next_report();
    let mut file = std::fs::File::create(folder.path("a.obj")).unwrap();
    for line in triangle(2).split_inclusive('\n') {
        file.write_all(line.as_bytes()).unwrap();
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(watch.next_report()["failed"], json!([]));
    assert!(folder.read("a.pack") == cold_pack(&folder, "a.obj"));
    assert_eq!(watch.reports.recv_timeout(SETTLING_TIME).ok(), None);
}

#[test]
fn a_save_during_a_build_causes_another_with_events_and_with_polling() {
    for poll in [false, true] {
        let folder = Folder::default();
        folder.write("a.obj", triangle(1));
        let inputs = vec![folder.path("a.obj")];
        let mut options =
            cookhouse_cook::BuildOptions::new(inputs, folder.path("a.pack"), folder.path("cache"));
        options.poll = poll;
        let mut has_saved = false;
        // The lookup and the import have read the file by the time that two jobs are done.
        let save_once = |progress: cookhouse_cook::Progress| {
            if progress.done >= 2 && !std::mem::replace(&mut has_saved, true) {
                folder.write("a.obj", triangle(2));
            }
        };
        let mut packs = Vec::new();
        cookhouse_cook::watch(&options, save_once, |_| {
            packs.push(folder.read("a.pack"));
            match packs.len() {
                1 => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        })
        .unwrap();
        assert!(packs[0] != packs[1]);
        assert!(packs[1] == cold_pack(&folder, "a.obj"));
    }
}

#[test]
fn watch_follows_raw_files_and_exclusions() {
    let folder = Folder::default();
    folder.write("art/a.obj", triangle(1));
    folder.write("art/wip/b.obj", triangle(2));
    let raw = "project.raw = ['**/*.csv']";
    folder.write(
        "cookhouse.toml",
        format!("{raw}\nproject.exclude = ['art/wip']"),
    );
    let watch = Watch::start(&folder, "art -o a.pack");
    assert_eq!(watch.next_report()["written"], true);

    // A new file in an excluded folder causes no build, and so no report.
    folder.write("art/wip/c.obj", triangle(3));
    assert_eq!(watch.reports.recv_timeout(SETTLING_TIME).ok(), None);
    for (file, text) in [
        ("art/items.csv", "sword"),
        ("art/items.csv", "shield"),
        ("cookhouse.toml", raw),
        ("art/wip/d.csv", "bow"),
    ] {
        folder.write(file, text);
        let expected = cold_pack(&folder, "art");
        while folder.read("a.pack") != expected {
            watch.next_report();
        }
    }
}
