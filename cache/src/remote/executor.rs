//! A client of Bazel's Remote Execution API, version 2. An action runs one program on one input
//! file.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::longrunning::operation;
use bazel_remote_apis::google::rpc;
use prost::Message;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use super::network::{
    EXECUTOR_AUTHORIZATION, NetworkError, create_runtime, describe_error, parse_address,
    with_timeout,
};
use super::program::Program;
use super::transfer::{Blob, Connection};

/// The delay before each retry.
const BACKOFF: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(1)];

/// How long the server may stay silent, except while an action runs.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// The address and the options of a remote executor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExecutorOptions {
    /// `grpc://HOST:PORT/INSTANCE`, or `grpcs://` for TLS. The instance is optional.
    pub address: String,
    /// Platform properties, by which the server chooses a worker. Each replaces the defaults of the
    /// same name (`ISA` or `OSFamily`); an empty value only removes them.
    pub properties: Vec<(String, String)>,
    /// How long an action may queue and run.
    pub timeout: Duration,
    /// The program that workers run. The default is the current executable.
    pub program: Option<PathBuf>,
}

impl ExecutorOptions {
    /// Default options, with no extra platform properties.
    pub fn new(address: String) -> Self {
        Self {
            address,
            properties: Vec::new(),
            timeout: Duration::from_secs(600),
            program: None,
        }
    }
}

/// The exit codes of the program on a worker. Any other code means that workers cannot run it.
#[derive(Clone, Copy)]
pub enum WorkerExitCode {
    /// The program has written its output.
    Done = 0,
    /// The input is invalid.
    BadInput = 10,
}

/// The program that workers run, once it is in the server's storage.
#[derive(Clone)]
struct UploadedProgram {
    files: Vec<(String, Blob)>,
    command: Vec<String>,
}

/// A remote executor. Any number of threads may wait on it at once.
pub struct Executor {
    options: ExecutorOptions,
    connection: Connection,
    /// The lock keeps the first actions from all uploading the program at once.
    program: tokio::sync::Mutex<Option<UploadedProgram>>,
    /// The reason why actions are no longer sent.
    failure: OnceLock<String>,
    /// Set once the server has rejected an instruction set extension as a platform property.
    rejects_extensions: AtomicBool,
    runtime: tokio::runtime::Runtime,
}

fn status_error(status: rpc::Status) -> NetworkError {
    Status::new(status.code.into(), status.message).into()
}

/// Whether a retry may succeed. A precondition fails when an input has been evicted.
fn is_transient(error: &NetworkError) -> bool {
    let Some(status) = error.downcast_ref::<Status>() else {
        return false;
    };
    matches!(
        status.code(),
        Code::Aborted
            | Code::Cancelled
            | Code::FailedPrecondition
            | Code::Internal
            | Code::NotFound
            | Code::ResourceExhausted
            | Code::Unavailable
            | Code::Unknown
    )
}

fn endpoint(url: &url::Url) -> io::Result<Endpoint> {
    let with_scheme =
        |scheme: &str| Endpoint::from_shared(format!("{scheme}://{}", url.authority()));
    let endpoint = match url.scheme() {
        "grpc" => with_scheme("http"),
        "grpcs" => with_scheme("https")
            .and_then(|plain| plain.tls_config(ClientTlsConfig::new().with_native_roots())),
        other => {
            return Err(io::Error::other(format!(
                "an executor is grpc:// or grpcs://, not {other}://"
            )));
        }
    };
    endpoint.map_err(io::Error::other)
}

fn authorization_from_env() -> io::Result<Option<AsciiMetadataValue>> {
    let Ok(text) = std::env::var(EXECUTOR_AUTHORIZATION) else {
        return Ok(None);
    };
    let Ok(mut value) = text.trim().parse::<AsciiMetadataValue>() else {
        return Err(io::Error::other(format!(
            "{EXECUTOR_AUTHORIZATION} is not a header's value"
        )));
    };
    value.set_sensitive(true);
    Ok(Some(value))
}

