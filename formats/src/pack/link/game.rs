//! Links an instance's game data: entities, constraints, scripts, sounds, fonts and interface.
//!
//! `mod.rs` defines the linker's terms.

use super::entries::LinkedGroup;
use super::joints::scoped_constraint;
use super::linker::{Instance, Job, Linker};
use super::{overrides, scopes};
use crate::game::{Entity, Game};
use crate::pack::asset::{AssetEntry, AssetId, AssetKind, RawFile};
use crate::{FileError, FormatError};

impl Linker<'_> {
    fn game_mut(&mut self) -> &mut Game {
        self.imports.manifest.scene.game.get_or_insert_default()
    }

    /// Adds the entities of the job's group, whose nodes are `linked`. The job for group 0 also
    /// adds the game data that belongs to the whole instance. Fails if an override sets the text of
    /// an entry that has no label.
    pub(super) fn add_game(&mut self, job: &Job, linked: &LinkedGroup) -> Result<(), FileError> {
        let instance = &job.instance;
        let template = &instance.template;
        let group = &template.groups.list[job.group];
        let game = template.prefab.scene.game.as_deref();
        for &entry in &group.nodes {
            let has_label = || {
                game.and_then(|game| game.entity(entry)?.label.as_ref())
                    .is_some()
            };
            for change in instance.overrides.direct(entry) {
                if change.text.is_some() && !has_label() {
                    let why = format!("in an override, `{}` has no label", change.path);
                    return Err(template.error(&self.imports, why));
                }
            }
        }
        let Some(game) = game else {
            return Ok(());
        };
        // Group 0 is linked exactly once for each instance, and before its other groups.
        if job.group == 0 {
            self.add_named_assets(instance, &template.prefab.sounds, AssetKind::Sound)?;
            self.add_named_assets(instance, &template.prefab.fonts, AssetKind::Font)?;
            self.merge_globals(instance, game);
            self.add_scripts(instance, game)?;
            let to_world = self.state(instance.parent).to_world;
            for constraint in &game.constraints {
                let constraint = match instance.parent {
                    Some(_) => scoped_constraint(constraint, &instance.scope, &to_world),
                    None => constraint.clone(),
                };
                self.game_mut().constraints.push(constraint);
            }
        }
        for &index in &group.entities {
            self.add_entity(job, &game.entities[index], linked)?;
        }
        Ok(())
    }

    /// Lists a scene's sounds or fonts, which the game finds by name. `named` holds the name and
    /// the use index of each.
    ///
    /// The first asset to ask for a name gets it, and different content gets a scoped name. For
    /// example, if the main scene has a sound `creak`, a different `creak` in the scene that is
    /// placed as `hall` is listed as `hall/creak`. An identical one is not listed again.
    fn add_named_assets(
        &mut self,
        instance: &Instance,
        named: &[(String, u32)],
        kind: AssetKind,
    ) -> Result<(), FileError> {
        let library = self.imports.library;
        for (name, use_index) in named {
            let asset = library.used_by(&instance.template.asset, *use_index, &[kind])?;
            if !self.named_assets.contains_key(&(kind, name.clone())) {
                self.list_as(&asset, name.clone());
            }
            // A script looks for a name in each enclosing scope before it tries the plain name, so
            // different content in any of those scopes would hide this asset.
            let is_other_asset = |scope: &str| {
                let listed = self.named_assets.get(&(kind, format!("{scope}{name}")));
                listed.is_some_and(|&content| content != asset.artefact.hash)
            };
            if scopes::enclosing(&instance.scope).any(is_other_asset) {
                self.list_as(&asset, format!("{}{name}", instance.scope));
            }
        }
        Ok(())
    }

    fn list_as(&mut self, asset: &AssetEntry, name: String) {
        self.imports.push(asset, &name);
        let listed = self.named_assets.entry((asset.kind, name));
        listed.or_insert(asset.artefact.hash);
    }

    /// Merges a scene's wind, theme, interface and input bindings into the game. A placed scene
    /// adds them only once however often it is placed, and its theme and bindings never replace
    /// those that are already set. A scene that is an input does replace them, and only an input
    /// sets the game's name.
    fn merge_globals(&mut self, instance: &Instance, game: &Game) {
        let file = unscaled_name(instance.template.asset.name);
        let is_new = self.merged_games.insert(AssetId::of(file));
        let is_placed = instance.parent.is_some();
        if is_placed && !is_new {
            return;
        }
        let merged = self.game_mut();
        merged.wind = merged.wind.max(game.wind);
        if is_new {
            merged.elements.extend(game.elements.iter().cloned());
        }
        if is_placed {
            merged.theme = merged.theme.inheriting(&game.theme);
            for (name, bindings) in &game.actions {
                merged
                    .actions
                    .entry(name.clone())
                    .or_insert_with(|| bindings.clone());
            }
        } else {
            merged.theme = game.theme.inheriting(&merged.theme);
            merged.actions.extend(game.actions.clone());
            if !game.name.is_empty() {
                merged.name.clone_from(&game.name);
            }
        }
    }

    /// Each instance runs its own copy of a script, with its own state.
    fn add_scripts(&mut self, instance: &Instance, game: &Game) -> Result<(), FileError> {
        let library = self.imports.library;
        let template = &instance.template;
        for (script, &use_index) in game.scripts.iter().zip(&template.prefab.scripts) {
            let asset = library.used_by(&template.asset, use_index, &[AssetKind::Script])?;
            let (bytes, _) = library.read(&asset, RawFile::read)?;
            let mut script = script.clone();
            script.text = String::from_utf8(bytes).map_err(|_| {
                let why = format!("the script `{}` is not UTF-8", asset.name);
                library.error_in(&asset, FormatError::Damaged(why))
            })?;
            script.scope.clone_from(&instance.scope);
            script.name.insert_str(0, &instance.scope);
            for former_name in &mut script.former_names {
                former_name.insert_str(0, &instance.scope);
            }
            self.game_mut().scripts.push(script);
        }
        Ok(())
    }

    /// Adds a copy of `stored` at each target of its entry, unless an override hides the entry.
    fn add_entity(
        &mut self,
        job: &Job,
        stored: &Entity,
        linked: &LinkedGroup,
    ) -> Result<(), FileError> {
        let instance = &job.instance;
        let entry = linked.entry(stored.node);
        if self.states[entry.node as usize].is_hidden {
            return Ok(());
        }
        let node = &self.nodes()[entry.node as usize];
        if stored.controller.is_some() && self.states[entry.node as usize].has_moving_parent {
            let why = format!(
                "the controller `{}` cannot have a dynamic body, a character or a `path` among its parents",
                node.name
            );
            return Err(instance.template.error(&self.imports, why));
        }

        let mut entity = stored.clone();
        let scope = &instance.scope;
        // `prefab` is the name of the entity's pool, which is that of the entry's node. It
        // therefore takes the job's prefix as the node does. The names that the entity refers to
        // take the instance's scope instead. The two differ only below a spare.
        if let Some(pool) = &mut entity.prefab {
            pool.insert_str(0, &job.prefix);
        }
        if let Some(audio) = &mut entity.audio {
            self.prefer_scoped(&mut audio.sound, scope, AssetKind::Sound);
        }
        if let Some(label) = &mut entity.label {
            let changes = instance.overrides.direct(stored.node);
            if let Some(text) = overrides::last(changes, |change| change.text.clone()) {
                label.text = text;
            }
            if let Some(font) = &mut label.font {
                self.prefer_scoped(font, scope, AssetKind::Font);
            }
        }
        // A camera rig names the nodes that it follows and aims at, and its rail is given in the
        // space of its scene.
        if let Some(rig) = &mut entity.rig
            && let Some(parent) = instance.parent
        {
            for name in [&mut rig.anchor, &mut rig.aim].into_iter().flatten() {
                name.insert_str(0, scope);
            }
            for point in &mut rig.rail {
                *point = self.states[parent as usize]
                    .to_world
                    .transform_point3(*point);
            }
        }
        // If the entry has copies, each gets the entity, and their parent `entry.node` does not.
        for node in entry.targets.clone() {
            self.game_mut().entities.push(Entity {
                node,
                ..entity.clone()
            });
        }
        Ok(())
    }

    /// Sorts the entities by node, as `Game::entity` requires. Then drops the constraints on hidden
    /// bodies, and attaches to the world those whose `to` has no body.
    pub(super) fn finish_game(&mut self) {
        if let Some(game) = &mut self.imports.manifest.scene.game {
            game.entities.sort_by_key(|entity| entity.node);
        }
        self.mend_joints();
    }

    /// Puts `scope` before `name` if `add_named_assets` has listed an asset under that longer name.
    fn prefer_scoped(&self, name: &mut String, scope: &str, kind: AssetKind) {
        let key = (kind, format!("{scope}{name}"));
        if self.named_assets.contains_key(&key) {
            *name = key.1;
        }
    }
}

/// The name of a scene, without the `?scale=` qualifier that says which scale its bodies are cooked
/// for.
fn unscaled_name(scene: &str) -> &str {
    scene.rsplit_once("?scale=").map_or(scene, |(file, _)| file)
}
