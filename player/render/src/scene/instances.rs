//! The instances, as the shaders see them and as boxes for the CPU to cull.
//!
//! A "prop" is an instance, such as a tree, that is scattered over the terrain. Props stream in and
//! out around the viewer, so a prop's slot in the table may be empty. A "row" is one element of a
//! GPU buffer.

use cookhouse_formats::limits;
use cookhouse_formats::mesh::{Mesh, max_scale};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::scene::{Cloth, ClothWeights, MeshUse};
use cookhouse_stream::layout::ABSENT;
use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use crate::device::gpu::Gpu;
use crate::error::RenderError;
use crate::scene::skinning::{SkinnedLocation, Skinning, max_joint_scale};
use crate::scene::view::split_position;

shared_struct! {
    struct PackedInstance in select as packed_instance_matches_its_shader {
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
        wind_amplitude: f32,
        wind_weights: Vec4,
        tint_and_padding: [u32; 3],
        first_skinned_vertex: u32,
    }
}

const _: () = assert!(limits::INSTANCES.fits::<PackedInstance>());

// The bits of `PackedInstance::flags`, as in `geometry/tables.wgsl`.
const RECEIVES_SHADOWS: u32 = 1;
const OUTLINED: u32 = 1 << 1;
const SHADOW_BIAS_SHIFT: u32 = 8;
const MIRRORS: u32 = 1 << 16;
const SHRINKS: u32 = 1 << 17;
const IS_CLOTH: u32 = 1 << 18;
const CLOTH_BY_COLOR: u32 = 1 << 19;
const IS_SHADOW_CASTER: u32 = 1 << 20;

/// Packs one channel of an instance's tint and one axis of its padding, which are both
/// non-negative. The tint is rounded to 11 bits of mantissa and takes the high 19 bits. The
/// padding, by which an instance's bounds grow, is rounded up to 5 bits of mantissa.
fn pack_tint_and_padding(tint: f32, padding: f32) -> u32 {
    let bits = |value: f32| value.abs().min(1e30).to_bits();
    let rounded_tint = (bits(tint) + (1 << 11)) >> 12;
    let rounded_padding = bits(padding).div_ceil(1 << 18);
    (rounded_tint << 13) | rounded_padding
}

/// Returns the weights whose dot product with a vertex's position or colour says how freely the
/// wind moves it. `min` and `max` bound the positions as they are stored. See
/// `geometry/vertex_transform.wgsl`.
fn cloth_weights(cloth: Cloth, [min, max]: [Vec3; 2]) -> Vec4 {
    match cloth.weights {
        ClothWeights::Channel(channel) => Vec4::AXES[usize::from(channel.min(3))],
        ClothWeights::Pinned(side) => {
            let free_end = (min * side).min(max * side).element_sum();
            let pinned_end = (min * side).max(max * side).element_sum();
            (-side).extend(pinned_end) / (pinned_end - free_end).max(1e-20)
        }
        _ => Vec4::ZERO,
    }
}

/// Returns how far cloth can move along each local axis, if that is finite.
fn cloth_margin(cloth: Cloth, to_world: &DAffine3) -> Option<Vec3> {
    let to_local = to_world.matrix3.inverse();
    let units_per_metre = DVec3::from([0, 1, 2].map(|axis| to_local.row(axis).length()));
    let margin = units_per_metre.as_vec3() * cloth.reach;
    margin.is_finite().then_some(margin)
}

fn instance_flags(mesh_use: &MeshUse, to_world: &DAffine3, shrinks: bool) -> u32 {
    // The bias is stored in eight bits, in sixteenths.
    let shadow_bias = (mesh_use.marks.shadow_bias * 16.0).round() as u8;
    let mut flags = u32::from(shadow_bias) << SHADOW_BIAS_SHIFT;
    if mesh_use.marks.receives_shadows {
        flags |= RECEIVES_SHADOWS;
    }
    if mesh_use.marks.casts_shadows {
        flags |= IS_SHADOW_CASTER;
    }
    if mesh_use.marks.outlined {
        flags |= OUTLINED;
    }
    if to_world.matrix3.determinant() < 0.0 {
        flags |= MIRRORS;
    }
    if shrinks {
        flags |= SHRINKS;
    }
    if let Some(cloth) = mesh_use.cloth {
        flags |= IS_CLOTH;
        if matches!(cloth.weights, ClothWeights::Channel(_)) {
            flags |= CLOTH_BY_COLOR;
        }
    }
    flags
}

impl PackedInstance {
    fn is_outlined(&self) -> bool {
        self.flags & OUTLINED != 0
    }

