//! Probe volumes: whose turn it is, and the kernels that take it. See `volumes/`.

mod bodies;
mod terrain;

use std::f32::consts::TAU;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Boxes, ProbeVolume};
use cookhouse_formats::settings::{PlayerSettings, ProbeSettings};
use cookhouse_shaders::{VOLUME_BLEND, VOLUME_TRACE};
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, UVec3, Vec2, Vec3, Vec4};
use wgpu::BufferUsages;

use crate::decals::box_to_world;
use crate::elements::FrameConditions;
use crate::graph::{FrameGraph, Workgroups};
use crate::lighting::{Light, Lighting, Room, ShadingInputs, Sphere, WorldLight};
use crate::view::{camera_relative_rows, rows};
use crate::{Gpu, RenderError};
use bodies::RayScene;

/// The size of `Probe` and of `Ray` in `volumes/probes.wgsl`.
type Probe = [Vec4; 135];
type Ray = [Vec4; 2];

/// In one dispatch.
const MAX_RAYS_PER_DISPATCH: u32 = 1 << 16;

/// Of lights, and of interiors: the nearest count.
const MAX_LIGHTS: usize = 256;

/// Rays meet what lies within a volume's own diagonal of it, and within this many metres at least.
const MIN_RAY_REACH: f64 = 20.0;

shared_struct! {
    struct Volume in VOLUME_TRACE as volume_matches_its_shader {
        to_cells: [Vec4; 3],
        from_cells: [Vec4; 3],
        counts: UVec3,
        first: u32,
        cell: f32,
        reach: f32,
        _end: [u32; 2],
    }
}

shared_struct! {
    struct Volumes in VOLUME_TRACE as volumes_match_their_shader {
        anchor: Vec3,
        count: u32,
        list: [Volume; Boxes::MOST_VOLUMES],
    }
}

shared_struct! {
    struct Turn in VOLUME_TRACE as turn_matches_its_shader {
        rotation: Vec4,
        volume: u32,
        first: u32,
        probes: u32,
        rays: u32,
        hysteresis: f32,
        bounce: f32,
        lights: u32,
        rooms: u32,
        seed: u32,
        branches: u32,
        _end: [u32; 2],
    }
}

/// How much a frame does for the probes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refresh {
    None,
    /// Gives some their turn.
    Some,
    /// Starts all anew, and lets them settle.
    All,
}

/// Each volume that is shown, with its first probe and its place.
fn placed(world: &World) -> Vec<(ProbeVolume, u32, DAffine3)> {
    let firsts = world.scene().boxes.volumes.iter().scan(0, |next, own| {
        Some((*own, std::mem::replace(next, *next + own.probes() as u32)))
    });
    firsts
        .filter_map(|(own, first)| Some((own, first, box_to_world(world, own.room)?)))
        .collect()
}

fn regions(placed: &[(ProbeVolume, u32, DAffine3)]) -> Vec<Bounds> {
    let region = |(_, _, to_world): &(_, _, DAffine3)| {
        let own = Bounds::placed([Vec3::NEG_ONE, Vec3::ONE], to_world);
        let reach = MIN_RAY_REACH.max(2.0 * own.radius());
        Bounds {
            min: own.min - reach,
            max: own.max + reach,
        }
    };
    placed.iter().map(region).collect()
}

/// The quaternion of a round. Those of successive rounds are spread evenly over all rotations (Shoemake, 1992).
fn rotation(round: u32) -> Vec4 {
    let [share, first, second] = (DVec3::new(0.819_172_513, 0.671_043_607, 0.549_700_478)
        * f64::from(round + 1))
    .fract()
    .as_vec3()
    .into();
    let [low, high] = [(first, 1.0 - share), (second, share)]
        .map(|(turn, share): (f32, f32)| Vec2::from_angle(turn * TAU) * share.sqrt());
    (low, high).into()
}

/// Whether a light has changed enough for the probes to hurry after it.
fn differs(now: &WorldLight, before: &WorldLight) -> bool {
    let [power, then] = [now, before].map(|own| Vec3::from(own.light.color) * own.light.intensity);
    power.distance(then) > 0.05 * then.length()
        || now.direction.distance(before.direction) > 0.02
        || now.position.distance(before.position) > 0.05
}

pub(crate) struct ProbeVolumes {
    bodies: RayScene,
    volumes: wgpu::Buffer,
    probes: wgpu::Buffer,
    rays: wgpu::Buffer,
    lights: wgpu::Buffer,
    rooms: wgpu::Buffer,
    /// This frame's, and whether they start from darkness.
    turns: (Vec<Turn>, bool),
    /// The volume and the probe whose turn is next, and how often all have had theirs.
    next: (usize, u32),
    round: u32,
    /// The lights when they last changed, and the rounds since.
    steady: (Vec<WorldLight>, u32),
}

