//! A profile in Chrome's Trace Event format, which Perfetto and `chrome://tracing` open.

use serde_json::json;

use crate::{Profile, Span};

const CPU: u32 = 1;
const GPU: u32 = 2;

/// The JSON text of `profile`, with one track for the CPU and one for the GPU.
pub fn chrome_trace(profile: &Profile) -> String {
    let track = |(track, name)| json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } });
    let event = |name: &str, track: u32, span: Span, args| json!({ "ph": "X", "name": name, "pid": 1, "tid": track, "ts": span.start_ms * 1e3, "dur": span.ms * 1e3, "args": args });
    let mut events = Vec::from([(CPU, "CPU"), (GPU, "GPU")].map(track));
    for frame in &profile.frames {
        events.extend(
            frame
                .scopes
                .iter()
                .map(|&(name, span)| event(name, CPU, span, json!({}))),
        );
        for pass in &frame.passes {
            let counts = json!({ "draws": pass.draws, "dispatches": pass.dispatches });
            events.push(event(pass.name, CPU, pass.cpu, counts.clone()));
            events.extend(pass.gpu.map(|span| event(pass.name, GPU, span, counts)));
        }
    }
    json!({ "traceEvents": events, "displayTimeUnit": "ms" }).to_string()
}
