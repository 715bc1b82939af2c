//! Links one group of a scene's entries: their nodes, their copies, and what they place.
//!
//! `mod.rs` defines the linker's terms. `groups.rs` says what a group is.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use glam::Vec3;

use super::groups::{Anchor, Group};
use super::linker::{Instance, Job, Linker};
use super::overrides::{self, EntryOverrides};
use super::particles::move_colliders;
use super::size::PLACEABLE;
use super::template::Template;
use crate::FileError;
use crate::pack::asset::{AssetId, AssetKind, Override, Placement};
use crate::scene::{Node, find_below};
use crate::text::unknown_name;

/// The nodes that one entry has become.
#[derive(Clone)]
pub(super) struct LinkedEntry {
    pub(super) node: u32,
    /// The nodes that get the entry's placements and its entity. They are its copies, which are
    /// children of `node`. If it has no copies, the range holds only `node`.
    pub(super) targets: Range<u32>,
}

/// The linked form of each entry of a job's group.
pub(super) struct LinkedGroup<'t> {
    template: &'t Template<'t>,
    group: usize,
    entries: Vec<LinkedEntry>,
}

impl LinkedGroup<'_> {
    /// Returns `None` if the entry is in another group.
    pub(super) fn get(&self, entry: u32) -> Option<&LinkedEntry> {
        let membership = self.template.groups.of_node[entry as usize];
        if membership.group != self.group {
            return None;
        }
        self.entries.get(membership.position)
    }

    pub(super) fn entry(&self, entry: u32) -> &LinkedEntry {
        self.get(entry).expect("the entry is in this group")
    }
}

/// One placement at one target of its entry.
pub(super) struct Site<'s> {
    /// The scene that has the placement.
    pub(super) scene: &'s Template<'s>,
    /// The placement's index in the scene.
    pub(super) index: usize,
    pub(super) placement: &'s Placement,
    pub(super) node: u32,
    /// The node that places the scene, unless the scene is an input.
    pub(super) instance_node: Option<u32>,
    /// Which of the entry's copies the node is, if it has any.
    pub(super) copy: Option<usize>,
    pub(super) tint: Vec3,
    pub(super) overrides: &'s [Override],
}

impl<'a> Linker<'a> {
    pub(super) fn link_group(&mut self, job: &Job<'a>) -> Result<(), FileError> {
        let template = &*job.instance.template;
        let group = &template.groups.list[job.group];
        let parent = self.parent_of_group(job, group)?;
        let mut linked = LinkedGroup {
            template,
            group: job.group,
            entries: Vec::with_capacity(group.nodes.len()),
        };
        for &entry in &group.nodes {
            let stored_parent = template.prefab.scene.nodes[entry as usize].parent;
            let linked_parent = stored_parent.and_then(|parent| linked.get(parent));
            let linked_entry = match linked_parent {
                Some(parent) => self.add_entry(job, entry, Some(parent.node), 1)?,
                None => self.add_entry(job, entry, parent, job.repeats)?,
            };
            linked.entries.push(linked_entry);
        }
        self.add_boxes_and_rigs(template, &linked);
        // Group 0 has the scene's roots, and an instance without a parent is an input.
        if job.group == 0 && job.instance.parent.is_none() {
            self.add_surroundings(template, &linked)?;
        }
        self.add_game(job, &linked)?;
        if job.group == 0 {
            self.list_spawnable(&job.instance);
        }

        // A child group may be attached to a node of a placed scene, which must be linked first.
        // Jobs run last in, first out, so the child groups are pushed before the scenes.
        self.queue_child_groups(job, &linked);
        let mut placed_scenes = self.add_placements(job, &linked)?;
        placed_scenes.reverse();
        self.jobs.append(&mut placed_scenes);
        Ok(())
    }

    /// Returns the linked node that becomes the parent of the group's top entries, or `None` if
    /// they are roots of the linked scene.
    fn parent_of_group(&mut self, job: &Job, group: &Group) -> Result<Option<u32>, FileError> {
        let Some(anchor) = job.anchor else {
            return Ok(None);
        };
        let Anchor::Within(_, path) = &group.anchor else {
            if job.group == 0 {
                self.begin_placed_nodes(anchor);
            }
            return Ok(Some(anchor));
        };
        // A hidden entry places nothing, so the path cannot be followed. The group hangs from the
        // entry instead, and is hidden with it.
        if self.states[anchor as usize].is_hidden {
            return Ok(Some(anchor));
        }
        let first = self.states[anchor as usize].first_placed;
        let first = first.unwrap_or(anchor + 1) as usize;
        if let Some(found) = find_below(self.nodes(), Some(anchor), first, path) {
            return Ok(Some(found as u32));
        }
        let names = self.nodes()[first..].iter().map(|node| node.name.as_str());
        let why = format!(
            "a `parent` lies within `{}`, but {}",
            self.nodes()[anchor as usize].name,
            unknown_name("node", path, names)
        );
        Err(job.instance.template.error(&self.imports, why))
    }