impl ProbeVolumes {
    pub(crate) fn new(gpu: &Gpu, pack: &Pack, world: &World) -> Result<Option<Self>, RenderError> {
        let count = world
            .scene()
            .boxes
            .volumes
            .iter()
            .map(ProbeVolume::probes)
            .sum::<u64>();
        let plain = BufferUsages::empty();
        if count == 0 {
            return Ok(None);
        }
        Ok(Some(Self {
            bodies: RayScene::new(gpu, pack, world, &regions(&placed(world)))?,
            volumes: gpu.uniform("volumes", &Volumes::default()),
            probes: gpu.array::<Probe>("probes", count as usize, plain)?,
            rays: gpu.array::<Ray>("rays", MAX_RAYS_PER_DISPATCH as usize, plain)?,
            lights: gpu.array::<Light>("lights", MAX_LIGHTS, plain)?,
            rooms: gpu.array::<Room>("interiors", MAX_LIGHTS, plain)?,
            turns: Default::default(),
            next: (0, 0),
            round: 0,
            steady: Default::default(),
        }))
    }

    /// Places the volumes, and plans this frame's turns.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        (conditions, lighting): (&FrameConditions, &Lighting),
        refresh: Refresh,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let &FrameConditions { world, eye, .. } = conditions;
        let placed = placed(conditions.world);
        let mut volumes = Volumes {
            anchor: (self.bodies.anchor - eye).as_vec3(),
            count: placed.len() as u32,
            ..Volumes::default()
        };
        for (row, &(ProbeVolume { counts, .. }, first, to_world)) in
            volumes.list.iter_mut().zip(&placed)
        {
            let half = counts.as_dvec3().recip();
            let from_cells = to_world
                * DAffine3::from_translation(half - 1.0)
                * DAffine3::from_scale(2.0 * half);
            let sides =
                DVec3::from([0, 1, 2].map(|axis| from_cells.matrix3.col(axis).length())).as_vec3();
            let to_cells = camera_relative_rows(from_cells.inverse(), eye);
            let from_cells = rows(DAffine3::from_translation(-eye) * from_cells);
            *row = Volume {
                to_cells,
                from_cells,
                counts,
                first,
                cell: sides.min_element(),
                reach: 1.5 * sides.length(),
                _end: [0; 2],
            };
        }
        gpu.write(&self.volumes, 0, &[volumes]);
        self.turns = Default::default();
        if refresh == Refresh::None || placed.is_empty() {
            return Ok(());
        }

        let regions = regions(&placed);
        let gap = |Sphere { center, .. }| {
            regions
                .iter()
                .map(|own| center.distance(center.clamp(own.min, own.max)))
                .fold(f64::MAX, f64::min)
        };
        let mut lights = conditions.lights();
        lights.extend(
            world
                .lights()
                .map(WorldLight::new)
                .filter(|light| gap(light.sphere()) <= light.sphere().radius),
        );
        if lights.len() > MAX_LIGHTS {
            let away = |light: &WorldLight| {
                placed
                    .iter()
                    .map(|own| own.2.translation.distance(light.position))
                    .fold(f64::MAX, f64::min)
            };
            lights.sort_by_cached_key(|light| (!light.is_sun(), away(light).to_bits()));
            lights.truncate(MAX_LIGHTS);
        }
        let mut rooms = lighting.rooms(eye, |sphere| gap(sphere) <= sphere.radius);
        rooms.truncate(MAX_LIGHTS);
        gpu.write(&self.lights, 0, &lighting.rows_of(&lights, eye, settings));
        gpu.write(&self.rooms, 0, &rooms);
        self.bodies.follow(gpu, world, regions)?;

