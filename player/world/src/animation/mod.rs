//! Plays clips and moves characters. `docs/animation.md` says what each stage does.

mod actor;
mod cast;
mod controls;
mod feet;
mod footing;
mod machine;
mod memory;
mod playback;
mod posed;
mod preview;
mod route;
mod springs;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::animation::{Clip, Deformable, JointBoxes, Local, Posture};
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{AnimationSettings, PlayerSettings};

use self::actor::{Actor, Part, Scene};
use self::cast::{Cast, Repertoire};
pub use self::controls::{AnimationEvent, ClipList, Fall};
use self::footing::Floor;
pub use self::footing::{Foothold, Footing};
pub use self::memory::CharacterMemory;
use self::playback::Clock;
pub use self::posed::Posed;
use self::springs::Air;
use crate::{NodeId, World};

/// One placement of a model that has a skeleton.
struct Placed {
    /// The node of its first bone.
    first: u32,
    repertoire: Arc<Repertoire>,
    actor: Option<(Part, Actor)>,
    /// The clock of the clip that the settings pick.
    preview: Option<Clock>,
    /// The pose that its nodes were last given, unless that is the one that it was saved in.
    shown: Option<Posture>,
}

#[derive(Default)]
pub(crate) struct Animation {
    meshes: Arc<[Deformable]>,
    boxes: Vec<JointBoxes>,
    players: Vec<Placed>,
    /// The place among those of each character.
    characters: BTreeMap<NodeId, usize>,
    /// By instance.
    posed: BTreeMap<u32, Posed>,
    events: Vec<AnimationEvent>,
    /// The settings that the poses were made under.
    under: Option<AnimationSettings>,
}

impl World {
    /// Reads the clips and the deforming meshes of the pack that the scene is from. Without them, every model keeps
    /// the pose that it was saved in.
    pub fn with_animation(mut self, pack: &Pack) -> Result<Self, FileError> {
        let meshes: Arc<[_]> = pack.deformables()?.into();
        let mut all = Animation {
            boxes: meshes.iter().map(JointBoxes::of).collect(),
            meshes,
            ..Animation::default()
        };
        let mut repertoires = BTreeMap::<_, Arc<Repertoire>>::new();
        let mut casts = BTreeMap::new();
        for (rig, skeleton) in self
            .scene
            .rigs
            .iter()
            .filter_map(|rig| Some((rig, rig.skeleton?)))
        {
            let key = (skeleton, rig.clips.start, rig.clips.end);
            if let Entry::Vacant(entry) = repertoires.entry(key) {
                let skeleton = self.scene.skeletons[skeleton as usize].clone();
                let names = rig
                    .clips
                    .clone()
                    .map(|clip| pack.manifest().clips[clip as usize].name.clone())
                    .collect();
                let clips = rig
                    .clips
                    .clone()
                    .map(|clip| pack.clip(clip).map(Arc::<Clip>::new))
                    .collect::<Result<_, _>>()?;
                entry.insert(Arc::new(Repertoire {
                    rest: skeleton.rest(),
                    skeleton,
                    names,
                    clips,
                }));
            }
            let repertoire = repertoires[&key].clone();
            let actor = rig.character.as_deref().map(|character| {
                let animator = &self.scene.animators[character.animator as usize];
                let has_route = !character.route.is_empty();
                let bind = || Arc::new(Cast::new(repertoire.clone(), animator, has_route));
                let cast = casts
                    .entry((key, character.animator, has_route))
                    .or_insert_with(bind);
                all.characters
                    .insert(NodeId(character.node), all.players.len());
                let part = Part {
                    cast: cast.clone(),
                    character: character.clone(),
                };
                let actor = Actor::new(&part, 0, &self.to_world(NodeId(character.node)));
                (part, actor)
            });
            all.players.push(Placed {
                first: rig.nodes.start,
                repertoire,
                actor,
                preview: None,
                shown: None,
            });
        }
        self.animation = all;
        Ok(self)
    }

    /// The pack's meshes that deform.
    pub fn deformables(&self) -> &Arc<[Deformable]> {
        &self.animation.meshes
    }

