//! A render pass that draws transparent materials without multisampling.

use cookhouse_shaders::SwitchSet;
use wgpu::BlendState;

use crate::device::gpu::{Attachments, DepthMode, RasterState, formats_of};
use crate::device::graph::{FrameGraph, NamedTexture, TextureHandle};
use crate::lighting::forward::ForwardRenderer;
use crate::scene::material::{MaterialPass, PassKind};

pub(super) struct DrawPass {
    pub(super) name: &'static str,
    /// What the pass draws, and how each kind is blended.
    pub(super) kinds: Vec<(PassKind, Option<BlendState>)>,
    pub(super) switches: SwitchSet,
    /// The textures that the pass reads besides those of the renderer's shading.
    pub(super) textures: Vec<NamedTexture>,
    pub(super) color: Option<TextureHandle>,
    pub(super) clear_color: bool,
    pub(super) depth: TextureHandle,
    pub(super) depth_mode: DepthMode,
    pub(super) clear_depth: bool,
}

impl DrawPass {
    /// Returns a pass that draws nothing yet, and has no colour target.
    pub(super) fn new(name: &'static str, depth: TextureHandle, depth_mode: DepthMode) -> Self {
        Self {
            name,
            kinds: Vec::new(),
            switches: SwitchSet::EMPTY,
            textures: Vec::new(),
            color: None,
            clear_color: false,
            depth,
            depth_mode,
            clear_depth: false,
        }
    }

    pub(super) fn add<'a>(mut self, graph: &mut FrameGraph<'a>, renderer: &ForwardRenderer<'a>) {
        let renderer = renderer.clone();
        self.kinds
            .retain(|&(kind, _)| renderer.draws.has_materials_for(kind));
        graph
            .pass(self.name)
            .reads(&renderer.shading)
            .reads(&renderer.draws.bindings)
            .reads(&self.textures)
            .reads(self.color.filter(|_| !self.clear_color))
            .reads((!self.clear_depth).then_some(self.depth))
            .writes(self.color)
            .writes((self.depth_mode == DepthMode::Write).then_some(self.depth))
            .record(move |context, encoder| {
                let mut resources = context.bind_textures(&self.textures);
                resources.extend(renderer.resources(context));
                let colors = context.views(self.color.as_slice());
                let mut material_passes = Vec::new();
                for &(kind, blend) in &self.kinds {
                    material_passes.push(MaterialPass {
                        kind,
                        switches: self.switches,
                        extra_texture_switches: renderer.shading.extra_texture_switches,
                        state: RasterState {
                            targets: formats_of(&colors),
                            blend,
                            depth: self.depth_mode,
                            ..Default::default()
                        },
                    });
                }
                let attachments = Attachments {
                    colors: &colors,
                    clear_colors: self.clear_color,
                    depth: Some(context.view(self.depth)),
                    clear_depth: self.clear_depth,
                    resolve_target: None,
                };
                let mut pass = attachments.begin(encoder);
                let draws = &renderer.draws;
                let phases = draws.selection.phases;
                draws.draw(context, &mut pass, phases, &material_passes, &resources);
            });
    }
}
