//! From a scene file's entries to nodes: checks each value and resolves parents.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DQuat, DVec3, EulerRot};
use toml::Spanned;

use super::schema::{CameraEntry, File, LightEntry, LightShape, ModelEntry, Number, Place, Scale, Triple};
use super::{EnvironmentEntry, Placement, Reference, SceneFile};
use crate::scene::{Body, Camera, Light, LightKind, Motion, Node, Projection, Transform};
use crate::settings::{CookSettings, PlayerSettings};
use crate::text::nearest;
use crate::toml_file::{Lines, TextError, settings};

/// A node whose parent is still a name.
struct Entry {
    span: Range<usize>,
    node: Node,
    parent: Option<Spanned<String>>,
    model: Option<Placement>,
}

pub(super) fn build(file: File, lines: &Lines) -> Result<SceneFile, TextError> {
    let reference = |path: &Spanned<String>| Reference::of(path, lines);
    let mut entries = Vec::new();
    collect(file.node, lines, &mut entries, |mut node| entry(node.take_place(), None))?;
    for table in file.model {
        let (span, mut table) = (table.span(), table.into_inner());
        let cook_settings = settings::<CookSettings>(table.cook.take().unwrap_or_default(), lines)?;
        let source = reference(&table.source);
        entries.push(Entry {
            span: span.clone(),
            ..model(table, source, cook_settings).map_err(|why| lines.error(&span, why))?
        });
    }
    collect(file.light, lines, &mut entries, light)?;
    collect(file.camera, lines, &mut entries, camera)?;
    entries.sort_by_key(|entry| entry.span.start);

    let mut scene = SceneFile {
        cook_settings: settings::<CookSettings>(file.cook, lines)?,
        player_settings: settings::<PlayerSettings>(file.player, lines)?,
        ..link(entries, lines)?
    };
    if let Some(table) = file.environment {
        let fault = |why| lines.error(&table.span(), why);
        let table = table.get_ref();
        let intensity = amount(table.intensity.unwrap_or(Number(1.0))).map_err(fault)?;
        let scale = color(table.color).map_err(fault)?.map(|channel| channel * intensity);
        scene.environment = Some(EnvironmentEntry { map: table.map.as_ref().map(reference), scale });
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
        let entry = convert(table.into_inner()).map_err(|why| lines.error(&span, why))?;
        entries.push(Entry { span, ..entry });
    }
    Ok(())
}

/// `facing` points the node's -Z, in place of a rotation.
fn entry(place: Place, facing: Option<DVec3>) -> Result<Entry, &'static str> {
    let translation = place.position.map_or(DVec3::ZERO, |position| position.0.into());
    let rotation = match (place.rotation.as_deref(), facing) {
        (Some(_), Some(_)) => return Err("`rotation` cannot be given together with `direction` or `target`"),
        (None, Some(facing)) if facing.try_normalize().is_none() => return Err("the direction has no length"),
        (None, Some(facing)) => DQuat::from_mat3(&Transform::looking(translation, facing).affine().matrix3),
        (None, None) => DQuat::IDENTITY,
        (Some(&[x, y, z]), None) => {
            DQuat::from_euler(EulerRot::YXZ, y.0.to_radians(), x.0.to_radians(), z.0.to_radians())
        }
        (Some(&[x, y, z, w]), None) => {
            let unit = glam::DVec4::new(x.0, y.0, z.0, w.0).try_normalize();
            DQuat::from_vec4(unit.ok_or("the quaternion has no length")?)
        }
        (Some(_), None) => return Err("`rotation` is 3 angles in degrees, or a quaternion of 4 numbers"),
    };
    let scale = match place.scale {
        None => DVec3::ONE,
        Some(Scale::Uniform(scale)) => DVec3::splat(scale.0),
        Some(Scale::Axes(scale)) => scale.0.into(),
    };
    let node = Node::new(place.name.unwrap_or_default(), None, Transform::Trs { translation, rotation, scale });
    Ok(Entry { span: 0..0, node, parent: place.parent, model: None })
}

fn amount(number: Number) -> Result<f32, &'static str> {
    if number.0 >= 0.0 { Ok(number.0 as f32) } else { Err("an intensity or a colour cannot be negative") }
}

fn color(color: Option<Triple>) -> Result<[f32; 3], &'static str> {
    let [r, g, b] = color.map_or([1.0; 3], |color| color.0).map(|channel| amount(Number(channel)));
    Ok([r?, g?, b?])
}

fn model(
    mut table: ModelEntry,
    source: Reference,
    cook_settings: Vec<(String, String)>,
) -> Result<Entry, &'static str> {
    if table.body.is_none() && cook_settings.iter().any(|(key, _)| key.starts_with("collision.")) {
        return Err("`cook.collision` needs a `body`");
    }
    let placement = Placement { node: 0, source, tint: color(table.tint)?, body: body(&table)?, cook_settings };
    Ok(Entry { model: Some(placement), ..entry(table.take_place(), None)? })
}

/// The ranges are those that Jolt simulates.
fn body(table: &ModelEntry) -> Result<Option<Body>, &'static str> {
    if table.body != Some(Motion::Dynamic) && (table.mass.is_some() || table.velocity.is_some()) {
        return Err("only a dynamic body has `mass` and `velocity`");
    }
    if table.body.is_none() && (table.friction.is_some() || table.restitution.is_some()) {
        return Err("`friction` and `restitution` need a `body`");
    }
    let within = |number: Option<Number>, range: std::ops::RangeInclusive<f64>, otherwise| {
        number.map(|number| range.contains(&number.0).then_some(number.0 as f32).ok_or(otherwise)).transpose()
    };
    let (plain, velocity) = (Body::default(), table.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into()));
    within(Some(Number(velocity.length())), 0.0..=500.0, "`velocity` is at most 500 metres a second")?;
    let body = Body {
        mass: within(table.mass, 1e-3..=1e6, "`mass` is from 0.001 to 1,000,000 kilograms")?,
        friction: within(table.friction, 0.0..=1000.0, "`friction` is from 0 to 1,000")?.unwrap_or(plain.friction),
        restitution: within(table.restitution, 0.0..=1.0, "`restitution` is from 0 to 1")?.unwrap_or(plain.restitution),
        velocity: velocity.as_vec3().into(),
        ..plain
    };
    Ok(table.body.map(|motion| Body { motion, ..body }))
}

