//! The command line. Any mistake in it is a usage error, which is found before any work starts.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use cookhouse_cook::{BuildOptions, ExecutorOptions, RemoteOptions};
use cookhouse_formats::text::path_ending_in;
use cookhouse_settings::{CookSettings, Settings};

use crate::patching::{Apply, Patch};
use crate::values::{
    parse_duration, parse_error, parse_point, parse_property, parse_seconds, parse_size,
};

/// Cooks source art into packs for the Cookhouse player.
#[derive(Parser)]
#[command(name = "cook", version)]
pub(crate) enum Command {
    /// Write a starter project into a new folder
    New {
        /// A folder that does not exist, or is empty
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Cook models or scene files, and open the player on them
    Play(Play),
    /// Cook models, images and scene files into a pack
    Build(Build),
    /// Cook every pack that a project file declares, with what they share in a common pack
    Packs(Packs),
    /// Say which steps a build with these arguments would run, and why
    Explain(Build),
    /// Build, and build again whenever a source changes
    Watch(Watch),
    /// List what a pack holds
    Inspect(Inspect),
    /// Say what uses an asset, and why it is in a pack
    Why(Why),
    /// Write one of a pack's assets, or its scene as a mesh at any detail and in any pose
    Export(Export),
    /// Write a generated rock, plant or ground texture
    Generate(Generate),
    /// List how two packs differ
    Diff(Diff),
    /// Write a patch that turns one pack into another
    Patch(Patch),
    /// Apply a patch to a pack, and verify the result
    Apply(Apply),
    /// Look into a cache, check it, or make room in it
    Cache(Cache),
    /// Print the JSON Schema of scene or project files
    Schema {
        /// The kind of file
        #[arg(value_parser = ["scene", "project"])]
        kind: String,
    },
    /// Print a shell's completions
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command
    Man {
        /// Where to
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Do one step on a remote executor's worker
    #[command(hide = true)]
    Work { input: PathBuf, output: PathBuf },
}

/// The help for a list of inputs, which may be models or these `other_kinds`.
fn inputs_help(other_kinds: &str) -> String {
    let formats = cookhouse_importers::Format::list_names();
    format!("Models ({formats}), {other_kinds}, or folders of them")
}

#[derive(Args)]
pub(crate) struct Play {
    #[arg(required = true, value_name = "INPUT", help = inputs_help("*.scene.toml files"))]
    pub(crate) inputs: Vec<PathBuf>,
    /// The cache folder
    #[arg(long, value_name = "DIR", default_value = ".cookhouse")]
    pub(crate) cache: PathBuf,
    /// A cook setting; docs/reference/settings.md lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = CookSettings::checked)]
    pub(crate) settings: Vec<String>,
    #[command(flatten)]
    pub(crate) shipping: Shipping,
    /// Options for the player
    #[arg(last = true, value_name = "PLAYER OPTION")]
    pub(crate) player: Vec<OsString>,
}

#[derive(Args)]
pub(crate) struct Build {
    #[arg(required = true, value_name = "INPUT", help = inputs_help("images, *.scene.toml files"))]
    inputs: Vec<PathBuf>,
    /// OUT.pack is self-contained; OUT.cooked is a table that points into the cache
    #[arg(short, long, value_name = "OUT", value_parser = path_ending_in(&["pack", "cooked"]))]
    output: PathBuf,
    /// A pack to build on; what it holds is left out
    #[arg(long = "base", value_name = "PACK", value_parser = path_ending_in(&["pack", "cooked"]))]
    bases: Vec<PathBuf>,
    #[command(flatten)]
    cooking: Cooking,
    /// Write the output even if assets are broken, with placeholders for them, and still exit with 1
    #[arg(long)]
    keep_going: bool,
    #[arg(skip)]
    poll: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// List the steps that would run, and write nothing
    #[arg(long, conflicts_with_all = ["verify_determinism", "depfile", "trace", "report"])]
    dry_run: bool,
    /// Cook every step afresh too, and fail if any result differs
    #[arg(long)]
    verify_determinism: bool,
    /// Write the output's dependencies, for Make and Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Write the steps as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// Write where the bytes and the seconds go, as a .html page or as .json
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    servers: Servers,
}

impl Build {
    pub(crate) fn options(self) -> BuildOptions {
        let mut options = BuildOptions::new(self.inputs, self.output, self.cooking.cache);
        options.bases = self.bases;
        options.jobs = self.cooking.jobs;
        options.settings = self.cooking.settings;
        self.cooking.shipping.apply_to(&mut options);
        options.strict = self.cooking.strict;
        options.keep_going = self.keep_going;
        options.poll = self.poll;
        options.dry_run = self.dry_run;
        options.verify_determinism = self.verify_determinism;
        options.depfile = self.depfile;
        options.trace = self.trace;
        options.report = self.report;
        options.remote = self.servers.remote();
        options.executor = self.servers.executor();
        options
    }
}

#[derive(Args)]
pub(crate) struct Packs {
    /// A cookhouse.toml, or the folder that holds it
    #[arg(default_value = ".")]
    pub(crate) project: PathBuf,
    #[command(flatten)]
    pub(crate) cooking: Cooking,
    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) servers: Servers,
}

// The options that `build` and `packs` share. A doc comment here would replace each command's help.
#[derive(Args)]
pub(crate) struct Cooking {
    /// The cache folder
    #[arg(long, value_name = "DIR", default_value = ".cookhouse")]
    pub(crate) cache: PathBuf,
    /// Worker threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// A cook setting; docs/reference/settings.md lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = CookSettings::checked)]
    pub(crate) settings: Vec<String>,
    /// Fail if there is any warning
    #[arg(long)]
    pub(crate) strict: bool,
    #[command(flatten)]
    pub(crate) shipping: Shipping,
}

// The options that say what is shipped. A doc comment here would replace each command's help.
#[derive(Args)]
pub(crate) struct Shipping {
    /// Spend time on making the pack smaller
    #[arg(long)]
    pub(crate) release: bool,
    /// Cook for desktop, mobile, or a target of the project file
    #[arg(long, value_name = "NAME")]
    pub(crate) target: Option<String>,
    /// Run the programs that the project file's steps name
    #[arg(long)]
    pub(crate) allow_steps: bool,
}

impl Shipping {
    pub(crate) fn apply_to(self, options: &mut BuildOptions) {
        options.release = self.release;
        options.target = self.target;
        options.allow_steps = self.allow_steps;
    }
}

// The options for a shared cache and a remote executor. A doc comment here would replace each command's help.
#[derive(Args)]
pub(crate) struct Servers {
    /// A shared cache: s3://BUCKET/PREFIX, https://... or a folder
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// Upload nothing to the remote
    #[arg(long, requires = "remote")]
    remote_read_only: bool,
    /// How long the remote may stay silent [default: 10s]
    #[arg(long, value_name = "TIME", requires = "remote", value_parser = parse_duration)]
    remote_timeout: Option<Duration>,
    /// A Remote Execution API server for the heavy steps: grpc://HOST:PORT/INSTANCE, or grpcs://
    #[arg(long, value_name = "URL")]
    executor: Option<String>,
    /// A platform property to ask workers for
    #[arg(long, value_name = "NAME=VALUE", requires = "executor", value_parser = parse_property)]
    executor_property: Vec<(String, String)>,
    /// How long one step may queue and run on the executor [default: 10m]
    #[arg(long, value_name = "TIME", requires = "executor", value_parser = parse_duration)]
    executor_timeout: Option<Duration>,
}

/// An empty address means that there is no server, so that a script can pass a variable that may be unset.
fn server_address(option: &Option<String>) -> Option<String> {
    option.clone().filter(|address| !address.is_empty())
}

impl Servers {
    pub(crate) fn remote(&self) -> Option<RemoteOptions> {
        let mut remote = RemoteOptions::new(server_address(&self.remote)?);
        remote.read_only = self.remote_read_only;
        remote.timeout = self.remote_timeout.unwrap_or(remote.timeout);
        Some(remote)
    }

