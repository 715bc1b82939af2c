//! Geometry on the GPU: the page pool, the scene's tables, and the pass that picks what to draw.

mod budget;
mod chunks;
mod feedback;
mod instances;
mod lists;
mod residency;
mod select;
mod skinning;
mod tables;
mod wind;

pub(crate) use select::{CullPhase, DrawContext, Selection};

use std::sync::Arc;

use cookhouse_formats::mesh::{GroupId, Mesh};
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::settings::{Antialiasing, DebugView, PlayerSettings};
use cookhouse_stream::PageId;
use cookhouse_world::{Bounds, World};
use glam::{DVec3, Vec4};

use crate::gpu::Bindable;
use crate::graph::{FrameGraph, Handle};
use crate::occlusion::{DepthPyramid, Occluders};
use crate::terrain::Terrain;
use crate::view::{RenderView, View};
use crate::{Gpu, RenderError};
use chunks::Chunks;
use feedback::Feedback;
use instances::Instances;
use lists::SelectionBuffers;
use residency::Residency;
use select::Viewer;
use skinning::{Skinning, Work};
use tables::MeshTables;

/// A cluster that the GPU chose to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SelectedCluster {
    /// Its instance's place in [`World::instances`].
    pub instance: u32,
    /// Its group, within the instance's mesh.
    pub group: GroupId,
    /// Its place in the group's page.
    pub cluster: u32,
}

pub(crate) struct Geometry {
    meshes: Arc<[(Mesh, Artefact)]>,
    tables: MeshTables,
    instances: Instances,
    skinning: Skinning,
    chunks: Chunks,
    items: wgpu::Buffer,
    occluders: Occluders,
    pyramid: DepthPyramid,
    /// The view whose depth the pyramid holds.
    history: Option<RenderView>,
    frozen: Option<RenderView>,
    /// The camera's, whose view is not the picture's while it is frozen.
    pub(crate) selection: Selection,
    /// Whether anything is chosen by its distance from the camera.
    pub(crate) depends_on_camera: bool,
    stamp: u32,
    /// Now and in the last frame; absent if nothing sways.
    pub(crate) winds: Option<[Vec4; 2]>,
    /// It is selected and drawn along with the meshes.
    pub(crate) terrain: Option<Terrain>,
    pub(crate) residency: Residency,
    pub(crate) lists: SelectionBuffers,
    pub(crate) feedback: Feedback,
    /// Of the current frame.
    pub(crate) error_px: f32,
}

impl Geometry {
    pub(crate) fn new(
        gpu: &Gpu,
        pack: &Pack,
        meshes: Arc<[(Mesh, Artefact)]>,
        world: &World,
        settings: &PlayerSettings,
    ) -> Result<Self, RenderError> {
        let skinning = Skinning::new(gpu, world, meshes.len())?;
        let residency =
            Residency::new(gpu, &meshes, &skinning.meshes, settings.stream.geometry_mb)?;
        let instances = Instances::new(gpu, world, &meshes)?;
        let chunks = Chunks::new(world, (&meshes, &skinning.meshes), &instances.bounds);
        Ok(Self {
            tables: MeshTables::new(gpu, &meshes, &skinning.meshes)?,
            items: gpu.table("instance parts", &chunks.items)?,
            occluders: Occluders::load(world, &meshes)?,
            pyramid: DepthPyramid::new(gpu, [1; 2])?,
            history: None,
            frozen: None,
            selection: Selection::new(gpu, chunks.len())?,
            depends_on_camera: world.surface().is_some()
                || world.instances().any(|(used, _)| used.lod.is_some()),
            stamp: 0,
            terrain: Terrain::new(gpu, pack, world, settings)?,
            winds: world
                .instances()
                .any(|(used, _)| used.marks.sway > 0.0 || used.cloth.is_some())
                .then(|| [wind::now(world, settings); 2]),
            lists: SelectionBuffers::new(
                gpu,
                &chunks,
                instances.bounds.len(),
                settings.lod.max_triangles,
            )?,
            feedback: Feedback::new(gpu, residency.page_count(), world.scene().materials.len())?,
            error_px: 0.0,
            meshes,
            instances,
            skinning,
            chunks,
            residency,
        })
    }

