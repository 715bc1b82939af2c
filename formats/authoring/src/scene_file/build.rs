//! From a scene file's entries to nodes, with each value checked.

use std::collections::BTreeMap;
use std::ops::Range;

use cookhouse_formats::game::Entity;
use cookhouse_formats::scene::{Camera, Flight, Node, Projection, Transform};
use cookhouse_formats::text::unknown;
use cookhouse_settings::toml_file::{Lines, TextError, settings};
use cookhouse_settings::{CookSettings, PlayerSettings};
use glam::{DQuat, DVec3, EulerRot};

use super::animators::Animators;
use super::link::{Entry, link};
use super::schema::{CameraEntry, File, NodeEntry, Number, Place, Scale, Triple};
use super::{EnvironmentEntry, Reference, SceneFile, boxes, effects, game, graphs, lights, models};
use crate::spanned::Spanned;

pub(super) fn build(file: File, lines: &Lines) -> Result<SceneFile, TextError> {
    let reference = |path: &Spanned<String>| Reference::of(path, lines);
    let mut entries = Vec::new();
    let mut scattered = 0;
    collect(file.node, lines, &mut entries, node)?;
    let mut animators = Animators::default();
    for table in file.animator {
        animators.declare(table, lines)?;
    }
    let mut graphs = Vec::new();
    let mut graph_names = BTreeMap::new();
    for table in &file.graph {
        let (name, graph) = graphs::graph(table, lines)?;
        if graph_names.insert(name, graphs.len() as u32).is_some() {
            return Err(lines.error(&table.span(), "an earlier graph has this name"));
        }
        graphs.push(graph);
    }
    for table in file.model {
        let span = table.span();
        let mut table = table.into_inner();
        for finish in table.materials.iter_mut().flatten() {
            let Some(name) = &finish.graph else { continue };
            let missing = || {
                lines.error(
                    &name.span(),
                    unknown(
                        "graph",
                        name.get_ref(),
                        graph_names.keys().map(String::as_str),
                    ),
                )
            };
            finish.graph_index = Some(*graph_names.get(name.get_ref()).ok_or_else(missing)?);
        }
        let cook_settings = settings::<CookSettings>(table.cook.take().unwrap_or_default(), lines)?;
        let (character, travels) = animators
            .character(&mut table)
            .map_err(|why| lines.error(&span, why))?
            .unzip();
        let mut entry = placed(
            models::model(table, cook_settings, &mut scattered, lines),
            span,
            lines,
        )?;
        (entry.models[0].character, entry.travels) = (character, travels == Some(true));
        entries.push(entry);
    }
    collect(file.occluder, lines, &mut entries, |table| {
        models::occluder(table, lines)
    })?;
    collect(file.light, lines, &mut entries, |table| {
        lights::light(table, lines)
    })?;
    collect(file.interior, lines, &mut entries, lights::interior)?;
    collect(file.probe_volume, lines, &mut entries, boxes::volume)?;
    collect(
        file.reflection_probe,
        lines,
        &mut entries,
        boxes::reflection,
    )?;
    collect(file.decal, lines, &mut entries, |table| {
        boxes::decal(table, lines)
    })?;
    collect(file.fog, lines, &mut entries, effects::fog)?;
    collect(file.emitter, lines, &mut entries, effects::emitter)?;
    collect(file.camera, lines, &mut entries, camera)?;
    entries.sort_by_key(|entry| entry.span.start);

    let mut entities = Vec::new();
    let mut scene = SceneFile {
        cook_settings: settings::<CookSettings>(file.cook, lines)?,
        player_settings: settings::<PlayerSettings>(file.player, lines)?,
        animators: animators.list,
        graphs,
        grade: file.grade.map(|table| reference(&table.lut)),
        ..link(entries, &mut entities, lines)?
    };
    let File {
        game,
        sound: sounds,
        font: fonts,
        script: scripts,
        constraint: constraints,
        ui: elements,
        input,
        ..
    } = file;
    let tables = game::Tables {
        game,
        sounds,
        fonts,
        scripts,
        constraints,
        elements,
        input,
    };
    scene.game = game::game(tables, entities, &scene, lines)?;
    file.terrain
        .map(|table| super::terrain::add(&mut scene, table, lines))
        .transpose()?;
    let ocean = file.ocean.map(|table| {
        table
            .get_ref()
            .entry()
            .map_err(|why| lines.error(&table.span(), why))
    });
    scene.ocean = ocean.transpose()?;
    if let Some(table) = file.environment {
        let fault = |why| lines.error(&table.span(), why);
        let table = table.get_ref();
        let intensity = amount(table.intensity.unwrap_or(Number(1.0))).map_err(fault)?;
        let scale = color(table.color)
            .map_err(fault)?
            .map(|channel| channel * intensity);
        scene.environment = Some(EnvironmentEntry {
            map: table.map.as_ref().map(reference),
            scale,
        });
    }
    Ok(scene)
}

fn collect<T>(
    tables: Vec<Spanned<T>>,
    lines: &Lines,
    entries: &mut Vec<Entry>,
    convert: impl Fn(T) -> Result<Entry, &'static str>,
) -> Result<(), TextError> {
    for table in tables {
        let span = table.span();
        entries.push(placed(convert(table.into_inner()), span, lines)?);
    }
    Ok(())
}

