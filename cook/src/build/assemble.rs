//! Joins the cooked models and the scene files into one manifest. Its order follows the inputs,
//! never the order in which steps finished.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use cookhouse_bake::graph;
use cookhouse_cache::Key;
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Character, Rig};
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::pack::{ArtefactRef, Asset, Guess, Manifest};
use cookhouse_formats::scene::{
    Body, Channel, ClothWeights, Environment, LodRange, Material, MeshUse, Node, Occluder, Scene,
    Slot, Transform, world_transforms,
};
use cookhouse_formats::scene_file::{Placement, Reference, SceneFile};
use cookhouse_formats::settings::EmissionSettings;
use glam::{DAffine3, DVec3};

use super::bodies::Owner;
use super::cache::TieredCache;
use super::game::{GameJob, Medium};
use super::graph::{Cooked, CookedModel, Request};
use super::hiding::name_matches_node;
use super::plan::{ModelJob, Plan};
use super::texels::SmallMips;
use super::{capacity, constraints, coordinates, emission, glyphs};

/// A list of assets in which equal content appears once, under its first name.
#[derive(Default)]
struct Assets {
    list: Vec<Asset>,
    by_hash: HashMap<ContentHash, u32>,
}

impl Assets {
    fn add(&mut self, name: String, artefact: ArtefactRef) -> u32 {
        *self.by_hash.entry(artefact.hash).or_insert_with(|| {
            self.list.push(Asset { name, artefact });
            self.list.len() as u32 - 1
        })
    }
}

/// A model's nodes, renumbered to use the pack's assets.
#[derive(Default)]
struct Adopted {
    nodes: Vec<Node>,
    to_model: Vec<DAffine3>,
    /// Its clips among the pack's and its skeleton, if it has any or a skin.
    rig: Option<(Range<u32>, u32)>,
}

struct Assembler<'a> {
    cooked: &'a Cooked,
    manifest: Manifest,
    meshes: Assets,
    textures: Assets,
    deformables: Assets,
    shapes: Assets,
    /// The shapes of moving parts. Their names say whose parts they are, so they are shared only under the same name.
    part_shapes: HashMap<(String, ContentHash), u32>,
    /// The placements that have no body, as all that is solid in them is in moving parts.
    only_parts: Vec<u32>,
    /// The copies of materials under overlays and finishes, by the original and the lists that placements share.
    overlaid: HashMap<(u32, [usize; 2]), u32>,
    /// The nodes whose emission becomes lights.
    shining: Vec<(u32, &'a EmissionSettings)>,
    /// The clips of characters that borrow some, as in [`Cooked::borrowed`].
    repertoires: HashMap<(usize, u32, usize), Range<u32>>,
}

