//! Props that are scattered by rule. Each cell of a lattice has one candidate position, called a
//! place. A region therefore always gets the same props, and never more props than it has places.
//!
//! A region is a square of 16 by 16 places, and is the unit in which props are loaded.

use bytemuck::{Pod, Zeroable};
use cookhouse_math::hash::lattice_hash64;
use glam::{DAffine3, DQuat, DVec2, DVec3, IVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Grid, Rule, TerrainPoint, TerrainSurface};
use crate::FileError;
use crate::check::{ensure_all_within, ensure_within};
use crate::scene::MeshUse;

/// The number of places along each side of a region.
const REGION_PLACES: u32 = 16;

/// The minimum distance of a prop from a road's edge, in road widths.
const ROAD_MARGIN: f32 = 0.25;

/// A place that has a prop. The prop's other properties are derived from a hash of its position.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Prop {
    /// The ground's height at the prop.
    pub height: f32,
    /// The X and Z of the ground's normal, times 127.
    pub normal: [i8; 2],
    /// The index of its place within the region, below [`Scatter::PLACES`].
    pub place: u16,
}

/// A rule that places one kind of prop, such as a tree or a rock, all over the terrain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scatter {
    /// The models to pick from. Each is a list of meshes, with their transforms within the model.
    pub models: Vec<Vec<(MeshUse, DAffine3)>>,
    /// For solid props, the index of each model's collision shape in the pack, if it has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<Option<u32>>,
    /// In place of shapes, the radius of an upright post that collides for each prop, at a scale of
    /// 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trunk: Option<f32>,
    /// The index of a table with each region's props. If absent, they are computed at run time.
    pub regions: Option<u32>,
    /// The mean distance between places, in metres.
    pub spacing: f32,
    /// Props are resident and drawn within this many metres of the viewer.
    pub distance: f32,
    /// Props are drawn from this many metres on. A nearer level of detail is another scatter with
    /// the same places.
    pub near: f32,
    /// Whether props shrink away towards `distance`, as they do unless a coarser level takes over.
    pub shrinks: bool,
    /// The probability that a place which meets the rule gets a prop.
    pub density: f32,
    /// The rule that says where the props stand.
    pub rule: Rule,
    /// The layers that the props may stand on. If the list is empty, any layer will do.
    pub layers: Vec<u32>,
    /// Seeds the arrangement of the props.
    pub seed: u64,
    /// The minimum and the maximum scale of a prop.
    pub scale: [f32; 2],
    /// Each prop's tint lies between these two colours.
    pub tints: [Vec3; 2],
    /// How far props lean with the ground, from upright at 0 to along its normal at 1.
    pub align: f32,
}

impl Scatter {
    /// The number of places in a region.
    pub const PLACES: u32 = REGION_PLACES * REGION_PLACES;

