//! The shared tier: the same files as a local cache's, in a bucket, on a WebDAV server or in a folder.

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

use super::{Fault, address, describe, runtime, within};
use crate::store::sealed;
use crate::{Digest, Key, Kind, Store};

/// The variable that holds the `Authorization` header for an HTTP remote.
pub(super) const AUTHORIZATION: &str = "COOKHOUSE_REMOTE_AUTHORIZATION";

/// Uploads at once. Each holds its object in memory.
const UPLOADS: usize = 8;

/// The largest result that is downloaded, as nothing says beforehand how large one is.
const MAX_RESULT_BYTES: u64 = 2 << 30;

/// Where a shared cache is, and how it is used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteOptions {
    /// `s3://BUCKET/PREFIX`, `https://…`, `http://…` or a folder.
    pub location: String,
    /// Nothing is uploaded.
    pub read_only: bool,
    /// How long it may stay silent.
    pub timeout: Duration,
}

impl RemoteOptions {
    /// A cache that is read and written.
    pub fn new(location: String) -> Self {
        Self {
            location,
            read_only: false,
            timeout: Duration::from_secs(10),
        }
    }
}

struct Shared {
    options: RemoteOptions,
    files: Result<Box<dyn ObjectStore>, Fault>,
    /// Why it is no longer read, why it is no longer written, and the first file that was found damaged.
    unreadable: OnceLock<String>,
    unwritable: OnceLock<String>,
    damaged: OnceLock<String>,
    turns: Semaphore,
}

/// A shared cache. Any number of threads may wait on it at once.
pub struct Remote {
    shared: Arc<Shared>,
    uploads: Mutex<JoinSet<()>>,
    runtime: Option<tokio::runtime::Runtime>,
}

/// The outer error is the user's; the inner one is the remote's.
fn connect(options: &RemoteOptions) -> io::Result<Result<Box<dyn ObjectStore>, Fault>> {
    if !options.location.contains("://") {
        let open = || -> Result<Box<dyn ObjectStore>, Fault> {
            if std::path::Path::new(&options.location).is_file() {
                return Err(io::Error::from(io::ErrorKind::NotADirectory).into());
            }
            if !options.read_only {
                std::fs::create_dir_all(&options.location)?;
            }
            Ok(Box::new(LocalFileSystem::new_with_prefix(
                &options.location,
            )?))
        };
        return Ok(open());
    }
    if options.location.starts_with("file://") {
        return Err(io::Error::other(
            "a folder as the remote is a plain path, without file://",
        ));
    }
    let url = address(
        &options.location,
        "remote",
        &format!("the AWS_ variables or {AUTHORIZATION}"),
    )?;
    let retry = RetryConfig {
        max_retries: 2,
        retry_timeout: options.timeout,
        ..Default::default()
    };
    let files: object_store::Result<Box<dyn ObjectStore>> = match url.scheme() {
        "s3" => {
            let prefix = Path::from_url_path(url.path()).map_err(io::Error::other)?;
            // A large object takes longer than the client's own limit; `within` has one that grows with it.
            let bucket = AmazonS3Builder::from_env()
                .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1d");
            bucket
                .with_url(url)
                .with_retry(retry)
                .build()
                .map(|bucket| Box::new(PrefixStore::new(bucket, prefix)) as _)
        }
        "http" | "https" => {
            let mut headers = HeaderMap::new();
            if let Ok(value) = std::env::var(AUTHORIZATION) {
                let value = HeaderValue::from_str(value.trim());
                let mut value = value.map_err(|_| {
                    io::Error::other(format!("{AUTHORIZATION} is not a header's value"))
                })?;
                value.set_sensitive(true);
                headers.insert("authorization", value);
            }
            let client = ClientOptions::new()
                .with_allow_http(url.scheme() == "http")
                .with_timeout_disabled();
            let server = HttpBuilder::new()
                .with_url(url.as_str().trim_end_matches('/'))
                .with_retry(retry);
            server
                .with_client_options(client.with_default_headers(headers))
                .build()
                .map(|server| Box::new(server) as _)
        }
        other => {
            return Err(io::Error::other(format!(
                "a remote is s3://, https://, http:// or a folder, not {other}://"
            )));
        }
    };
    Ok(files.map_err(Into::into))
}

/// `None` for a file that is not there.
fn found<T>(result: object_store::Result<T>) -> object_store::Result<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some),
    }
}

impl Shared {
    fn files(&self) -> Result<&dyn ObjectStore, Fault> {
        self.files
            .as_deref()
            .map_err(|fault| describe(fault).into())
    }