/// With warnings.
pub(super) fn assemble(
    plan: &Plan,
    cooked: &Cooked,
    cache: &TieredCache,
) -> Result<(Manifest, Vec<String>)> {
    let (manifest, meshes, textures, deformables, shapes, overlaid, shining, repertoires) =
        Default::default();
    let mut all = Assembler {
        cooked,
        manifest,
        meshes,
        textures,
        deformables,
        shapes,
        part_shapes: HashMap::new(),
        only_parts: Vec::new(),
        overlaid,
        shining,
        repertoires,
    };
    all.manifest.scene.ocean = plan.ocean().map(|entry| entry.ocean);
    let models: Vec<Adopted> = plan
        .models
        .iter()
        .enumerate()
        .map(|(at, job)| all.adopt(job, &cooked.models[&at]))
        .collect();
    for (scene, (job, map)) in plan.scenes.iter().zip(&cooked.environments).enumerate() {
        let first = all.append(&job.file.nodes, None).start;
        let to_world = world_transforms(&job.file.nodes);
        all.add_terrain(plan, scene, first);
        let first_animator = all.manifest.scene.animators.len() as u32;
        all.manifest.scene.animators.extend(
            job.file
                .animators
                .iter()
                .map(|entry| entry.animator.clone()),
        );
        // Levels of detail share a node, and the first that has a shape gives it.
        let mut solid_nodes = HashSet::new();
        for (placement, (entry, &model)) in job.file.models.iter().zip(&job.models).enumerate() {
            let node = first + entry.node;
            let owner = Owner::Placement { scene, placement };
            let body = all.body(owner, &plan.models[model]);
            if let Some((terrain, scatter)) = all.manifest.scene.terrain.as_mut().zip(entry.scatter)
            {
                terrain.scatters[scatter]
                    .models
                    .push(prop(&models[model], entry));
                terrain.scatters[scatter]
                    .shapes
                    .extend(entry.body.map(|_| body.map(|body| body.shape)));
                continue;
            }
            let gives_shape = all.has_shape(owner) && solid_nodes.insert(node);
            if gives_shape {
                all.manifest.scene.nodes[node as usize].body = body;
            }
            let scale = max_scale(&to_world[entry.node as usize].matrix3) as f32;
            let nodes = all.place((&models[model], &plan.models[model]), Some(node));
            for (node, at) in nodes.iter_mut().zip(&models[model].to_model) {
                dress(node, at, entry, scale);
            }
            if !entry.hidden.is_empty() || !entry.cloth.is_empty() {
                tailor(nodes, &models[model], entry);
            }
            if gives_shape {
                all.add_part_bodies(owner, &models[model], &plan.models[model]);
                if body.is_none() {
                    all.only_parts.push(node);
                }
            }
            if let Some(mut character) = entry.character.as_deref().cloned() {
                let cast = (scene, character.animator, model);
                (character.node, character.animator) = (node, first_animator + character.animator);
                character.phase +=
                    entry.lead - (character.phase + entry.lead).ceil().max(1.0) + 1.0;
                all.direct(character, cast);
            }
            all.overlay((scene, &job.file), entry, models[model].nodes.len());
        }
        let Scene { boxes, images, .. } = &mut all.manifest.scene;
        boxes.join(&job.file.boxes, first, |map| {
            place_image((scene, map, false), cooked, &mut all.textures, images)
        });
        for game in job.game.iter() {
            all.add_game(game, first);
        }
        let scene = &mut all.manifest.scene;
        scene
            .settings
            .extend(job.file.player_settings.iter().cloned());
        for (used, &index) in job.file.profiles.iter().zip(&job.profile_uses) {
            if let Some(light) = &mut scene.nodes[(first + used.node) as usize].light {
                light.profile = Some((scene.profiles.len() + index) as u32);
                light.intensity = if used.lends_intensity {
                    job.profiles[index].1
                } else {
                    light.intensity
                };
            }
        }
        scene
            .profiles
            .extend(job.profiles.iter().map(|(profile, _)| profile.clone()));
        scene.grade = job.grade.clone().or(scene.grade.take());
        if let Some(entry) = &job.file.environment {
            scene.environment = map
                .as_ref()
                .map_or(Environment::Uniform(entry.scale), |map| Environment::Map {
                    texture: all
                        .textures
                        .add("environment".into(), cooked.artefacts[map]),
                    scale: entry.scale,
                });
        }
    }
    for &model in &plan.bare_models {
        let owner = Owner::Bare(model);
        let mut parent = None;
        if all.has_shape(owner) {
            let mut node = Node::new(stem(&plan.models[model]), None, Transform::default());
            node.body = all.body(owner, &plan.models[model]);
            parent = Some(all.append(&[node], None).start);
        }
        all.place((&models[model], &plan.models[model]), parent);
        all.add_part_bodies(owner, &models[model], &plan.models[model]);
    }
    let mut manifest = all.manifest;
    anchor_constraints(&mut manifest.scene, &all.only_parts);
    manifest.guesses.sort();
    manifest.guesses.dedup();
    if plan.scenes.is_empty() && manifest.scene.nodes.iter().all(|node| node.light.is_none()) {
        manifest.scene.environment = Environment::Studio;
    }
    // An image that is an input keeps its own entry even if another has the same content, so that
    // it can be found by name.
    let loose = cooked.images.iter().map(|(name, request)| Asset {
        name: name.clone(),
        artefact: cooked.artefacts[request],
    });
    manifest.textures = all.textures.list.into_iter().chain(loose).collect();
    manifest.meshes = all.meshes.list;
    manifest.deformables = all.deformables.list;
    manifest.shapes = all.shapes.list;

    let mut mips = SmallMips::default();
    let mut warnings = emission::add_lights(&mut manifest, &all.shining, (&mut mips, cache))?;
    warnings.extend(coordinates::check(&manifest, cache)?);
    warnings.extend(glyphs::check(plan, &manifest, cache)?);
    if !manifest.scene.boxes.volumes.is_empty() {
        let proxy =
            |mesh: &Asset| cooked.artefacts[&Request::Keyed(cooked.proxies[&mesh.artefact.hash])];
        manifest.proxies = manifest
            .meshes
            .iter()
            .map(|mesh| Asset {
                name: mesh.name.clone(),
                artefact: proxy(mesh),
            })
            .collect();
        mips.add_means(&mut manifest, cache)?;
    }
    constraints::check(plan, &manifest, cache)?;
    capacity::check_pack(plan, cooked, &manifest, cache)?;
    Ok((manifest, warnings))
}