/// Encodes an action. Returns its digest, and every blob that the server needs to run it.
fn encode_action(
    program: UploadedProgram,
    subcommand: &str,
    input: &Blob,
    platform: &api::Platform,
) -> (api::Digest, Vec<Blob>) {
    let mut files = program.files;
    files.push(("input".into(), input.clone()));
    // The API requires a directory's files to be sorted by name.
    files.sort_by(|a, b| a.0.cmp(&b.0));
    let mut directory = api::Directory::default();
    let mut blobs = Vec::new();
    for (name, blob) in files {
        let is_executable = name != "input";
        directory.files.push(api::FileNode {
            name,
            digest: Some(blob.digest.clone()),
            is_executable,
            ..Default::default()
        });
        blobs.push(blob);
    }
    let input_root = Blob::new(directory.encode_to_vec());

    let mut arguments = program.command;
    arguments.extend([subcommand, "input", "output"].map(String::from));
    let command = api::Command {
        arguments,
        output_paths: vec!["output".into()],
        ..Default::default()
    };
    let command = Blob::new(command.encode_to_vec());

    let action = api::Action {
        command_digest: Some(command.digest.clone()),
        input_root_digest: Some(input_root.digest.clone()),
        platform: Some(platform.clone()),
        ..Default::default()
    };
    let action = Blob::new(action.encode_to_vec());
    let action_digest = action.digest.clone();
    blobs.extend([input_root, command, action]);
    (action_digest, blobs)
}

impl Executor {
    /// Fails only if the options cannot be understood. Nothing is sent yet.
    pub fn open(options: &ExecutorOptions) -> io::Result<Self> {
        let runtime = create_runtime()?;
        let url = parse_address(&options.address, "executor", EXECUTOR_AUTHORIZATION)?;
        let endpoint = endpoint(&url)?;
        let connection = Connection {
            channel: runtime.block_on(async { endpoint.connect_lazy() }),
            instance: url.path().trim_matches('/').to_owned(),
            authorization: authorization_from_env()?,
            idle_timeout: IDLE_TIMEOUT.min(options.timeout),
        };
        Ok(Self {
            options: options.clone(),
            connection,
            program: tokio::sync::Mutex::default(),
            failure: OnceLock::new(),
            rejects_extensions: AtomicBool::new(false),
            runtime,
        })
    }

    /// Whether actions are still sent.
    pub fn is_usable(&self) -> bool {
        self.failure.get().is_none()
    }

    /// Stops sending actions. The first reason given goes into [`Self::warning`].
    pub fn disable(&self, reason: String) {
        self.failure.get_or_init(|| reason);
    }

    /// The warning to show if the executor has failed.
    pub fn warning(&self) -> Option<String> {
        Some(format!(
            "the executor {} failed, so steps were cooked here: {}",
            self.options.address,
            self.failure.get()?
        ))
    }

    /// The platform properties of an action, sorted as the API requires.
    fn platform(&self, instruction_sets: &[&str]) -> api::Platform {
        let mut properties: Vec<_> = instruction_sets.iter().map(|&set| ("ISA", set)).collect();
        properties.push(("OSFamily", std::env::consts::OS));
        let overrides = &self.options.properties;
        properties.retain(|(name, _)| overrides.iter().all(|(overridden, _)| overridden != name));
        for (name, value) in overrides {
            properties.push((name, value));
        }
        properties.retain(|(_, value)| !value.is_empty());
        properties.sort_unstable();

        let mut platform = api::Platform::default();
        for (name, value) in properties {
            platform.properties.push(api::platform::Property {
                name: name.into(),
                value: value.into(),
            });
        }
        platform
    }

    /// Runs `PROGRAM COMMAND input output` on a worker that has this machine's operating system and
    /// the `instruction_sets`, and returns the output. `None` means that the caller has to do the
    /// work.
    ///
    /// The first instruction set is the architecture, and the others are extensions. If the server
    /// rejects an extension, only the architecture is requested, so the program itself must check
    /// that a worker has the extensions.
    pub fn run(&self, command: &str, input: Vec<u8>, instruction_sets: &[&str]) -> Option<Vec<u8>> {
        let input = Blob::new(input);
        let mut delays = BACKOFF.into_iter();
        while self.is_usable() {
            let mut sets = instruction_sets;
            if self.rejects_extensions.load(Ordering::Relaxed) && !sets.is_empty() {
                sets = &sets[..1];
            }
            let platform = self.platform(sets);
            let error = match self
                .runtime
                .block_on(self.try_run(command, &input, &platform))
            {
                Ok(output) => return output,
                Err(error) => error,
            };
            let message = error.to_string();
            let error_mentions_extension = sets.iter().skip(1).any(|set| message.contains(set));
            if error_mentions_extension {
                self.rejects_extensions.store(true, Ordering::Relaxed);
            } else if let Some(delay) = delays.next()
                && is_transient(&error)
            {
                std::thread::sleep(delay);
            } else {
                self.disable(describe_error(&error));
            }
        }
        None
    }

