//! The profiler's counts and reports. Times are checked only for their order.

use serde_json::Value;

use crate::assets::rock;
use crate::program::{read_json, run_player};
use crate::stage::{MODEL, play};

/// The thread ids under which the trace lists CPU and GPU work.
const CPU_TRACK: u32 = 1;
const GPU_TRACK: u32 = 2;

/// Returns the draws and dispatches of each pass, for a mesh with two materials whose cluster
/// hierarchy is `depth` levels deep.
fn expected_counts(depth: u32) -> Vec<(u32, u32)> {
    // Selection takes three dispatches a level and five for the clusters, and one more in the early
    // pass. Each material is one draw. The depth pyramid's six levels take three dispatches.
    let early = [(0, depth * 3 + 6), (2, 0), (0, 3)];
    let late = [(0, depth * 3 + 5), (2, 0), (0, 3)];
    // Ambient occlusion has three passes, and lighting and TAA have one each.
    let shading = [(1, 0); 5];
    let bloom_and_tone_mapping = [(3, 0), (1, 0)];
    [&early[..], &late, &shading, &bloom_and_tone_mapping].concat()
}

#[test]
fn profiler_reports_list_every_pass_and_scope() {
    let folder = rock();
    let player = play(&folder, &[MODEL]);
    assert!(
        player.gpu().has_timestamps(),
        "this test needs an adapter with timestamp queries"
    );
    let (mesh, _) = player.pack().meshes().unwrap().remove(0);
    let expected = expected_counts(mesh.hierarchy_depth());
    let arguments =
        "a.pack --headless --size 96x40 --frames 5 --profile --trace t.json --stats s.json";
    let table = run_player(&folder, arguments).success();
    let trace = read_json(&folder, "t.json");
    let stats = read_json(&folder, "s.json");
    let events = trace["traceEvents"].as_array().unwrap();
    let count_events = |name: &Value, track: u32| {
        events
            .iter()
            .filter(|event| event["name"] == *name && event["tid"] == track)
            .count()
    };

    let passes = stats["passes"].as_array().unwrap();
    assert_eq!(passes.len(), expected.len());
    for (pass, &(draws, dispatches)) in passes.iter().zip(&expected) {
        let name = &pass["name"];
        assert_eq!(pass["draws"], draws, "{pass}");
        assert_eq!(pass["dispatches"], dispatches, "{pass}");
        assert_eq!(count_events(name, CPU_TRACK), 5, "{pass}");
        assert_eq!(count_events(name, GPU_TRACK), 5, "{pass}");
        assert!(pass["gpu_ms"].is_number(), "{pass}");
        assert!(table.contains(name.as_str().unwrap()), "{table}");
    }

    let scopes = stats["scopes"].as_array().unwrap();
    let scope_names: Vec<&Value> = scopes.iter().map(|scope| &scope["name"]).collect();
    assert_eq!(
        scope_names,
        ["world", "update", "stream", "cull", "record", "submit"]
    );
    for name in scope_names {
        assert_eq!(count_events(name, CPU_TRACK), 5, "{name}");
        assert!(table.contains(name.as_str().unwrap()), "{table}");
    }

    // Within the first frame, each GPU span starts where the previous one ends.
    let gpu_spans: Vec<&Value> = events
        .iter()
        .filter(|event| event["ph"] == "X" && event["tid"] == GPU_TRACK)
        .take(expected.len())
        .collect();
    assert_eq!(gpu_spans.len(), expected.len());
    for [span, next] in gpu_spans.array_windows() {
        let end = span["ts"].as_f64().unwrap() + span["dur"].as_f64().unwrap();
        assert!(
            (end - next["ts"].as_f64().unwrap()).abs() < 1e-3,
            "{span} and {next}"
        );
    }
}
