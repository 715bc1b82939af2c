//! Skins every posed mesh once a frame, in one dispatch, for all the passes that draw it. See
//! `geometry/skin.wgsl`.
//!
//! A "posed" mesh is a skinned or morphed mesh that animation has moved out of its saved pose.

mod rows;

use std::collections::BTreeMap;
use std::sync::Arc;

use cookhouse_formats::animation::Deformable;
use cookhouse_formats::mesh::{Tolerance, max_scale};
use cookhouse_shaders::skin;
use cookhouse_stream::DeformablePages;
use cookhouse_world::{MeshPose, World};

use crate::device::gpu::{Gpu, bind_buffer};
use crate::device::graph::{FrameGraph, Workgroups};
use crate::error::RenderError;
use crate::scene::view::RenderView;
use rows::{BindPoseTables, Joint, SkinnedVertex, SkinningJob};

/// The workgroup size of the shader, and the number of workgroups in each row of its dispatch.
const WORKGROUP: u32 = 64;
const DISPATCH_ROW: u32 = 32_768;

/// This many doublings take a tolerance of a nanometre past the error of any LOD.
const MAX_DOUBLINGS: u32 = 64;

/// Where the passes that draw a posed instance find its mesh and its vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SkinnedLocation {
    /// The row of its level of detail in the table of meshes.
    pub(crate) mesh: u32,
    /// The index of its first vertex in the buffer of skinned vertices.
    pub(crate) first_slot: u32,
}

/// How much one frame has skinned.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SkinningStats {
    pub(crate) meshes: u32,
    pub(crate) vertices: u32,
}

/// Where one instance's data lies in the buffers of a frame.
#[derive(Clone, Copy)]
struct PosePlacement {
    first_joint: u32,
    first_morph_weight: u32,
    location: SkinnedLocation,
}

/// All poses of one frame, concatenated.
#[derive(Default)]
struct Poses {
    joints: Vec<Joint>,
    morph_weights: Vec<f32>,
    /// The key is the instance's index.
    placements: BTreeMap<u32, PosePlacement>,
}

/// The buffers that one frame's dispatch reads.
struct FrameInputs {
    joints: wgpu::Buffer,
    morph_weights: wgpu::Buffer,
    jobs: wgpu::Buffer,
}

pub(crate) struct Skinning {
    sources: Vec<Arc<Deformable>>,
    pub(crate) meshes: Vec<DeformablePages>,
    /// In the table of meshes, the LODs of `meshes` start at this row, after the streamed meshes.
    first_row: u32,
    bind_pose: BindPoseTables,
    /// The inputs are `None` in a frame that has nothing to skin.
    inputs: Option<FrameInputs>,
    pub(crate) skinned: wgpu::Buffer,
    poses: Poses,
    /// Whether the skinned vertices' last positions differ from their current ones.
    shows_motion: bool,
    pub(crate) stats: SkinningStats,
}

/// Returns the greatest factor by which any joint scales a posed mesh.
pub(crate) fn max_joint_scale(posed: &MeshPose) -> f64 {
    posed
        .joints
        .iter()
        .map(|joint| max_scale(&joint.matrix3))
        .fold(0.0, f64::max)
}

fn visible_poses(world: &World) -> impl Iterator<Item = (u32, &MeshPose)> {
    world
        .mesh_poses()
        .filter(|&(instance, _)| !world.is_instance_hidden(instance))
}

fn create_skinned_buffer(gpu: &Gpu, vertices: usize) -> Result<wgpu::Buffer, RenderError> {
    gpu.array::<SkinnedVertex>("skinned vertices", vertices)
}

