//! `cook cache stats`, `ls` and `show`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use cookhouse_cache::{Digest, Entry, Kind};
use cookhouse_formats::text::printable;
use indicatif::{HumanBytes, HumanDuration};
use serde::Serialize;

use super::catalogue::Catalogue;
use super::spelling::WantedFile;
use crate::Derivation;
use crate::records::Stored;

/// The digits of a hash that a listing prints.
const SHORT_HASH: usize = 12;

/// A number of things, and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// How many.
    pub count: usize,
    /// Their size.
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

/// What a cache holds.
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
    /// The files that live manifests need.
    pub live: Totals,
    /// The steps of each recipe, and the size of what they made.
    pub recipes: BTreeMap<String, Totals>,
}

/// One cached step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// In hexadecimal.
    pub key: String,
    /// Such as `mesh`.
    pub recipe: String,
    /// The hash of its artefact; an import has none.
    pub object: Option<String>,
    /// The size of its artefact, or of an import's result.
    pub bytes: u64,
    /// How long it took to cook.
    pub seconds: f32,
    /// Seconds since 1970.
    pub last_used: u64,
    /// What the latest build that used it called it.
    pub step: Option<String>,
}

/// A build that uses a step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Use {
    /// Its output.
    pub output: String,
    /// What it calls the step.
    pub step: String,
    /// Whether the output is a `.cooked` file that is still there.
    pub live: bool,
}

/// All that is known of one cached step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// As in a listing.
    #[serde(flatten)]
    pub listed: Listed,
    /// What it was made from.
    pub derivation: Derivation,
    /// The builds that use it.
    pub users: Vec<Use>,
    /// The keys of the steps that read its artefact.
    pub readers: Vec<String>,
}

fn catalogue(cache: &Path) -> Result<Catalogue> {
    Catalogue::of(&super::open(cache)?).with_context(|| cache.display().to_string())
}

fn steps(catalogue: &Catalogue) -> impl Iterator<Item = (&Entry, &Stored)> {
    catalogue
        .results
        .iter()
        .filter_map(|(entry, stored)| Some((entry, stored.as_ref()?)))
}

/// Each of [`steps`].
fn listing(catalogue: &Catalogue) -> Vec<Listed> {
    let times = catalogue.last_uses();
    let mut builds = catalogue.builds.iter().collect::<Vec<_>>();
    builds.sort_by_key(|build| build.entry.modified);
    let labels: HashMap<Digest, &String> = builds
        .iter()
        .flat_map(|build| &build.used)
        .map(|used| (used.key().0, &used.label))
        .collect();
    let listed = |(entry, stored): (&Entry, &Stored)| Listed {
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
        step: labels.get(&entry.name).map(|&label| label.clone()),
    };
    steps(catalogue).map(listed).collect()
}

/// Counts what a cache holds.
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
    let [objects, results] =
        [Kind::Object, Kind::Result].map(|kind| totals(&|entry| entry.kind == kind));
    let journals = totals(&|entry| matches!(entry.kind, Kind::Journal | Kind::Root));
    let live = totals(&|entry| live.contains(&(entry.kind, entry.name)));
    let recipes = sizes.into_iter();
    let recipes = recipes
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
pub fn list(cache: &Path) -> Result<Vec<Listed>> {
    let mut all = listing(&catalogue(cache)?);
    all.sort_by(|a, b| {
        b.last_used
            .cmp(&a.last_used)
            .then_with(|| a.step.cmp(&b.step))
    });
    Ok(all)
}

