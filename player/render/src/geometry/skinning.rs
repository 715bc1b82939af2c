//! Skins every posed mesh once a frame, in one dispatch, for all the passes that draw it. See `geometry/skin.wgsl`.

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Deformable, Influence};
use cookhouse_formats::limits;
use cookhouse_formats::mesh::{Tolerance, max_scale};
use cookhouse_shaders::SKIN;
use cookhouse_stream::WholeMesh;
use cookhouse_world::{Posed, World};
use glam::{DAffine3, Mat4, Vec3, Vec4};

use crate::graph::{FrameGraph, Handle, Workgroups};
use crate::view::RenderView;
use crate::{Gpu, RenderError};

/// Of the shader.
const WORKGROUP: u32 = 64;
const DISPATCH_ROW: u32 = 32_768;

/// Enough to take any error from a nanometre past that of any level.
const MAX_DOUBLINGS: u32 = 64;

shared_struct! {
    struct Bound in SKIN as bound_matches_its_shader {
        position: Vec3,
        dual_quaternion: f32,
        normal: Vec3,
        _gap: u32,
        tangent: Vec4,
        pulls: [u32; 2],
        offsets: [u32; 2],
    }
}

shared_struct! {
    struct Offset in SKIN as offset_matches_its_shader {
        position: Vec3,
        shape: u32,
        normal: Vec3,
        _end: u32,
    }
}

shared_struct! {
    struct Joint in SKIN as joint_matches_its_shader {
        rows: [Vec4; 3],
        rotation: Vec4,
        scale: Vec3,
        _end: u32,
    }
}

shared_struct! {
    struct Job in SKIN as job_matches_its_shader {
        joints: [u32; 2],
        shares: [u32; 2],
        first_vertex: u32,
        first_slot: u32,
    }
}

shared_struct! {
    struct Skinned in SKIN as skinned_matches_its_shader {
        position: Vec3,
        normal: u32,
        last_position: Vec3,
        tangent: u32,
    }
}

const _: () = {
    assert!(limits::BOUND_VERTICES.fits::<Bound>() && limits::SKIN_WEIGHTS.fits::<Influence>());
    assert!(limits::MORPH_OFFSETS.fits::<Offset>());
    assert!(limits::POSED_VERTICES.fits::<Skinned>() && limits::POSED_JOINTS.fits::<[Joint; 2]>());
};

impl Joint {
    fn new(matrix: &DAffine3, is_dual: bool) -> Self {
        let rows = Mat4::from(matrix.as_affine3a()).transpose();
        let parts = is_dual
            .then(|| matrix.to_scale_rotation_translation())
            .filter(|parts| parts.1.is_finite());
        let (scale, rotation) = parts.map_or_else(Default::default, |own| {
            (own.0.as_vec3(), own.1.as_quat().into())
        });
        Self {
            rows: [rows.x_axis, rows.y_axis, rows.z_axis],
            rotation,
            scale,
            _end: 0,
        }
    }
}

/// Where a posed instance is found by those who draw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SkinnedLocation {
    /// Its level, in the table of meshes.
    pub(super) mesh: u32,
    /// Its first vertex among the skinned ones.
    pub(super) first_slot: u32,
}

/// What one frame skins.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub(crate) meshes: u32,
    pub(crate) vertices: u32,
}

/// Every pose of one frame, end to end.
#[derive(Default)]
struct Poses {
    joints: Vec<Joint>,
    shares: Vec<f32>,
    /// By instance: where its joints and its shares start, and its seat.
    starts: BTreeMap<u32, ([u32; 2], SkinnedLocation)>,
}

pub(super) struct Skinning {
    pub(super) meshes: Vec<WholeMesh>,
    /// For each of those, its first level in the table of meshes and its first row in `bound`.
    firsts: Vec<(u32, u32)>,
    bound: wgpu::Buffer,
    pulls: wgpu::Buffer,
    offsets: wgpu::Buffer,
    /// The joints, the shares and the jobs of this frame.
    inputs: Option<[wgpu::Buffer; 3]>,
    pub(super) skinned: wgpu::Buffer,
    poses: Poses,
    /// Whether the skinned vertices' last places differ from their present ones.
    shows_motion: bool,
    pub(super) work: Work,
}

/// How much a posed mesh is stretched, at most.
pub(super) fn stretch(posed: &Posed) -> f64 {
    posed
        .joints
        .iter()
        .map(|joint| max_scale(&joint.matrix3))
        .fold(0.0, f64::max)
}