    /// Returns an error for the first invalid value.
    pub fn check(&self) -> Result<(), &'static str> {
        ensure_within(
            self.spacing,
            0.05..=1e4,
            "`spacing` must be from 0.05 to 10,000 metres",
        )?;
        ensure_within(
            self.distance,
            1.0..=1e6,
            "`distance` must be from 1 to 1,000,000 metres",
        )?;
        if !(0.0..self.distance).contains(&self.near) {
            return Err("the distances of `lods` must rise, and be less than `distance`");
        }
        ensure_all_within(
            &[self.density, self.align],
            0.0..=1.0,
            "`density` and `align` must be from 0 to 1",
        )?;
        if ![1e-6, self.scale[0], self.scale[1], 1e6].is_sorted() {
            return Err("`scale` must be the least and the greatest factor, both above 0");
        }
        if self.rule.needs_erosion() {
            return Err(
                "a scatter cannot ask for `flow`, `deposit` or `wear`; name `layers` that do",
            );
        }
        self.rule.check()
    }

    /// The side of a region, in metres. Region 0 starts at the origin.
    pub fn region_side(&self) -> f64 {
        f64::from(self.spacing) * f64::from(REGION_PLACES)
    }

    /// Returns the number of regions along each side of the square that is kept loaded around the
    /// viewer.
    pub fn resident_regions(&self, grid: &Grid) -> u32 {
        let [first, last] = self.region_range(grid);
        ((2.0 * f64::from(self.distance) / self.region_side()).ceil() as u32)
            .min((last - first).max_element() as u32)
            + 1
    }

    /// The first and the last region on a grid.
    pub fn region_range(&self, grid: &Grid) -> [IVec2; 2] {
        grid.corners().map(|corner| {
            (corner / self.region_side())
                .floor()
                .clamp(DVec2::splat(-1e9), DVec2::splat(1e9))
                .as_ivec2()
        })
    }

    /// Returns the index of the table's chunk that holds a region.
    pub fn chunk_of(&self, grid: &Grid, region: IVec2) -> usize {
        let [first, last] = self.region_range(grid);
        let offset = (region - first).as_usizevec2();
        let columns = (last.x - first.x) as usize + 1;
        offset.y * columns + offset.x
    }

    /// Whether its props collide.
    pub fn is_solid(&self) -> bool {
        self.trunk.is_some() || !self.shapes.is_empty()
    }

    /// Returns which of `count` models a place uses. This is the same in every region, so all
    /// regions need the same meshes.
    pub fn model_at(&self, place: u32, count: usize) -> usize {
        (lattice_hash64(self.seed, place.into(), 0) % count as u64) as usize
    }

    /// Returns a place's jittered X and Z, and four random numbers from 0 to 1. In order, they
    /// decide whether it has a prop, and that prop's yaw, size and tint.
    fn random_at(&self, region: IVec2, place: u32) -> (DVec2, [f64; 4]) {
        let cell = region.as_i64vec2() * i64::from(REGION_PLACES)
            + glam::I64Vec2::new(
                (place % REGION_PLACES).into(),
                (place / REGION_PLACES).into(),
            );
        // One 64-bit hash gives four 16-bit numbers.
        let numbers = |salt: u64| {
            [0, 16, 32, 48].map(|shift| {
                f64::from((lattice_hash64(self.seed ^ salt << 56, cell.x, cell.y) >> shift) as u16)
                    / 65_536.0
            })
        };
        let [x, z, ..] = numbers(1);
        (
            (cell.as_dvec2() + DVec2::new(x, z)) * f64::from(self.spacing),
            numbers(2),
        )
    }

    /// A region's props, in the order of their places.
    pub fn props_in_region(
        &self,
        surface: &TerrainSurface,
        region: IVec2,
    ) -> Result<Vec<Prop>, FileError> {
        let mut props = Vec::new();
        for place in 0..Self::PLACES {
            let (position, [chance, ..]) = self.random_at(region, place);
            // The rule and the layers can only lower the probability, so this rejects a place
            // before the ground is sampled.
            if chance >= self.density.into() || surface.roads.contains(position, ROAD_MARGIN) {
                continue;
            }
            let Some(ground) = surface.sample(position)? else {
                continue;
            };
            let point = TerrainPoint {
                position,
                height: ground.height,
                steepness: ground.slope.length(),
                ..TerrainPoint::default()
            };
            let on_layers = self
                .layers
                .iter()
                .map(|&layer| ground.weights[layer as usize])
                .reduce(|a, b| a + b)
                .unwrap_or(1.0);
            if chance < (self.density * on_layers * self.rule.weight_at(&point)).into() {
                let normal = -ground.slope * 127.0 / (1.0 + ground.slope.length_squared()).sqrt();
                props.push(Prop {
                    height: ground.height,
                    normal: normal.round().to_array().map(|component| component as i8),
                    place: place as u16,
                });
            }
        }
        Ok(props)
    }

    /// Returns the transform from a prop's model to the world, and the prop's tint.
    pub fn transform_and_tint(&self, region: IVec2, prop: &Prop) -> (DAffine3, Vec3) {
        let (position, [_, yaw, size, tint_blend]) = self.random_at(region, prop.place.into());
        let lean = DVec2::from(prop.normal.map(f64::from)) / 127.0 * f64::from(self.align);
        let up = DVec3::new(
            lean.x,
            (1.0 - lean.length_squared()).max(1e-4).sqrt(),
            lean.y,
        )
        .normalize();
        let rotation = DQuat::from_rotation_arc(DVec3::Y, up)
            * DQuat::from_rotation_y(yaw * std::f64::consts::TAU);
        // Squaring makes small props more common than large ones.
        let scale =
            f64::from(self.scale[0]) + f64::from(self.scale[1] - self.scale[0]) * size * size;
        let translation = DVec3::new(position.x, prop.height.into(), position.y);
        (
            DAffine3::from_scale_rotation_translation(DVec3::splat(scale), rotation, translation),
            self.tints[0].lerp(self.tints[1], tint_blend as f32),
        )
    }
}
