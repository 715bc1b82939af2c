//! A build's steps in Chrome's Trace Event format.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};

use super::load::LoadSample;
use crate::build::scheduler::Span;
use crate::files::write_file;

/// Network threads are numbered from here on.
const FIRST_NETWORK_TRACK: usize = 1000;

/// The row of the trace viewer in which a span is drawn.
fn track_of(span: &Span) -> usize {
    if span.stage.uses_network() {
        FIRST_NETWORK_TRACK + span.thread
    } else {
        span.thread
    }
}

/// The metadata event that names a track.
fn track_name_event(track: usize) -> Value {
    let name = match track.checked_sub(FIRST_NETWORK_TRACK) {
        Some(thread) => format!("network {thread}"),
        None => format!("worker {track}"),
    };
    json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } })
}

/// A "complete" event, whose times are in microseconds.
fn span_event(span: &Span, build_start: Instant) -> Value {
    json!({
        "ph": "X",
        "name": span.label,
        "cat": format!("{:?}", span.stage).to_lowercase(),
        "pid": 1,
        "tid": track_of(span),
        "ts": (span.start - build_start).as_secs_f64() * 1e6,
        "dur": span.duration.as_secs_f64() * 1e6,
    })
}

/// A "counter" event, which the viewer draws as a graph.
fn load_event(sample: &LoadSample, build_start: Instant) -> Value {
    json!({
        "ph": "C",
        "name": "busy cores",
        "pid": 1,
        "ts": (sample.start - build_start).as_secs_f64() * 1e6,
        "args": { "cores": sample.cpu_seconds / sample.seconds },
    })
}

fn load_summary(samples: &[LoadSample]) -> Value {
    let seconds: f64 = samples.iter().map(|sample| sample.seconds).sum();
    let cpu_seconds: f64 = samples.iter().map(|sample| sample.cpu_seconds).sum();
    // An interval with one and a half cores busy had only one for half of its time.
    let serial_part = |sample: &LoadSample| {
        (2.0 * sample.seconds - sample.cpu_seconds).clamp(0.0, sample.seconds)
    };
    json!({
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
        "busy_cores": cpu_seconds / seconds,
        "serial_seconds": samples.iter().map(serial_part).sum::<f64>(),
    })
}

pub(crate) fn write_trace(
    path: &Path,
    spans: &[Span],
    load: &[LoadSample],
    start: Instant,
) -> Result<()> {
    let tracks: BTreeSet<usize> = spans.iter().map(track_of).collect();
    let mut events: Vec<Value> = tracks.into_iter().map(track_name_event).collect();
    events.extend(spans.iter().map(|span| span_event(span, start)));
    events.extend(load.iter().map(|sample| load_event(sample, start)));
    let trace =
        json!({ "traceEvents": events, "displayTimeUnit": "ms", "otherData": load_summary(load) });
    write_file(path, |out| Ok(serde_json::to_writer(out, &trace)?))
}
