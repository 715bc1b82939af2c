//! The shared cache, in a folder and on real servers.

use std::process::Command;

use cookhouse_fixtures::{Folder, Run};
use serde_json::{Value, json};

use crate::servers::{KEY_ID, SECRET, Server, free_ports};
use crate::support::{COOK, art, cold_pack, cook, files, flip_a_bit, rocks, wait_until};

/// A build with the cache and the output `name`. It has credentials, so that no client looks for others.
pub(crate) fn build_command(folder: &Folder, name: &str, arguments: &str) -> Command {
    let mut command = folder.command(
        COOK,
        &format!("build -o {name}.pack --cache {name} --json {arguments}"),
    );
    command.env_clear().envs([
        ("AWS_ACCESS_KEY_ID", KEY_ID),
        ("AWS_SECRET_ACCESS_KEY", SECRET),
        ("AWS_ALLOW_HTTP", "true"),
    ]);
    command.env("COOKHOUSE_REMOTE_AUTHORIZATION", format!("Bearer {SECRET}"));
    command
}

/// Runs a build that must succeed, and returns its JSON report.
#[track_caller]
pub(crate) fn report(command: &mut Command) -> Value {
    serde_json::from_str(&Run::of(command).success()).unwrap()
}

/// Asserts that the report has one warning, which contains `words`.
#[track_caller]
pub(crate) fn assert_one_warning(report: &Value, words: &str) {
    assert!(
        matches!(&report["warnings"].as_array().unwrap()[..], [only] if only.as_str().unwrap().contains(words)),
        "{report}"
    );
}

/// One machine cooks, and another with an empty cache gets the same pack without running a step.
fn assert_second_machine_cooks_nothing(remote: &str, environment: &[(&str, String)]) {
    let folder = art();
    folder.write(
        "art/a.obj",
        "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\n",
    );
    let arguments = format!("art --set collision.shape=convex --remote {remote}");
    let [first, second] = ["first", "second"]
        .map(|name| report(build_command(&folder, name, &arguments).envs(environment.to_vec())));
    assert_eq!(
        [&second["cooked"], &second["downloaded"], &first["cooked"]],
        [0, 10, 10],
        "{first}\n{second}"
    );
    assert!(folder.read("first.pack") == folder.read("second.pack"));
    assert!(first["warnings"] == second["warnings"]);
}

#[test]
fn a_folder_remote_serves_every_step_to_a_second_machine() {
    assert_second_machine_cooks_nothing("shared", &[]);
}

#[test]
fn a_webdav_remote_serves_every_step_to_a_second_machine() {
    let server = Server::nginx();
    assert_second_machine_cooks_nothing(&format!("http://127.0.0.1:{}/team/", server.port), &[]);
}

#[test]
fn an_s3_remote_serves_every_step_and_never_logs_credentials() {
    let server = Server::seaweedfs();
    let endpoint = [("AWS_ENDPOINT", format!("http://127.0.0.1:{}", server.port))];
    let folder = art();
    let probe = || build_command(&folder, "probe", "art/color.png --remote s3://cache/probe");
    wait_until("the bucket takes uploads", || {
        report(probe().envs(endpoint.clone()))["warnings"] == json!([])
    });
    assert_second_machine_cooks_nothing("s3://cache/team", &endpoint);

    let refused = Run::of(
        build_command(&folder, "other", "art --remote s3://cache/team")
            .envs(endpoint)
            .env("AWS_SECRET_ACCESS_KEY", "guess"),
    );
    refused.assert_exit(0, &["warning: the remote", "403"]);
    assert!(
        ![KEY_ID, "guess"]
            .iter()
            .any(|secret| refused.stderr.contains(secret) || refused.stdout.contains(secret))
    );
}

