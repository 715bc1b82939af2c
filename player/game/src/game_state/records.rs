//! How entities are written to a saved game and restored from one.

use std::collections::BTreeMap;

use cookhouse_formats::scene::Motion;
use cookhouse_world::{NodeId, World};

use super::GameState;
use crate::entities::{EntityRecord, MAX_VOLUME};
use crate::error::PhysicsError;

impl GameState {
    pub(super) fn entity_record(
        &self,
        node: NodeId,
        world: &World,
    ) -> Result<EntityRecord, PhysicsError> {
        let entity = &self.entities[&node];
        let body = match self.physics.links.get(&node) {
            Some(_) => Some(self.physics.body_state(node)?),
            None => None,
        };
        let mut occupants = Vec::new();
        if let Some(trigger) = &entity.trigger {
            occupants.extend(
                trigger
                    .occupants
                    .iter()
                    .map(|&occupant| self.names.of(occupant).to_owned()),
            );
        }
        Ok(EntityRecord {
            transform: world.node(node).transform,
            prefab: entity.prefab.clone(),
            absent: entity.is_absent,
            hidden: entity.is_hidden,
            body,
            controller: self
                .physics
                .controllers
                .get(&node)
                .map(|controller| controller.state.clone()),
            animator: world.save_animation_state(node),
            audio: entity
                .audio
                .as_ref()
                .map(|emitter| (emitter.source.playing, emitter.source.volume)),
            label: entity.label.as_ref().map(|label| label.text.clone()),
            trigger: occupants,
        })
    }

    /// Sets an entity from a record. Its body must be out of the simulation. A component that the
    /// record lacks stays as it is.
    pub(super) fn apply_record(&mut self, node: NodeId, record: &EntityRecord, world: &mut World) {
        let entity = self.entities.entry(node).or_default();
        entity.is_absent = record.absent;
        entity.is_hidden = record.hidden;
        world.set_hidden(node, record.absent || record.hidden);
        if record.transform.affine().is_finite() && world.node(node).transform != record.transform {
            world.set_transform(node, record.transform);
        }
        if let Some(link) = self.physics.links.get_mut(&node) {
            link.state = record
                .body
                .unwrap_or_else(|| link.resting_at(&world.to_world(node)));
            link.is_absent = record.absent;
        }
        if let Some(controller) = self.physics.controllers.get_mut(&node) {
            controller.state = record.controller.clone().unwrap_or_default();
        }
        world.restore_animation_state(node, record.animator.as_ref());
        if let Some(emitter) = &mut entity.audio
            && let Some((playing, volume)) = record.audio
        {
            emitter.source.playing = playing;
            emitter.source.volume = volume.clamp(0.0, MAX_VOLUME);
        }
        if let Some(label) = &mut entity.label
            && let Some(text) = &record.label
        {
            label.text.clone_from(text);
        }
        if let Some(trigger) = &mut entity.trigger {
            trigger.occupants = record
                .trigger
                .iter()
                .filter_map(|name| self.names.get(name))
                .collect();
        }
    }

    /// The record of every entity by name, except for pooled copies that have not been spawned and
    /// for what lies below them. It includes what has changed in the cells that are not loaded.
    pub(crate) fn records(
        &self,
        world: &World,
    ) -> Result<BTreeMap<String, EntityRecord>, PhysicsError> {
        let mut records = self.dormant.clone();
        let is_unspawned = |node: NodeId| {
            let entity = self.entities.get(&node);
            entity.is_some_and(|entity| entity.is_absent && entity.prefab.is_some())
        };
        for &node in self.entities.keys() {
            if !world.self_and_ancestors(node).any(is_unspawned) {
                records.insert(
                    self.names.of(node).to_owned(),
                    self.entity_record(node, world)?,
                );
            }
        }
        Ok(records)
    }

    /// Finds a node for each record: the node with the record's name, or else any unused pooled
    /// copy of its prefab. Also returns the names of the records that match no node.
    fn match_records<'a>(
        &self,
        records: &'a BTreeMap<String, EntityRecord>,
    ) -> (BTreeMap<NodeId, &'a EntityRecord>, Vec<String>) {
        let prefab_of = |node: NodeId| self.entities.get(&node)?.prefab.as_ref();
        let mut matched = BTreeMap::new();
        let mut unmatched = Vec::new();
        for (name, record) in records {
            match self.names.get(name) {
                Some(node) if prefab_of(node) == record.prefab.as_ref() => {
                    _ = matched.insert(node, record)
                }
                _ => unmatched.push((name, record)),
            }
        }
        let mut missing_entities = Vec::new();
        for (name, record) in unmatched {
            let pool = record.prefab.as_ref().and_then(|pool| self.pools.get(pool));
            let mut spares = pool.into_iter().flatten();
            match spares.find(|spare| !matched.contains_key(spare)) {
                Some(&node) => _ = matched.insert(node, record),
                None => missing_entities.push(name.clone()),
            }
        }
        (matched, missing_entities)
    }

    /// Sets every entity from its record, or else to its initial state. The bodies must be out of
    /// the simulation. Returns the names of the records that fit no node.
    pub(crate) fn restore_entities(
        &mut self,
        records: &BTreeMap<String, EntityRecord>,
        world: &mut World,
    ) -> Result<Vec<String>, PhysicsError> {
        let (matched, mut missing_entities) = self.match_records(records);
        for name in missing_entities.extract_if(.., |name| world.is_in_cell(name)) {
            let record = records[&name].clone();
            self.dormant.insert(name, record);
        }
        for &node in matched.keys() {
            self.ensure_entity(node, world)?;
        }
        for node in self.entities.keys().copied().collect::<Vec<_>>() {
            let initial = self.entities[&node]
                .initial
                .clone()
                .expect("each is tracked");
            self.apply_record(node, matched.get(&node).copied().unwrap_or(&initial), world);
        }
        self.entities
            .retain(|node, _| matched.contains_key(node) || self.declared.contains(node));
        for (node, _) in world.nodes() {
            self.inherit_absence(node, world);
        }
        self.destroyed.clear();
        for &node in matched.keys() {
            self.note_if_destroyed(node, world);
        }
        for (node, link) in &mut self.physics.links {
            link.is_absent = self.out_of_game[node.index() as usize];
            if link.motion == Motion::Static {
                link.state = link.resting_at(&world.to_world(link.node));
            }
        }
        self.physics.move_joint_anchors(world)?;
        Ok(missing_entities)
    }
}
