//! Helpers for both network clients: a runtime, addresses, timeouts and errors without credentials.

use std::io;
use std::time::Duration;

use url::Url;

pub(super) type NetworkError = Box<dyn std::error::Error + Send + Sync>;

/// A transfer that is slower than this counts as stalled.
const MIN_BYTES_PER_SECOND: f64 = 65_536.0;

/// The environment variable that contains the `Authorization` header for an HTTP cache.
pub(super) const CACHE_AUTHORIZATION: &str = "COOKHOUSE_REMOTE_AUTHORIZATION";

/// The environment variable that contains the `authorization` header for an executor.
pub(super) const EXECUTOR_AUTHORIZATION: &str = "COOKHOUSE_EXECUTOR_AUTHORIZATION";

/// The description of an error is cut to this length.
const MAX_MESSAGE_CHARS: usize = 400;

/// The environment variables whose values must never be shown.
const SECRETS: [&str; 6] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_TOKEN",
    CACHE_AUTHORIZATION,
    EXECUTOR_AUTHORIZATION,
];

#[expect(
    deprecated,
    reason = "`ring` lacks only post-quantum key exchange, and builds in a fraction of the time"
)]
pub(super) fn create_runtime() -> io::Result<tokio::runtime::Runtime> {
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
pub(super) fn parse_address(text: &str, service: &str, credentials_hint: &str) -> io::Result<Url> {
    let url = Url::parse(text).map_err(|cause| {
        io::Error::other(format!("the {service}'s address is not valid: {cause}"))
    })?;
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query().is_some()
        || !url.has_host()
    {
        let message = format!(
            "the {service}'s address needs a host, and can have no user, password or query; use {credentials_hint}"
        );
        return Err(io::Error::other(message));
    }
    Ok(url)
}

/// Runs a transfer of `bytes`, with a time limit of `idle_timeout + bytes / MIN_BYTES_PER_SECOND`.
/// Callers pass 0 bytes for a request that carries no bulk data.
pub(super) async fn with_timeout<T, E: Into<NetworkError>>(
    idle_timeout: Duration,
    bytes: u64,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, NetworkError> {
    let limit = idle_timeout + Duration::from_secs_f64(bytes as f64 / MIN_BYTES_PER_SECOND);
    let timed_out = |_| format!("there was no answer within {:.1} s", limit.as_secs_f64());
    tokio::time::timeout(limit, work)
        .await
        .map_err(timed_out)?
        .map_err(Into::into)
}

/// Describes an error and its causes, without credentials. Servers echo credentials in their error
/// pages, so the text is also cut off where a page starts.
pub(super) fn describe_error(error: &NetworkError) -> String {
    let mut text = match error.downcast_ref::<tonic::Status>() {
        Some(status) => format!("{:?}: {}", status.code(), status.message()),
        None => error.to_string(),
    };
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    for variable in SECRETS {
        // In a header such as `Bearer TOKEN`, the secret is the last word.
        if let Ok(value) = std::env::var(variable)
            && let Some(secret) = value.split_whitespace().last()
        {
            text = text.replace(secret, "[hidden]");
        }
    }
    let summary = text.split(['<', '\n']).next().unwrap_or_default();
    let summary = summary.trim_end_matches([':', ' ']);
    summary.chars().take(MAX_MESSAGE_CHARS).collect()
}
