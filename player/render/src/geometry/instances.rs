//! The instances, as the shaders see them and as boxes for the CPU to cull.

use cookhouse_formats::limits;
use cookhouse_formats::mesh::{Mesh, max_scale};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::{Cloth, ClothWeights};
use cookhouse_stream::layout::ABSENT;
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::skinning::{SkinnedLocation, Skinning, stretch};
use crate::view::split;
use crate::{Gpu, RenderError};

shared_struct! {
    struct InstanceRow in SELECT as instance_row_matches_its_shader {
        x_axis: Vec3,
        scale: f32,
        y_axis: Vec3,
        mesh: u32,
        z_axis: Vec3,
        flags: u32,
        position_high: Vec3,
        lod_near: f32,
        position_low: Vec3,
        lod_far: f32,
        lod_center: Vec3,
        wind_reach: f32,
        wind_weights: Vec4,
        tint_and_swell: [u32; 3],
        posed: u32,
    }
}

const _: () = assert!(limits::INSTANCES.fits::<InstanceRow>());

/// The flags of `geometry/tables.wgsl`, above a surface's marks.
const MIRRORS: u32 = 1 << 16;
const SHRINKS: u32 = 1 << 17;
const IS_CLOTH: u32 = 1 << 18;
const CLOTH_BY_COLOR: u32 = 1 << 19;

/// Two floats that are not negative, without their signs: the tint rounded to 11 bits of mantissa, above the swell
/// rounded up to 5.
fn pack_tint_and_swell(tint: f32, swell: f32) -> u32 {
    let bits = |value: f32| value.abs().min(1e30).to_bits();
    (((bits(tint) + (1 << 11)) >> 12) << 13) | bits(swell).div_ceil(1 << 18)
}

/// What `geometry/placed.wgsl` multiplies a vertex by to find how free it is, and whether that is its colour.
/// `extent` is the box around the vertices' positions in the pool.
fn cloth_weights(cloth: Cloth, [min, max]: [Vec3; 2]) -> (Vec4, bool) {
    match cloth.weights {
        ClothWeights::Channel(channel) => (Vec4::AXES[usize::from(channel.min(3))], true),
        ClothWeights::Pinned(side) => {
            let [far, fastened] =
                [Vec3::min, Vec3::max].map(|end| end(min * side, max * side).element_sum());
            (
                (-side).extend(fastened) / (fastened - far).max(1e-20),
                false,
            )
        }
        _ => (Vec4::ZERO, false),
    }
}

impl InstanceRow {
    fn outlines(&self) -> usize {
        (self.flags >> 1 & 1) as usize
    }

    /// With its box in the world. `mesh_bounds` has each mesh's. A posed one has a seat, and its box in the bind pose.
    fn new(
        world: &World,
        index: u32,
        mesh_bounds: &[[Vec3; 2]],
        seat: Option<(SkinnedLocation, [Vec3; 2])>,
    ) -> (Self, Bounds) {
        let (used, placed) = world.instance(index);
        let prop = world.prop(index);
        if prop.is_some() && *placed == DAffine3::ZERO || world.hides(index) {
            return (
                Self {
                    mesh: used.mesh,
                    posed: ABSENT,
                    ..Self::default()
                },
                Bounds::EMPTY,
            );
        }
        let posed = seat.and(world.posed(index));
        // Single precision may put a skinned vertex this little outside its box.
        let half = posed.map(|posed| {
            ((posed.bounds.max - posed.bounds.min) / 2.0 + 1e-5 * posed.bounds.radius()).as_vec3()
        });
        let to_world = posed.map_or(placed, |posed| &posed.frame);
        let [min, max] = half.map_or(mesh_bounds[used.mesh as usize], |half| [-half, half]);
        let up = to_world.matrix3.row(1).as_vec3().normalize_or_zero();
        let height =
            (min * up).max(max * up).element_sum().max(1e-6) + half.map_or(0.0, |half| half.y);
        let (sway, cloth_reach) = used
            .cloth
            .map_or((used.marks.sway * height, 0.0), |cloth| (0.0, cloth.reach));
        let per_metre = || {
            DVec3::from_array([0, 1, 2].map(|axis| to_world.matrix3.inverse().row(axis).length()))
                .as_vec3()
        };
        let blown = used
            .cloth
            .map(|_| per_metre() * cloth_reach)
            .filter(|own| own.is_finite())
            .unwrap_or(Vec3::splat(sway));
        let cloth = used
            .cloth
            .map(|cloth| cloth_weights(cloth, seat.map_or([min, max], |(_, bound)| bound)));
        let lod_center = used.lod.map_or(Vec3::ZERO, |range| range.center);
        let in_frame = |frame: DAffine3| {
            (frame.inverse() * *placed)
                .transform_point3(lod_center.as_dvec3())
                .as_vec3()
        };
        let linear = to_world.matrix3.as_mat3();
        let (position_high, position_low) = split(to_world.translation);
        let tint = prop.map_or(used.tint.into(), |(tint, _)| tint);
        let swell = half.unwrap_or_default() + blown;
        let marks = u32::from(used.marks.receives_shadows)
            | u32::from(used.marks.outlined) << 1
            | u32::from((used.marks.shadow_bias * 16.0).round() as u8) << 8;
        let flag = |flag: u32, is_set: bool| if is_set { flag } else { 0 };
        let row = Self {
            x_axis: linear.x_axis,
            scale: (posed.map_or_else(|| max_scale(&to_world.matrix3), stretch) as f32)
                .max(f32::MIN_POSITIVE),
            y_axis: linear.y_axis,
            mesh: seat.map_or(used.mesh, |(seat, _)| seat.mesh),
            z_axis: linear.z_axis,
            flags: marks
                | flag(MIRRORS, to_world.matrix3.determinant() < 0.0)
                | flag(SHRINKS, prop.is_some_and(|(_, shrinks)| shrinks))
                | flag(IS_CLOTH, cloth.is_some())
                | flag(CLOTH_BY_COLOR, cloth.is_some_and(|(_, by_color)| by_color)),
            position_high,
            lod_near: used.lod.map_or(0.0, |range| range.near),
            position_low,
            lod_far: used.lod.map_or(f32::MAX, |range| range.far.min(f32::MAX)),
            lod_center: posed.map_or(lod_center, |posed| in_frame(posed.frame)),
            wind_reach: if cloth.is_some() { cloth_reach } else { sway },
            wind_weights: cloth.map_or((up / height).extend(0.0), |(weights, _)| weights),
            tint_and_swell: [0, 1, 2].map(|axis| pack_tint_and_swell(tint[axis], swell[axis])),
            posed: seat.map_or(ABSENT, |(seat, _)| seat.first_slot),
        };
        (row, Bounds::placed([min - blown, max + blown], to_world))
    }
}