/// Gives an entry, or its fault, its place in the file.
fn placed(
    entry: Result<Entry, &'static str>,
    span: Range<usize>,
    lines: &Lines,
) -> Result<Entry, TextError> {
    let entry = entry.map_err(|why| lines.error(&span, why))?;
    Ok(Entry { span, ..entry })
}

/// `facing` points the node's -Z, in place of a rotation.
pub(super) fn entry(place: Place, facing: Option<DVec3>) -> Result<Entry, &'static str> {
    let translation = place
        .position
        .map_or(DVec3::ZERO, |position| position.0.into());
    let rotation = match (place.rotation.as_deref(), facing) {
        (Some(_), Some(_)) => {
            return Err("`rotation` cannot be given together with `direction` or `target`");
        }
        (None, Some(facing)) if facing.try_normalize().is_none() => {
            return Err("the direction has no length");
        }
        (None, Some(facing)) => {
            DQuat::from_mat3(&Transform::looking(translation, facing).affine().matrix3)
        }
        (None, None) => DQuat::IDENTITY,
        (Some(&[x, y, z]), None) => DQuat::from_euler(
            EulerRot::YXZ,
            y.0.to_radians(),
            x.0.to_radians(),
            z.0.to_radians(),
        ),
        (Some(&[x, y, z, w]), None) => {
            let unit = glam::DVec4::new(x.0, y.0, z.0, w.0).try_normalize();
            DQuat::from_vec4(unit.ok_or("the quaternion has no length")?)
        }
        (Some(_), None) => {
            return Err("`rotation` is 3 angles in degrees, or a quaternion of 4 numbers");
        }
    };
    let scale = match place.scale {
        None => DVec3::ONE,
        Some(Scale::Uniform(scale)) => DVec3::splat(scale.0),
        Some(Scale::Axes(scale)) => scale.0.into(),
    };
    let node = Node::new(
        place.name.unwrap_or_default(),
        None,
        Transform::Trs {
            translation,
            rotation,
            scale,
        },
    );
    let (models, copies, entity, boxes) = Default::default();
    Ok(Entry {
        span: 0..0,
        node,
        parent: place.parent,
        models,
        copies,
        profile: None,
        travels: false,
        entity,
        boxes,
    })
}

pub(super) fn amount(number: Number) -> Result<f32, &'static str> {
    if number.0 >= 0.0 {
        Ok(number.0 as f32)
    } else {
        Err("an intensity or a colour cannot be negative")
    }
}

pub(super) fn color(color: Option<Triple>) -> Result<[f32; 3], &'static str> {
    let [r, g, b] = color
        .map_or([1.0; 3], |color| color.0)
        .map(|channel| amount(Number(channel)));
    Ok([r?, g?, b?])
}

fn node(mut table: NodeEntry) -> Result<Entry, &'static str> {
    let place = table.take_place();
    let trigger = table.trigger.map(|sides| sides.0.into());
    let entity = Entity {
        audio: table.audio,
        trigger,
        label: table.label,
        ..Entity::default()
    };
    let flight = match (table.path, table.seconds) {
        (None, None) => {
            return Ok(Entry {
                entity,
                ..entry(place, None)?
            });
        }
        _ if place.position.is_some() || place.rotation.is_some() || place.scale.is_some() => {
            return Err(
                "a node with a `path` has no `position`, `rotation` or `scale`; give them to its children",
            );
        }
        (Some(path), Some(Number(seconds))) => Flight {
            points: path.into_iter().map(|point| point.0.into()).collect(),
            seconds,
        },
        _ => return Err("`path` and `seconds` go together"),
    };
    flight.check()?;
    let mut entry = Entry {
        entity,
        ..entry(place, None)?
    };
    entry.node.transform = flight.at(0.0);
    entry.node.flight = Some(Box::new(flight));
    Ok(entry)
}

fn camera(mut table: CameraEntry) -> Result<Entry, &'static str> {
    let projection = match (table.fov, table.height) {
        (Some(_), Some(_)) => {
            return Err("a camera has `fov` (perspective) or `height` (orthographic), not both");
        }
        (_, Some(height)) => Projection::Orthographic {
            height: height.0 as f32,
        },
        (fov, None) => Projection::Perspective {
            fov_y: fov.map_or(45.0, |fov| fov.0).to_radians() as f32,
        },
    };
    let near = table.near.map_or(0.05, |near| near.0 as f32);
    let far = table.far.map(|far| far.0 as f32);
    let camera = Camera {
        projection,
        near,
        far,
        main: table.main.unwrap_or(false),
        guided: table.guided.unwrap_or(false),
    };
    camera.check()?;
    if table.rig.is_some() && (camera.guided || table.target.is_some()) {
        return Err(
            "a camera with a `rig` is not `guided`, and has no `target`; give the rig an `aim`, or `yaw` and `pitch`",
        );
    }
    let place = table.take_place();
    let eye = place
        .position
        .map_or(DVec3::ZERO, |position| position.0.into());
    let mut entry = entry(
        place,
        table.target.map(|target| DVec3::from(target.0) - eye),
    )?;
    entry.node.camera = Some(camera);
    entry.entity.rig = table.rig;
    Ok(entry)
}
