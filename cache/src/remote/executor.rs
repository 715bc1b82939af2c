//! A client of Bazel's Remote Execution API, version 2. An action runs one program on one input file.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::longrunning::operation;
use bazel_remote_apis::google::rpc;
use prost::Message;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use super::program::Program;
use super::transfer::{Blob, Connection};
use super::{Fault, address, describe, runtime, within};

/// The variable that holds the `authorization` header.
pub(super) const AUTHORIZATION: &str = "COOKHOUSE_EXECUTOR_AUTHORIZATION";

/// The waits before each further attempt.
const BACKOFF: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(1)];

/// How long the server may stay silent, except while an action runs.
const PATIENCE: Duration = Duration::from_secs(10);

/// Where an executor is, and how it is used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExecutorOptions {
    /// `grpc://HOST:PORT/INSTANCE`, or `grpcs://` for TLS. The instance is optional.
    pub address: String,
    /// Platform properties. Each replaces those of its name that an action asks for; an empty one only removes them.
    pub properties: Vec<(String, String)>,
    /// How long an action may queue and run.
    pub timeout: Duration,
    /// The program that workers run; this very one if absent.
    pub program: Option<PathBuf>,
}

impl ExecutorOptions {
    /// An executor that is asked for no further properties.
    pub fn new(address: String) -> Self {
        Self {
            address,
            properties: Vec::new(),
            timeout: Duration::from_secs(600),
            program: None,
        }
    }
}

/// The exit statuses by which the program reports. Any other means that workers cannot run it.
#[derive(Clone, Copy)]
pub enum Verdict {
    /// It has written its output.
    Done = 0,
    /// The input is at fault.
    BadInput = 10,
}

/// The program's files as blobs, and its command.
type Tools = (Vec<(String, Blob)>, Vec<String>);

/// An executor. Any number of threads may wait on it at once.
pub struct Executor {
    options: ExecutorOptions,
    connection: Connection,
    /// Under a lock, so that the first actions do not all upload them.
    tools: tokio::sync::Mutex<Option<Tools>>,
    fault: OnceLock<String>,
    /// Set once the server has refused to be asked for an extension of an instruction set.
    knows_no_extensions: OnceLock<()>,
    runtime: tokio::runtime::Runtime,
}

fn status(status: rpc::Status) -> Fault {
    Status::new(status.code.into(), status.message).into()
}

/// Whether another attempt may go better. A precondition fails when an input has been evicted.
fn is_passing(fault: &Fault) -> bool {
    use Code::{
        Aborted, Cancelled, FailedPrecondition, Internal, NotFound, ResourceExhausted, Unavailable,
        Unknown,
    };
    let codes = [
        Aborted,
        Cancelled,
        FailedPrecondition,
        Internal,
        NotFound,
        ResourceExhausted,
        Unavailable,
        Unknown,
    ];
    fault
        .downcast_ref::<Status>()
        .is_some_and(|status| codes.contains(&status.code()))
}

impl Executor {
    /// Fails only if the options cannot be understood. Nothing is sent yet.
    pub fn open(options: &ExecutorOptions) -> io::Result<Self> {
        let runtime = runtime()?;
        let url = address(&options.address, "executor", AUTHORIZATION)?;
        let endpoint =
            |scheme: &str| Endpoint::from_shared(format!("{scheme}://{}", url.authority()));
        let endpoint = match url.scheme() {
            "grpc" => endpoint("http"),
            "grpcs" => endpoint("https")
                .and_then(|plain| plain.tls_config(ClientTlsConfig::new().with_native_roots())),
            other => {
                return Err(io::Error::other(format!(
                    "an executor is grpc:// or grpcs://, not {other}://"
                )));
            }
        };
        let endpoint = endpoint.map_err(io::Error::other)?;
        let header = |value: String| {
            let mut value: AsciiMetadataValue = value.trim().parse().ok()?;
            value.set_sensitive(true);
            Some(value)
        };
        let invalid = || io::Error::other(format!("{AUTHORIZATION} is not a header's value"));
        let connection = Connection {
            channel: runtime.block_on(async { endpoint.connect_lazy() }),
            instance: url.path().trim_matches('/').to_owned(),
            authorization: std::env::var(AUTHORIZATION)
                .ok()
                .map(|value| header(value).ok_or_else(invalid))
                .transpose()?,
            patience: PATIENCE.min(options.timeout),
        };
        let (tools, fault, knows_no_extensions) = Default::default();
        Ok(Self {
            options: options.clone(),
            connection,
            tools,
            fault,
            knows_no_extensions,
            runtime,
        })
    }

    /// Whether actions are still sent.
    pub fn is_usable(&self) -> bool {
        self.fault.get().is_none()
    }

    /// Stops sending actions.
    pub fn give_up(&self, why: String) {
        self.fault.get_or_init(|| why);
    }

    /// The warning, if there is one.
    pub fn warning(&self) -> Option<String> {
        Some(format!(
            "the executor {} failed, so steps were cooked here: {}",
            self.options.address,
            self.fault.get()?
        ))
    }

