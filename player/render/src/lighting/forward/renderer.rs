//! The render passes that draw and light materials.

use cookhouse_shaders::{Switch, SwitchSet, backdrop, shared};
use wgpu::BlendState;

use crate::device::gpu::{
    Attachments, Bindable, DEPTH_FORMAT, DepthMode, MSAA_SAMPLES, RADIANCE_FORMAT, RasterState,
    TargetShape, bind_buffer, formats_of, multisample_state,
};
use crate::device::graph::{FrameGraph, PassContext, TextureHandle};
use crate::geometry::clusters::DrawContext;
use crate::scene::material::{MaterialPass, PassKind};
use crate::scene::shading::ShadingInputs;

/// The effects that forward passes turn off on a downlevel adapter, which is one with OpenGL or few
/// texture slots (see `Gpu::is_downlevel`). A material's textures leave no slot there for the cloud
/// shadow map, or for the shelter map, the overhead depth map that keeps rain and snow off covered
/// surfaces.
const SWITCHES_DROPPED_WHEN_DOWNLEVEL: SwitchSet =
    SwitchSet::of(&[Switch::CloudShadows, Switch::Shelter]);

/// The geometry, lighting inputs and render targets of the forward passes.
#[derive(Clone)]
pub(crate) struct ForwardRenderer<'a> {
    pub(crate) draws: DrawContext<'a>,
    pub(crate) shading: ShadingInputs<'a>,
    pub(crate) radiance: TextureHandle,
    pub(crate) depth: TextureHandle,
    /// With MSAA, passes draw into this and resolve it into `radiance`.
    pub(crate) multisampled_color: Option<TextureHandle>,
    /// The G-buffer's depth. It has one sample, even when `depth` has more.
    pub(crate) single_sample_depth: TextureHandle,
}

/// A pass that draws materials into separate targets, tested against the opaque depth.
pub(crate) struct OffscreenPass {
    pub(crate) name: &'static str,
    pub(crate) kinds: Vec<PassKind>,
    pub(crate) targets: Vec<TextureHandle>,
    pub(crate) blend: Option<BlendState>,
    /// A shader switch that only this pass turns on.
    pub(crate) extra_switch: Option<Switch>,
    /// An optional uniform buffer that only this pass binds, as its binding name and its contents.
    pub(crate) uniform: Option<(shared::Buffer, Vec<u8>)>,
}

impl<'a> ForwardRenderer<'a> {
    pub(crate) fn new(
        draws: DrawContext<'a>,
        shading: ShadingInputs<'a>,
        radiance: TextureHandle,
        depth: TextureHandle,
    ) -> Self {
        Self {
            draws,
            shading,
            radiance,
            depth,
            multisampled_color: None,
            single_sample_depth: depth,
        }
    }

    pub(super) fn enable_msaa(&mut self, graph: &mut FrameGraph) {
        let size = graph.size;
        let shape = |format| TargetShape {
            samples: MSAA_SAMPLES,
            ..TargetShape::new(format, size)
        };
        self.multisampled_color = Some(graph.texture_with_shape("samples", shape(RADIANCE_FORMAT)));
        self.depth = graph.texture_with_shape("sample depths", shape(DEPTH_FORMAT));
    }

    pub(crate) fn resources<'p>(&'p self, context: &'p PassContext) -> Vec<Bindable<'p>> {
        [self.draws.bindings.clone(), self.shading.resources(context)].concat()
    }

    pub(crate) fn add_offscreen_pass(self, graph: &mut FrameGraph<'a>, offscreen: OffscreenPass) {
        graph
            .pass(offscreen.name)
            .reads(&self.shading)
            .reads(&self.draws.bindings)
            .reads(self.single_sample_depth)
            .writes(&offscreen.targets)
            .record(move |context, encoder| {
                let uniform = offscreen
                    .uniform
                    .map(|(name, bytes)| (name, context.parameters(&bytes)));
                let mut resources = self.resources(context);
                if let Some((name, buffer)) = &uniform {
                    resources.push(bind_buffer(*name, buffer));
                }

                let targets = context.views(&offscreen.targets);
                let state = RasterState {
                    targets: formats_of(&targets),
                    blend: offscreen.blend,
                    depth: DepthMode::Test,
                    ..Default::default()
                };
                let mut switches = self.shading.switches;
                if let Some(switch) = offscreen.extra_switch {
                    switches.insert(switch);
                }
                let mut material_passes = Vec::new();
                for kind in offscreen.kinds {
                    material_passes.push(MaterialPass {
                        kind,
                        switches,
                        extra_texture_switches: self.shading.extra_texture_switches,
                        state: state.clone(),
                    });
                }

                let attachments = Attachments {
                    colors: &targets,
                    clear_colors: true,
                    depth: Some(context.view(self.single_sample_depth)),
                    ..Default::default()
                };
                let mut pass = attachments.begin(encoder);
                // Draw the clusters from every phase of two-phase occlusion culling.
                self.draws.draw(
                    context,
                    &mut pass,
                    self.draws.selection.phases,
                    &material_passes,
                    &resources,
                );
            });
    }

