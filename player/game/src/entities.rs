//! Entities: nodes by name, their components, and spawning.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cookhouse_formats::game::{Label, Source, unknown};
use cookhouse_formats::scene::{Motion, Transform};
use cookhouse_world::{CharacterMemory, NodeId, World};
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::bodies::BodyState;
use crate::stage::Stage;
use crate::walkers::Gait;
use crate::{PhysicsError, refused};

/// What the game keeps of a node, besides what the physics and the world do.
#[derive(Default)]
pub(crate) struct Entity {
    /// With the times that it has been started.
    pub(crate) audio: Option<(Source, u32)>,
    pub(crate) label: Option<Label>,
    /// Its sides, and what is in it.
    pub(crate) trigger: Option<(DVec3, BTreeSet<NodeId>)>,
    pub(crate) recipe: Option<String>,
    pub(crate) is_absent: bool,
    pub(crate) is_hidden: bool,
    /// As the scene has it; absent until the game begins.
    pristine: Option<Box<Record>>,
}

/// One entity in a saved game, component by component.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    transform: Transform,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    recipe: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    absent: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body: Option<BodyState>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    controller: Option<Gait>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    animator: Option<CharacterMemory>,
    /// Whether it plays, and its volume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    audio: Option<(bool, f32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    /// What is in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trigger: Vec<String>,
}

/// A name for every node. The second of a name is `NAME#2`, and so on; those without one count from `#1`.
pub(crate) struct Names {
    keys: Vec<String>,
    nodes: HashMap<String, NodeId>,
}

impl Names {
    pub(crate) fn new(world: &World) -> Self {
        let mut counts = HashMap::<&str, u32>::new();
        let mut names = Self {
            keys: Vec::new(),
            nodes: HashMap::new(),
        };
        for (id, node) in world.nodes() {
            let count = counts.entry(&node.name).or_default();
            let mut next = || {
                *count += 1;
                if *count == 1 && !node.name.is_empty() {
                    node.name.clone()
                } else {
                    format!("{}#{count}", node.name)
                }
            };
            let key = std::iter::repeat_with(&mut next)
                .find(|key| !names.nodes.contains_key(key))
                .expect("the numbers never end");
            names.nodes.insert(key.clone(), id);
            names.keys.push(key);
        }
        names
    }

    pub(crate) fn of(&self, node: NodeId) -> &str {
        &self.keys[node.index() as usize]
    }

    pub(crate) fn get(&self, name: &str) -> Option<NodeId> {
        self.nodes.get(name).copied()
    }

    pub(crate) fn find(&self, name: &str) -> Result<NodeId, String> {
        self.get(name).ok_or_else(|| {
            unknown(
                "entity",
                name,
                self.suggestions().iter().map(String::as_str),
            )
        })
    }

    /// Those among which an error looks for the nearest.
    pub(crate) fn suggestions(&self) -> &[String] {
        &self.keys[..self.keys.len().min(2000)]
    }
}

impl Stage {
    /// Makes entities of the nodes that have components, dynamic bodies or animators, and puts spares aside.
    pub(crate) fn gather(&mut self, world: &mut World) -> Result<(), PhysicsError> {
        for own in world.scene().game.iter().flat_map(|game| &game.entities) {
            let audio = own.audio.clone().map(|source| (source, 0));
            let trigger = own.trigger.map(|sides| (sides, BTreeSet::new()));
            let entity = Entity {
                audio,
                trigger,
                label: own.label.clone(),
                recipe: own.recipe.clone(),
                ..Entity::default()
            };
            self.entities
                .extend(world.node_at(own.node).map(|node| (node, entity)));
        }
        let moving = world
            .bodies()
            .filter(|(_, body)| body.motion == Motion::Dynamic)
            .map(|(node, _)| node)
            .chain(world.characters());
        for node in moving
            .chain(self.entities.keys().copied())
            .collect::<BTreeSet<_>>()
        {
            if self
                .entities
                .get(&node)
                .is_some_and(|entity| entity.recipe.is_some())
            {
                self.set_absent(node, true, world)?;
            }
            self.track(node, world)?;
        }
        Ok(())
    }

