//! Keeps the GPU's copy of the scene's geometry up to date, and prepares each view's selection.

use cookhouse_formats::mesh::GroupId;
use cookhouse_formats::pack::Pack;
use cookhouse_settings::{Antialiasing, DebugView, PlayerSettings};
use cookhouse_shaders::{select, shared, traverse};
use cookhouse_stream::PageId;
use cookhouse_world::{Bounds, World};
use glam::{DVec3, Mat4, Vec3, Vec4};

use super::chunks::{Chunks, MeshSizes};
use super::features::MeshFeatures;
use super::feedback::Feedback;
use super::lists::{CullPhase, SelectionBuffers};
use super::residency::{Residency, ResidentPages};
use super::selection::Selection;
use super::submission::Submission;
use super::tables::MeshTables;
use crate::device::gpu::{Bindable, Gpu, bind_buffer};
use crate::error::RenderError;
use crate::geometry::occlusion::{DepthPyramid, Occluders};
use crate::geometry::terrain::Terrain;
use crate::scene::instances::Instances;
use crate::scene::material::has_animated_shadows;
use crate::scene::skinning::Skinning;
use crate::scene::view::{RenderView, View};
use crate::scene::wind::wind_uniform;

/// A cluster that the GPU chose to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SelectedCluster {
    /// The index of its instance in [`World::instances`].
    pub instance: u32,
    /// Its group, within the instance's mesh.
    pub group: GroupId,
    /// Its index within the group's page.
    pub cluster: u32,
}

/// The kind of view that a selection is for.
#[derive(Clone, Copy)]
enum Viewer {
    Camera {
        /// The view whose depth the pyramid holds, if occlusion is culled against it.
        pyramid_view: Option<RenderView>,
    },
    Light {
        camera_position: DVec3,
    },
}

/// How far the geometry has followed the world's spawned instances.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SpawnState {
    pub(super) spawns_revision: u64,
    pub(super) compactions: u64,
}

/// The scene's meshes and instances on the GPU, and the state of the camera's selection.
pub(crate) struct Geometry {
    pub(super) mesh_sizes: MeshSizes,
    pub(super) spawn_state: SpawnState,
    pub(super) features: MeshFeatures,
    pub(super) tables: MeshTables,
    pub(super) instances: Instances,
    pub(crate) skinning: Skinning,
    pub(super) chunks: Chunks,
    /// The time, in seconds, that material graphs see in shadow maps. It is `None` if no shadow
    /// depends on the time.
    pub(super) shadow_seconds: Option<f32>,
    pub(super) items: wgpu::Buffer,
    pub(super) occluders: Occluders,
    pub(super) pyramid: DepthPyramid,
    /// The view whose depth the pyramid holds.
    pyramid_view: Option<RenderView>,
    /// The view that keeps selecting while `debug.freeze_culling` is on.
    frozen_view: Option<RenderView>,
    pub(crate) camera_selection: Selection,
    /// Whether any level of detail is chosen by its distance from the camera, even in shadow maps.
    pub(crate) depends_on_camera: bool,
    /// Differs for each selection and is never 0, so that shaders can mark rows without clearing
    /// them.
    stamp: u32,
    /// The wind in this frame and in the last. The field is `None` if nothing sways.
    pub(crate) winds: Option<[Vec4; 2]>,
    /// The terrain is selected and drawn along with the meshes.
    pub(crate) terrain: Option<Terrain>,
    pub(crate) residency: Residency,
    pub(crate) lists: SelectionBuffers,
    pub(crate) feedback: Feedback,
    /// The LOD error, in pixels, that the current frame is drawn at.
    pub(crate) error_px: f32,
}