impl Skinning {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let assets = world.assets();
        let sources = assets.deformables.clone();
        let meshes: Vec<_> = sources
            .iter()
            .map(|mesh| DeformablePages::new(mesh))
            .collect();
        Ok(Self {
            bind_pose: BindPoseTables::new(gpu, &sources, &meshes)?,
            sources,
            first_row: assets.meshes.len() as u32,
            meshes,
            inputs: None,
            skinned: create_skinned_buffer(gpu, 0)?,
            poses: Poses::default(),
            shows_motion: false,
            stats: SkinningStats::default(),
        })
    }

    /// Follows a change of the world's assets, and returns whether the deformable meshes have changed.
    pub(crate) fn sync_meshes(&mut self, gpu: &Gpu, world: &World) -> Result<bool, RenderError> {
        let assets = world.assets();
        self.first_row = assets.meshes.len() as u32;
        let known = self.sources.iter().map(Arc::as_ptr);
        let has_changed = !known.eq(assets.deformables.iter().map(Arc::as_ptr));
        if has_changed {
            *self = Self::new(gpu, world)?;
        }
        Ok(has_changed)
    }

    /// Forgets the last poses of instances that have another mesh now.
    pub(crate) fn forget_poses(&mut self, instances: &[u32]) {
        for instance in instances {
            self.poses.placements.remove(instance);
        }
    }

    pub(crate) fn location(&self, instance: u32) -> Option<SkinnedLocation> {
        Some(self.poses.placements.get(&instance)?.location)
    }

    /// Returns the coarsest LOD that `tolerance` allows for each visible posed instance. The
    /// tolerance is doubled until the LODs have at most `max_vertices` in total.
    fn choose_levels(
        &self,
        world: &World,
        render_view: &RenderView,
        tolerance: Tolerance,
        max_vertices: u64,
    ) -> Vec<usize> {
        let mut candidates = Vec::new();
        for (_, posed) in visible_poses(world) {
            let world_error =
                tolerance.metres + tolerance.per_metre * render_view.distance(&posed.bounds);
            let max_error = world_error / max_joint_scale(posed);
            candidates.push((&self.meshes[posed.mesh as usize].levels, max_error));
        }
        let mut chosen = Vec::new();
        for _ in 0..MAX_DOUBLINGS {
            chosen.clear();
            let mut vertices = 0;
            for (levels, max_error) in &mut candidates {
                let level = levels
                    .iter()
                    .rposition(|level| f64::from(level.error) <= *max_error)
                    .unwrap_or(0);
                chosen.push(level);
                vertices += u64::from(levels[level].vertices);
                *max_error = (*max_error * 2.0).max(1e-9);
            }
            if vertices <= max_vertices {
                break;
            }
        }
        chosen
    }

    /// Concatenates the visible poses. Returns them, a job for each, and the number of vertices to
    /// skin.
    fn gather_poses(&self, world: &World, levels: Vec<usize>) -> (Poses, Vec<SkinningJob>, u32) {
        let mut poses = Poses::default();
        let mut jobs = Vec::new();
        let mut vertex_count = 0u32;
        for ((instance, posed), level) in visible_poses(world).zip(levels) {
            let mesh = posed.mesh as usize;
            let offsets = self.bind_pose.mesh_offsets[mesh];
            let placement = PosePlacement {
                first_joint: poses.joints.len() as u32,
                first_morph_weight: poses.morph_weights.len() as u32,
                location: SkinnedLocation {
                    mesh: self.first_row + offsets.first_level + level as u32,
                    first_slot: vertex_count,
                },
            };
            let uses_dual_quaternions = !self.sources[mesh].deformation.dual_quaternion.is_empty();
            for joint in posed.joints.iter() {
                poses.joints.push(Joint::new(joint, uses_dual_quaternions));
            }
            poses.morph_weights.extend(&posed.morph_weights);
            poses.placements.insert(instance, placement);
            jobs.push(SkinningJob {
                joints: [placement.first_joint; 2],
                morph_weights: [placement.first_morph_weight; 2],
                first_vertex: offsets.first_vertex,
                first_slot: vertex_count,
            });
            vertex_count = vertex_count.saturating_add(self.meshes[mesh].levels[level].vertices);
        }
        (poses, jobs, vertex_count)
    }

    /// Chooses each posed instance's LOD, and uploads the frame's poses unless nothing has changed.
    /// Instances whose LOD or offset in the buffer of skinned vertices has changed are added to
    /// `moved`.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        world: &World,
        render_view: &RenderView,
        tolerance: Tolerance,
        moved: &mut Vec<u32>,
    ) -> Result<(), RenderError> {
        let has_moved = moved
            .iter()
            .any(|&instance| world.mesh_pose(instance).is_some());
        let max_vertices = gpu.storage_limit() / size_of::<SkinnedVertex>() as u64;
        let levels = self.choose_levels(world, render_view, tolerance, max_vertices);
        let (poses, mut jobs, vertex_count) = self.gather_poses(world, levels);
        let mut has_relocated = false;
        for (&instance, placement) in &poses.placements {
            if self.location(instance) != Some(placement.location) {
                moved.push(instance);
                has_relocated = true;
            }
        }

        self.inputs = None;
        self.stats = SkinningStats::default();
        // One more dispatch follows the last movement, to bring the motion vectors back to zero.
        let showed_motion = std::mem::replace(&mut self.shows_motion, has_moved);
        if !showed_motion && !has_moved && !has_relocated {
            return Ok(());
        }

        // The last frame's poses follow this frame's in the buffers. A job's second offsets point
        // at them. An instance that was not posed then keeps two equal offsets, and so shows no
        // motion.
        for (job, instance) in jobs.iter_mut().zip(poses.placements.keys()) {
            if let Some(last) = self.poses.placements.get(instance) {
                job.joints[1] = poses.joints.len() as u32 + last.first_joint;
                job.morph_weights[1] = poses.morph_weights.len() as u32 + last.first_morph_weight;
            }
        }
        self.stats = SkinningStats {
            meshes: jobs.len() as u32,
            vertices: vertex_count,
        };
        // A sentinel marks where the last job ends.
        jobs.push(SkinningJob {
            first_slot: vertex_count,
            ..SkinningJob::default()
        });

        let last_poses = std::mem::replace(&mut self.poses, poses);
        self.reserve(gpu, vertex_count as usize)?;
        let joints = [&self.poses.joints[..], &last_poses.joints].concat();
        let morph_weights = [&self.poses.morph_weights[..], &last_poses.morph_weights].concat();
        self.inputs = Some(FrameInputs {
            joints: gpu.table("joints", &joints)?,
            morph_weights: gpu.table("morph shares", &morph_weights)?,
            jobs: gpu.table("meshes to skin", &jobs)?,
        });
        Ok(())
    }

    /// Grows the output buffer to hold `vertices`, with 25% headroom if the GPU allows it.
    fn reserve(&mut self, gpu: &Gpu, vertices: usize) -> Result<(), RenderError> {
        if self.skinned.size() < (vertices * size_of::<SkinnedVertex>()) as u64 {
            self.skinned = create_skinned_buffer(gpu, vertices * 5 / 4)
                .or_else(|_| create_skinned_buffer(gpu, vertices))?;
        }
        Ok(())
    }

    /// Adds the skinning pass, if this frame has anything to skin.
    pub(crate) fn add_pass<'a>(&'a self, graph: &mut FrameGraph<'a>) {
        let Some(inputs) = &self.inputs else {
            return;
        };
        if self.stats.vertices == 0 {
            return;
        }
        let resources = [
            bind_buffer(skin::Buffer::BindVertices, &self.bind_pose.vertices),
            bind_buffer(skin::Buffer::Influences, &self.bind_pose.influences),
            bind_buffer(skin::Buffer::MorphDeltas, &self.bind_pose.morph_offsets),
            bind_buffer(skin::Buffer::Joints, &inputs.joints),
            bind_buffer(skin::Buffer::MorphWeights, &inputs.morph_weights),
            bind_buffer(skin::Buffer::Jobs, &inputs.jobs),
            bind_buffer(skin::Buffer::Skinned, &self.skinned),
        ];
        let skinned = graph.import_buffer(&self.skinned);
        graph
            .pass("skinning")
            .reads(&resources)
            .writes(skinned)
            .record(move |context, encoder| {
                let groups = self.stats.vertices.div_ceil(WORKGROUP);
                let grid =
                    Workgroups::Grid(groups.min(DISPATCH_ROW), groups.div_ceil(DISPATCH_ROW));
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(&mut pass, skin::Kernel::Skin, &resources, grid);
            });
    }
}