/// Joins to the world what is joined to one of these static placements, which have no body of their own.
fn anchor_constraints(scene: &mut Scene, placements: &[u32]) {
    let names: HashSet<&String> = placements
        .iter()
        .map(|&node| &scene.nodes[node as usize].name)
        .collect();
    for constraint in scene.game.iter_mut().flat_map(|game| &mut game.constraints) {
        constraint.to.take_if(|name| names.contains(name));
    }
}

/// The place in the array of `images` of a scene file's map or mask.
fn place_image(
    (scene, source, is_mask): (usize, &Reference, bool),
    cooked: &Cooked,
    textures: &mut Assets,
    images: &mut Vec<u32>,
) -> u32 {
    let request = &cooked.layers[&(scene, source.path.clone(), is_mask)];
    let name = source.path.rsplit(['/', '\\']).next().unwrap_or_default();
    let texture = textures.add(name.into(), cooked.artefacts[request]);
    let known = images.iter().position(|&own| own == texture);
    images.extend(known.is_none().then_some(texture));
    known.unwrap_or(images.len() - 1) as u32
}

/// Applies what a placement says to one of its model's nodes. The model's own distances grow with `scale`.
fn dress(node: &mut Node, to_model: &DAffine3, placement: &Placement, scale: f32) {
    if placement.occludes {
        node.occluder = node
            .mesh
            .take()
            .filter(|used| used.is_finest())
            .map(|used| Occluder::Mesh(used.mesh));
        node.light = None;
        node.camera = None;
    }
    let Some(used) = &mut node.mesh else { return };
    let scale = scale.max(f32::MIN_POSITIVE);
    let own = used.lod.map(|own| LodRange {
        near: own.near * scale,
        far: own.far * scale,
        ..own
    });
    used.lod = placement
        .distances
        .map(|range| LodRange::around(DVec3::ZERO, to_model, range).narrowed(own))
        .or(own);
    used.tint = placement.tint;
    used.marks = placement.marks;
}

/// Hides meshes, and makes cloth of others. A name stands for its nodes and those below them.
fn tailor(nodes: &mut [Node], model: &Adopted, placement: &Placement) {
    let mut said = Vec::with_capacity(nodes.len());
    let whole = placement
        .cloth
        .iter()
        .find(|cloth| cloth.0.is_none())
        .map(|cloth| cloth.1);
    for ((node, own), to_model) in nodes.iter_mut().zip(&model.nodes).zip(&model.to_model) {
        let (hidden, cloth) = own
            .parent
            .map_or((false, whole), |parent| said[parent as usize]);
        let named = placement.cloth.iter().find(|cloth| {
            cloth
                .0
                .as_ref()
                .is_some_and(|name| name_matches_node(name, &own.name))
        });
        let hidden = hidden
            || placement
                .hidden
                .iter()
                .any(|name| name_matches_node(name, &own.name));
        let mut cloth = named.map(|cloth| cloth.1).or(cloth);
        said.push((hidden, cloth));
        if let Some(ClothWeights::Pinned(side)) = cloth.as_mut().map(|cloth| &mut cloth.weights) {
            *side = (to_model.matrix3.transpose() * side.as_dvec3())
                .normalize_or(DVec3::Y)
                .as_vec3();
        }
        node.mesh.take_if(|_| hidden);
        for used in node.mesh.iter_mut() {
            used.cloth = cloth;
        }
    }
}

