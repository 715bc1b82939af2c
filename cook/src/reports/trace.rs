//! A build's steps in Chrome's Trace Event format.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use crate::build::Span;
use crate::export::write_file;

/// Network threads are numbered from here on.
const NETWORK: usize = 1000;

pub(crate) fn write_trace(path: &Path, spans: &[Span], start: Instant) -> Result<()> {
    let track = |span: &Span| span.thread + if span.stage.waits() { NETWORK } else { 0 };
    let name = |track: usize| {
        let name = track
            .checked_sub(NETWORK)
            .map_or(format!("worker {track}"), |thread| {
                format!("network {thread}")
            });
        json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } })
    };
    let event = |span: &Span| {
        let [ts, dur] = [span.start - start, span.duration].map(|time| time.as_secs_f64() * 1e6);
        let stage = format!("{:?}", span.stage).to_lowercase();
        json!({ "ph": "X", "name": span.label, "cat": stage, "pid": 1, "tid": track(span), "ts": ts, "dur": dur })
    };
    let tracks: BTreeSet<usize> = spans.iter().map(track).collect();
    let events: Vec<_> = tracks
        .into_iter()
        .map(name)
        .chain(spans.iter().map(event))
        .collect();
    write_file(path, |out| {
        Ok(serde_json::to_writer(
            out,
            &json!({ "traceEvents": events, "displayTimeUnit": "ms" }),
        )?)
    })
}