    /// Follows changes to the world and the settings. Returns whether anything has moved.
    pub(crate) fn follow(
        &mut self,
        gpu: &Gpu,
        world: &World,
        shown: &RenderView,
        settings: &PlayerSettings,
    ) -> Result<bool, RenderError> {
        let mut moved = self.instances.moved_in(world);
        let render_view = self.frozen.unwrap_or(*shown);
        let error_px = settings.lod.error_px.max(self.feedback.budget.floor);
        self.skinning.follow(
            gpu,
            world,
            (
                &render_view,
                render_view.tolerance(error_px, error_px - settings.lod.error_px),
            ),
            &mut moved,
        )?;
        moved.sort_unstable();
        moved.dedup();
        self.instances.follow(gpu, world, &moved, &self.skinning);
        self.chunks.follow(&moved, &self.instances.bounds);
        if self.lists.max_triangles != settings.lod.max_triangles {
            self.lists = SelectionBuffers::new(
                gpu,
                &self.chunks,
                self.instances.bounds.len(),
                settings.lod.max_triangles,
            )?;
        }
        if self.residency.budget_mb != settings.stream.geometry_mb {
            self.residency = Residency::new(
                gpu,
                &self.meshes,
                &self.skinning.meshes,
                settings.stream.geometry_mb,
            )?;
        }
        self.winds = self
            .winds
            .map(|[last, _]| [wind::now(world, settings), last]);
        Ok(!moved.is_empty() || self.winds.is_some_and(|[now, last]| now != last))
    }

    /// Culls on the CPU for a picture of `shown`, and uploads what selection starts from.
    pub(crate) fn aim(
        &mut self,
        gpu: &Gpu,
        world: &World,
        shown: RenderView,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        self.frozen = settings
            .debug
            .freeze_culling
            .then(|| self.frozen.unwrap_or(shown));
        let elsewhere = self
            .frozen
            .filter(|frozen| (frozen.viewpoint, frozen.size) != (shown.viewpoint, shown.size));
        // The pyramid knows only the middle of each pixel.
        let occlusion =
            settings.culling.occlusion && settings.render.antialiasing != Antialiasing::Msaa;
        let render_view = elsewhere.unwrap_or(shown);
        let pixels = if occlusion { render_view.size } else { [1; 2] };
        if self.pyramid.pixels != pixels {
            self.pyramid = DepthPyramid::new(gpu, pixels)?;
            self.history = None;
        }
        let hidden = if settings.culling.occluders {
            self.occluders.draw(world, &render_view)
        } else {
            None
        };
        self.selection.submit(
            gpu,
            self.chunks
                .submit(&render_view, &self.instances.bounds, hidden, settings),
        );

        self.stamp = self.stamp % u32::MAX + 1;
        self.error_px = settings.lod.error_px.max(self.feedback.budget.floor);
        let tolerance = render_view.tolerance(self.error_px, self.error_px - settings.lod.error_px);
        gpu.write(
            &self.selection.view,
            0,
            &[View::new(&render_view, tolerance, 1.0, DebugView::Lit)],
        );
        self.write_phase_uniforms(
            gpu,
            &self.selection,
            &render_view,
            Viewer::Camera(self.history.filter(|_| occlusion)),
            settings,
        );
        // A picture from elsewhere has no depth for the frozen view, which keeps the pyramid that it has.
        self.selection.stages = &[CullPhase::Single];
        if occlusion && elsewhere.is_none() {
            self.selection.stages = &[CullPhase::Early, CullPhase::Late];
            self.history = Some(render_view);
        }
        Ok(())
    }