    pub(crate) fn executor(&self) -> Option<ExecutorOptions> {
        let mut executor = ExecutorOptions::new(server_address(&self.executor)?);
        executor.properties.clone_from(&self.executor_property);
        executor.timeout = self.executor_timeout.unwrap_or(executor.timeout);
        Some(executor)
    }
}

#[derive(Args)]
pub(crate) struct Watch {
    #[command(flatten)]
    build: Build,
    /// Leave the output as it is while an asset is broken
    #[arg(long, conflicts_with = "keep_going")]
    no_keep_going: bool,
    /// Look for changes by polling, as network folders need
    #[arg(long)]
    poll: bool,
}

impl From<Watch> for Build {
    fn from(watch: Watch) -> Self {
        Self {
            keep_going: !watch.no_keep_going,
            poll: watch.poll,
            ..watch.build
        }
    }
}

#[derive(Args)]
pub(crate) struct Diff {
    /// A .pack or .cooked file
    pub(crate) old: PathBuf,
    /// Another
    pub(crate) new: PathBuf,
    /// Exit with 1 if they differ
    #[arg(long)]
    pub(crate) exit_code: bool,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Cache {
    #[command(subcommand)]
    pub(crate) command: CacheCommand,
    /// The cache folder
    #[arg(long, value_name = "DIR", default_value = ".cookhouse", global = true)]
    pub(crate) cache: PathBuf,
    /// Print JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum CacheCommand {
    /// Count what the cache holds
    Stats,
    /// List its steps, the most recently used first
    Ls,
    /// Show a step's recipe, inputs and users
    Show {
        /// The start of a key or of an artefact's hash, an asset's name, or a source file
        name: String,
    },
    /// Read every file, and exit with 1 if any is damaged
    Verify {
        /// Remove what is damaged
        #[arg(long)]
        repair: bool,
    },
    /// Remove entries, the least recently used first, but none that a .cooked file or a running build needs
    Gc {
        /// The size to shrink to, such as 500M or 20G
        #[arg(long, value_name = "BYTES", value_parser = parse_size)]
        max_size: Option<u64>,
        /// How long an entry may go unused, such as 12h or 30d
        #[arg(long, value_name = "TIME", value_parser = parse_duration)]
        max_age: Option<Duration>,
        /// Only count what would go
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Args)]
pub(crate) struct Why {
    /// A .pack or .cooked file
    pub(crate) pack: PathBuf,
    /// An asset's name; a file's name stands for all of its parts
    pub(crate) name: String,
    /// A pack to mount after it
    #[arg(long = "mount", value_name = "PACK")]
    pub(crate) mounts: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Inspect {
    /// A .pack or .cooked file
    pub(crate) pack: PathBuf,
    /// A pack to mount after it
    #[arg(long = "mount", value_name = "PACK")]
    pub(crate) mounts: Vec<PathBuf>,
    /// The scene or the model to summarise [default: all of the pack's inputs]
    #[arg(long, value_name = "NAME")]
    pub(crate) scene: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Export {
    /// A .pack or .cooked file
    pub(crate) pack: PathBuf,
    /// A further pack, whose assets replace those of the same name
    #[arg(long = "mount", value_name = "PACK")]
    pub(crate) mounts: Vec<PathBuf>,
    /// The model, scene, mesh, texture, script or raw file to write, as `cook inspect` names it
    #[arg(long, value_name = "NAME", conflicts_with_all = ["texture", "field"])]
    pub(crate) asset: Option<String>,
    /// MESH.glb or .obj; IMAGE.dds, .ktx2 or .png; FIELD.exr, .png, .r16, .raw or .r32; or any name for a script or a raw file
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
    /// The error allowed: metres or, with --eye, metres for each metre of distance
    #[arg(long, value_name = "E", value_parser = parse_error)]
    pub(crate) error: Option<f64>,
    /// The point that distances are measured from
    #[arg(long, value_name = "X,Y,Z", requires = "error", allow_hyphen_values = true, value_parser = parse_point)]
    pub(crate) eye: Option<[f64; 3]>,
    /// The finest uniform cut within this many triangles
    #[arg(long, value_name = "N", conflicts_with = "error")]
    pub(crate) triangles: Option<u64>,
    /// The clip to pose with [default: each model's first]
    #[arg(long, value_name = "NAME")]
    pub(crate) clip: Option<String>,
    /// Seconds on the source's timeline [default: the saved pose, or the start of --clip]
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = parse_seconds)]
    pub(crate) time: Option<f64>,
    /// The texture to write, as `cook inspect` names it [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub(crate) texture: Option<String>,
    /// The terrain's field to write
    #[arg(long, value_name = "NAME", value_parser = cookhouse_cook::FIELDS, conflicts_with_all = ["texture", "error", "triangles", "clip", "time"])]
    pub(crate) field: Option<String>,
}

#[derive(Args)]
pub(crate) struct Generate {
    /// rock, pine, oak, bush, fern or grass; far-pine and so on for their impostors; or ground-sand, ground-rock, ground-soil or ground-grass
    #[arg(value_name = "KIND")]
    pub(crate) kind: String,
    /// MODEL.glb, or GROUND.png, beside which GROUND_normal.png is written
    #[arg(short, long, value_name = "FILE", value_parser = path_ending_in(&["glb", "png"]))]
    pub(crate) output: PathBuf,
    /// Picks one of them
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// A ground texture's side
    #[arg(long, value_name = "PIXELS", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(16..=4096))]
    pub(crate) size: u32,
}
