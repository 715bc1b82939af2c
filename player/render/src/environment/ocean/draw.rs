//! The passes that draw the sea. Its triangles are small and its shader long, so each pixel is
//! shaded once, afterwards.

use cookhouse_settings::PlayerSettings;
use cookhouse_shaders::{Switch, sea_grid, sea_medium, sea_merge, sea_shade, sea_vertices, shared};

use super::state::{Ocean, Projection};
use super::transparent::add_passes_beyond_surface;
use crate::device::gpu::{
    Attachments, Bindable, DEPTH_FORMAT, DepthMode, RADIANCE_FORMAT, RasterState, begin_render,
    bind_buffer, formats_of, multisample_state,
};
use crate::device::graph::{BufferHandle, FrameGraph, TextureHandle, Workgroups, named_texture};
use crate::environment::air::FroxelPass;
use crate::lighting::forward::ForwardRenderer;
use crate::lighting::transparency::LayerCounter;
use crate::scene::conditions::Waterline;
use crate::scene::gbuffer_layout::GBuffer;
use crate::scene::history::needs_motion;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::replaces_lit_picture;

/// The greatest number of rows in the water's grid of froxels.
const FROXEL_ROWS: u32 = 90;

impl Ocean {
    /// Adds the passes that draw the sea over what `forward` has drawn, and add it to the G-buffer.
    /// Later forward passes draw into the new picture, and use underwater shading if the eye is
    /// submerged.
    pub(crate) fn add_surface_passes<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        forward: &mut ForwardRenderer<'a>,
        layer_counter: Option<&'a LayerCounter>,
        gbuffer: GBuffer,
        settings: &PlayerSettings,
    ) {
        let has_motion = needs_motion(settings);
        let mut shading = forward.shading.clone();
        shading.bind_buffer(sea_vertices::Buffer::Rows, &self.grid_rows);
        shading.bind_buffer(sea_vertices::Buffer::DisplacedVertices, &self.grid_vertices);
        let vertices = self.add_vertex_pass(graph, &shading, has_motion);
        let hits = self.add_grid_pass(graph, shading.bindings, vertices, has_motion);
        let mut depth_behind = gbuffer.depth;
        if self.may_cover_transparent_surfaces(forward) {
            depth_behind = add_passes_beyond_surface(graph, forward, layer_counter, hits, settings);
        }

        let mut shading = forward.shading.clone();
        shading
            .textures
            .push(named_texture(shared::Texture::SeaHits, hits));
        let merge_inputs = ShadingInputs {
            textures: vec![named_texture(shared::Texture::SeaHits, hits)],
            ..shading.clone()
        };
        // Unless the sea's surface lies wholly below the camera, some pixels may look through
        // water.
        if self.waterline != Waterline::Below {
            let mut underwater = forward.shading.clone();
            let pass = FroxelPass {
                name: "water",
                kernel: sea_medium::Kernel::Fill.into(),
                size: graph.froxel_grid_size(FROXEL_ROWS),
                slicing: self.slicing,
                has_profiles: false,
                slicing_uniform: &self.slicing_uniform,
                bindings: Vec::new(),
            };
            let table = pass.add(graph, &mut underwater, self.slicing);
            shading.enable(Switch::Underwater, sea_shade::Texture::WaterTable, table);
            shading.bind_buffer(sea_shade::Buffer::WaterSlicing, &self.slicing_uniform);
            shading.switches.insert(Switch::SeaMaps);
            if self.waterline.is_eye_submerged() {
                underwater.switches.insert(Switch::Underwater);
                forward.shading = underwater;
            }
        }
        shading.textures.extend([
            named_texture(sea_shade::Texture::Opaque, forward.radiance),
            named_texture(shared::Texture::GbufferDepth, depth_behind),
        ]);
        forward.radiance = graph.texture("with sea", RADIANCE_FORMAT);
        self.add_shading_pass(graph, shading, forward);
        if self.waterline != Waterline::Below {
            // The sea is not in the multisampled depth, so later passes would draw over it.
            forward.multisampled_color = None;
            forward.depth = forward.single_sample_depth;
        }
        add_merge_pass(
            graph,
            merge_inputs,
            gbuffer,
            !replaces_lit_picture(settings.debug.view),
        );
    }

    /// Whether a transparent surface in view may lie on the other side of the sea's surface.
    fn may_cover_transparent_surfaces(&self, forward: &ForwardRenderer) -> bool {
        let Some(bounds) = forward.draws.selection.submission.transparent_bounds else {
            return false;
        };
        match self.waterline {
            Waterline::Below => bounds.min.y < self.level + self.reach,
            Waterline::Above => bounds.max.y > self.level - self.reach,
            Waterline::Across { .. } | Waterline::Outside => true,
        }
    }

    /// Adds the pass that displaces the grid's vertices, and returns their buffer.
    fn add_vertex_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        shading: &ShadingInputs<'a>,
        has_motion: bool,
    ) -> BufferHandle {
        let vertices = graph.import_scratch_buffer(&self.grid_vertices);
        let bindings = shading.bindings.clone();
        let key = sea_vertices::key()
            .with(sea_vertices::Switch::Gerstner, !self.cascades.is_spectral)
            .with(sea_vertices::Switch::Motion, has_motion);
        let workgroups =
            Workgroups::Grid(self.projection.columns.div_ceil(64), self.projection.rows);
        graph
            .pass("sea vertices")
            .reads(&bindings)
            .writes(vertices)
            .record(move |context, encoder| {
                let parameters = context.parameters(bytemuck::bytes_of(&self.projection));
                let mut resources = bindings.clone();
                resources.push(bind_buffer(sea_vertices::Buffer::Parameters, &parameters));
                let mut pass = encoder.begin_compute_pass(&Default::default());
                context.dispatch(
                    &mut pass,
                    key.kernel(sea_vertices::Kernel::Displace),
                    &resources,
                    workgroups,
                );
            });
        vertices
    }

    /// Adds the pass that rasterises the grid, and returns the "hits": a texture with the point of
    /// the sea's surface that each pixel sees.
    fn add_grid_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        bindings: Vec<Bindable<'a>>,
        vertices: BufferHandle,
        has_motion: bool,
    ) -> TextureHandle {
        let hits = graph.texture("sea hits", wgpu::TextureFormat::Rgba32Uint);
        let depth = graph.texture("sea depth", DEPTH_FORMAT);
        let Projection { columns, rows, .. } = self.projection;
        graph
            .pass("sea grid")
            .reads(&bindings)
            .reads(vertices)
            .writes([hits, depth])
            .record(move |context, encoder| {
                let colors = [context.view(hits)];
                let mut state = RasterState {
                    targets: formats_of(&colors),
                    depth: DepthMode::Write,
                    ..Default::default()
                };
                state.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
                let parameters = context.parameters(&columns.to_ne_bytes());
                let mut resources = bindings.clone();
                resources.push(bind_buffer(sea_grid::Buffer::Parameters, &parameters));
                let key = sea_grid::key().with(sea_grid::Switch::Motion, has_motion);

                let mut pass = begin_render(encoder, &colors, Some(context.view(depth)), true);
                context.set_pipeline(&mut pass, key, &state, &resources);
                // Each instance is the strip between two rows.
                pass.draw(0..2 * columns, 0..rows.saturating_sub(1));
                context.count_draw();
            });
        hits
    }

    fn add_shading_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        mut shading: ShadingInputs<'a>,
        forward: &ForwardRenderer,
    ) {
        let radiance = forward.radiance;
        let depth = forward.depth;
        let uses_msaa = forward.multisampled_color.is_some();
        let color = forward.multisampled_color.unwrap_or(radiance);
        let mut multisampled_targets = Vec::new();
        let mut state = RasterState {
            targets: vec![RADIANCE_FORMAT],
            multisample: multisample_state(uses_msaa),
            ..Default::default()
        };
        if uses_msaa {
            multisampled_targets.extend([color, depth]);
            shading.switches.insert(Switch::Msaa);
            // Water around the eye covers every sample, whatever its depth.
            state.depth = DepthMode::write_if(self.waterline == Waterline::Below);
        }
        graph
            .pass("sea")
            .reads(&shading)
            .modifies(multisampled_targets)
            .writes(radiance)
            .record(move |context, encoder| {
                let is_submerged = u32::from(self.waterline == Waterline::Above);
                let parameters = context.parameters(&is_submerged.to_ne_bytes());
                let mut resources = shading.resources(context);
                resources.push(bind_buffer(sea_shade::Buffer::Parameters, &parameters));
                let attachments = Attachments {
                    colors: &[context.view(color)],
                    depth: uses_msaa.then(|| context.view(depth)),
                    resolve_target: uses_msaa.then(|| context.view(radiance)),
                    ..Default::default()
                };
                let mut pass = attachments.begin(encoder);
                let key = sea_shade::key().with_supported(shading.switches);
                context.set_pipeline(&mut pass, key, &state, &resources);
                context.draw_fullscreen_triangle(&mut pass);
            });
    }
}

/// Adds the pass that writes the sea into the G-buffer. With `is_thin` it writes only the depth,
/// the normals and the motion. Debug views need the colour as well.
fn add_merge_pass<'a>(
    graph: &mut FrameGraph<'a>,
    mut shading: ShadingInputs<'a>,
    gbuffer: GBuffer,
    is_thin: bool,
) {
    // The first four targets are the normals, the tags with the motion, the emission and the
    // albedo.
    let colors = gbuffer.colors()[..if is_thin { 2 } else { 4 }].to_vec();

    if is_thin {
        shading.switches.insert(Switch::ThinGbuffer);
    }
    graph
        .pass("sea depth")
        .reads(&shading)
        .modifies(&colors)
        .modifies(gbuffer.depth)
        .record(move |context, encoder| {
            let colors = context.views(&colors);
            let state = RasterState {
                targets: formats_of(&colors),
                depth: DepthMode::Write,
                ..Default::default()
            };
            let mut pass = begin_render(encoder, &colors, Some(context.view(gbuffer.depth)), false);
            let key = sea_merge::key().with_supported(shading.switches);
            context.set_pipeline(&mut pass, key, &state, &shading.resources(context));
            context.draw_fullscreen_triangle(&mut pass);
        });
}