    /// Adds a pass that draws into the radiance. The pass for [`PassKind::Opaque`] is the first to
    /// do so, and therefore also clears it and draws the background.
    pub(crate) fn add_pass(
        self,
        graph: &mut FrameGraph<'a>,
        name: &'static str,
        kinds: Vec<PassKind>,
    ) {
        let is_first = kinds == [PassKind::Opaque];
        let uses_msaa = self.multisampled_color.is_some();
        let color = self.multisampled_color.unwrap_or(self.radiance);
        // Without MSAA, the prepass has already written the opaque depth.
        let clear_depth = is_first && uses_msaa;
        let mut reads = Vec::new();
        if !is_first {
            reads.push(color);
        }
        if !clear_depth {
            reads.push(self.depth);
        }
        let writes = [color, self.radiance, self.depth];

        graph
            .pass(name)
            .reads(&self.shading)
            .reads(&self.draws.bindings)
            .reads(reads)
            .writes(writes)
            .record(move |context, encoder| {
                let resources = self.resources(context);
                let material_passes: Vec<_> = kinds
                    .iter()
                    .map(|&kind| self.material_pass(kind, clear_depth))
                    .collect();
                let attachments = Attachments {
                    colors: &[context.view(color)],
                    clear_colors: is_first,
                    depth: Some(context.view(self.depth)),
                    clear_depth,
                    resolve_target: uses_msaa.then(|| context.view(self.radiance)),
                };
                let mut pass = attachments.begin(encoder);
                // Draw the clusters from every phase of two-phase occlusion culling.
                self.draws.draw(
                    context,
                    &mut pass,
                    self.draws.selection.phases,
                    &material_passes,
                    &resources,
                );
                if is_first {
                    // The `backdrop` shader fills the background, where no surface was drawn.
                    let key = backdrop::key().with_supported(self.shading.switches);
                    let state = self.raster_state(DepthMode::Test, None);
                    context.set_pipeline(&mut pass, key, &state, &resources);
                    context.draw_fullscreen_triangle(&mut pass);
                }
            });
    }

    fn raster_state(&self, depth: DepthMode, blend: Option<BlendState>) -> RasterState {
        RasterState {
            targets: vec![RADIANCE_FORMAT],
            blend,
            depth,
            multisample: multisample_state(self.multisampled_color.is_some()),
            ..Default::default()
        }
    }

    /// Returns the switches of the effects that this adapter can apply to a material.
    pub(crate) fn lit_switches(&self) -> SwitchSet {
        let mut switches = self.shading.switches;
        if self.shading.gpu.is_downlevel() {
            // Turn off every effect that needs a texture slot which this adapter lacks.
            switches -= SWITCHES_DROPPED_WHEN_DOWNLEVEL | self.shading.extra_texture_switches;
        }
        switches
    }

    fn material_pass(&self, kind: PassKind, is_depth_cleared: bool) -> MaterialPass {
        let state = match kind {
            PassKind::Blend(_) => self.raster_state(
                DepthMode::Test,
                Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ),
            PassKind::Transmission => self.raster_state(DepthMode::Write, None),
            _ => self.raster_state(DepthMode::write_if(is_depth_cleared), None),
        };
        let mut switches = self.lit_switches();
        if self.multisampled_color.is_some() {
            switches.insert(Switch::Msaa);
        }
        MaterialPass {
            kind,
            switches,
            extra_texture_switches: self.shading.extra_texture_switches,
            state,
        }
    }
}
