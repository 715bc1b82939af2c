//! `cook cache stats`, `ls` and `show`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use cookhouse_cache::{Digest, Entry, Kind};
use cookhouse_formats::pack::is_part_of;
use cookhouse_formats::text::printable;
use indicatif::{HumanBytes, HumanDuration};
use serde::Serialize;

use super::catalogue::{Catalogue, entry_id};
use super::file_match::WantedFile;
use crate::records::{Derivation, StoredResult};

/// The digits of a hash that a listing prints.
const SHORT_HASH_DIGITS: usize = 12;

/// A shorter name is never taken as the start of a hash.
const MIN_HASH_DIGITS: usize = 4;

/// A count of files or steps, and their total size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// The number of files or steps.
    pub count: usize,
    /// Their total size in bytes.
    pub bytes: u64,
}

impl FromIterator<u64> for Totals {
    fn from_iter<I: IntoIterator<Item = u64>>(sizes: I) -> Self {
        sizes.into_iter().fold(Self::default(), |all, bytes| Self {
            count: all.count + 1,
            bytes: all.bytes + bytes,
        })
    }
}

/// The statistics of a cache's contents.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CacheStats {
    /// The size of all of the following files, which is what a collection limits.
    pub bytes: u64,
    /// Artefacts.
    pub objects: Totals,
    /// Steps' results.
    pub results: Totals,
    /// Builds' journals, and the roots that say where `.cooked` files are.
    pub journals: Totals,
    /// The files that existing `.cooked` files need.
    pub live: Totals,
    /// The steps of each recipe, and the size of their outputs.
    pub recipes: BTreeMap<String, Totals>,
}

/// One cached step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StepSummary {
    /// The step's cache key, in hexadecimal.
    pub key: String,
    /// The recipe's name, such as `mesh`.
    pub recipe: String,
    /// The hash of its artefact; an import has none.
    pub object: Option<String>,
    /// The size of its artefact, or of an import's result.
    pub bytes: u64,
    /// How long it took to cook.
    pub seconds: f32,
    /// When a build last used the step, in seconds since 1970.
    pub last_used: u64,
    /// The name of the step's asset in the latest build that used it.
    pub step: Option<String>,
}

/// A build that uses a step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StepUser {
    /// The path of the build's output.
    pub output: String,
    /// The name of the step's asset in this build.
    pub step: String,
    /// Whether the output is a `.cooked` file that is still there.
    pub live: bool,
}

/// All that is known of one cached step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StepDetails {
    /// The summary that `cook cache ls` shows.
    #[serde(flatten)]
    pub listed: StepSummary,
    /// The step's recipe, parameters and inputs.
    pub derivation: Derivation,
    /// The builds that use it.
    pub users: Vec<StepUser>,
    /// The keys of the steps that read its artefact.
    pub readers: Vec<String>,
}

fn catalogue(cache: &Path) -> Result<Catalogue> {
    Catalogue::read(&super::store::open(cache)?).with_context(|| cache.display().to_string())
}

/// The results that can be read.
fn steps(catalogue: &Catalogue) -> impl Iterator<Item = (&Entry, &StoredResult)> {
    catalogue
        .results
        .iter()
        .filter_map(|result| Some((&result.entry, result.stored.as_ref()?)))
}

/// Summarises each step, in the order of [`steps`].
fn listing(catalogue: &Catalogue) -> Vec<StepSummary> {
    let times = catalogue.last_uses();
    let mut builds = catalogue.builds.iter().collect::<Vec<_>>();
    builds.sort_by_key(|build| build.entry.modified);
    let labels: HashMap<Digest, &str> = builds
        .iter()
        .flat_map(|build| &build.used)
        .map(|used| (used.key().0, used.name()))
        .collect();
    let listed = |(entry, stored): (&Entry, &StoredResult)| StepSummary {
        key: entry.name.to_string(),
        recipe: stored.derivation.recipe.clone(),
        object: stored.object().map(|object| object.to_string()),
        bytes: stored
            .artefact
            .map_or(entry.bytes, |artefact| artefact.bytes),
        seconds: stored.seconds,
        last_used: times[&(Kind::Result, entry.name)]
            .duration_since(UNIX_EPOCH)
            .map_or(0, |since| since.as_secs()),
        step: labels.get(&entry.name).map(|&label| label.into()),
    };
    steps(catalogue).map(listed).collect()
}

/// Counts a cache's files and steps.
pub fn stats(cache: &Path) -> Result<CacheStats> {
    let catalogue = catalogue(cache)?;
    let live = catalogue.live();
    let mut sizes = BTreeMap::<String, Vec<u64>>::new();
    for step in listing(&catalogue) {
        sizes.entry(step.recipe).or_default().push(step.bytes);
    }
    let totals = |wanted: &dyn Fn(&Entry) -> bool| {
        catalogue
            .entries()
            .filter(|entry| wanted(entry))
            .map(|entry| entry.bytes)
            .collect::<Totals>()
    };
    let objects = totals(&|entry| entry.kind == Kind::Object);
    let results = totals(&|entry| entry.kind == Kind::Result);
    let journals = totals(&|entry| matches!(entry.kind, Kind::Journal | Kind::Root));
    let live = totals(&|entry| live.contains(&entry_id(entry)));
    let recipes = sizes
        .into_iter()
        .map(|(recipe, sizes)| (recipe, sizes.into_iter().collect()))
        .collect();
    Ok(CacheStats {
        bytes: objects.bytes + results.bytes + journals.bytes,
        objects,
        results,
        journals,
        live,
        recipes,
    })
}

