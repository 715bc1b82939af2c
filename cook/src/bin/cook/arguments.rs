//! The command line. Whatever is wrong with it is a usage error, found before any work starts.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser};
use cookhouse_formats::settings::{CookSettings, Settings};
use cookhouse_formats::text::{numbers, path_ending_in};

/// Cooks source art into packs for the Cookhouse player.
#[derive(Parser)]
#[command(name = "cook", version)]
pub(crate) enum Command {
    /// Cook models, images and scene files into a pack
    Build(Build),
    /// List what a pack holds
    Inspect(Inspect),
    /// Write a pack's scene as a mesh, at full detail or at a cut of the DAG
    Export(Export),
}

#[derive(Args)]
pub(crate) struct Build {
    /// Models (glTF, GLB, FBX, OBJ), images, *.scene.toml files, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    /// OUT.pack is self-contained; OUT.cooked is a manifest that points into the cache
    #[arg(short, long, value_name = "OUT", value_parser = path_ending_in(&["pack", "cooked"]))]
    pub(crate) output: PathBuf,
    /// The cache folder
    #[arg(long, value_name = "DIR", default_value = ".cookhouse")]
    pub(crate) cache: PathBuf,
    /// Worker threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// A cook setting; docs/settings.md lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = CookSettings::checked)]
    pub(crate) settings: Vec<String>,
    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Inspect {
    /// A .pack or .cooked file
    pub(crate) pack: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Export {
    /// A .pack or .cooked file
    pub(crate) pack: PathBuf,
    /// MESH.glb or MESH.obj
    #[arg(short, long, value_name = "FILE", value_parser = path_ending_in(&["glb", "obj"]))]
    pub(crate) output: PathBuf,
    /// The error allowed: metres or, with --eye, metres for each metre of distance
    #[arg(long, value_name = "E", value_parser = error)]
    pub(crate) error: Option<f64>,
    /// The point that distances are measured from
    #[arg(long, value_name = "X,Y,Z", requires = "error", allow_hyphen_values = true, value_parser = point)]
    pub(crate) eye: Option<[f64; 3]>,
    /// The finest uniform cut within this many triangles
    #[arg(long, value_name = "N", conflicts_with = "error")]
    pub(crate) triangles: Option<u64>,
}

fn error(text: &str) -> Result<f64, &'static str> {
    numbers(text).map(|[error]| error).filter(|&error| error >= 0.0).ok_or("expected a number, 0 or more")
}

fn point(text: &str) -> Result<[f64; 3], &'static str> {
    numbers(text).ok_or("expected three numbers with commas between them")
}