    /// Adds an entry's node and its copies. In a survey the node stands for `repeats` times as many
    /// nodes as its parent does.
    fn add_entry(
        &mut self,
        job: &Job,
        entry: u32,
        parent: Option<u32>,
        repeats: u64,
    ) -> Result<LinkedEntry, FileError> {
        let instance = &job.instance;
        let template = &instance.template;
        let mut node = template.prefab.scene.nodes[entry as usize].clone();
        node.parent = parent;
        if !node.name.is_empty() {
            node.name.insert_str(0, &job.prefix);
        }
        if let Some(interior) = &mut node.interior
            && let Some(building) = &mut interior.building
        {
            building.insert_str(0, &instance.scope);
        }
        if let Some(emitter) = &mut node.emitter
            && instance.parent.is_some()
        {
            move_colliders(emitter, &self.state(instance.parent).to_world);
        }
        let changes = instance.overrides.direct(entry);
        for change in changes {
            overrides::apply(change, &mut node)
                .map_err(|why| template.error(&self.imports, why))?;
        }
        let mut state = self.inherited_state(&node);
        // Only a survey links such an entry here. Once spawned, it has no parent.
        if template.prefab.spawnable.contains(&entry) {
            state.to_world = node.transform.affine();
            state.is_moving = false;
            state.has_moving_parent = false;
        }
        state.weight *= repeats;
        state.is_moving |= template.moving_nodes.contains(&entry);
        state.is_hidden |= overrides::last(changes, |change| change.hide) == Some(true);
        let node = self.push_node(node, state)?;
        let targets = self.add_copies(job, entry, node)?;
        Ok(LinkedEntry { node, targets })
    }

    /// Adds an entry's copies as children of its linked node `parent`, and returns its targets.
    fn add_copies(&mut self, job: &Job, entry: u32, parent: u32) -> Result<Range<u32>, FileError> {
        let template = &job.instance.template;
        let Some(copies) = template.prefab.copies_of(entry) else {
            return Ok(parent..parent + 1);
        };
        let game = template.prefab.scene.game.as_ref();
        let is_pool = game.is_some_and(|game| game.is_pool(entry));
        // Spares have names that the game may refer to, so even a survey has them all. Other copies
        // are reduced to the first, unless something names one of them.
        let mut table = copies.table.as_slice();
        let mut repeats = 1;
        let name = &template.prefab.scene.nodes[entry as usize].name;
        if self.is_survey && !is_pool && !self.addressed_entries.contains(name) {
            repeats = table.len() as u64;
            table = &table[..1];
        }
        for (number, copy) in (1..).zip(table) {
            let mut node = Node::new("", Some(parent), copy.transform());
            if is_pool {
                node.name = format!("{}.{number}", self.nodes()[parent as usize].name);
            }
            let mut state = self.inherited_state(&node);
            state.weight *= repeats;
            self.push_node(node, state)?;
        }
        Ok(parent + 1..self.states.len() as u32)
    }

    /// Adds the decals, probes and other boxes, and the skeletal rigs, whose entries are in this
    /// group and are not hidden.
    fn add_boxes_and_rigs(&mut self, template: &Template, linked: &LinkedGroup) {
        let scene = &template.prefab.scene;
        let states = &self.states;
        let shown_node = |entry: u32| {
            let node = linked.get(entry)?.node;
            (!states[node as usize].is_hidden).then_some(node)
        };
        let linked_scene = &mut self.imports.manifest.scene;
        linked_scene
            .boxes
            .append(&scene.boxes, shown_node, |&layer| layer);
        for rig in &scene.rigs {
            linked_scene.rigs.extend(rig.renumbered(shown_node));
        }
    }

    /// Pushes a job for each child group at each target of the entry that it is anchored to.
    fn queue_child_groups(&mut self, job: &Job<'a>, linked: &LinkedGroup) {
        let groups = &job.instance.template.groups.list;
        for &group in groups[job.group].children.iter().rev() {
            let (Anchor::Within(entry, _) | Anchor::Spares(entry)) = groups[group].anchor else {
                continue;
            };
            let entry = linked.entry(entry);
            for anchor in entry.targets.clone().rev() {
                let name = &self.nodes()[anchor as usize].name;
                // Among copies only spares have names, so only they start a new prefix.
                let prefix = if anchor == entry.node || name.is_empty() {
                    job.prefix.clone()
                } else {
                    format!("{name}/")
                };
                self.jobs.push(Job {
                    instance: job.instance.clone(),
                    group,
                    anchor: Some(anchor),
                    prefix,
                    repeats: 1,
                });
            }
        }
    }