    /// Returns an instance's row and its box in the world. `mesh_bounds` has a box for each mesh.
    /// `skinned` is present if the instance is drawn from skinned vertices.
    fn new(
        world: &World,
        index: u32,
        mesh_bounds: &[[Vec3; 2]],
        skinned: Option<(SkinnedLocation, [Vec3; 2])>,
    ) -> (Self, Bounds) {
        let (mesh_use, node_to_world) = world.instance(index);
        let prop = world.prop(index);
        let is_empty_prop = prop.is_some() && *node_to_world == DAffine3::ZERO;
        if is_empty_prop || world.is_instance_hidden(index) {
            let row = Self {
                mesh: mesh_use.mesh,
                first_skinned_vertex: ABSENT,
                ..Self::default()
            };
            return (row, Bounds::EMPTY);
        }
        let (location, bind_pose_bounds) = skinned.unzip();
        let (tint, shrinks) = prop.unwrap_or((mesh_use.tint.into(), false));

        let mut to_world = node_to_world;
        let mut local_bounds = mesh_bounds[mesh_use.mesh as usize];
        let mut posed_half_extent = Vec3::ZERO;
        let mut lod_center = mesh_use.lod.map_or(Vec3::ZERO, |range| range.center);
        let scale;
        if location.is_some()
            && let Some(posed) = world.mesh_pose(index)
        {
            // Single precision may put a skinned vertex slightly outside its box.
            let slack = 1e-5 * posed.bounds.radius();
            posed_half_extent = ((posed.bounds.max - posed.bounds.min) / 2.0 + slack).as_vec3();
            local_bounds = [-posed_half_extent, posed_half_extent];
            to_world = &posed.skinning_to_world;
            let node_to_frame = posed.skinning_to_world.inverse() * *node_to_world;
            lod_center = node_to_frame
                .transform_point3(lod_center.as_dvec3())
                .as_vec3();
            scale = max_joint_scale(posed);
        } else {
            scale = max_scale(&to_world.matrix3);
        }

        let [min, max] = local_bounds;
        let up = to_world.matrix3.row(1).as_vec3().normalize_or_zero();
        let height = (min * up).max(max * up).element_sum().max(1e-6) + posed_half_extent.y;
        let wind = match mesh_use.cloth {
            Some(cloth) => WindResponse {
                reach: cloth.reach,
                weights: cloth_weights(cloth, bind_pose_bounds.unwrap_or(local_bounds)),
                margin: cloth_margin(cloth, to_world).unwrap_or(Vec3::ZERO),
            },
            None => WindResponse {
                reach: mesh_use.marks.sway * height,
                weights: (up / height).extend(0.0),
                margin: Vec3::splat(mesh_use.marks.sway * height),
            },
        };
        let padding = posed_half_extent + wind.margin;

        let axes = to_world.matrix3.as_mat3();
        let (position_high, position_low) = split_position(to_world.translation);
        let row = Self {
            x_axis: axes.x_axis,
            scale: (scale as f32).max(f32::MIN_POSITIVE),
            y_axis: axes.y_axis,
            mesh: location.map_or(mesh_use.mesh, |location| location.mesh),
            z_axis: axes.z_axis,
            flags: instance_flags(mesh_use, to_world, shrinks),
            position_high,
            lod_near: mesh_use.lod.map_or(0.0, |range| range.near),
            position_low,
            lod_far: mesh_use
                .lod
                .map_or(f32::MAX, |range| range.far.min(f32::MAX)),
            lod_center,
            wind_amplitude: wind.reach,
            wind_weights: wind.weights,
            tint_and_padding: [0, 1, 2]
                .map(|axis| pack_tint_and_padding(tint[axis], padding[axis])),
            first_skinned_vertex: location.map_or(ABSENT, |location| location.first_slot),
        };
        (
            row,
            Bounds::from_local([min - wind.margin, max + wind.margin], to_world),
        )
    }
}

/// How the wind moves an instance, as swaying foliage or as cloth.
struct WindResponse {
    /// The maximum displacement of any vertex.
    reach: f32,
    weights: Vec4,
    /// How much the local bounds must grow to hold the motion.
    margin: Vec3,
}

pub(crate) struct Instances {
    pub(crate) table: wgpu::Buffer,
    /// The table as it was in the last frame, for motion vectors.
    pub(crate) last_table: wgpu::Buffer,
    rows: Vec<PackedInstance>,
    /// The instances in which the two tables differ.
    moved: Vec<u32>,
    /// The number of instances that have an outline.
    pub(crate) outlined: usize,
    /// Each instance's box in the world.
    pub(crate) bounds: Vec<Bounds>,
    /// Each mesh's box around all its LODs.
    mesh_bounds: Vec<[Vec3; 2]>,
    revision: u64,
}