#[test]
fn a_warm_cache_fills_a_new_remote_unless_that_is_read_only() {
    let folder = art();
    folder.write("shared/.keep", "");
    for options in ["", "--remote shared --remote-read-only"] {
        report(&mut build_command(
            &folder,
            "first",
            &format!("art {options}"),
        ));
    }
    report(&mut build_command(
        &folder,
        "reader",
        "art --remote shared --remote-read-only",
    ));
    assert!(files(&folder, "shared").is_empty());
    assert_eq!(
        report(&mut build_command(&folder, "first", "art --remote shared"))["cooked"],
        0
    );
    assert_eq!(
        report(&mut build_command(
            &folder,
            "second",
            "art --remote shared --remote-read-only"
        ))["cooked"],
        0
    );
}

#[test]
fn corrupt_or_evicted_remote_files_are_recooked_and_replaced() {
    let folder = art();
    let mut machine_numbers = 0..;
    let mut build_on_new_machine = || {
        let name = machine_numbers.next().unwrap().to_string();
        (
            report(&mut build_command(&folder, &name, "art --remote shared")),
            folder.read(&format!("{name}.pack")),
        )
    };
    let wanted = build_on_new_machine().1;
    for (kind, evicts) in [("objects", false), ("results", false), ("objects", true)] {
        let all = files(&folder, &format!("shared/v1/{kind}"));
        for file in &all {
            if evicts {
                std::fs::remove_file(file).unwrap()
            } else {
                flip_a_bit(file)
            }
        }
        let (report, pack) = build_on_new_machine();
        assert!(pack == wanted, "{report}");
        assert!(report["cooked"].as_u64() >= Some(5), "{report}");
        if !evicts {
            assert_one_warning(&report, "holds a damaged file");
        }
        assert_eq!(build_on_new_machine().0["cooked"], 0);
    }
}

#[test]
fn an_unusable_remote_gives_one_warning_without_credentials() {
    let folder = art();
    let server = Server::nginx();
    let silent = Server::nginx();
    let [absent] = free_ports();
    let wanted = cold_pack(&folder, "art");
    silent.signal("STOP");
    for (name, port, token, words) in [
        ("absent", absent, SECRET, "cannot be read"),
        ("silent", silent.port, SECRET, "no answer within"),
        ("locked", server.port, "a-wrong-token", "401"),
        ("frozen", server.port, SECRET, "cannot be written to"),
    ] {
        let timeout = if name == "silent" { "0.5s" } else { "60s" };
        let mut command = build_command(
            &folder,
            name,
            &format!("art --remote http://127.0.0.1:{port}/{name} --remote-timeout {timeout}"),
        );
        let report = report(
            command
                .env("COOKHOUSE_REMOTE_AUTHORIZATION", format!("Bearer {token}"))
                .arg("--strict"),
        );
        assert_one_warning(&report, words);
        assert!(folder.read(&format!("{name}.pack")) == wanted, "{report}");
        assert!(!report.to_string().contains(token), "{report}");
    }
    let refused = cook(
        &folder,
        &format!("build art -o a.pack --remote http://me:{SECRET}@127.0.0.1:{absent}"),
    );
    assert!(refused.status == Some(1), "{refused:?}");
    assert!(refused.stderr.contains("password"), "{refused:?}");
    assert!(!refused.stderr.contains(SECRET), "{refused:?}");
}

#[test]
fn a_server_that_stops_mid_cook_still_gives_the_right_pack() {
    let folder = rocks(16);
    let server = Server::nginx();
    let mut command = build_command(
        &folder,
        "a",
        &format!("rocks --jobs 1 --remote http://127.0.0.1:{}", server.port),
    );
    let cooking = std::thread::spawn(move || report(&mut command));
    wait_until("an object has arrived", || {
        !files(&server.folder, "files/v1/objects").is_empty()
    });
    server.signal("KILL");
    assert_one_warning(&cooking.join().unwrap(), "the remote");
    assert!(folder.read("a.pack") == cold_pack(&folder, "rocks"));
}