/// A model's meshes at their finest, and where they are in it.
fn prop(model: &Adopted, placement: &Placement) -> Vec<(MeshUse, DAffine3)> {
    let mesh = |(node, &to_model): (&Node, _)| {
        let mut used = node.mesh.clone().filter(MeshUse::is_finest)?;
        used.marks = placement.marks;
        used.lod = None;
        used.deform = None;
        Some((used, to_model))
    };
    model
        .nodes
        .iter()
        .zip(&model.to_model)
        .filter_map(mesh)
        .collect()
}

fn stem(model: &ModelJob) -> String {
    model
        .path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl<'a> Assembler<'a> {
    /// Appends a copy of `nodes`, with its roots under `parent`, and returns its place.
    fn append(&mut self, nodes: &[Node], parent: Option<u32>) -> Range<u32> {
        let scene = &mut self.manifest.scene.nodes;
        let first = scene.len() as u32;
        for mut node in nodes.iter().cloned() {
            node.parent = node.parent.map(|own| first + own).or(parent);
            scene.push(node);
        }
        first..scene.len() as u32
    }

    fn place(
        &mut self,
        (model, job): (&Adopted, &'a ModelJob),
        parent: Option<u32>,
    ) -> &mut [Node] {
        let nodes = self.append(&model.nodes, parent);
        let emission = &job.settings.emission;
        self.shining.extend(
            nodes
                .clone()
                .filter(|_| emission.lights)
                .map(|node| (node, emission)),
        );
        if let Some((clips, skeleton)) = model.rig.clone() {
            let mut rig = Rig::new(nodes.clone(), clips);
            rig.skeleton = Some(skeleton);
            self.manifest.scene.rigs.push(rig);
        }
        &mut self.manifest.scene.nodes[nodes.start as usize..]
    }

    /// Gives the last rig its character, and the clips that it borrows ahead of its own.
    fn direct(&mut self, character: Character, cast: (usize, u32, usize)) {
        let Manifest { scene, clips, .. } = &mut self.manifest;
        let (Some(rig), borrowed) = (scene.rigs.last_mut(), &self.cooked.borrowed[&cast]) else {
            return;
        };
        rig.character = Some(character.into());
        if !borrowed.is_empty() {
            let add = || {
                let first = clips.len() as u32;
                let asset = |(name, key): &(String, Key)| Asset {
                    name: name.clone(),
                    artefact: self.cooked.artefacts[&Request::Keyed(*key)],
                };
                clips.extend(borrowed.iter().map(asset));
                clips.extend_from_within(rig.clips.start as usize..rig.clips.end as usize);
                first..clips.len() as u32
            };
            rig.clips = self.repertoires.entry(cast).or_insert_with(add).clone();
        }
    }

    /// Adds the game of a scene whose nodes start at `first`.
    fn add_game(&mut self, GameJob { game, media, .. }: &GameJob, first: u32) {
        let Manifest {
            scene,
            sounds,
            fonts,
            ..
        } = &mut self.manifest;
        scene.game.get_or_insert_default().join(game.clone(), first);
        for (name, job) in media {
            let asset = Asset {
                name: name.clone(),
                artefact: self.cooked.artefacts[&Request::Medium(job.clone())],
            };
            if job.1 == Medium::Sound {
                sounds.push(asset)
            } else {
                fonts.push(asset)
            }
        }
    }

    /// Adds the terrain, without its props, if it is in this scene, whose nodes start at `first`.
    fn add_terrain(&mut self, plan: &Plan, scene: usize, first: u32) {
        let Some(job) = plan.terrain.as_ref().filter(|job| job.scene.0 == scene) else {
            return;
        };
        let mut terrain = job.entry.terrain.clone();
        terrain.node += first;
        for (layer, [map, normal]) in terrain.layers.iter_mut().zip(&self.cooked.ground) {
            let mut add = |request: &Option<Request>, what| {
                Some(self.textures.add(
                    format!("terrain.{}.{what}", layer.name),
                    self.cooked.artefacts[request.as_ref()?],
                ))
            };
            layer.map = add(map, "map");
            layer.normal = add(normal, "normal");
        }
        self.manifest.terrain = job.assemble(
            &mut terrain,
            &mut self.manifest.scene.ocean,
            &self.cooked.artefacts,
        );
        self.manifest.scene.terrain = Some(terrain.into());
    }

    /// Paints over the materials of the last `count` nodes.
    fn overlay(
        &mut self,
        (scene, file): (usize, &SceneFile),
        Placement {
            overlays, finishes, ..
        }: &Placement,
        count: usize,
    ) {
        let Scene {
            nodes,
            materials,
            images,
            graphs,
            ..
        } = &mut self.manifest.scene;
        let mut place = |source: &Reference, is_mask| {
            place_image(
                (scene, source, is_mask),
                self.cooked,
                &mut self.textures,
                images,
            )
        };
        let count = if overlays.is_empty() && finishes.is_empty() {
            0
        } else {
            count
        };
        let worn = nodes
            .iter_mut()
            .rev()
            .take(count)
            .filter_map(|node| node.mesh.as_mut());
        for material in worn.flat_map(|used| {
            used.variants
                .values_mut()
                .flatten()
                .chain(&mut used.materials)
        }) {
            *material = *self
                .overlaid
                .entry((
                    *material,
                    [overlays.as_ptr().addr(), finishes.as_ptr().addr()],
                ))
                .or_insert_with(|| {
                    let mut copy = materials[*material as usize].clone();
                    copy.overlays = overlays.iter().map(|own| own.renamed(&mut place)).collect();
                    let named =
                        |name: Option<&String>| finishes.iter().find(|own| own.0.as_ref() == name);
                    let finish = named(Some(&copy.name)).or_else(|| named(None));
                    copy.finish = finish
                        .map(|own| own.1.renamed(|mask| place(mask, true)))
                        .unwrap_or_default();
                    if let Some(own) = copy.finish.graph.map(|index| &file.graphs[index as usize]) {
                        let text = graph::compile(own, &mut place);
                        let known = graphs.iter().position(|other| *other == text);
                        graphs.extend(known.is_none().then_some(text));
                        copy.finish.graph = Some(known.unwrap_or(graphs.len() - 1) as u32);
                        graph::equip(&mut copy, own);
                    }
                    materials.push(copy);
                    materials.len() as u32 - 1
                });
        }
    }

    fn has_shape(&self, owner: Owner) -> bool {
        self.cooked
            .bodies
            .get(&owner)
            .is_some_and(|(_, shapes)| !shapes.is_empty())
    }

    /// The body of all that is in no moving part.
    fn body(&mut self, owner: Owner, model: &ModelJob) -> Option<Body> {
        let &(mut body, ref shapes) = self.cooked.bodies.get(&owner)?;
        let &(_, key) = shapes.iter().find(|(carrier, _)| carrier.is_none())?;
        body.shape = self
            .shapes
            .add(stem(model), self.cooked.artefacts[&Request::Keyed(key)]);
        Some(body)
    }

    /// Gives their bodies to the moving parts of the model that was placed last. A part's shape is named by the path to
    /// its node, as in `house/Wing/Door`, from which the player knows how far above it the placement lies.
    fn add_part_bodies(&mut self, owner: Owner, model: &Adopted, job: &ModelJob) {
        let Some(&(mut body, ref shapes)) = self.cooked.bodies.get(&owner) else {
            return;
        };
        let first = self.manifest.scene.nodes.len() - model.nodes.len();
        for &(carrier, key) in shapes.iter() {
            let Some(node) = carrier else { continue };
            let ancestry = std::iter::successors(Some(&model.nodes[node]), |node| {
                Some(&model.nodes[node.parent? as usize])
            });
            let mut path: Vec<String> = ancestry.map(|node| node.name.replace('/', "_")).collect();
            path.push(stem(job));
            path.reverse();
            let name = path.join("/");
            let artefact = self.cooked.artefacts[&Request::Keyed(key)];
            body.shape = *self
                .part_shapes
                .entry((name.clone(), artefact.hash))
                .or_insert_with(|| {
                    self.shapes.list.push(Asset { name, artefact });
                    self.shapes.list.len() as u32 - 1
                });
            self.manifest.scene.nodes[first + node].body = Some(body);
        }
    }

    /// Adds what a model's nodes use. The meshes of its authored colliders stay out of the pack.
    fn adopt(&mut self, job: &ModelJob, model: &CookedModel) -> Adopted {
        if job.clips_only {
            return Adopted::default();
        }
        let CookedModel { record, keys, .. } = model;
        let artefact = |key: &Key| self.cooked.artefacts[&Request::Keyed(*key)];
        let first_material = self.manifest.scene.materials.len() as u32;
        let first_skin = self.manifest.scene.skins.len() as u32;
        let mut nodes = record.nodes.clone();
        for used in nodes.iter_mut().filter_map(|node| node.mesh.as_mut()) {
            let own = used.mesh as usize;
            used.mesh = self
                .meshes
                .add(record.meshes[own].0.clone(), artefact(&keys.meshes[own]));
            if let Some(variant) = used.variants.get(&job.settings.material.variant) {
                used.materials.clone_from(variant);
            }
            for material in used
                .variants
                .values_mut()
                .flatten()
                .chain(&mut used.materials)
            {
                *material += first_material;
            }
            if let Some(deform) = &mut used.deform {
                let own = deform.mesh as usize;
                deform.mesh = self.deformables.add(
                    record.deformables[own].0.clone(),
                    artefact(&keys.deformables[own]),
                );
                deform.skin = deform.skin.map(|skin| first_skin + skin);
            }
        }
        let first_clip = self.manifest.clips.len() as u32;
        let clips = record.clips.iter().zip(&keys.clips);
        self.manifest
            .clips
            .extend(clips.map(|((name, _), key)| Asset {
                name: name.clone(),
                artefact: artefact(key),
            }));
        self.manifest
            .scene
            .skins
            .extend(record.skins.iter().cloned());
        let file = job.path.file_name().unwrap_or_default().to_string_lossy();
        for guess in &record.guesses {
            self.manifest.guesses.push(Guess {
                subject: format!("{file}: {}", guess.subject),
                ..guess.clone()
            });
        }
        for index in 0..record.materials.len() {
            let material = self.adopt_material(model, index);
            self.manifest.scene.materials.push(material);
        }
        let Manifest { scene, clips, .. } = &mut self.manifest;
        let rig = keys.skeleton.as_ref().map(|(rigging, _)| {
            scene.skeletons.push(rigging.clone().into());
            (
                first_clip..clips.len() as u32,
                scene.skeletons.len() as u32 - 1,
            )
        });
        Adopted {
            to_model: world_transforms(&nodes),
            nodes,
            rig,
        }
    }

    fn adopt_material(&mut self, model: &CookedModel, index: usize) -> Material {
        let mut material = model.record.materials[index].clone();
        material.textures.retain(|&slot, used| {
            let Some(request) = model.textures.get(&(index, slot)) else {
                match slot {
                    Slot::BaseColor => material.base_color[..3].copy_from_slice(&Material::MISSING),
                    // The factor alone would light up the whole surface.
                    Slot::Emissive => material.emissive = [0.0; 3],
                    _ => {}
                }
                return false;
            };
            let mut name = model.record.images[used.texture as usize].0.clone();
            if !matches!(
                std::mem::take(&mut used.channel),
                Channel::Red | Channel::Rgb | Channel::Bump
            ) {
                name += &format!(".{slot:?}").to_lowercase();
            }
            used.texture = self.textures.add(name, self.cooked.artefacts[request]);
            true
        });
        material
    }
}
