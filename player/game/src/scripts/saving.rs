//! How the scripts' states are written to a saved game and restored from one.

use std::collections::{BTreeSet, HashSet};

use cookhouse_world::SavedSpawns;

use super::Scripts;
use super::script::{ScriptKey, ScriptSnapshot, ScriptState, section_name};
use crate::saves::Sections;

/// Returns each script's section. A script that does not compile writes none, so that its previously
/// saved state is kept.
pub(crate) fn sections(snapshots: &[ScriptSnapshot]) -> Result<Sections, String> {
    let mut sections = Sections::new();
    for snapshot in snapshots.iter().filter(|snapshot| snapshot.is_saved) {
        let section = snapshot
            .save()
            .map_err(|error| format!("{}: {error}", snapshot.name))?;
        sections.insert(section_name(&snapshot.name), section);
    }
    Ok(sections)
}

/// Removes the sections of the spawned instances' scripts from `sections`, and returns them. They can
/// be read only once the instances exist.
pub(crate) fn take_spawned_sections(sections: &mut Sections, spawns: &SavedSpawns) -> Sections {
    let instances = spawns.instances.iter();
    let scopes: HashSet<String> = instances.map(|record| section_name(&record.name)).collect();
    let is_spawned = |name: &String| {
        name.split_once('/')
            .is_some_and(|(scope, _)| scopes.contains(scope))
    };
    sections
        .extract_if(.., |name, _| is_spawned(name))
        .collect()
}

impl Scripts {
    pub(crate) fn snapshots(&self) -> Vec<ScriptSnapshot> {
        let scripts = self.scripts.iter();
        scripts
            .map(|(&key, script)| script.snapshot(key, script.runtime.clone()))
            .collect()
    }

    pub(crate) fn restore(&mut self, snapshots: Vec<ScriptSnapshot>) {
        for snapshot in snapshots {
            self.script_mut(snapshot.key).runtime = snapshot.runtime;
        }
    }

    /// Removes the sections of the main scene's scripts from `sections`, and loads them.
    pub(crate) fn read_main(
        &mut self,
        sections: &mut Sections,
    ) -> Result<Vec<ScriptSnapshot>, String> {
        let keys = self.keys_where(|(root, _)| root.is_none());
        self.read(keys, sections).into_iter().collect()
    }

    /// Restores the spawned instances' scripts. One whose section cannot be loaded starts again.
    pub(crate) fn restore_spawned(&mut self, mut sections: Sections) {
        let keys = self.keys_where(|(root, _)| root.is_some());
        self.restore_leniently(keys, &mut sections);
    }

    /// Takes over the states of the scripts from before a hot reload, by their names. One whose state
    /// cannot be taken over starts again.
    pub(crate) fn take_over(&mut self, old: &Self) {
        let mut sections = Sections::new();
        for snapshot in old.snapshots() {
            match self::sections(&[snapshot]) {
                Ok(section) => sections.extend(section),
                Err(error) => self
                    .faults
                    .push(format!("{error}, so the script starts again")),
            }
        }
        self.restore_leniently(self.keys_where(|_| true), &mut sections);
    }

    fn keys_where(&self, is_wanted: impl Fn(&ScriptKey) -> bool) -> Vec<ScriptKey> {
        self.scripts.keys().copied().filter(is_wanted).collect()
    }

    fn restore_leniently(&mut self, keys: Vec<ScriptKey>, sections: &mut Sections) {
        for (&key, loaded) in keys.iter().zip(self.read(keys.clone(), sections)) {
            self.script_mut(key).runtime = match loaded {
                Ok(snapshot) => snapshot.runtime,
                Err(error) => {
                    self.faults
                        .push(format!("{error}, so the script starts again"));
                    ScriptState::default()
                }
            };
        }
    }

    /// Removes these scripts' sections from `sections` and loads them, calling `migrate` for each
    /// version by which a section is out of date. A script that has no section takes that of a former
    /// name, unless another script has that name now.
    fn read(
        &mut self,
        keys: Vec<ScriptKey>,
        sections: &mut Sections,
    ) -> Vec<Result<ScriptSnapshot, String>> {
        let Some(sandbox) = &mut self.sandbox else {
            return Vec::new();
        };
        let names: BTreeSet<&String> = self.scripts.values().map(|script| &script.name).collect();
        let mut snapshots = Vec::new();
        for key in keys {
            let script = &self.scripts[&key];
            let name = section_name(&script.name);
            let mut section = None;
            if script.program.is_some() {
                let former_names = script.former_names.iter();
                let mut unclaimed = former_names.filter(|former| !names.contains(former));
                section = sections.remove(&name).or_else(|| {
                    unclaimed.find_map(|former| sections.remove(&section_name(former)))
                });
            }
            let runtime = match section {
                Some(section) => script.load(sandbox, section),
                None => Ok(ScriptState::default()),
            };
            snapshots.push(match runtime {
                Ok(runtime) => Ok(script.snapshot(key, runtime)),
                Err(error) => Err(format!("section `{name}`: {error}")),
            });
        }
        snapshots
    }
}