/// Each vertex's morph offsets.
fn offsets_by_vertex(mesh: &Deformable) -> Vec<Vec<Offset>> {
    let mut all = vec![Vec::new(); mesh.surface.positions.len()];
    for (shape, own) in (0..).zip(
        mesh.deformation
            .morphs
            .iter()
            .flat_map(|morph| &morph.shapes),
    ) {
        for offset in &own.offsets {
            all[offset.vertex as usize].push(Offset {
                position: offset.position,
                shape,
                normal: offset.normal,
                _end: 0,
            });
        }
    }
    all
}

impl Skinning {
    /// The levels follow `streamed` other meshes in their table.
    pub(super) fn new(gpu: &Gpu, world: &World, streamed: usize) -> Result<Self, RenderError> {
        let meshes: Vec<_> = world.deformables().iter().map(WholeMesh::new).collect();
        let mut bound = Vec::new();
        let mut pulls = Vec::<Influence>::new();
        let mut offsets = Vec::<Offset>::new();
        let mut firsts = Vec::new();
        let mut levels = streamed;
        for (source, whole) in world.deformables().iter().zip(&meshes) {
            firsts.push((levels as u32, bound.len() as u32));
            levels += whole.levels.len();
            let Deformable {
                surface,
                deformation,
                ..
            } = source;
            let morphed = offsets_by_vertex(source);
            for vertex in whole.order.iter().map(|&vertex| vertex as usize) {
                let before = [pulls.len(), offsets.len()];
                pulls.extend(deformation.influences_of(vertex));
                pulls.extend((pulls.len() == before[0]).then_some(Influence {
                    joint: 0,
                    weight: 1.0,
                }));
                offsets.extend(&morphed[vertex]);
                bound.push(Bound {
                    position: surface.positions[vertex],
                    dual_quaternion: deformation
                        .dual_quaternion
                        .get(vertex)
                        .copied()
                        .unwrap_or(0.0),
                    normal: surface.normals.get(vertex).copied().unwrap_or_default(),
                    _gap: 0,
                    tangent: surface.tangents.get(vertex).copied().unwrap_or_default(),
                    pulls: [before[0], pulls.len()].map(|end| end as u32),
                    offsets: [before[1], offsets.len()].map(|end| end as u32),
                });
            }
        }
        Ok(Self {
            meshes,
            firsts,
            bound: gpu.table("vertices to skin", &bound)?,
            pulls: gpu.table("skin weights", &pulls)?,
            offsets: gpu.table("morph offsets", &offsets)?,
            inputs: None,
            skinned: Self::room(gpu, 0)?,
            poses: Poses::default(),
            shows_motion: false,
            work: Work::default(),
        })
    }

    fn room(gpu: &Gpu, vertices: usize) -> Result<wgpu::Buffer, RenderError> {
        gpu.array::<Skinned>("skinned vertices", vertices, wgpu::BufferUsages::empty())
    }

    pub(super) fn seat(&self, instance: u32) -> Option<SkinnedLocation> {
        self.poses.starts.get(&instance).map(|&(_, seat)| seat)
    }

    /// The level of each posed instance that shows. Where the levels that `tolerance` allows have more than `room`
    /// vertices together, it is doubled until they fit.
    fn choose_levels(
        &self,
        world: &World,
        render_view: &RenderView,
        tolerance: Tolerance,
        room: u64,
    ) -> Vec<usize> {
        let mut wanted = Vec::new();
        for (_, posed) in world
            .all_posed()
            .filter(|&(instance, _)| !world.hides(instance))
        {
            let allowed = (tolerance.metres
                + tolerance.per_metre * render_view.distance(&posed.bounds))
                / stretch(posed);
            wanted.push((&self.meshes[posed.mesh as usize].levels, allowed));
        }
        let mut chosen = Vec::new();
        for _ in 0..MAX_DOUBLINGS {
            chosen.clear();
            let mut vertices = 0;
            for (levels, allowed) in &mut wanted {
                let level = levels
                    .iter()
                    .rposition(|level| f64::from(level.error) <= *allowed)
                    .unwrap_or(0);
                chosen.push(level);
                vertices += u64::from(levels[level].vertices);
                *allowed = (*allowed * 2.0).max(1e-9);
            }
            if vertices <= room {
                break;
            }
        }
        chosen
    }

