//! Services on the network. Neither can fail a build: the first fault switches the service off, and leaves
//! one warning.

mod executor;
mod program;
mod shared;
mod transfer;

pub use executor::{Executor, ExecutorOptions, Verdict};
pub use shared::{Remote, RemoteOptions};

use std::io;
use std::time::Duration;

use url::Url;

type Fault = Box<dyn std::error::Error + Send + Sync>;

/// A transfer that is slower than this counts as stalled.
const LEAST_BYTES_A_SECOND: f64 = 65_536.0;

/// The variables whose values must never be shown.
const SECRETS: [&str; 6] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_TOKEN",
    shared::AUTHORIZATION,
    executor::AUTHORIZATION,
];

#[expect(
    deprecated,
    reason = "`ring` lacks only post-quantum key exchange, and builds in a fraction of the time"
)]
fn runtime() -> io::Result<tokio::runtime::Runtime> {
    // It fails only if the program has chosen a provider already.
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .thread_name("network")
        .enable_all()
        .build()
}

/// Parses an address. The error does not repeat it, in case it holds a password.
fn address(text: &str, what: &str, variable: &str) -> io::Result<Url> {
    let url = Url::parse(text)
        .map_err(|cause| io::Error::other(format!("the {what}'s address is not valid: {cause}")))?;
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query().is_some()
        || !url.has_host()
    {
        let why = format!(
            "the {what}'s address needs a host, and can have no user, password or query; use {variable}"
        );
        return Err(io::Error::other(why));
    }
    Ok(url)
}

/// Runs a transfer of `bytes`, which may take `patience` and the time that those need.
async fn within<T, E: Into<Fault>>(
    patience: Duration,
    bytes: u64,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, Fault> {
    let limit = patience + Duration::from_secs_f64(bytes as f64 / LEAST_BYTES_A_SECOND);
    let late = |_| format!("there was no answer within {:.1} s", limit.as_secs_f64());
    tokio::time::timeout(limit, work)
        .await
        .map_err(late)?
        .map_err(Into::into)
}

/// A fault and its causes, without credentials. Servers echo those in their error pages, so pages are cut off too.
fn describe(fault: &Fault) -> String {
    let of_status = |status: &tonic::Status| format!("{:?}: {}", status.code(), status.message());
    let mut text = fault
        .downcast_ref()
        .map_or_else(|| fault.to_string(), of_status);
    for cause in
        std::iter::successors(fault.source(), |cause| cause.source()).map(ToString::to_string)
    {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    for secret in SECRETS.iter().filter_map(|name| std::env::var(name).ok()) {
        text = secret
            .split_whitespace()
            .last()
            .map_or(text.clone(), |secret| text.replace(secret, "[hidden]"));
    }
    text.split(['<', '\n'])
        .next()
        .unwrap_or_default()
        .trim_end_matches([':', ' '])
        .chars()
        .take(400)
        .collect()
}