    /// A node's entity. One that had none is saved from now on.
    pub(crate) fn track(
        &mut self,
        node: NodeId,
        world: &World,
    ) -> Result<&mut Entity, PhysicsError> {
        if self.entities.entry(node).or_default().pristine.is_none() {
            let record = self.record(node, world)?;
            self.entities.entry(node).or_default().pristine = Some(record.into());
        }
        Ok(self.entities.entry(node).or_default())
    }

    /// Whether a node, or one above it, is absent.
    pub(crate) fn is_out_of_game(&self, node: NodeId, world: &World) -> bool {
        world.ancestry(node).any(|above| {
            self.entities
                .get(&above)
                .is_some_and(|entity| entity.is_absent)
        })
    }

    /// Takes a node out of the game with its components and the bodies below it, or brings it back.
    pub(crate) fn set_absent(
        &mut self,
        node: NodeId,
        is_absent: bool,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let entity = self.entities.entry(node).or_default();
        entity.is_absent = is_absent;
        world.set_hidden(node, is_absent || entity.is_hidden);
        for part in world.subtree(node) {
            if let Some(index) = self.physics.index_of(part) {
                self.physics
                    .set_absent(index, self.is_out_of_game(part, world))?;
            }
        }
        if is_absent && self.physics.walkers.contains_key(&node) {
            world.recall_character(node, None);
        }
        Ok(())
    }

    /// Puts a node somewhere else at once, with its body at rest or its controller. Those below it go along.
    pub(crate) fn teleport(
        &mut self,
        node: NodeId,
        to_world: DAffine3,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let local = world.parent_to_world(node).inverse() * to_world;
        if !local.is_finite() || !to_world.translation.as_vec3().is_finite() {
            return Err(refused("the place is not finite"));
        }
        self.track(node, world)?;
        let is_far = world
            .to_world(node)
            .translation
            .distance(to_world.translation)
            > JUMP;
        world.set_transform(node, Transform::Matrix(local));
        if is_far {
            world.snap(node);
            for rig in self
                .cameras
                .rigs
                .values_mut()
                .filter(|rig| rig.anchor == Some(node))
            {
                rig.state.pivot = None;
            }
        }
        self.physics.follow_static_nodes(world)?;
        for part in world.subtree(node) {
            self.physics.lift(part)?;
            let Some(index) = self.physics.index_of(part) else {
                continue;
            };
            if self.physics.links[index].motion == Motion::Dynamic {
                let mut state = self.physics.links[index].resting_at(&world.to_world(part));
                if part != node {
                    let before = self.physics.state(index)?;
                    state.velocity = before.velocity;
                    state.spin = before.spin;
                }
                self.physics.place(index, state)?;
            }
        }
        self.physics
            .walkers
            .entry(node)
            .and_modify(|walker| walker.gait.velocity = DVec3::ZERO);
        Ok(())
    }

    /// Brings a spare copy of a recipe into the game. Absent if none is left.
    pub(crate) fn spawn(
        &mut self,
        recipe: &str,
        place: DVec3,
        world: &mut World,
    ) -> Result<Option<NodeId>, PhysicsError> {
        let recipes = || {
            self.entities
                .iter()
                .filter_map(|(&node, entity)| Some((node, entity.recipe.as_deref()?, entity)))
        };
        if recipes().all(|own| own.1 != recipe) {
            return Err(refused(unknown(
                "model with `spares`",
                recipe,
                recipes().map(|own| own.1),
            )));
        }
        let Some((node, _, entity)) = recipes().find(|own| own.1 == recipe && own.2.is_absent)
        else {
            return Ok(None);
        };
        let pristine = entity.pristine.clone().expect("each spare has one");
        self.apply(node, &pristine, world);
        self.teleport(
            node,
            DAffine3 {
                translation: place,
                ..world.to_world(node)
            },
            world,
        )?;
        world.snap(node);
        self.set_absent(node, false, world).map(|()| Some(node))
    }

    fn record(&self, node: NodeId, world: &World) -> Result<Record, PhysicsError> {
        let entity = &self.entities[&node];
        Ok(Record {
            transform: world.node(node).transform,
            recipe: entity.recipe.clone(),
            absent: entity.is_absent,
            hidden: entity.is_hidden,
            body: self
                .physics
                .index_of(node)
                .map(|index| self.physics.state(index))
                .transpose()?,
            controller: self
                .physics
                .walkers
                .get(&node)
                .map(|walker| walker.gait.clone()),
            animator: world.character_memory(node),
            audio: entity
                .audio
                .as_ref()
                .map(|(source, _)| (source.playing, source.volume)),
            label: entity.label.as_ref().map(|label| label.text.clone()),
            trigger: entity
                .trigger
                .iter()
                .flat_map(|(_, within)| within)
                .map(|&node| self.names.of(node).to_owned())
                .collect(),
        })
    }

