//! Writes a profile in Chrome's Trace Event format, which Perfetto and `chrome://tracing` open.

use cookhouse_render::{Profile, Span};
use serde_json::{Value, json};

/// The trace shows the CPU and the GPU as two threads, with these ids.
const CPU_TRACK: u32 = 1;
const GPU_TRACK: u32 = 2;

/// The metadata event that names a track.
fn track_name_event(track: u32, name: &str) -> Value {
    json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } })
}

/// The event for a span of time, which the format gives in microseconds.
fn span_event(name: &str, track: u32, span: Span, arguments: Value) -> Value {
    json!({
        "ph": "X",
        "name": name,
        "pid": 1,
        "tid": track,
        "ts": span.start_ms * 1e3,
        "dur": span.ms * 1e3,
        "args": arguments,
    })
}

/// Returns the JSON text of a profile, with one track for the CPU and one for the GPU.
pub fn chrome_trace(profile: &Profile) -> String {
    let mut events = vec![
        track_name_event(CPU_TRACK, "CPU"),
        track_name_event(GPU_TRACK, "GPU"),
    ];
    for frame in &profile.frames {
        for &(name, span) in &frame.scopes {
            events.push(span_event(name, CPU_TRACK, span, json!({})));
        }
        for pass in &frame.passes {
            let counts = json!({ "draws": pass.draws, "dispatches": pass.dispatches });
            events.push(span_event(pass.name, CPU_TRACK, pass.cpu, counts.clone()));
            if let Some(gpu_span) = pass.gpu {
                events.push(span_event(pass.name, GPU_TRACK, gpu_span, counts));
            }
        }
    }
    json!({ "traceEvents": events, "displayTimeUnit": "ms" }).to_string()
}
