//! `cook watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use cookhouse_fixtures::{ChildGuard, Folder};
use serde_json::Value;

use crate::support::{COOK, RING_STEPS, art, cold_pack, picture, ring};

/// A running `cook watch`.
pub(crate) struct Watch {
    _process: ChildGuard,
    pub(crate) reports: mpsc::Receiver<Value>,
}

impl Watch {
    pub(crate) fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(COOK, &format!("watch {arguments} --json"));
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = ChildGuard(command.spawn().unwrap());
        let lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let (sender, reports) = mpsc::channel();
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()).ok())
        });
        Self {
            _process: process,
            reports,
        }
    }

    #[track_caller]
    pub(crate) fn next_report(&self) -> Value {
        self.reports.recv_timeout(Duration::from_secs(120)).unwrap()
    }
}

#[test]
fn watch_cooks_each_save_and_keeps_the_output_after_an_error() {
    let folder = art();
    folder.write("a.scene.toml", "model = [{ source = 'art/ring.glb' }]");
    let watch = Watch::start(&folder, "a.scene.toml -o a.pack --no-keep-going");
    let next_report = || watch.next_report();
    let save = |name: &str, bytes: &[u8]| {
        std::fs::rename(
            folder.write("saving", bytes).path("saving"),
            folder.path(name),
        )
        .unwrap();
        next_report()
    };
    assert_eq!(next_report()["cooked"], RING_STEPS);
    assert_eq!(save("art/color.png", &picture(9))["cooked"], 1);
    let good = folder.read("a.pack");
    assert!(good == cold_pack(&folder, "a.scene.toml"));

    for (name, broken, cause) in [
        ("art/ring.glb", "glTF", "ring.glb"),
        ("a.scene.toml", "model = [", "line 1"),
        (
            "a.scene.toml",
            "model = [{ source = 'art/later.glb' }]",
            "no file `art/later.glb`",
        ),
    ] {
        let report = save(name, broken.as_bytes());
        assert!(
            report["failed"][0].as_str().unwrap().contains(cause),
            "{report}"
        );
        assert!(folder.read("a.pack") == good, "{report}");
    }
    assert_eq!(save("art/later.glb", &ring(0.5))["cooked"], 1);
    std::fs::remove_file(folder.path("a.pack")).unwrap();
    assert_eq!(next_report()["cooked"], 0);
    assert!(folder.read("a.pack") == cold_pack(&folder, "a.scene.toml"));
}
