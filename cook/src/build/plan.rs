//! What the inputs ask for: folders walked, scene files read, and each model listed once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cookhouse_bake::IMAGE_EXTENSIONS;
use cookhouse_formats::scene_file::{self, Reference, SceneFile};
use cookhouse_formats::settings::{CookSettings, Settings};
use cookhouse_importers::{Format, locate};
use walkdir::WalkDir;

use super::{BuildOptions, BuildReport};

/// A model to cook, under one set of settings.
pub(super) struct ModelJob {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    pub(super) settings: CookSettings,
}

/// An image that is an input itself.
pub(super) struct ImageJob {
    pub(super) path: PathBuf,
    /// The path below its input folder, or the file's name.
    pub(super) name: String,
    /// An image that was only found in a folder is skipped if a material or a scene uses it.
    pub(super) in_folder: bool,
}

pub(super) struct SceneJob {
    pub(super) file: SceneFile,
    /// For each placement, an index into [`Plan::models`].
    pub(super) models: Vec<usize>,
    pub(super) environment_map: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) settings: CookSettings,
    pub(super) models: Vec<ModelJob>,
    /// The models that stand at the origin, outside any scene file.
    pub(super) bare_models: Vec<usize>,
    pub(super) scenes: Vec<SceneJob>,
    pub(super) images: Vec<ImageJob>,
}

enum Kind {
    Scene,
    Model(Format),
    Image,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        if path.to_string_lossy().to_ascii_lowercase().ends_with(".scene.toml") {
            Some(Self::Scene)
        } else if IMAGE_EXTENSIONS.contains(&crate::extension(path).as_str()) {
            Some(Self::Image)
        } else {
            Format::of(path).map(Self::Model)
        }
    }
}

struct Input {
    path: PathBuf,
    kind: Kind,
    /// The path below the folder in which it was found.
    below: Option<PathBuf>,
}

/// One name for a file, however it was reached.
pub(super) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Plan {
    /// Inputs that cannot be read go into the report's failures.
    pub(super) fn new(options: &BuildOptions, report: &mut BuildReport) -> Result<Self> {
        let mut plan = Self { settings: settings(&[], options)?, ..Self::default() };
        let mut fail = |result: Result<()>| report.failed.extend(result.err().map(|error| format!("{error:#}")));
        let mut inputs = Vec::new();
        for path in &options.inputs {
            fail(expand(path, &mut inputs).with_context(|| path.display().to_string()));
        }
        for Input { path, .. } in inputs.iter().filter(|input| matches!(input.kind, Kind::Scene)) {
            fail(plan.add_scene(path, options).with_context(|| path.display().to_string()));
        }
        let placed: HashSet<PathBuf> = plan.models.iter().map(|model| identity(&model.path)).collect();
        for Input { path, kind, below } in inputs {
            match kind {
                Kind::Model(_) if below.is_some() && !placed.is_empty() && placed.contains(&identity(&path)) => {}
                Kind::Model(format) => {
                    plan.bare_models.push(plan.models.len());
                    plan.models.push(ModelJob { path, format, settings: plan.settings.clone() });
                }
                Kind::Image => {
                    let name = below.as_deref().or(path.file_name().map(Path::new)).unwrap_or(&path);
                    let name = name.to_string_lossy().replace('\\', "/");
                    plan.images.push(ImageJob { path, name, in_folder: below.is_some() });
                }
                Kind::Scene => {}
            }
        }
        Ok(plan)
    }

    fn add_scene(&mut self, path: &Path, options: &BuildOptions) -> Result<()> {
        let limit = scene_file::MAX_BYTES as u64;
        ensure!(path.metadata()?.len() <= limit, "a scene file holds {} MiB at most", limit >> 20);
        let file = SceneFile::parse(&std::fs::read_to_string(path)?)?;
        let settings = settings(&file.cook_settings, options)?;
        let find = |Reference { path: written, line }: &Reference| {
            locate(folder_of(path), written).with_context(|| format!("line {line}: there is no file `{written}`"))
        };
        let mut known: HashMap<&str, usize> = HashMap::new();
        let mut models = Vec::with_capacity(file.models.len());
        for source in file.models.iter().map(|placement| &placement.source) {
            if !known.contains_key(source.path.as_str()) {
                let path = find(source)?;
                let not_a_model = || format!("line {}: `{}` is not a glTF, FBX or OBJ file", source.line, source.path);
                let format = Format::of(&path).with_context(not_a_model)?;
                known.insert(&source.path, self.models.len());
                self.models.push(ModelJob { path, format, settings: settings.clone() });
            }
            models.push(known[source.path.as_str()]);
        }
        let environment_map = file.environment.as_ref().and_then(|entry| entry.map.as_ref()).map(find).transpose()?;
        self.scenes.push(SceneJob { file, models, environment_map });
        Ok(())
    }
}

/// The folder against which a file's references resolve.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn settings(from_scene: &[(String, String)], options: &BuildOptions) -> Result<CookSettings> {
    let mut settings = CookSettings::default();
    from_scene.iter().try_for_each(|(key, value)| settings.set(key, value))?;
    options.settings.iter().try_for_each(|assignment| settings.assign(assignment))?;
    Ok(settings)
}

fn expand(path: &Path, inputs: &mut Vec<Input>) -> Result<()> {
    if !path.metadata()?.is_dir() {
        let Some(kind) = Kind::of(path) else {
            bail!("not a model (gltf, glb, fbx, obj), an image ({}) or a .scene.toml", IMAGE_EXTENSIONS.join(", "));
        };
        inputs.push(Input { path: path.to_owned(), kind, below: None });
        return Ok(());
    }
    let before = inputs.len();
    let visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.';
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        let entry = entry?;
        if let Some(kind) = Kind::of(entry.path()).filter(|_| entry.file_type().is_file()) {
            let below = Some(entry.path().strip_prefix(path)?.to_owned());
            inputs.push(Input { path: entry.into_path(), kind, below });
        }
    }
    ensure!(inputs.len() > before, "the folder holds no model, image or scene file");
    Ok(())
}