/// Every cached step, the most recently used first.
pub fn list(cache: &Path) -> Result<Vec<StepSummary>> {
    let mut all = listing(&catalogue(cache)?);
    all.sort_by(|a, b| {
        b.last_used
            .cmp(&a.last_used)
            .then_with(|| a.step.cmp(&b.step))
    });
    Ok(all)
}

/// The steps whose key or artefact's hash starts with `name`, whose asset is `name` or a part of it,
/// or whose source file is at the path `name`.
pub fn show(cache: &Path, name: &str) -> Result<Vec<StepDetails>> {
    let catalogue = catalogue(cache)?;
    let hash_prefix = name.to_ascii_lowercase();
    let mut wanted_file = WantedFile::new(name)?;
    let mut users_by_step = HashMap::<Digest, Vec<StepUser>>::new();
    let mut named_steps = HashSet::new();
    for build in &catalogue.builds {
        for used in &build.used {
            let user = StepUser {
                output: build.output.clone(),
                step: used.name().into(),
                live: build.live_objects.is_some(),
            };
            users_by_step.entry(used.key().0).or_default().push(user);
            if used.assets.iter().any(|asset| is_part_of(asset, name))
                || wanted_file.is_named_by(&used.label, build.folder.as_deref())
            {
                named_steps.insert(used.key().0);
            }
        }
    }
    let readers_by_content = readers_by_content(&catalogue);
    let matches_hash =
        |hash: &str| hash_prefix.len() >= MIN_HASH_DIGITS && hash.starts_with(&hash_prefix);

    let mut all = Vec::new();
    for ((entry, stored), listed) in steps(&catalogue).zip(listing(&catalogue)) {
        let object = listed.object.as_deref();
        let is_wanted = matches_hash(&listed.key)
            || object.is_some_and(matches_hash)
            || named_steps.contains(&entry.name);
        if !is_wanted {
            continue;
        }
        let readers = object.and_then(|object| readers_by_content.get(object));
        all.push(StepDetails {
            readers: readers.cloned().unwrap_or_default(),
            listed,
            derivation: stored.derivation.clone(),
            users: users_by_step.remove(&entry.name).unwrap_or_default(),
        });
    }
    ensure!(
        !all.is_empty(),
        "{}: no step has the key, hash, asset or file `{name}`; `cook cache ls` lists them",
        cache.display()
    );
    Ok(all)
}

/// For each content hash, the keys of the steps that have it as an input.
fn readers_by_content(catalogue: &Catalogue) -> HashMap<&str, Vec<String>> {
    let mut readers = HashMap::<&str, Vec<String>>::new();
    for (entry, stored) in steps(catalogue) {
        for input in &stored.derivation.inputs {
            if let Some(content) = &input.content {
                readers
                    .entry(content)
                    .or_default()
                    .push(entry.name.to_string());
            }
        }
    }
    readers
}

impl fmt::Display for CacheStats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} in all", HumanBytes(self.bytes))?;
        let mut row = |name: &str, totals: Totals| {
            let size = HumanBytes(totals.bytes).to_string();
            writeln!(f, "{:>9} {name:<22} {size:>11}", totals.count)
        };
        row("objects", self.objects)?;
        row("results", self.results)?;
        row("journals", self.journals)?;
        row("live files", self.live)?;
        for (recipe, &totals) in &self.recipes {
            row(&format!("{} steps", printable(recipe)), totals)?;
        }
        Ok(())
    }
}

impl fmt::Display for StepSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let age = SystemTime::now()
            .duration_since(UNIX_EPOCH + Duration::from_secs(self.last_used))
            .unwrap_or_default();
        let size = HumanBytes(self.bytes).to_string();
        let age = format!("{:#} ago", HumanDuration(age));
        let line = format!(
            "{} {:<15} {size:>11} {age:>8}  {}",
            &self.key[..SHORT_HASH_DIGITS],
            self.recipe,
            self.step.as_deref().unwrap_or("-")
        );
        writeln!(f, "{}", printable(&line))
    }
}

impl fmt::Display for StepDetails {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Derivation {
            recipe,
            version,
            tools,
            parameters,
            inputs,
        } = &self.derivation;
        let mut row = |name: &str, value: &str| writeln!(f, "{name:<9} {}", printable(value));
        row("key", &self.listed.key)?;
        row("recipe", &format!("{recipe} {version} ({tools})"))?;
        row("settings", parameters)?;
        for input in inputs {
            let content = input.content.as_deref().unwrap_or("absent");
            row("input", &format!("{}: {content}", input.name))?;
        }
        if let Some(object) = &self.listed.object {
            row("artefact", object)?;
        }
        let size = HumanBytes(self.listed.bytes);
        row("cost", &format!("{size}, {:.2} s", self.listed.seconds))?;
        for user in &self.users {
            let live = if user.live { " (live)" } else { "" };
            row(
                "used by",
                &format!("{}{live}, as {}", user.output, user.step),
            )?;
        }
        for key in &self.readers {
            row("read by", key)?;
        }
        writeln!(f)
    }
}