    /// Its body must be out of the simulation. A component that the record lacks stays as it is.
    fn apply(&mut self, node: NodeId, record: &Record, world: &mut World) {
        let entity = self.entities.entry(node).or_default();
        entity.is_absent = record.absent;
        entity.is_hidden = record.hidden;
        world.set_hidden(node, record.absent || record.hidden);
        if record.transform.affine().is_finite() && world.node(node).transform != record.transform {
            world.set_transform(node, record.transform);
        }
        if let Some(index) = self.physics.index_of(node) {
            let link = &mut self.physics.links[index];
            link.state = record
                .body
                .unwrap_or_else(|| link.resting_at(&world.to_world(node)));
            link.is_absent = record.absent;
        }
        self.physics
            .walkers
            .entry(node)
            .and_modify(|walker| walker.gait = record.controller.clone().unwrap_or_default());
        world.recall_character(node, record.animator.as_ref());
        if let Some(((source, _), (playing, volume))) = entity.audio.as_mut().zip(record.audio) {
            source.playing = playing;
            source.volume = volume.clamp(0.0, 10.0);
        }
        for (label, text) in entity.label.iter_mut().zip(&record.label) {
            label.text.clone_from(text);
        }
        if let Some((_, within)) = &mut entity.trigger {
            *within = record
                .trigger
                .iter()
                .filter_map(|name| self.names.get(name))
                .collect();
        }
    }

    /// Every entity by name, but for the spares that are not in the game.
    pub(crate) fn records(&self, world: &World) -> Result<BTreeMap<String, Record>, PhysicsError> {
        let kept = self
            .entities
            .iter()
            .filter(|(_, entity)| !entity.is_absent || entity.recipe.is_none());
        kept.map(|(&node, _)| Ok((self.names.of(node).to_owned(), self.record(node, world)?)))
            .collect()
    }

    /// Puts every entity as its record has it, or else as the scene does. The physics must be stopped. One that was
    /// spawned takes any spare of its recipe, if its own is gone. Returns the names of those that have no place.
    pub(crate) fn restore_entities(
        &mut self,
        records: &BTreeMap<String, Record>,
        world: &mut World,
    ) -> Result<Vec<String>, PhysicsError> {
        let own = |(name, record): (&String, &Record)| {
            self.names.get(name).filter(|node| {
                self.entities
                    .get(node)
                    .and_then(|entity| entity.recipe.as_ref())
                    == record.recipe.as_ref()
            })
        };
        let mut placed: BTreeMap<NodeId, &Record> = records
            .iter()
            .filter_map(|row| Some((own(row)?, row.1)))
            .collect();
        let mut lost = Vec::new();
        for (name, record) in records.iter().filter(|&row| own(row).is_none()) {
            let mut spares = self.entities.iter().filter(|(node, entity)| {
                entity.recipe.is_some()
                    && entity.recipe == record.recipe
                    && !placed.contains_key(node)
            });
            match spares.next() {
                Some((&node, _)) => _ = placed.insert(node, record),
                None => lost.push(name.clone()),
            }
        }
        for &node in placed.keys() {
            self.track(node, world).map(drop)?;
        }
        for node in self.entities.keys().copied().collect::<Vec<_>>() {
            let pristine = self.entities[&node]
                .pristine
                .clone()
                .expect("each is tracked");
            self.apply(node, placed.get(&node).copied().unwrap_or(&pristine), world);
        }
        self.entities
            .retain(|node, _| placed.contains_key(node) || self.declared.contains(node));
        for index in 0..self.physics.links.len() {
            let is_absent = self.is_out_of_game(self.physics.links[index].node, world);
            let link = &mut self.physics.links[index];
            link.is_absent = is_absent;
            if link.motion == Motion::Static {
                link.state = link.resting_at(&world.to_world(link.node));
            }
        }
        Ok(lost)
    }
}

/// A node that is put more than so many metres away is not drawn on its way there.
const JUMP: f64 = 1.0;
