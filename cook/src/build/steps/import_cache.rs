//! Stores and finds the [`ModelRecord`] of an import.
//!
//! A record's key covers the model and every file that its import read or looked for. Which files those
//! are is only known after an import, so their list is stored under the key of the model file alone.

use anyhow::Result;
use cookhouse_bake::{Recipe, clip, mesh, opacity};
use cookhouse_cache::{Digest, Key};
use cookhouse_importers::{self as importers, Files, Model};
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::custom::SourceFile;
use super::stopwatch::Stopwatch;
use crate::build::model::{ModelRecord, image_decoder_version};
use crate::build::planning::PlannedModel;
use crate::build::storage::{Origin, StepOutput, StepResult};
use crate::records::Derivation;
use crate::sources::SourceTracker;

const RECIPE: Recipe = Recipe {
    name: "import",
    version: importers::RECIPE_VERSION,
    tools: importers::LIBRARIES,
};

/// The data that an import stores in the cache.
#[derive(Serialize, Deserialize)]
enum CacheEntry {
    #[serde(rename = "Whole")]
    Record(Box<ModelRecord>),
    /// The import asked about these other files. The record is stored under a second cache key,
    /// which also covers their contents or their absence.
    Reads(Vec<FileRead>),
}

/// An import's query about another file. Each variant contains the file's path as the model writes
/// it.
#[derive(Serialize, Deserialize)]
enum FileRead {
    /// The content of a buffer or a material library.
    Content(String),
    /// Whether a UDIM tile exists.
    Tile(String),
}

impl FileRead {
    fn reference(&self) -> &str {
        match self {
            Self::Content(reference) | Self::Tile(reference) => reference,
        }
    }
}

pub(super) struct StoredImport {
    pub(super) record: ModelRecord,
    pub(super) result: StepResult,
    /// The key of the list of other files, if the import read any.
    pub(super) read_list: Option<Key>,
}

/// Looks up the import of a model file whose hash is `content`.
pub(super) fn find(
    context: &Context,
    planned: &PlannedModel,
    content: Digest,
) -> Option<StoredImport> {
    let mut derivation = model_file_derivation(planned, content);
    let mut read_list = None;
    let (mut entry, mut result) = find_entry(context, &derivation)?;
    if let CacheEntry::Reads(reads) = &entry {
        for read in reads {
            let answer = current_answer(context.tracker, planned, read).ok()?;
            derivation = derivation.with_input(read.reference(), answer);
        }
        read_list = Some(result.key);
        (entry, result) = find_entry(context, &derivation)?;
    }
    match entry {
        CacheEntry::Record(record) => Some(StoredImport {
            record: *record,
            result,
            read_list,
        }),
        CacheEntry::Reads(_) => None,
    }
}

fn find_entry(context: &Context, derivation: &Derivation) -> Option<(CacheEntry, StepResult)> {
    let result = context.cache.find(derivation)?;
    let entry = rmp_serde::from_slice(&result.stored.data).ok()?;
    Some((entry, result))
}

/// The answer that an importer would get now.
fn current_answer(
    tracker: &SourceTracker,
    planned: &PlannedModel,
    read: &FileRead,
) -> Result<Option<Digest>> {
    match read {
        FileRead::Content(reference) => match planned.references(tracker).find_data(reference)? {
            Some(path) => Ok(Some(tracker.digest(&path)?)),
            None => Ok(None),
        },
        FileRead::Tile(reference) => Ok(tile_presence(tracker, planned, reference)),
    }
}

/// Imports the model, and stores its record under a key made from the exact bytes that were
/// imported.
pub(super) fn import_and_store(
    context: &Context,
    planned: &PlannedModel,
    file: &SourceFile,
) -> Result<(StoredImport, Model)> {
    let stopwatch = Stopwatch::start();
    let (content, bytes) = if planned.is_placeholder() {
        (Digest::of(&[]), Vec::new())
    } else {
        file.read(context)?
    };
    let mut files = RecordingFiles {
        tracker: context.tracker,
        planned,
        reads: Vec::new(),
    };
    let model = importers::import(planned.format, &bytes, &mut files)
        .map_err(|error| file.blame(error.into()))?;
    drop(bytes);
    let record = ModelRecord::of(&model, planned.format, &planned.settings.material);

    let file_derivation = model_file_derivation(planned, content);
    let mut full_derivation = file_derivation.clone();
    let mut reads = Vec::new();
    for (read, answer) in files.reads {
        full_derivation = full_derivation.with_input(read.reference(), answer);
        reads.push(read);
    }
    let entry = CacheEntry::Record(Box::new(record.clone()));
    let result = store_entry(context, full_derivation, entry, stopwatch.stop())?;
    let mut read_list = None;
    if !reads.is_empty() {
        // The import's time is recorded with its record, so the list gets 0 seconds.
        read_list = Some(store_entry(context, file_derivation, CacheEntry::Reads(reads), 0.0)?.key);
    }
    Ok((
        StoredImport {
            record,
            result,
            read_list,
        },
        model,
    ))
}

fn store_entry(
    context: &Context,
    derivation: Derivation,
    entry: CacheEntry,
    seconds: f32,
) -> Result<StepResult> {
    let data = StepOutput::Data(rmp_serde::to_vec_named(&entry)?);
    context
        .cache
        .store(derivation, data, seconds, Origin::Cooked)
}

/// The derivation that covers the model file, but none of the files that it references.
fn model_file_derivation(planned: &PlannedModel, content: Digest) -> Derivation {
    let material = &planned.settings.material;
    let mut parameters = format!(
        "{} {}, record {}, skeleton {}, udim: {}, contacts {}",
        planned.format.name(),
        planned.format.version(),
        ModelRecord::VERSION,
        clip::RECIPE.version,
        material.udim,
        mesh::RECIPE.version
    );
    if !planned.format.has_explicit_materials() {
        parameters += &format!(
            ", opacity_channel: {:?}, opacity {}, {}",
            material.opacity_channel,
            opacity::RECIPE.version,
            image_decoder_version()
        );
    }
    Derivation::new(RECIPE, &format_args!("{parameters}")).with_input("model", Some(content))
}

/// The answer to [`FileRead::Tile`]. Only a tile's presence affects the import. A tile that cannot be used
/// counts as present, and fails the build when its texture is requested.
fn tile_presence(
    tracker: &SourceTracker,
    planned: &PlannedModel,
    reference: &str,
) -> Option<Digest> {
    match planned
        .references(tracker)
        .find_image(reference, &mut |_, _| {})
    {
        Ok(None) => None,
        // Any fixed digest will do to mean "present".
        _ => Some(Digest([0; 32])),
    }
}

/// Serves an importer's reads and records each with its answer, even if the file is absent.
struct RecordingFiles<'a> {
    tracker: &'a SourceTracker,
    planned: &'a PlannedModel,
    reads: Vec<(FileRead, Option<Digest>)>,
}

impl Files for RecordingFiles<'_> {
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>> {
        let references = self.planned.references(self.tracker);
        let path = references
            .find_data(reference)
            .map_err(std::io::Error::other)?;
        let file = path.map(|path| self.tracker.read(&path)).transpose()?;
        let (content, bytes) = file.unzip();
        self.reads
            .push((FileRead::Content(reference.to_owned()), content));
        Ok(bytes)
    }

    fn has_tile(&mut self, reference: &str) -> bool {
        if !self.planned.settings.material.udim {
            return false;
        }
        let presence = tile_presence(self.tracker, self.planned, reference);
        self.reads
            .push((FileRead::Tile(reference.to_owned()), presence));
        presence.is_some()
    }
}