        let own = &settings.probes;
        let [lit_by, rooms] = [lights.len(), rooms.len()].map(|count| count as u32);
        let usual = Turn {
            rays: own.rays,
            bounce: own.bounce,
            lights: lit_by,
            rooms,
            branches: self.bodies.branches,
            ..Turn::default()
        };
        if lights.len() != self.steady.0.len()
            || lights
                .iter()
                .zip(&self.steady.0)
                .any(|(now, before)| differs(now, before))
        {
            self.steady = (lights, 0);
        }
        self.plan(
            &Vec::from_iter(placed.iter().map(|own| own.0.probes() as u32)),
            usual,
            refresh,
            own,
        );
        Ok(())
    }

    /// `counts` has each volume's probes.
    fn plan(&mut self, counts: &[u32], usual: Turn, refresh: Refresh, settings: &ProbeSettings) {
        let all = counts.iter().sum::<u32>();
        let is_first = self.round == 0 && self.next == (0, 0);
        let rounds = if refresh == Refresh::All {
            Some(settings.settle)
        } else {
            is_first.then_some(settings.settle.div_ceil(4))
        };
        if rounds.is_some() {
            self.next = (0, 0);
            self.round = 0;
            self.turns.1 = true;
        } else if counts
            .get(self.next.0)
            .is_none_or(|&count| self.next.1 >= count)
        {
            self.next = (0, 0);
        }
        let mut left = rounds.map_or(settings.per_frame.min(all), |rounds| rounds * all);
        while left > 0 {
            let (volume, first) = self.next;
            let probes = left
                .min(counts[volume] - first)
                .min(MAX_RAYS_PER_DISPATCH / settings.rays);
            // While settling, the first half of the rounds carry light on, and the rest are averaged.
            let hysteresis = match rounds.map(|rounds| self.round.saturating_sub(rounds / 2) as f32)
            {
                Some(gathered) => gathered / (gathered + 1.0),
                None => settings
                    .hysteresis
                    .min(1.0 - 8.0 / (self.steady.1 as f32 + 12.0)),
            };
            let rotation = rotation(self.round);
            let seed = self.round.wrapping_mul(65_537) ^ ((volume as u32) << 28) ^ first;
            self.turns.0.push(Turn {
                rotation,
                volume: volume as u32,
                first,
                probes,
                hysteresis,
                seed,
                ..usual
            });
            left -= probes;
            self.next = if first + probes < counts[volume] {
                (volume, first + probes)
            } else {
                ((volume + 1) % counts.len(), 0)
            };
            if self.next == (0, 0) {
                (self.round, self.steady.1) =
                    (self.round % (1 << 30) + 1, self.steady.1.saturating_add(1));
            }
        }
    }

    /// Adds the pass for this frame's turns, and hands the probes to `shading`.
    pub(crate) fn light<'a>(&'a self, graph: &mut FrameGraph<'a>, shading: &mut ShadingInputs<'a>) {
        shading.switches.push("VOLUMES");
        shading.bindings.extend([
            ("volumes", self.volumes.as_entire_binding()),
            ("probes", self.probes.as_entire_binding()),
        ]);
        if self.turns.0.is_empty() {
            return;
        }
        let shading = shading.clone();
        graph.pass(
            "probe volumes",
            &shading.reads(),
            &[shading.shared_buffers],
            move |context, encoder| {
                if self.turns.1 {
                    encoder.clear_buffer(&self.probes, 0, None);
                }
                let own = [
                    ("lights", &self.lights),
                    ("rooms", &self.rooms),
                    ("rays", &self.rays),
                ];
                let own = own
                    .into_iter()
                    .map(|(name, buffer)| (name, buffer.as_entire_binding()));
                let shared: Vec<_> = own
                    .chain(self.bodies.bindings())
                    .chain(shading.resources(context))
                    .collect();
                let mut pass = encoder.begin_compute_pass(&Default::default());
                let on = VOLUME_TRACE.own(&shading.switches);
                for turn in &self.turns.0 {
                    let parameters = context.parameters(bytemuck::bytes_of(turn));
                    let resources = [
                        &shared[..],
                        &[("parameters", parameters.as_entire_binding())],
                    ]
                    .concat();
                    let [rays, places, blends] = [
                        (turn.probes * turn.rays).div_ceil(64),
                        turn.probes.div_ceil(64),
                        turn.probes,
                    ]
                    .map(|count| Workgroups::Grid(count, 1));
                    context.dispatch_variant(
                        &mut pass,
                        (VOLUME_TRACE, &on, "send_rays"),
                        &resources,
                        rays,
                    );
                    context.dispatch(
                        &mut pass,
                        (VOLUME_BLEND, "place_probes"),
                        &resources,
                        places,
                    );
                    context.dispatch(&mut pass, (VOLUME_BLEND, "blend_rays"), &resources, blends);
                }
            },
        );
    }
}

#[test]
fn probes_and_rays_have_their_shaders_sizes() {
    let composed = VOLUME_TRACE.compose(&[]).unwrap();
    let sizes = ["Probe", "Ray", "Branch"].map(|name| composed.layout(name).unwrap().0);
    assert_eq!(
        sizes,
        [
            size_of::<Probe>(),
            size_of::<Ray>(),
            size_of::<cookhouse_formats::proxy::Branch>()
        ]
    );
}