fn bounds_of_all_lods(meshes: &[(Mesh, Artefact)]) -> Vec<[Vec3; 2]> {
    let bounds = |mesh: &Mesh| mesh.hierarchy.first().map_or(mesh.bounds, |top| top.bounds);
    meshes.iter().map(|(mesh, _)| bounds(mesh)).collect()
}

impl Instances {
    /// Makes the rows of the main scene and its props. Spawned meshes come with the first update.
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let mesh_bounds = bounds_of_all_lods(&world.assets().meshes);
        let row_count = world.first_spawned_slot();
        let mut rows = Vec::with_capacity(row_count as usize);
        let mut bounds = Vec::with_capacity(row_count as usize);
        for index in 0..row_count {
            let (row, row_bounds) = PackedInstance::new(world, index, &mesh_bounds, None);
            rows.push(row);
            bounds.push(row_bounds);
        }
        Ok(Self {
            table: gpu.table("instances", &rows)?,
            last_table: gpu.table("instances", &rows)?,
            outlined: rows.iter().filter(|row| row.is_outlined()).count(),
            rows,
            moved: Vec::new(),
            bounds,
            mesh_bounds,
            // Every spawned mesh has moved since revision 0.
            revision: 0,
        })
    }

    pub(crate) fn set_meshes(&mut self, meshes: &[(Mesh, Artefact)]) {
        self.mesh_bounds = bounds_of_all_lods(meshes);
    }

    /// Changes the number of instances. The new ones and the `replaced` ones are empty until they are
    /// updated, so they get no motion from what was there before.
    pub(crate) fn resize(
        &mut self,
        gpu: &Gpu,
        count: usize,
        replaced: &[u32],
    ) -> Result<(), RenderError> {
        let dropped = self.rows.iter().skip(count);
        self.outlined -= dropped.filter(|row| row.is_outlined()).count();
        self.moved.retain(|&index| (index as usize) < count);
        self.rows.resize(count, PackedInstance::default());
        self.rows.shrink_to(2 * count);
        self.bounds.resize(count, Bounds::EMPTY);
        self.bounds.shrink_to(2 * count);
        for &index in replaced {
            self.bounds[index as usize] = Bounds::EMPTY;
        }
        // The rows are still those of the last frame, so they suit both tables.
        for table in [&mut self.table, &mut self.last_table] {
            if gpu.fit::<PackedInstance>(table, "instances", count)? {
                gpu.write(table, 0, &self.rows);
            }
        }
        Ok(())
    }

    /// Returns the instances that have moved since the last call.
    pub(crate) fn take_moved(&mut self, world: &World) -> Vec<u32> {
        let last_revision = std::mem::replace(&mut self.revision, world.revision());
        world.moved_since(last_revision).collect()
    }

    /// Rebuilds and uploads the rows of `moved`, which must be sorted.
    pub(crate) fn update(&mut self, gpu: &Gpu, world: &World, moved: &[u32], skinning: &Skinning) {
        let moved_last_frame = std::mem::replace(&mut self.moved, moved.to_vec());
        gpu.write_rows(&self.last_table, &moved_last_frame, |index| {
            self.rows[index as usize]
        });
        for &index in moved {
            let bind_pose_bounds = world
                .mesh_pose(index)
                .map(|posed| skinning.meshes[posed.mesh as usize].bounds);
            let skinned = skinning.location(index).zip(bind_pose_bounds);
            let (row, bounds) = PackedInstance::new(world, index, &self.mesh_bounds, skinned);
            let last_row = std::mem::replace(&mut self.rows[index as usize], row);
            let last_bounds = std::mem::replace(&mut self.bounds[index as usize], bounds);
            // The previous row would give false motion vectors if it was empty, or if it was in a
            // different space from the skinned vertices.
            let has_appeared = last_bounds == Bounds::EMPTY && world.prop(index).is_none();
            let became_posed =
                row.first_skinned_vertex != ABSENT && last_row.first_skinned_vertex == ABSENT;
            if has_appeared || became_posed {
                gpu.write(&self.last_table, index, &[row]);
            }
            self.outlined += usize::from(row.is_outlined());
            self.outlined -= usize::from(last_row.is_outlined());
        }
        gpu.write_rows(&self.table, moved, |index| self.rows[index as usize]);
    }
}

#[test]
fn packed_tint_keeps_three_digits_and_padding_rounds_up() {
    for value in (0..200)
        .map(|step| 1e-6 * 1.17f32.powi(step))
        .chain([0.0, 1.0])
    {
        let word = pack_tint_and_padding(value, value);
        let tint = f32::from_bits((word >> 13) << 12);
        let padding = f32::from_bits((word & 0x1fff) << 18);
        assert!(
            (tint - value).abs() <= value / 4096.0
                && (value..=value * 33.0 / 32.0).contains(&padding),
            "{value}"
        );
    }
}