impl Geometry {
    /// The pages in `resident` are copied instead of being read.
    pub(crate) fn new(
        gpu: &Gpu,
        pack: &Pack,
        world: &World,
        settings: &PlayerSettings,
        resident: &ResidentPages,
    ) -> Result<Self, RenderError> {
        let assets = world.assets();
        let skinning = Skinning::new(gpu, world)?;
        let budget_mb = settings.stream.geometry_mb;
        let residency = Residency::new(gpu, assets, &skinning.meshes, budget_mb, resident)?;
        let instances = Instances::new(gpu, world)?;
        let features = MeshFeatures::of_main_scene(world);
        let mesh_sizes = MeshSizes::new(&assets.meshes, &skinning.meshes);
        let chunks = Chunks::new(world, &mesh_sizes, &instances.bounds);
        Ok(Self {
            tables: MeshTables::new(gpu, &assets.meshes, &skinning.meshes)?,
            items: gpu.table("instance parts", &chunks.items)?,
            occluders: Occluders::load(world)?,
            pyramid: DepthPyramid::new(gpu, [1; 2])?,
            pyramid_view: None,
            frozen_view: None,
            camera_selection: Selection::new(gpu, size_of::<CullingPhase>() as u64)?,
            depends_on_camera: features.depends_on_camera(),
            stamp: 0,
            terrain: Terrain::new(gpu, pack, world, settings)?,
            winds: features.sways().then(|| [wind_uniform(world, settings); 2]),
            features,
            lists: SelectionBuffers::new(gpu, chunks.demand(world), settings.lod.max_triangles)?,
            feedback: Feedback::new(gpu, residency.page_count(), world.scene().materials.len())?,
            error_px: 0.0,
            shadow_seconds: has_animated_shadows(world).then_some(0.0),
            spawn_state: SpawnState::default(),
            mesh_sizes,
            instances,
            skinning,
            chunks,
            residency,
        })
    }

    /// Applies changes to the world and the settings. Returns whether anything has moved.
    pub(crate) fn update(
        &mut self,
        gpu: &Gpu,
        world: &World,
        camera: &RenderView,
        settings: &PlayerSettings,
    ) -> Result<bool, RenderError> {
        let mut moved = self.instances.take_moved(world);
        let replaced = self.remove_despawned(gpu, world, &moved)?;
        let culling_view = self.frozen_view.unwrap_or(*camera);
        let error_px = settings.lod.error_px.max(self.feedback.budget.floor);
        let tolerance = culling_view.tolerance(error_px, error_px - settings.lod.error_px);
        self.skinning
            .update(gpu, world, &culling_view, tolerance, &mut moved)?;
        moved.sort_unstable();
        moved.dedup();
        self.instances.update(gpu, world, &moved, &self.skinning);
        self.chunks.refit(&moved, &self.instances.bounds);
        if let Some(replaced) = &replaced {
            self.add_spawned(gpu, world, replaced, settings)?;
        }

        if self.lists.max_triangles != settings.lod.max_triangles {
            self.lists =
                SelectionBuffers::new(gpu, self.lists.sized_for, settings.lod.max_triangles)?;
        }
        let budget_mb = settings.stream.geometry_mb;
        if self.residency.budget_mb != budget_mb {
            let deformables = &self.skinning.meshes;
            let nothing = ResidentPages::default();
            self.residency = Residency::new(gpu, world.assets(), deformables, budget_mb, &nothing)?;
        }

        let mut wind_changed = false;
        if let Some([current, last]) = &mut self.winds {
            *last = *current;
            *current = wind_uniform(world, settings);
            wind_changed = current != last;
        }
        Ok(!moved.is_empty() || replaced.is_some() || wind_changed)
    }

    /// Sets the time that material graphs see in shadow maps. Returns whether that may have changed
    /// a shadow.
    pub(crate) fn set_shadow_time(&mut self, seconds: f32) -> bool {
        match &mut self.shadow_seconds {
            Some(current) => std::mem::replace(current, seconds) != seconds,
            None => false,
        }
    }