    /// Adds the pass that skins what has been posed, for whatever reads `shared_buffers` next.
    pub(crate) fn skin<'a>(&'a self, graph: &mut FrameGraph<'a>, shared_buffers: Handle) {
        self.skinning.skin(graph, shared_buffers);
    }

    /// What that did in the last frame.
    pub(crate) fn skinned(&self) -> Work {
        self.skinning.work
    }

    /// An empty selection for another view.
    pub(crate) fn new_selection(&self, gpu: &Gpu) -> Result<Selection, RenderError> {
        Selection::new(gpu, self.chunks.len())
    }

    /// Aims a selection at the shadow casters that a light sees, to within `error` of its texels.
    pub(crate) fn prepare_shadow_view(
        &mut self,
        gpu: &Gpu,
        selection: &mut Selection,
        (render_view, error): (&RenderView, f32),
        camera: DVec3,
        settings: &PlayerSettings,
    ) {
        self.stamp = self.stamp % u32::MAX + 1;
        selection.submit(
            gpu,
            self.chunks.submit(
                render_view,
                &self.instances.bounds,
                None::<fn(&Bounds) -> bool>,
                settings,
            ),
        );
        let mut view = View::new(
            render_view,
            render_view.tolerance(error, 0.0),
            1.0,
            DebugView::Lit,
        );
        view.winds = self.winds.unwrap_or_default();
        gpu.write(&selection.view, 0, &[view]);
        self.write_phase_uniforms(gpu, selection, render_view, Viewer::Light(camera), settings);
    }

    /// Moves the terrain's windows to the view that selects. Returns whether its surface has changed.
    pub(crate) fn update_terrain(
        &mut self,
        gpu: &Gpu,
        shown: RenderView,
        still: Option<u32>,
        settings: &PlayerSettings,
    ) -> Result<bool, RenderError> {
        let render_view = self
            .frozen
            .filter(|_| settings.debug.freeze_culling)
            .unwrap_or(shown);
        self.terrain.as_mut().map_or(Ok(false), |terrain| {
            terrain.aim(gpu, render_view, still, settings)
        })
    }

    pub(crate) fn has_outlines(&self) -> bool {
        self.instances.outlined > 0
    }

    /// What any shader that reads geometry may bind, and `more`.
    fn bindings<'a>(&'a self, more: &[(&'static str, &'a wgpu::Buffer)]) -> Vec<Bindable<'a>> {
        let buffers = [
            ("meshes", &self.tables.meshes),
            ("groups", &self.tables.groups),
            ("nodes", &self.tables.nodes),
            ("instances", &self.instances.table),
            ("last_instances", &self.instances.last_table),
            ("skinned", &self.skinning.skinned),
            ("items", &self.items),
            ("pool", &self.residency.pool),
            ("page_addresses", &self.residency.page_addresses),
            ("roots", &self.residency.roots),
            ("requests", &self.feedback.requests),
            ("pyramid", &self.pyramid.buffer),
        ];
        let all = buffers
            .into_iter()
            .chain(self.lists.buffers())
            .chain(more.iter().copied());
        all.map(|(name, buffer)| (name, buffer.as_entire_binding()))
            .chain(self.terrain.iter().flat_map(Terrain::bindings))
            .collect()
    }

    /// The clusters of the last frame, in drawing order. This waits for the GPU.
    pub(crate) fn selected_clusters(&self, gpu: &Gpu) -> Result<Vec<SelectedCluster>, RenderError> {
        let first_pages = &self.tables.first_groups;
        let selected = self
            .lists
            .read_drawn(gpu)?
            .into_iter()
            .map(|drawn| SelectedCluster {
                instance: drawn.instance,
                group: GroupId(
                    drawn.page()
                        - first_pages
                            [first_pages.partition_point(|&first| first <= drawn.page()) - 1],
                ),
                cluster: self
                    .residency
                    .cluster_at(PageId(drawn.page()), drawn.header),
            });
        Ok(selected.collect())
    }
}
