//! The profiler's counts and reports. Times are checked only for their order.

use cookhouse_fixtures::Run;
use serde_json::Value;

use crate::command_line::PLAYER;
use crate::stage::{MODEL, play, rock};

#[test]
fn the_table_the_statistics_and_the_trace_have_every_pass_and_scope() {
    let folder = rock();
    let player = play(&folder, &[MODEL]);
    let rounds = player.pack().meshes().unwrap()[0].0.hierarchy_depth();
    let arguments =
        "a.pack --headless --size 96x40 --frames 5 --profile --trace t.json --stats s.json";
    let table = Run::of(&mut folder.command(PLAYER, arguments)).success();
    let [trace, stats] = ["t.json", "s.json"]
        .map(|name| serde_json::from_slice::<Value>(&folder.read(name)).unwrap());
    let events = trace["traceEvents"].as_array().unwrap();
    let count = |name: &Value, track: u32| {
        events
            .iter()
            .filter(|event| event["name"] == *name && event["tid"] == track)
            .count()
    };

    // Two materials; three kernels a rank and five for clusters; six levels of the pyramid.
    let wanted = [
        (0, rounds * 3 + 6),
        (2, 0),
        (0, 3),
        (0, rounds * 3 + 5),
        (2, 0),
        (0, 3),
    ];
    // Three passes for occlusion, lighting, TAA, a bloom of two levels, and the tone curve.
    let wanted = [&wanted[..], &[(1, 0); 5], &[(3, 0), (1, 0)]].concat();
    let passes = stats["passes"].as_array().unwrap();
    let timed = player.gpu().has_timestamps();
    assert_eq!(passes.len(), wanted.len());
    for (pass, (draws, dispatches)) in passes.iter().zip(wanted.iter().copied()) {
        assert_eq!(
            [&pass["draws"], &pass["dispatches"]],
            [draws, dispatches],
            "{pass}"
        );
        assert_eq!(
            [count(&pass["name"], 1), count(&pass["name"], 2)],
            [5, if timed { 5 } else { 0 }],
            "{pass}"
        );
        assert!(
            pass["gpu_ms"].is_number() == timed && table.contains(pass["name"].as_str().unwrap()),
            "{table}"
        );
    }
    let scopes: Vec<&Value> = stats["scopes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|scope| &scope["name"])
        .collect();
    assert_eq!(
        scopes,
        ["world", "update", "stream", "cull", "record", "submit"]
    );
    assert!(
        scopes
            .iter()
            .all(|name| count(name, 1) == 5 && table.contains(name.as_str().unwrap())),
        "{table}"
    );

    let on_gpu = events
        .iter()
        .filter(|event| event["ph"] == "X" && event["tid"] == 2)
        .take(wanted.len());
    let spans: Vec<_> = on_gpu
        .map(|event| ["ts", "dur"].map(|key| event[key].as_f64().unwrap()))
        .collect();
    assert!(
        spans
            .array_windows()
            .all(|[first, next]| (first[0] + first[1] - next[0]).abs() < 1e-3),
        "{spans:?}"
    );
}