    /// Culls for the camera on the CPU, and uploads what the GPU's selection starts from.
    pub(crate) fn prepare_camera_view(
        &mut self,
        gpu: &Gpu,
        world: &World,
        camera: RenderView,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        self.frozen_view = settings
            .debug
            .freeze_culling
            .then(|| self.frozen_view.unwrap_or(camera));
        let (culling_view, has_left_frozen_view) = match self.frozen_view {
            Some(frozen) if frozen.viewpoint != camera.viewpoint || frozen.size != camera.size => {
                (frozen, true)
            }
            _ => (camera, false),
        };

        // The pyramid knows only the middle of each pixel, which is not enough for MSAA.
        let uses_pyramid =
            settings.culling.occlusion && settings.render.antialiasing != Antialiasing::Msaa;
        let pyramid_size = if uses_pyramid {
            culling_view.size
        } else {
            [1; 2]
        };
        if self.pyramid.pixels != pyramid_size {
            self.pyramid = DepthPyramid::new(gpu, pyramid_size)?;
            self.pyramid_view = None;
        }

        let is_occluded = if settings.culling.occluders {
            self.occluders.draw(world, &culling_view)?
        } else {
            None
        };
        let submission = Submission::new(
            &self.chunks,
            &culling_view,
            &self.instances.bounds,
            is_occluded,
            settings,
        );
        self.camera_selection.submit(gpu, submission)?;

        self.advance_stamp();
        self.error_px = settings.lod.error_px.max(self.feedback.budget.floor);
        let tolerance =
            culling_view.tolerance(self.error_px, self.error_px - settings.lod.error_px);
        let view = View::new(&culling_view, tolerance, 1.0, DebugView::Lit);
        gpu.write(&self.camera_selection.view, 0, &[view]);
        let pyramid_view = if uses_pyramid {
            self.pyramid_view
        } else {
            None
        };
        self.write_phase_uniforms(
            gpu,
            &self.camera_selection,
            &culling_view,
            Viewer::Camera { pyramid_view },
            settings,
        );

        // Once the camera has left the frozen view, its depth no longer matches that view, so the
        // pyramid is not rebuilt.
        if uses_pyramid && !has_left_frozen_view {
            self.camera_selection.phases = &[CullPhase::Early, CullPhase::Late];
            self.pyramid_view = Some(culling_view);
        } else {
            self.camera_selection.phases = &[CullPhase::Single];
        }
        Ok(())
    }

    /// Increments the stamp. It wraps to 1, as cleared rows hold 0.
    fn advance_stamp(&mut self) {
        self.stamp = self.stamp % u32::MAX + 1;
    }

    fn write_phase_uniforms(
        &self,
        gpu: &Gpu,
        selection: &Selection,
        render_view: &RenderView,
        viewer: Viewer,
        settings: &PlayerSettings,
    ) {
        let (min_pixel, pixel_per_metre) = render_view.min_pixel_size();
        let capacity = self.lists.capacity;
        let eye = render_view.viewpoint.position;
        let is_shadow = matches!(viewer, Viewer::Light { .. });
        let (early_pyramid_view, camera_position) = match viewer {
            Viewer::Camera { pyramid_view } => (pyramid_view, eye),
            Viewer::Light { camera_position } => (None, camera_position),
        };
        // The late phase tests against the pyramid that the early phase has just built from this
        // view.
        for (late, pyramid_view) in [(0, early_pyramid_view), (1, Some(*render_view))] {
            let phase = CullingPhase {
                pyramid_from_relative: pyramid_view
                    .map_or(Mat4::IDENTITY, |view| view.clip_from_relative_to(eye)),
                pyramid_size: pyramid_view.map_or([0; 2], |view| view.size),
                min_pixel_metres: min_pixel as f32,
                pixel_per_metre: pixel_per_metre as f32,
                corner_cosine: render_view.corner_cosine() as f32,
                is_late: late,
                frustum_culling: settings.culling.frustum.into(),
                // A one-sided wall casts a shadow from both sides.
                cone_culling: (settings.culling.cone && !is_shadow).into(),
                front_to_back: settings.render.front_to_back.into(),
                item_count: selection.submission.positions,
                batch_count: selection.submission.batches.len() as u32,
                frame_stamp: self.stamp,
                page_count: self.residency.page_count() as u32,
                entry_capacity: capacity.entries as u32,
                cluster_capacity: capacity.clusters as u32,
                triangle_capacity: capacity.triangles as u32,
                camera: (camera_position - eye).as_vec3(),
                is_shadow_view: is_shadow.into(),
                casters_only: selection.casters_only.into(),
                _end: [0; 3],
            };
            gpu.write(&selection.phase_uniforms[late as usize], 0, &[phase]);
        }
    }

    /// Creates an empty selection for another view. With `casters_only`, it leaves out the models
    /// that cast no shadows.
    pub(crate) fn new_selection(
        &self,
        gpu: &Gpu,
        casters_only: bool,
    ) -> Result<Selection, RenderError> {
        let mut selection = Selection::new(gpu, size_of::<CullingPhase>() as u64)?;
        selection.casters_only = casters_only;
        Ok(selection)
    }

