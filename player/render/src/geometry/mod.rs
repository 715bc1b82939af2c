//! Geometry on the GPU: the page pool, the scene's tables, and the pass that picks what to draw.

mod feedback;
mod residency;
mod select;
mod tables;

pub(crate) use select::{Draws, Selection};

use std::sync::Arc;

use cookhouse_formats::mesh::{GroupId, Mesh};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_stream::PageId;
use cookhouse_world::World;

use crate::gpu::Bindable;
use crate::{Gpu, RenderError};
use feedback::Feedback;
use residency::Residency;
use tables::{InstanceTables, MeshTables};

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
    mesh_tables: MeshTables,
    instances: InstanceTables,
    pub(crate) residency: Residency,
    pub(crate) selection: Selection,
    pub(crate) feedback: Feedback,
}

impl Geometry {
    pub(crate) fn new(
        gpu: &Gpu,
        meshes: Arc<[(Mesh, Artefact)]>,
        world: &World,
        settings: &PlayerSettings,
    ) -> Result<Self, RenderError> {
        let residency = Residency::new(gpu, &meshes, settings.stream.geometry_mb)?;
        let instances = InstanceTables::new(gpu, world, &meshes)?;
        Ok(Self {
            mesh_tables: MeshTables::new(gpu, &meshes)?,
            selection: Selection::new(gpu, &instances, settings.lod.max_triangles)?,
            feedback: Feedback::new(gpu, residency.stream.page_count())?,
            meshes,
            instances,
            residency,
        })
    }

    /// Follows changes to the world and the settings, and takes in whatever has arrived from the GPU
    /// and the disk. It waits for neither.
    pub(crate) fn update(&mut self, gpu: &Gpu, world: &World, settings: &PlayerSettings) -> Result<(), RenderError> {
        self.instances.follow(gpu, world);
        if self.selection.max_triangles != settings.lod.max_triangles {
            self.selection = Selection::new(gpu, &self.instances, settings.lod.max_triangles)?;
        }
        if self.residency.budget_mb != settings.stream.geometry_mb {
            self.residency = Residency::new(gpu, &self.meshes, settings.stream.geometry_mb)?;
        }
        self.take_feedback();
        self.residency.stream.poll();
        self.residency.apply(gpu);
        Ok(())
    }

    /// Loads all that the last frame wanted. Returns whether the next frame would draw anything else.
    pub(crate) fn settle(&mut self, gpu: &Gpu) -> Result<bool, RenderError> {
        self.feedback.wait(gpu)?;
        let coarsened = self.take_feedback();
        self.residency.stream.finish();
        Ok(self.residency.apply(gpu) || coarsened)
    }

    fn take_feedback(&mut self) -> bool {
        self.feedback.take(&self.selection, |urgencies| self.residency.stream.want(urgencies))
    }

    /// What any shader that reads geometry may bind.
    pub(crate) fn bindings(&self) -> Vec<Bindable<'_>> {
        let buffers = [
            ("meshes", &self.mesh_tables.meshes),
            ("groups", &self.mesh_tables.groups),
            ("instances", &self.instances.instances),
            ("items", &self.instances.items),
            ("batch_starts", &self.instances.batch_starts),
            ("pool", &self.residency.pool),
            ("page_addresses", &self.residency.page_addresses),
            ("requests", &self.feedback.requests),
        ];
        buffers
            .into_iter()
            .chain(self.selection.buffers())
            .map(|(name, buffer)| (name, buffer.as_entire_binding()))
            .collect()
    }

    /// Each batch's material, in the order of the indirect draws.
    pub(crate) fn batch_materials(&self) -> &[u32] {
        &self.instances.batch_materials
    }

    /// The clusters of the last frame, in drawing order. This waits for the GPU.
    pub(crate) fn selected_clusters(&self, gpu: &Gpu) -> Result<Vec<SelectedCluster>, RenderError> {
        let first_pages = &self.mesh_tables.first_groups;
        let selected = self.selection.read_drawn(gpu)?.into_iter().map(|drawn| SelectedCluster {
            instance: drawn.instance,
            group: GroupId(drawn.group - first_pages[first_pages.partition_point(|&first| first <= drawn.group) - 1]),
            cluster: self.residency.cluster_at(PageId(drawn.group), drawn.header),
        });
        Ok(selected.collect())
    }
}
