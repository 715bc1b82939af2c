//! The remote cache, which machines share. It stores the same files as a local cache, in a bucket,
//! on a WebDAV server or in a folder.

use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::http::HttpBuilder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{
    ClientConfigKey, ClientOptions, HeaderMap, HeaderValue, ObjectStore, ObjectStoreExt,
    RetryConfig,
};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::network::{
    CACHE_AUTHORIZATION, NetworkError, create_runtime, describe_error, parse_address, with_timeout,
};
use crate::key::{Digest, Key};
use crate::store::{Kind, Store, encode_record};

/// Each upload holds its object in memory, so only this many run at once.
const MAX_CONCURRENT_UPLOADS: usize = 8;

/// The limit on a downloaded result, 2 GiB. Unlike an object's size, a result's is not known in
/// advance.
const MAX_RESULT_BYTES: u64 = 2 << 30;

/// The location and the options of a remote cache.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteOptions {
    /// `s3://BUCKET/PREFIX`, `https://…`, `http://…` or a folder.
    pub location: String,
    /// If set, nothing is uploaded.
    pub read_only: bool,
    /// How long the server may stay silent.
    pub timeout: Duration,
}

impl RemoteOptions {
    /// Default options, with which the cache is both read and written.
    pub fn new(location: String) -> Self {
        Self {
            location,
            read_only: false,
            timeout: Duration::from_secs(10),
        }
    }
}

/// The state that background uploads share with the [`RemoteCache`].
struct Client {
    options: RemoteOptions,
    files: Backend,
    /// The error that stopped all transfers.
    read_error: OnceLock<String>,
    /// The error that stopped uploads.
    write_error: OnceLock<String>,
    /// The path of the first file that failed verification.
    damaged_file: OnceLock<String>,
    upload_permits: Semaphore,
}

/// The remote's storage, or the error from opening it, which only causes a warning.
type Backend = Result<Box<dyn ObjectStore>, NetworkError>;

/// A client of a remote cache. Any number of threads may wait on it at once.
pub struct RemoteCache {
    client: Arc<Client>,
    uploads: Mutex<JoinSet<()>>,
    /// The runtime is `None` only while the cache is being dropped.
    runtime: Option<tokio::runtime::Runtime>,
}

/// Opens the storage. It fails only if the user's options are invalid.
fn connect(options: &RemoteOptions) -> io::Result<Backend> {
    if !options.location.contains("://") {
        return Ok(open_folder(options));
    }
    if options.location.starts_with("file://") {
        return Err(io::Error::other(
            "a folder as the remote is a plain path, without file://",
        ));
    }
    let credentials_hint = format!("the AWS_ variables or {CACHE_AUTHORIZATION}");
    let url = parse_address(&options.location, "remote", &credentials_hint)?;
    let retry = RetryConfig {
        max_retries: 2,
        retry_timeout: options.timeout,
        ..Default::default()
    };
    match url.scheme() {
        "s3" => open_bucket(url, retry),
        "http" | "https" => open_webdav(&url, retry),
        other => Err(io::Error::other(format!(
            "a remote is s3://, https://, http:// or a folder, not {other}://"
        ))),
    }
}

fn open_folder(options: &RemoteOptions) -> Backend {
    let folder = std::path::Path::new(&options.location);
    if folder.is_file() {
        return Err(io::Error::from(io::ErrorKind::NotADirectory).into());
    }
    if !options.read_only {
        std::fs::create_dir_all(folder)?;
    }
    Ok(Box::new(LocalFileSystem::new_with_prefix(folder)?))
}

fn open_bucket(url: url::Url, retry: RetryConfig) -> io::Result<Backend> {
    let prefix = Path::from_url_path(url.path()).map_err(io::Error::other)?;
    // A large object outlasts the client's default limit. `with_timeout` sets one that grows with
    // the size.
    let builder = AmazonS3Builder::from_env()
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1d")
        .with_url(url)
        .with_retry(retry);
    Ok(match builder.build() {
        Ok(bucket) => Ok(Box::new(PrefixStore::new(bucket, prefix))),
        Err(error) => Err(error.into()),
    })
}

fn open_webdav(url: &url::Url, retry: RetryConfig) -> io::Result<Backend> {
    let mut headers = HeaderMap::new();
    if let Ok(text) = std::env::var(CACHE_AUTHORIZATION) {
        let Ok(mut value) = HeaderValue::from_str(text.trim()) else {
            return Err(io::Error::other(format!(
                "{CACHE_AUTHORIZATION} is not a header's value"
            )));
        };
        value.set_sensitive(true);
        headers.insert("authorization", value);
    }
    let client_options = ClientOptions::new()
        .with_allow_http(url.scheme() == "http")
        .with_timeout_disabled()
        .with_default_headers(headers);
    let builder = HttpBuilder::new()
        .with_url(url.as_str().trim_end_matches('/'))
        .with_retry(retry)
        .with_client_options(client_options);
    Ok(match builder.build() {
        Ok(server) => Ok(Box::new(server)),
        Err(error) => Err(error.into()),
    })
}

fn none_if_missing<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

impl Client {
    fn files(&self) -> Result<&dyn ObjectStore, NetworkError> {
        self.files
            .as_deref()
            .map_err(|error| describe_error(error).into())
    }

    fn has_failed(&self) -> bool {
        self.read_error.get().is_some() || self.write_error.get().is_some()
    }