    async fn download(
        &self,
        kind: Kind,
        name: Digest,
        most: u64,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let files = self.files()?;
        let place = Path::from(kind.place(name));
        let patience = self.options.timeout;
        let Some(answer) = within(patience, 0, async { found(files.get(&place).await) }).await?
        else {
            return Ok(None);
        };
        let size = answer.meta.size.min(most);
        let mut chunks = answer.into_stream();
        let mut file = Vec::new();
        let receive = async {
            while file.len() as u64 <= most
                && let Some(chunk) = within(patience, 0, chunks.try_next()).await?
            {
                file.extend_from_slice(&chunk);
            }
            Ok::<_, Fault>(())
        };
        within(patience, size, receive).await?;
        let content = kind.unwrap(name, file);
        content
            .is_none()
            .then(|| self.damaged.set(place.to_string()));
        Ok(content)
    }

    /// The object goes first, so a result never names one that is yet to come.
    async fn upload(
        &self,
        from: &Store,
        key: Key,
        object: Option<Digest>,
        replace: bool,
    ) -> Result<(), Fault> {
        let files = self.files()?;
        let patience = self.options.timeout;
        for (kind, name) in object
            .map(|object| (Kind::Object, object))
            .into_iter()
            .chain([(Kind::Result, key.0)])
        {
            let place = Path::from(kind.place(name));
            if !replace
                && within(patience, 0, async { found(files.head(&place).await) })
                    .await?
                    .is_some()
            {
                continue;
            }
            // What the local cache has lost or damaged meanwhile is left out.
            let Some(content) = tokio::task::block_in_place(|| from.get(kind, name)) else {
                break;
            };
            let file = if kind == Kind::Object {
                content
            } else {
                sealed(key, &content)
            };
            within(patience, file.len() as u64, files.put(&place, file.into())).await?;
        }
        Ok(())
    }
}

impl Remote {
    /// Fails only if the location cannot be understood. Nothing is sent yet.
    pub fn open(options: &RemoteOptions) -> io::Result<Self> {
        let runtime = runtime()?;
        let files = runtime.block_on(async { connect(options) })?;
        let (unreadable, unwritable, damaged) = Default::default();
        let shared = Shared {
            options: options.clone(),
            files,
            unreadable,
            unwritable,
            damaged,
            turns: Semaphore::new(UPLOADS),
        };
        Ok(Self {
            shared: Arc::new(shared),
            uploads: Mutex::default(),
            runtime: Some(runtime),
        })
    }

    fn get(&self, kind: Kind, name: Digest, most: u64) -> Option<Vec<u8>> {
        let runtime = self
            .runtime
            .as_ref()
            .filter(|_| self.shared.unreadable.get().is_none())?;
        let content = runtime.block_on(self.shared.download(kind, name, most));
        content
            .map_err(|fault| self.shared.unreadable.set(describe(&fault)))
            .ok()?
    }

    /// A step's result, verified against its key.
    pub fn result(&self, key: Key) -> Option<Vec<u8>> {
        self.get(Kind::Result, key.0, MAX_RESULT_BYTES)
    }

    /// An object of this size, verified against its hash.
    pub fn object(&self, name: Digest, bytes: u64) -> Option<Vec<u8>> {
        self.get(Kind::Object, name, bytes)
    }

    /// Starts to copy a result and its object from a local cache. Unless `replace` is set, files that the
    /// remote has already are left as they are.
    pub fn upload(&self, from: &Store, key: Key, object: Option<Digest>, replace: bool) {
        let Some(runtime) = self
            .runtime
            .as_ref()
            .filter(|_| !self.shared.options.read_only)
        else {
            return;
        };
        let shared = self.shared.clone();
        let from = from.clone();
        let upload = async move {
            let _turn = shared.turns.acquire().await;
            if shared
                .unreadable
                .get()
                .or(shared.unwritable.get())
                .is_none()
                && let Err(fault) = shared.upload(&from, key, object, replace).await
            {
                shared.unwritable.get_or_init(|| describe(&fault));
            }
        };
        self.uploads
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .spawn_on(upload, runtime.handle());
    }

    /// Waits for the uploads, and returns the warning if there is one.
    pub fn finish(&self) -> Option<String> {
        let Shared {
            options,
            unreadable,
            unwritable,
            damaged,
            ..
        } = &*self.shared;
        let mut uploads =
            std::mem::take(&mut *self.uploads.lock().unwrap_or_else(PoisonError::into_inner));
        self.runtime.as_ref()?.block_on(async {
            while unreadable.get().or(unwritable.get()).is_none()
                && uploads.join_next().await.is_some()
            {}
        });
        let faults = [
            (unreadable, "cannot be read, so steps were cooked here"),
            (unwritable, "cannot be written to, so it lacks some steps"),
            (damaged, "holds a damaged file, whose step was cooked here"),
        ];
        faults.into_iter().find_map(|(cause, what)| {
            Some(format!(
                "the remote {} {what}: {}",
                options.location,
                cause.get()?
            ))
        })
    }
}

impl Drop for Remote {
    /// A call into a dead network folder cannot be cancelled, so nothing waits for it.
    fn drop(&mut self) {
        self.runtime
            .take()
            .into_iter()
            .for_each(tokio::runtime::Runtime::shutdown_background);
    }
}