    /// Gives each posed instance the coarsest level that `tolerance` allows, and readies the frame's work unless
    /// nothing has changed. Adds those whose seats have changed to `moved`.
    pub(super) fn follow(
        &mut self,
        gpu: &Gpu,
        world: &World,
        (render_view, tolerance): (&RenderView, Tolerance),
        moved: &mut Vec<u32>,
    ) -> Result<(), RenderError> {
        let mut now = Poses::default();
        let mut jobs = Vec::new();
        let mut slots = 0u32;
        let has_moved = moved
            .iter()
            .any(|&instance| world.posed(instance).is_some());
        let unseated = moved.len();
        let chosen = self.choose_levels(
            world,
            render_view,
            tolerance,
            gpu.storage_limit() / size_of::<Skinned>() as u64,
        );
        for ((instance, posed), level) in world
            .all_posed()
            .filter(|&(instance, _)| !world.hides(instance))
            .zip(chosen)
        {
            let levels = &self.meshes[posed.mesh as usize].levels;
            let (first_level, first_vertex) = self.firsts[posed.mesh as usize];
            let seat = SkinnedLocation {
                mesh: first_level + level as u32,
                first_slot: slots,
            };
            moved.extend((self.seat(instance) != Some(seat)).then_some(instance));

            let starts = [now.joints.len() as u32, now.shares.len() as u32];
            let is_dual = !world.deformables()[posed.mesh as usize]
                .deformation
                .dual_quaternion
                .is_empty();
            now.joints
                .extend(posed.joints.iter().map(|joint| Joint::new(joint, is_dual)));
            now.shares.extend(&posed.shares);
            now.starts.insert(instance, (starts, seat));
            jobs.push(Job {
                joints: [starts[0]; 2],
                shares: [starts[1]; 2],
                first_vertex,
                first_slot: slots,
            });
            slots = slots.saturating_add(levels[level].vertices);
        }
        self.inputs = None;
        self.work = Work::default();
        if !std::mem::replace(&mut self.shows_motion, has_moved)
            && !has_moved
            && moved.len() == unseated
        {
            return Ok(());
        }

        // The last frame's poses follow this one's. What had none then has not moved.
        for (job, instance) in jobs.iter_mut().zip(now.starts.keys()) {
            if let Some(([joints, shares], _)) = self.poses.starts.get(instance) {
                (job.joints[1], job.shares[1]) = (
                    now.joints.len() as u32 + joints,
                    now.shares.len() as u32 + shares,
                );
            }
        }
        self.work = Work {
            meshes: jobs.len() as u32,
            vertices: slots,
        };
        jobs.push(Job {
            first_slot: slots,
            ..Job::default()
        });
        let last = std::mem::replace(&mut self.poses, now);
        if self.skinned.size() < u64::from(slots) * size_of::<Skinned>() as u64 {
            self.skinned = Self::room(gpu, slots as usize * 5 / 4)
                .or_else(|_| Self::room(gpu, slots as usize))?;
        }
        self.inputs = Some([
            gpu.table("joints", &[&self.poses.joints[..], &last.joints].concat())?,
            gpu.table(
                "morph shares",
                &[&self.poses.shares[..], &last.shares].concat(),
            )?,
            gpu.table("meshes to skin", &jobs)?,
        ]);
        Ok(())
    }

    /// Adds the pass, for whatever reads `shared_buffers` next.
    pub(super) fn skin<'a>(&'a self, graph: &mut FrameGraph<'a>, shared_buffers: Handle) {
        let Some([joints, shares, jobs]) = self.inputs.as_ref().filter(|_| self.work.vertices > 0)
        else {
            return;
        };
        graph.pass(
            "skinning",
            &[shared_buffers],
            &[shared_buffers],
            move |context, encoder| {
                let sources = [
                    ("bound", &self.bound),
                    ("pulls", &self.pulls),
                    ("offsets", &self.offsets),
                ];
                let all = sources.into_iter().chain([
                    ("joints", joints),
                    ("shares", shares),
                    ("jobs", jobs),
                    ("skinned", &self.skinned),
                ]);
                let resources: Vec<_> = all
                    .map(|(name, buffer)| (name, buffer.as_entire_binding()))
                    .collect();
                let groups = self.work.vertices.div_ceil(WORKGROUP);
                let grid =
                    Workgroups::Grid(groups.min(DISPATCH_ROW), groups.div_ceil(DISPATCH_ROW));
                context.dispatch(
                    &mut encoder.begin_compute_pass(&Default::default()),
                    (SKIN, "skin"),
                    &resources,
                    grid,
                );
            },
        );
    }
}