    /// Adds the group's models, and returns a job for each scene that it places.
    fn add_placements(
        &mut self,
        job: &Job<'a>,
        linked: &LinkedGroup,
    ) -> Result<Vec<Job<'a>>, FileError> {
        let instance = &job.instance;
        let scene = &*instance.template;
        let placements = &scene.prefab.placements;
        let mut placed = PlacedScenes::default();
        let indices = &scene.groups.list[job.group].placements;
        for at_entry in indices.chunk_by(|&a, &b| placements[a].node == placements[b].node) {
            let entry = placements[at_entry[0]].node;
            let LinkedEntry { node, targets } = linked.entry(entry).clone();
            if self.states[node as usize].is_hidden {
                continue;
            }
            let copies = scene.prefab.copies_of(entry);
            let tint_override =
                overrides::last(instance.overrides.direct(entry), |change| change.tint);
            let mut templates = Vec::new();
            for &index in at_entry {
                let library = self.imports.library;
                let asset = library.used_by(&scene.asset, placements[index].asset, PLACEABLE)?;
                let changes = [
                    &placements[index].overrides,
                    instance.overrides.forwarded(entry),
                ]
                .concat();
                templates.push((self.template(asset)?, changes));
            }
            for (number, node) in targets.enumerate() {
                for (&index, (template, changes)) in at_entry.iter().zip(&templates) {
                    let placement = &placements[index];
                    let copy_tint = copies.map(|copies| copies.table[number].tint);
                    let tint = tint_override.or(copy_tint).or(placement.tint);
                    let site = Site {
                        scene,
                        index,
                        placement,
                        node,
                        instance_node: instance.parent,
                        copy: copies.map(|_| number),
                        tint: instance.tint * tint.map_or(Vec3::ONE, Vec3::from),
                        overrides: changes,
                    };
                    if template.asset.kind == AssetKind::Scene {
                        self.place_scene(job, &site, template, &mut placed)?;
                    } else {
                        self.place_model(&site, template)?;
                    }
                }
            }
        }
        Ok(placed.jobs)
    }

    /// Adds to `placed` the job that starts a new instance of `template` at `site`.
    fn place_scene(
        &mut self,
        job: &Job,
        site: &Site,
        template: &Rc<Template<'a>>,
        placed: &mut PlacedScenes<'a>,
    ) -> Result<(), FileError> {
        let entry = &site.scene.prefab.scene.nodes[site.placement.node as usize];
        // Nothing can refer to an unnamed placement, so a survey needs only one of those that are
        // alike. A moving placement is not like a still one, because its scene may not have bodies.
        let is_anonymous = entry.name.is_empty()
            && entry.parent.is_none()
            && site.copy.is_none()
            && site.overrides.is_empty();
        if self.is_survey && is_anonymous {
            let likeness = Likeness {
                scene: template.asset.id,
                is_moving: self.states[site.node as usize].is_moving,
            };
            if let Some(&first) = placed.anonymous.get(&likeness) {
                placed.jobs[first].repeats += 1;
                return Ok(());
            }
            placed.anonymous.insert(likeness, placed.jobs.len());
        }

        let overrides = EntryOverrides::new(template, site.overrides).map_err(|why| {
            site.scene
                .error(&self.imports, format!("in an override, {why}"))
        })?;
        let instance = Instance {
            template: template.clone(),
            parent: Some(site.node),
            scope: self.new_scope(job, site, template.asset.label),
            tint: site.tint,
            overrides,
        };
        placed.jobs.push(Job::start(instance, 1));
        Ok(())
    }

    /// Returns the scope of a placed scene, which is made from the entry's name. An unnamed entry
    /// uses `label`, the placed asset's label. If another entry has that name, the unnamed one gets
    /// a numbered scope such as `room#2/`, so that `room/` stays free.
    fn new_scope(&mut self, job: &Job, site: &Site, label: &str) -> String {
        if self.is_entry_prefab && site.node == 0 {
            return String::new();
        }
        let written = &site.scene.prefab.scene.nodes[site.placement.node as usize].name;
        let name = if written.is_empty() { label } else { written };
        let path = match site.copy {
            Some(copy) => format!("{}{name}.{}", job.prefix, copy + 1),
            None => format!("{}{name}", job.prefix),
        };
        if written.is_empty() && !site.scene.entries_named(label).is_empty() {
            self.scopes.next_numbered(&path)
        } else {
            self.scopes.next(&path)
        }
    }
}

/// What the unnamed placements that a survey links only once have in common.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    scene: AssetId,
    is_moving: bool,
}

/// The scenes that one group places.
#[derive(Default)]
struct PlacedScenes<'a> {
    jobs: Vec<Job<'a>>,
    /// In a survey, the job of the first unnamed placement of each [`Likeness`].
    anonymous: HashMap<Likeness, usize>,
}