fn light(mut table: LightEntry) -> Result<Entry, &'static str> {
    if table.kind != LightShape::Spot && (table.inner_angle.is_some() || table.outer_angle.is_some()) {
        return Err("only a spot light has `inner_angle` and `outer_angle`");
    }
    let kind = match table.kind {
        LightShape::Directional if table.range.is_some() => return Err("a directional light has no `range`"),
        LightShape::Directional => LightKind::Directional,
        LightShape::Point => LightKind::Point,
        LightShape::Spot => {
            let (inner, outer) = (table.inner_angle.map_or(0.0, |a| a.0), table.outer_angle.map_or(45.0, |a| a.0));
            if !(0.0 <= inner && inner <= outer && outer <= 90.0) {
                return Err("a spot light needs 0 <= inner_angle <= outer_angle <= 90");
            }
            LightKind::Spot { inner: inner.to_radians() as f32, outer: outer.to_radians() as f32 }
        }
    };
    let range = table.range.map(|range| range.0 as f32);
    if range.is_some_and(|range| range <= 0.0) {
        return Err("`range` must be above 0");
    }
    let mut entry = entry(table.take_place(), table.direction.map(|direction| direction.0.into()))?;
    entry.node.light = Some(Light { kind, color: color(table.color)?, intensity: amount(table.intensity)?, range });
    Ok(entry)
}

fn camera(mut table: CameraEntry) -> Result<Entry, &'static str> {
    let projection = match (table.fov, table.height) {
        (Some(_), Some(_)) => return Err("a camera has `fov` (perspective) or `height` (orthographic), not both"),
        (_, Some(height)) => Projection::Orthographic { height: height.0 as f32 },
        (fov, None) => Projection::Perspective { fov_y: fov.map_or(45.0, |fov| fov.0).to_radians() as f32 },
    };
    let (near, far) = (table.near.map_or(0.05, |near| near.0 as f32), table.far.map(|far| far.0 as f32));
    let camera = Camera { projection, near, far, main: table.main.unwrap_or(false) };
    camera.check()?;
    let place = table.take_place();
    let eye = place.position.map_or(DVec3::ZERO, |position| position.0.into());
    let mut entry = entry(place, table.target.map(|target| DVec3::from(target.0) - eye))?;
    entry.node.camera = Some(camera);
    Ok(entry)
}

/// Each entry's parent, as an index into `entries`.
fn parents(entries: &[Entry], lines: &Lines) -> Result<Vec<Option<usize>>, TextError> {
    // `None` marks a name that several entries share.
    let mut named: HashMap<&str, Option<usize>> = HashMap::new();
    let names = || entries.iter().map(|entry| entry.node.name.as_str());
    for (index, name) in names().enumerate().filter(|(_, name)| !name.is_empty()) {
        named.entry(name).and_modify(|only| *only = None).or_insert(Some(index));
    }
    let resolve = |parent: &Spanned<String>| {
        let name = parent.get_ref();
        let why = match named.get(name.as_str()) {
            Some(&Some(index)) => return Ok(index),
            Some(None) => format!("several entries are named `{name}`, so it cannot be a parent"),
            None => match nearest(name, names().filter(|name| !name.is_empty())) {
                Some(nearest) => format!("nothing is named `{name}`; the nearest is `{nearest}`"),
                None => format!("nothing is named `{name}`"),
            },
        };
        Err(lines.error(&parent.span(), why))
    };
    entries.iter().map(|entry| entry.parent.as_ref().map(resolve).transpose()).collect()
}

/// Orders the entries as in the file, except that a parent moves before its first child.
fn link(mut entries: Vec<Entry>, lines: &Lines) -> Result<SceneFile, TextError> {
    let parents = parents(&entries, lines)?;
    let mut placed: Vec<Option<u32>> = vec![None; entries.len()];
    let mut scene = SceneFile::default();
    let mut carried = vec![false; entries.len()];
    for start in 0..entries.len() {
        let unplaced = std::iter::successors(Some(start), |&at| parents[at]).take_while(|&at| placed[at].is_none());
        let chain: Vec<usize> = unplaced.take(entries.len() + 1).collect();
        if let Some(&within) = chain.get(entries.len()) {
            let entry = &entries[within];
            return Err(lines.error(&entry.span, format!("`{}` is its own ancestor", entry.node.name)));
        }
        for &at in chain.iter().rev() {
            let motion = entries[at].model.as_ref().and_then(|model| model.body).map(|body| body.motion);
            let under_dynamic = parents[at].is_some_and(|parent| carried[parent]);
            if under_dynamic && motion.is_some() {
                return Err(lines.error(&entries[at].span, "a body cannot have a dynamic body among its parents"));
            }
            carried[at] = under_dynamic || motion == Some(Motion::Dynamic);
            let node = scene.nodes.len() as u32;
            placed[at] = Some(node);
            let parent = parents[at].and_then(|parent| placed[parent]);
            scene.nodes.push(Node { parent, ..std::mem::take(&mut entries[at].node) });
            scene.models.extend(entries[at].model.take().map(|placement| Placement { node, ..placement }));
        }
    }
    Ok(scene)
}