    /// Prepares `selection` to pick the shadow casters that a light sees, to within `error_texels`.
    pub(crate) fn prepare_shadow_view(
        &mut self,
        gpu: &Gpu,
        selection: &mut Selection,
        light_view: &RenderView,
        error_texels: f32,
        camera_position: DVec3,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        self.advance_stamp();
        let no_occluders = None::<fn(&Bounds) -> bool>;
        selection.submit(
            gpu,
            Submission::new(
                &self.chunks,
                light_view,
                &self.instances.bounds,
                no_occluders,
                settings,
            ),
        )?;
        let mut view = View::new(
            light_view,
            light_view.tolerance(error_texels, 0.0),
            1.0,
            DebugView::Lit,
        );
        view.winds = self.winds.unwrap_or_default();
        view.seconds = self.shadow_seconds.unwrap_or_default();
        gpu.write(&selection.view, 0, &[view]);
        self.write_phase_uniforms(
            gpu,
            selection,
            light_view,
            Viewer::Light { camera_position },
            settings,
        );
        Ok(())
    }

    /// Moves the terrain's windows to the culling view. Returns whether its surface has changed.
    pub(crate) fn update_terrain(
        &mut self,
        gpu: &Gpu,
        camera: RenderView,
        still_sample: Option<u32>,
        settings: &PlayerSettings,
    ) -> Result<bool, RenderError> {
        let Some(terrain) = &mut self.terrain else {
            return Ok(false);
        };
        let culling_view = match self.frozen_view {
            Some(frozen) if settings.debug.freeze_culling => frozen,
            _ => camera,
        };
        terrain.update(gpu, culling_view, still_sample, settings)
    }

    pub(crate) fn has_outlines(&self) -> bool {
        self.instances.outlined > 0
    }

    /// Returns the resources that any shader that reads geometry may bind, followed by the bindings
    /// in `more`.
    pub(super) fn bindings<'a>(&'a self, more: &[Bindable<'a>]) -> Vec<Bindable<'a>> {
        let mut bindings = vec![
            bind_buffer(shared::Buffer::Meshes, &self.tables.meshes),
            bind_buffer(shared::Buffer::Groups, &self.tables.groups),
            bind_buffer(shared::Buffer::Nodes, &self.tables.nodes),
            bind_buffer(shared::Buffer::Instances, &self.instances.table),
            bind_buffer(shared::Buffer::LastInstances, &self.instances.last_table),
            bind_buffer(shared::Buffer::Skinned, &self.skinning.skinned),
            bind_buffer(traverse::Buffer::Items, &self.items),
            bind_buffer(shared::Buffer::PagePool, &self.residency.pool),
            bind_buffer(
                select::Buffer::PageAddresses,
                &self.residency.page_addresses,
            ),
            bind_buffer(shared::Buffer::RootTriangleTable, &self.residency.roots),
            bind_buffer(select::Buffer::Requests, &self.feedback.requests),
            bind_buffer(shared::Buffer::Pyramid, &self.pyramid.buffer),
        ];
        bindings.extend(self.lists.bindings());
        bindings.extend_from_slice(more);
        if let Some(terrain) = &self.terrain {
            bindings.extend(terrain.bindings());
        }
        bindings
    }

    /// Returns the clusters of the last frame, in drawing order. This waits for the GPU.
    pub(crate) fn selected_clusters(&self, gpu: &Gpu) -> Result<Vec<SelectedCluster>, RenderError> {
        let first_pages = &self.tables.first_groups;
        let mut selected = Vec::new();
        for drawn in self.lists.read_drawn(gpu)? {
            let page = drawn.page();
            let mesh = first_pages.partition_point(|&first| first <= page) - 1;
            selected.push(SelectedCluster {
                instance: drawn.instance,
                group: GroupId(page - first_pages[mesh]),
                cluster: self.residency.cluster_at(PageId(page), drawn.header),
            });
        }
        Ok(selected)
    }
}

shared_struct! {
    /// The parameters of one phase of selection.
    struct CullingPhase in select as culling_phase_matches_its_shader {
        pyramid_from_relative: Mat4,
        pyramid_size: [u32; 2],
        min_pixel_metres: f32,
        pixel_per_metre: f32,
        corner_cosine: f32,
        is_late: u32,
        frustum_culling: u32,
        cone_culling: u32,
        front_to_back: u32,
        item_count: u32,
        batch_count: u32,
        frame_stamp: u32,
        page_count: u32,
        entry_capacity: u32,
        cluster_capacity: u32,
        triangle_capacity: u32,
        camera: Vec3,
        is_shadow_view: u32,
        casters_only: u32,
        _end: [u32; 3],
    }
}