    fn placed_as(&self, placed: &Placed) -> &str {
        self.node(NodeId(placed.first))
            .parent
            .map_or("", |parent| &self.node(NodeId(parent)).name)
    }

    /// Lets time pass for characters, and poses them and any model whose clip the settings pick. Call it after the
    /// physics, which is their `footing`; without one they find only the terrain. With no seconds it only follows
    /// a change in the settings.
    pub fn animate(
        &mut self,
        seconds: f64,
        settings: &PlayerSettings,
        footing: Option<&dyn Footing>,
    ) {
        if seconds <= 0.0 && self.animation.under.as_ref() == Some(&settings.animation) {
            return;
        }
        let picked = &settings.animation;
        let seconds = seconds.max(0.0) * f64::from(picked.rate);
        let air = Air {
            wind: self.climate.outdoors(settings).wind.as_dvec3(),
            gravity: settings.physics.gravity.into(),
        };
        let mut players = std::mem::take(&mut self.animation.players);
        let mut events = Vec::new();
        for placed in &mut players {
            let is_picked = !picked.clip.is_empty()
                && (picked.model.is_empty() || picked.model == self.placed_as(placed));
            let previewed = is_picked.then(|| {
                preview::preview(&placed.repertoire, picked, &mut placed.preview, seconds)
            });
            let (posture, moved) = match (previewed.flatten(), &mut placed.actor) {
                // One that is hidden waits, unless a controller walks it.
                (None, Some((part, actor)))
                    if self.is_hidden(NodeId(part.character.node)) && !actor.inputs.is_carried =>
                {
                    continue;
                }
                (None, Some(actor)) => self.act(actor, (seconds, air, footing), &mut events),
                (posture, _) => (posture, None),
            };
            if posture != placed.shown || moved.is_some() {
                self.set_posture(
                    placed.first,
                    posture.as_ref().unwrap_or(&placed.repertoire.rest),
                    moved,
                );
                placed.shown = posture;
            }
        }
        self.animation.players = players;
        self.animation.events = events;
        self.animation.under = Some(picked.clone());
    }

    /// Returns the pose, and the character's node with its new transform if it has moved.
    fn act(
        &self,
        (part, actor): &mut (Part, Actor),
        (seconds, air, footing): (f64, Air, Option<&dyn Footing>),
        events: &mut Vec<AnimationEvent>,
    ) -> (Option<Posture>, Option<(NodeId, Local)>) {
        let node = NodeId(part.character.node);
        let place = Local::from(self.node(node).transform);
        let floor = Floor {
            footing,
            terrain: self.surface.as_deref(),
            own: node,
        };
        let mut scene = Scene {
            part,
            above: self.parent_to_world(node),
            place,
            floor,
            air,
        };
        let mut names = Vec::new();
        let posture = actor.act(&mut scene, seconds, &mut names);
        events.extend(names.into_iter().map(|name| AnimationEvent { node, name }));
        (
            Some(posture),
            (scene.place != place).then_some((node, scene.place)),
        )
    }

    fn set_posture(&mut self, first: u32, posture: &Posture, moved: Option<(NodeId, Local)>) {
        self.first_bounds();
        for node in
            (first..first + posture.locals.len() as u32).chain(moved.map(|(node, _)| node.0))
        {
            self.note_start(NodeId(node));
        }
        let mut tops = Vec::new();
        let nodes = (first..).zip(&mut self.scene.nodes[first as usize..]);
        for ((id, node), (local, weights)) in nodes.zip(posture.locals.iter().zip(&posture.weights))
        {
            node.transform = (*local).into();
            if let Some(deform) = node.mesh.as_mut().and_then(|used| used.deform.as_mut()) {
                deform.weights.clone_from(weights);
            }
            tops.extend(
                node.parent
                    .is_none_or(|parent| parent < first)
                    .then_some(NodeId(id)),
            );
        }
        if let Some((node, place)) = moved {
            (self.scene.nodes[node.0 as usize].transform, tops) = (place.into(), vec![node]);
        }
        self.spread(tops, Some(first..first + posture.locals.len() as u32));
    }
}