    /// Returns a file's verified content, or `None` if it is missing or corrupt.
    async fn download(
        &self,
        kind: Kind,
        name: Digest,
        max_bytes: u64,
    ) -> Result<Option<Vec<u8>>, NetworkError> {
        let files = self.files()?;
        let path = Path::from(kind.relative_path(name));
        let idle_timeout = self.options.timeout;
        let Some(response) = with_timeout(idle_timeout, 0, async {
            none_if_missing(files.get(&path).await)
        })
        .await?
        else {
            return Ok(None);
        };
        let size = response.meta.size.min(max_bytes);
        let mut chunks = response.into_stream();
        let mut file = Vec::new();
        let receive = async {
            // Reading stops once there is too much data, which then fails verification.
            while file.len() as u64 <= max_bytes
                && let Some(chunk) = with_timeout(idle_timeout, 0, chunks.try_next()).await?
            {
                file.extend_from_slice(&chunk);
            }
            Ok::<_, NetworkError>(())
        };
        with_timeout(idle_timeout, size, receive).await?;
        let content = kind.verify(name, file);
        if content.is_none() {
            self.damaged_file.get_or_init(|| path.to_string());
        }
        Ok(content)
    }

    /// Uploads the object before the result, so that a result never refers to a missing object.
    async fn upload(
        &self,
        from: &Store,
        key: Key,
        object: Option<Digest>,
        replace: bool,
    ) -> Result<(), NetworkError> {
        let files = self.files()?;
        let idle_timeout = self.options.timeout;
        let mut entries = Vec::new();
        if let Some(object) = object {
            entries.push((Kind::Object, object));
        }
        entries.push((Kind::Result, key.0));
        for (kind, name) in entries {
            let path = Path::from(kind.relative_path(name));
            if !replace {
                let head = async { none_if_missing(files.head(&path).await) };
                if with_timeout(idle_timeout, 0, head).await?.is_some() {
                    continue;
                }
            }
            // The local copy may have been removed or corrupted since the upload was queued.
            let Some(content) = tokio::task::block_in_place(|| from.get(kind, name)) else {
                break;
            };
            let file = if kind == Kind::Object {
                content
            } else {
                encode_record(key, &content)
            };
            with_timeout(
                idle_timeout,
                file.len() as u64,
                files.put(&path, file.into()),
            )
            .await?;
        }
        Ok(())
    }
}

impl RemoteCache {
    /// Fails only if the location cannot be understood. Nothing is sent yet.
    pub fn open(options: &RemoteOptions) -> io::Result<Self> {
        let runtime = create_runtime()?;
        let files = runtime.block_on(async { connect(options) })?;
        let client = Client {
            options: options.clone(),
            files,
            read_error: OnceLock::new(),
            write_error: OnceLock::new(),
            damaged_file: OnceLock::new(),
            upload_permits: Semaphore::new(MAX_CONCURRENT_UPLOADS),
        };
        Ok(Self {
            client: Arc::new(client),
            uploads: Mutex::default(),
            runtime: Some(runtime),
        })
    }

    fn get(&self, kind: Kind, name: Digest, max_bytes: u64) -> Option<Vec<u8>> {
        if self.client.read_error.get().is_some() {
            return None;
        }
        let runtime = self.runtime.as_ref()?;
        match runtime.block_on(self.client.download(kind, name, max_bytes)) {
            Ok(content) => content,
            Err(error) => {
                self.client
                    .read_error
                    .get_or_init(|| describe_error(&error));
                None
            }
        }
    }

    /// A step's result, verified against its key.
    pub fn result(&self, key: Key) -> Option<Vec<u8>> {
        self.get(Kind::Result, key.0, MAX_RESULT_BYTES)
    }

    /// An object of this size, verified against its hash.
    pub fn object(&self, name: Digest, bytes: u64) -> Option<Vec<u8>> {
        self.get(Kind::Object, name, bytes)
    }

    /// Starts to copy a result and its object from a local cache. Unless `replace` is set, files
    /// that the remote has already are left as they are.
    pub fn upload(&self, from: &Store, key: Key, object: Option<Digest>, replace: bool) {
        if self.client.options.read_only {
            return;
        }
        let Some(runtime) = &self.runtime else { return };
        let client = self.client.clone();
        let from = from.clone();
        let upload = async move {
            let _permit = client.upload_permits.acquire().await;
            if client.has_failed() {
                return;
            }
            if let Err(error) = client.upload(&from, key, object, replace).await {
                client.write_error.get_or_init(|| describe_error(&error));
            }
        };
        self.uploads
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .spawn_on(upload, runtime.handle());
    }

    /// Waits for the uploads. Returns a warning for the user if a transfer failed or a downloaded
    /// file was damaged.
    pub fn finish(&self) -> Option<String> {
        let client = &self.client;
        let mut uploads =
            std::mem::take(&mut *self.uploads.lock().unwrap_or_else(PoisonError::into_inner));
        self.runtime.as_ref()?.block_on(async {
            while !client.has_failed() && uploads.join_next().await.is_some() {}
        });
        let problems = [
            (
                &client.read_error,
                "cannot be read, so steps were cooked here",
            ),
            (
                &client.write_error,
                "cannot be written to, so it lacks some steps",
            ),
            (
                &client.damaged_file,
                "holds a damaged file, whose step was cooked here",
            ),
        ];
        let location = &client.options.location;
        for (cause, problem) in problems {
            if let Some(cause) = cause.get() {
                return Some(format!("the remote {location} {problem}: {cause}"));
            }
        }
        None
    }
}

impl Drop for RemoteCache {
    /// A call into a dead network folder cannot be cancelled, so nothing waits for it.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