    fn platform(&self, instruction_sets: &[&str]) -> api::Platform {
        let wanted = instruction_sets
            .iter()
            .map(|&set| ("ISA", set))
            .chain([("OSFamily", std::env::consts::OS)]);
        let given = || {
            self.options
                .properties
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str()))
        };
        let mut properties: Vec<_> = wanted
            .filter(|own| given().all(|other| other.0 != own.0))
            .chain(given())
            .collect();
        properties.retain(|property| !property.1.is_empty());
        properties.sort_unstable();
        let property = |(name, value): (&str, &str)| api::platform::Property {
            name: name.into(),
            value: value.into(),
        };
        api::Platform {
            properties: properties.into_iter().map(property).collect(),
        }
    }

    /// Runs `PROGRAM COMMAND input output` on a worker that has this system and these instruction sets, and
    /// returns the output. `None` means that the caller has to do the work.
    ///
    /// Sets after the first are extensions. A server that refuses one by name is asked for the first alone,
    /// so the program itself must check that a worker has them.
    pub fn run(&self, command: &str, input: Vec<u8>, instruction_sets: &[&str]) -> Option<Vec<u8>> {
        let input = Blob::new(input);
        let mut waits = BACKOFF.into_iter();
        while self.is_usable() {
            let sets = self
                .knows_no_extensions
                .get()
                .and(instruction_sets.get(..1))
                .unwrap_or(instruction_sets);
            match self
                .runtime
                .block_on(self.attempt(command, &input, &self.platform(sets)))
            {
                Ok(output) => return output,
                Err(fault)
                    if sets
                        .iter()
                        .skip(1)
                        .any(|set| fault.to_string().contains(set)) =>
                {
                    self.knows_no_extensions.get_or_init(|| ());
                }
                Err(fault) => match waits.next().filter(|_| is_passing(&fault)) {
                    Some(wait) => std::thread::sleep(wait),
                    None => self.give_up(describe(&fault)),
                },
            }
        }
        None
    }

    async fn provide_tools(&self) -> Result<Tools, Fault> {
        let mut tools = self.tools.lock().await;
        if let Some(tools) = &*tools {
            return Ok(tools.clone());
        }
        if !self.is_usable() {
            return Err("another action has failed".into());
        }
        let Program { files, command } = Program::pack(
            &self
                .options
                .program
                .clone()
                .map_or_else(std::env::current_exe, Ok)?,
        )?;
        let files: Vec<_> = files
            .into_iter()
            .map(|(name, bytes)| (name, Blob::new(bytes)))
            .collect();
        let provided = self
            .connection
            .provide(&files.iter().map(|file| file.1.clone()).collect::<Vec<_>>())
            .await;
        // Those that wait for the lock would each wait for a silent server in turn.
        provided.inspect_err(|fault| {
            if !is_passing(fault) {
                self.give_up(describe(fault));
            }
        })?;
        Ok(tools.insert((files, command)).clone())
    }

    async fn attempt(
        &self,
        command: &str,
        input: &Blob,
        platform: &api::Platform,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let (mut files, mut arguments) = self.provide_tools().await?;
        files.push(("input".into(), input.clone()));
        files.sort_by(|a, b| a.0.cmp(&b.0));
        arguments.extend([command, "input", "output"].map(String::from));
        let node = |(name, blob): &(String, Blob)| api::FileNode {
            name: name.clone(),
            digest: Some(blob.digest.clone()),
            is_executable: name != "input",
            ..Default::default()
        };
        let root = Blob::new(
            api::Directory {
                files: files.iter().map(node).collect(),
                ..Default::default()
            }
            .encode_to_vec(),
        );
        let command = api::Command {
            arguments,
            output_paths: vec!["output".into()],
            ..Default::default()
        };
        let command = Blob::new(command.encode_to_vec());
        let action = api::Action {
            command_digest: Some(command.digest.clone()),
            input_root_digest: Some(root.digest.clone()),
            platform: Some(platform.clone()),
            ..Default::default()
        };
        let action = Blob::new(action.encode_to_vec());
        let blobs: Vec<_> = files
            .into_iter()
            .map(|file| file.1)
            .chain([root, command, action.clone()])
            .collect();
        self.connection.provide(&blobs).await?;

        let result = within(self.options.timeout, 0, self.execute(action.digest)).await?;
        if result.exit_code == Verdict::BadInput as i32 {
            return Ok(None);
        }
        if result.exit_code != Verdict::Done as i32 {
            let errors = match &result.stderr_digest {
                Some(digest) => self.connection.fetch(digest, result.stderr_raw).await?,
                None => result.stderr_raw,
            };
            return Err(format!(
                "a worker exited with {}: {}",
                result.exit_code,
                String::from_utf8_lossy(&errors)
            )
            .into());
        }
        let output = result
            .output_files
            .into_iter()
            .next()
            .ok_or("a worker wrote no output")?;
        self.connection
            .fetch(
                &output.digest.ok_or("an output has no hash")?,
                output.contents,
            )
            .await
            .map(Some)
    }

    async fn execute(&self, action: api::Digest) -> Result<api::ActionResult, Fault> {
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
        let mut name = None;
        loop {
            // A server may end the stream early, and expects to be asked again.
            let Some(update) = updates.message().await? else {
                let name = name
                    .take()
                    .ok_or_else(|| Status::unavailable("the server dropped an action"))?;
                tokio::time::sleep(BACKOFF[0]).await;
                updates = client
                    .wait_execution(self.connection.request(api::WaitExecutionRequest { name }))
                    .await?
                    .into_inner();
                continue;
            };
            match update.result.filter(|_| update.done) {
                None => name = Some(update.name),
                Some(operation::Result::Error(cause)) => return Err(status(cause)),
                Some(operation::Result::Response(any)) => {
                    let response = api::ExecuteResponse::decode(&any.value[..])?;
                    return match response.status.filter(|status| status.code != 0) {
                        Some(cause) => Err(status(cause)),
                        None => Ok(response.result.ok_or("an action has no result")?),
                    };
                }
            }
        }
    }
}
