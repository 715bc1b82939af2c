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
    /// Write a pack's scene as a mesh, at any detail and in any pose, or one of its textures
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
    /// Fail if there is any warning
    #[arg(long)]
    pub(crate) strict: bool,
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
    /// MESH.glb or .obj, or IMAGE.dds, .ktx2 or .png
    #[arg(short, long, value_name = "FILE", value_parser = path_ending_in(&["glb", "obj", "dds", "ktx2", "png"]))]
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
    /// The clip to pose with [default: each model's first]
    #[arg(long, value_name = "NAME")]
    pub(crate) clip: Option<String>,
    /// Seconds on the source's timeline [default: the saved pose, or the start of --clip]
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = seconds)]
    pub(crate) time: Option<f64>,
    /// The texture to write, as `cook inspect` names it [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub(crate) texture: Option<String>,
}

impl Export {
    /// Whether a mesh is asked for, and not a texture. Options for the other kind are wrong usage.
    pub(crate) fn is_mesh(&self) -> bool {
        let is_mesh = path_ending_in(&["glb", "obj"])(&self.output.to_string_lossy()).is_ok();
        let for_meshes = self.error.is_some() || self.triangles.is_some() || self.clip.is_some() || self.time.is_some();
        if if is_mesh { self.texture.is_some() } else { for_meshes } {
            let why = "--texture is for an image, and --error, --triangles, --clip and --time are for a mesh\n";
            clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, why).exit();
        }
        is_mesh
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    numbers(text).map(|[seconds]| seconds).ok_or("expected a number")
}

fn error(text: &str) -> Result<f64, &'static str> {
    numbers(text).map(|[error]| error).filter(|&error| error >= 0.0).ok_or("expected a number, 0 or more")
}

fn point(text: &str) -> Result<[f64; 3], &'static str> {
    numbers(text).ok_or("expected three numbers with commas between them")
}