    /// Packs and uploads the program, unless an earlier action has done so.
    async fn upload_program(&self) -> Result<UploadedProgram, NetworkError> {
        let mut uploaded = self.program.lock().await;
        if let Some(program) = &*uploaded {
            return Ok(program.clone());
        }
        if !self.is_usable() {
            return Err("another action has failed".into());
        }
        let path = match &self.options.program {
            Some(path) => path.clone(),
            None => std::env::current_exe()?,
        };
        let Program { files, command } = Program::pack(&path)?;
        let files: Vec<_> = files
            .into_iter()
            .map(|(name, bytes)| (name, Blob::new(bytes)))
            .collect();
        let blobs: Vec<_> = files.iter().map(|(_, blob)| blob.clone()).collect();
        if let Err(error) = self.connection.upload_missing(&blobs).await {
            // Stop while the lock is held, or each waiting action would time out on a silent server
            // in turn.
            if !is_transient(&error) {
                self.disable(describe_error(&error));
            }
            return Err(error);
        }
        Ok(uploaded.insert(UploadedProgram { files, command }).clone())
    }

    /// Makes one attempt at an action. Returns `None` if the worker found the input invalid.
    async fn try_run(
        &self,
        command: &str,
        input: &Blob,
        platform: &api::Platform,
    ) -> Result<Option<Vec<u8>>, NetworkError> {
        let program = self.upload_program().await?;
        let (action, blobs) = encode_action(program, command, input, platform);
        self.connection.upload_missing(&blobs).await?;

        let result = with_timeout(self.options.timeout, 0, self.execute(action)).await?;
        let exit_code = result.exit_code;
        if exit_code == WorkerExitCode::BadInput as i32 {
            return Ok(None);
        }
        if exit_code != WorkerExitCode::Done as i32 {
            let stderr = match &result.stderr_digest {
                Some(digest) => self.connection.download(digest, result.stderr_raw).await?,
                None => result.stderr_raw,
            };
            let stderr = String::from_utf8_lossy(&stderr);
            return Err(format!("a worker exited with {exit_code}: {stderr}").into());
        }
        let Some(output) = result.output_files.into_iter().next() else {
            return Err("a worker wrote no output".into());
        };
        let digest = output.digest.ok_or("an output has no hash")?;
        let bytes = self.connection.download(&digest, output.contents).await?;
        Ok(Some(bytes))
    }

    /// Starts an action and follows its long-running operation to the end.
    async fn execute(&self, action: api::Digest) -> Result<api::ActionResult, NetworkError> {
        let Connection {
            channel, instance, ..
        } = &self.connection;
        let mut client = api::execution_client::ExecutionClient::new(channel.clone());
        let request = api::ExecuteRequest {
            instance_name: instance.clone(),
            action_digest: Some(action),
            ..Default::default()
        };
        let mut updates = client
            .execute(self.connection.request(request))
            .await?
            .into_inner();
        let mut operation_name = None;
        loop {
            // A server may end the stream early, and expects to be asked again.
            let Some(update) = updates.message().await? else {
                let name = operation_name
                    .take()
                    .ok_or_else(|| Status::unavailable("the server dropped an action"))?;
                tokio::time::sleep(BACKOFF[0]).await;
                updates = client
                    .wait_execution(self.connection.request(api::WaitExecutionRequest { name }))
                    .await?
                    .into_inner();
                continue;
            };
            match update.result {
                Some(operation::Result::Error(cause)) if update.done => {
                    return Err(status_error(cause));
                }
                Some(operation::Result::Response(any)) if update.done => {
                    let response = api::ExecuteResponse::decode(&any.value[..])?;
                    if let Some(status) = response.status
                        && status.code != Code::Ok as i32
                    {
                        return Err(status_error(status));
                    }
                    return Ok(response.result.ok_or("an action has no result")?);
                }
                _ => operation_name = Some(update.name),
            }
        }
    }
}