/// The steps whose key or artefact's hash starts with `name`, or whose file `name` leads to.
pub fn show(cache: &Path, name: &str) -> Result<Vec<Shown>> {
    let catalogue = catalogue(cache)?;
    let hash = name.to_ascii_lowercase();
    let mut users = HashMap::<_, Vec<_>>::new();
    let mut readers = HashMap::<_, Vec<_>>::new();
    let mut wanted = WantedFile::new(name)?;
    let mut of_file = HashSet::new();
    for (build, used) in catalogue
        .builds
        .iter()
        .flat_map(|build| build.used.iter().map(move |used| (build, used)))
    {
        let own = Use {
            output: build.output.clone(),
            step: used.label.clone(),
            live: build.live_objects.is_some(),
        };
        users.entry(used.key().0).or_default().push(own);
        if wanted.is_named_by(&used.label, build.folder.as_deref()) {
            of_file.insert(used.key().0);
        }
    }
    for (entry, stored) in steps(&catalogue) {
        for input in stored.derivation.inputs.iter() {
            readers
                .entry(&input.content)
                .or_default()
                .push(entry.name.to_string())
        }
    }
    let shown = |((entry, stored), listed): ((&Entry, &Stored), Listed)| {
        let users = users.remove(&entry.name).unwrap_or_default();
        let by_hash = hash.len() >= 4
            && [Some(&listed.key), listed.object.as_ref()]
                .iter()
                .flatten()
                .any(|own| own.starts_with(&hash));
        let readers = || {
            readers
                .get(&listed.object)
                .filter(|_| listed.object.is_some())
                .cloned()
                .unwrap_or_default()
        };
        (by_hash || of_file.contains(&entry.name))
            .then(readers)
            .map(|readers| Shown {
                listed,
                derivation: stored.derivation.clone(),
                users,
                readers,
            })
    };
    let all: Vec<_> = steps(&catalogue)
        .zip(listing(&catalogue))
        .filter_map(shown)
        .collect();
    ensure!(
        !all.is_empty(),
        "{}: no step has the key, hash or file `{name}`; `cook cache ls` lists them",
        cache.display()
    );
    Ok(all)
}

impl fmt::Display for CacheStats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} in all", HumanBytes(self.bytes))?;
        let files = [
            ("objects", self.objects),
            ("results", self.results),
            ("journals", self.journals),
            ("live files", self.live),
        ];
        let steps = self
            .recipes
            .iter()
            .map(|(recipe, totals)| (format!("{} steps", printable(recipe)), *totals));
        let mut rows = files
            .map(|(name, totals)| (name.to_owned(), totals))
            .into_iter()
            .chain(steps);
        rows.try_for_each(|(name, Totals { count, bytes })| {
            writeln!(
                f,
                "{count:>9} {name:<22} {:>11}",
                HumanBytes(bytes).to_string()
            )
        })
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let age = SystemTime::now()
            .duration_since(UNIX_EPOCH + Duration::from_secs(self.last_used))
            .unwrap_or_default();
        let size = HumanBytes(self.bytes).to_string();
        let age = format!("{:#} ago", HumanDuration(age));
        let line = format!(
            "{} {:<15} {size:>11} {age:>8}  {}",
            &self.key[..SHORT_HASH],
            self.recipe,
            self.step.as_deref().unwrap_or("-")
        );
        writeln!(f, "{}", printable(&line))
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            listed,
            derivation:
                Derivation {
                    recipe,
                    version,
                    tools,
                    parameters,
                    inputs,
                },
            users,
            readers,
        } = self;
        let mut rows = vec![
            ("key", listed.key.clone()),
            ("recipe", format!("{recipe} {version} ({tools})")),
            ("settings", parameters.clone()),
        ];
        rows.extend(inputs.iter().map(|input| {
            (
                "input",
                format!(
                    "{}: {}",
                    input.name,
                    input.content.as_deref().unwrap_or("absent")
                ),
            )
        }));
        rows.extend(listed.object.clone().map(|object| ("artefact", object)));
        rows.push((
            "cost",
            format!("{}, {:.2} s", HumanBytes(listed.bytes), listed.seconds),
        ));
        rows.extend(users.iter().map(|own| {
            (
                "used by",
                format!(
                    "{}{}, as {}",
                    own.output,
                    if own.live { " (live)" } else { "" },
                    own.step
                ),
            )
        }));
        rows.extend(readers.iter().map(|key| ("read by", key.clone())));
        for (name, value) in rows.iter() {
            writeln!(f, "{name:<9} {}", printable(value))?;
        }
        writeln!(f)
    }
}