pub(super) struct Instances {
    pub(super) table: wgpu::Buffer,
    /// As it was in the last frame.
    pub(super) last_table: wgpu::Buffer,
    rows: Vec<InstanceRow>,
    /// Those in which the two tables differ.
    moved: Vec<u32>,
    /// How many are outlined.
    pub(super) outlined: usize,
    /// Each instance's box in the world.
    pub(super) bounds: Vec<Bounds>,
    /// Each mesh's box around all its levels.
    mesh_bounds: Vec<[Vec3; 2]>,
    revision: u64,
}

impl Instances {
    pub(super) fn new(
        gpu: &Gpu,
        world: &World,
        meshes: &[(Mesh, Artefact)],
    ) -> Result<Self, RenderError> {
        let mesh_bounds: Vec<_> = meshes
            .iter()
            .map(|(mesh, _)| mesh.hierarchy.first().map_or(mesh.bounds, |top| top.bounds))
            .collect();
        let (rows, bounds): (Vec<_>, _) = (0..)
            .zip(world.instances())
            .map(|(index, _)| InstanceRow::new(world, index, &mesh_bounds, None))
            .unzip();
        Ok(Self {
            table: gpu.table("instances", &rows)?,
            last_table: gpu.table("instances", &rows)?,
            outlined: rows.iter().map(InstanceRow::outlines).sum(),
            rows,
            moved: Vec::new(),
            bounds,
            mesh_bounds,
            revision: world.revision(),
        })
    }

    /// Those that have moved since the last call.
    pub(super) fn moved_in(&mut self, world: &World) -> Vec<u32> {
        world
            .moved_since(std::mem::replace(&mut self.revision, world.revision()))
            .collect()
    }

    /// Updates some instances, which are in order.
    pub(super) fn follow(&mut self, gpu: &Gpu, world: &World, moved: &[u32], skinning: &Skinning) {
        let before = std::mem::replace(&mut self.moved, moved.to_vec());
        gpu.write_rows(&self.last_table, &before, |index| self.rows[index as usize]);
        for &index in moved {
            let bound = world
                .posed(index)
                .map(|posed| skinning.meshes[posed.mesh as usize].bounds);
            let (row, bounds) = InstanceRow::new(
                world,
                index,
                &self.mesh_bounds,
                skinning.seat(index).zip(bound),
            );
            // Its last row is empty, or in another space than its skinned vertices.
            let is_new =
                self.bounds[index as usize] == Bounds::EMPTY && world.prop(index).is_none();
            if is_new || row.posed != ABSENT && self.rows[index as usize].posed == ABSENT {
                gpu.write(&self.last_table, index, &[row]);
            }
            self.outlined = self.outlined + row.outlines()
                - std::mem::replace(&mut self.rows[index as usize], row).outlines();
            self.bounds[index as usize] = bounds;
        }
        gpu.write_rows(&self.table, moved, |index| self.rows[index as usize]);
    }
}

#[test]
fn a_tint_keeps_three_digits_and_a_swell_never_shrinks() {
    for value in (0..200)
        .map(|step| 1e-6 * 1.17f32.powi(step))
        .chain([0.0, 1.0])
    {
        let word = pack_tint_and_swell(value, value);
        let tint = f32::from_bits((word >> 13) << 12);
        let swell = f32::from_bits((word & 0x1fff) << 18);
        assert!(
            (tint - value).abs() <= value / 4096.0
                && (value..=value * 33.0 / 32.0).contains(&swell),
            "{value}"
        );
    }
}
