//! An array texture of shadow maps, and the drawing of one of its layers.

use cookhouse_settings::{PlayerSettings, ShadowFilter};
use cookhouse_shaders::SwitchSet;
use cookhouse_world::Viewpoint;
use glam::{DVec3, Vec2};

use super::moments::Moments;
use super::views::LightView;
use crate::device::gpu::{
    Attachments, DEPTH_FORMAT, DepthMode, Gpu, RasterState, TargetShape, array_layers, begin_render,
};
use crate::device::graph::{FrameGraph, PassContext, TextureHandle};
use crate::error::RenderError;
use crate::geometry::clusters::{CullPhase, DrawContext, Geometry, Selection};
use crate::scene::material::{MaterialPass, Materials, PassKind};

/// A changed map is drawn in this many frames in a row, so that its requests for geometry pages
/// reach the stream.
const REDRAWS: u32 = 4;
const TINT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Accumulates absorption: each caster absorbs its fraction of what the others have let through.
const ABSORPTION_BLEND: wgpu::BlendState = {
    let absorb = wgpu::BlendComponent {
        dst_factor: wgpu::BlendFactor::OneMinusSrc,
        ..wgpu::BlendComponent::REPLACE
    };
    wgpu::BlendState {
        color: absorb,
        alpha: absorb,
    }
};

/// Everything that a map's content depends on, apart from the scene.
#[derive(Clone, Copy, PartialEq)]
struct ContentKey {
    viewpoint: Viewpoint,
    error_texels: f32,
    /// The camera's position, if any LOD is chosen by its distance from the camera.
    camera_position: Option<DVec3>,
    moment_window: Option<Vec2>,
}

#[derive(Default)]
pub(super) struct Layer {
    /// The light's view, or `None` while no light uses the layer.
    pub(super) light_view: Option<LightView>,
    content: Option<ContentKey>,
    redraws_left: u32,
    /// Whether this frame draws the layer.
    pub(super) is_due: bool,
    selection: Option<Selection>,
}

impl Layer {
    /// Decides whether this frame draws the layer, and if so prepares its selection.
    pub(super) fn prepare(
        &mut self,
        gpu: &Gpu,
        geometry: &mut Geometry,
        eye: DVec3,
        scene_changed: bool,
        is_shelter: bool,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let has_moments = settings.shadow.filter == ShadowFilter::Moments;
        let content = self.light_view.map(|view| ContentKey {
            viewpoint: view.render_view.viewpoint,
            error_texels: view.coarseness * settings.lod.error_px,
            camera_position: geometry.depends_on_camera.then_some(eye),
            moment_window: has_moments.then_some(view.window),
        });
        if scene_changed || content != self.content {
            self.redraws_left = REDRAWS;
        }
        self.content = content;
        self.is_due = self.redraws_left > 0 && content.is_some();
        if self.is_due
            && let Some((view, content)) = self.light_view.zip(content)
        {
            let mut selection = match self.selection.take() {
                Some(selection) => selection,
                None => geometry.new_selection(gpu, !is_shelter)?,
            };
            geometry.prepare_shadow_view(
                gpu,
                &mut selection,
                &view.render_view,
                content.error_texels,
                eye,
                settings,
            )?;
            self.selection = Some(selection);
            self.redraws_left -= 1;
        }
        Ok(())
    }
}

/// The size and the optional textures of a shadow array.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ArrayLayout {
    pub(super) side: u32,
    pub(super) count: u32,
    pub(super) has_moments: bool,
    pub(super) has_tints: bool,
    /// Whether the array holds what stops rain and snow, instead of what stops light.
    pub(super) is_shelter: bool,
}

pub(super) struct ShadowArray {
    pub(super) layout: ArrayLayout,
    pub(super) depths: wgpu::TextureView,
    pub(super) layers: Vec<Layer>,
    pub(super) moments: Option<Moments>,
    /// Holds the colour that translucent casters absorb from the light.
    pub(super) tints: Option<wgpu::TextureView>,
}

impl ShadowArray {
    pub(super) fn new(gpu: &Gpu, layout: ArrayLayout) -> Result<Self, RenderError> {
        // Even an unused array must exist, so that shaders can bind it.
        let side = if layout.count == 0 { 1 } else { layout.side };
        let shape = TargetShape {
            layers: array_layers(layout.count),
            ..TargetShape::new(DEPTH_FORMAT, [side; 2])
        };
        let as_array = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        };
        let mut array = Self {
            layout,
            depths: gpu
                .create_target("shadow maps", shape)?
                .create_view(&as_array),
            layers: (0..layout.count).map(|_| Layer::default()).collect(),
            moments: None,
            tints: None,
        };
        if layout.has_moments {
            array.moments = Some(Moments::new(gpu, shape)?);
        }
        if layout.has_tints {
            let shape = TargetShape {
                format: TINT_FORMAT,
                ..shape
            };
            array.tints = Some(gpu.create_target("tints", shape)?.create_view(&as_array));
        }
        Ok(array)
    }

    /// Declares the textures that [`Self::draw`] updates.
    pub(super) fn import(&self, graph: &mut FrameGraph) -> Vec<TextureHandle> {
        let mut textures = vec![graph.import_texture(&self.depths)];
        if let Some(moments) = &self.moments {
            textures.push(graph.import_texture(&moments.view));
        }
        if let Some(tints) = &self.tints {
            textures.push(graph.import_texture(tints));
        }
        textures
    }

    /// Returns the selections of the layers that this frame draws.
    pub(super) fn due_selections(&self) -> impl Iterator<Item = &Selection> {
        self.layers
            .iter()
            .filter(|layer| layer.is_due)
            .filter_map(|layer| layer.selection.as_ref())
    }

    /// Selects and draws each layer that is due.
    pub(super) fn draw(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        geometry: &Geometry,
        materials: &Materials,
    ) {
        for (index, layer) in (0..).zip(&self.layers) {
            if layer.is_due
                && let Some(selection) = &layer.selection
                && let Some(view) = &layer.light_view
            {
                geometry.select(context, encoder, selection, CullPhase::Single);
                let draws = DrawContext::new(geometry, materials, selection, &selection.view);
                self.draw_layer(context, encoder, &draws, index, view);
            }
        }
    }

    fn draw_layer(
        &self,
        context: &PassContext,
        encoder: &mut wgpu::CommandEncoder,
        draws: &DrawContext,
        index: u32,
        view: &LightView,
    ) {
        let draw_casters = |mut pass: wgpu::RenderPass, kind, state| {
            let material_pass = MaterialPass {
                kind,
                switches: SwitchSet::EMPTY,
                extra_texture_switches: SwitchSet::EMPTY,
                state,
            };
            draws.draw(
                context,
                &mut pass,
                draws.selection.phases,
                &[material_pass],
                &draws.bindings,
            );
        };

        let depth = context.subresource_view(&self.depths, 0, index);
        let kind = if self.layout.is_shelter {
            PassKind::Shelter
        } else {
            PassKind::Shadow {
                tinted: self.tints.is_some(),
            }
        };
        let state = RasterState {
            depth: DepthMode::Write,
            ..Default::default()
        };
        draw_casters(begin_render(encoder, &[], Some(&depth), true), kind, state);

        if let Some(tints) = &self.tints {
            let attachments = Attachments {
                colors: &[&context.subresource_view(tints, 0, index)],
                clear_colors: true,
                depth: Some(&depth),
                ..Default::default()
            };
            let state = RasterState {
                targets: vec![TINT_FORMAT],
                blend: Some(ABSORPTION_BLEND),
                depth: DepthMode::Test,
                ..Default::default()
            };
            draw_casters(attachments.begin(encoder), PassKind::Tint, state);
        }
        if let Some(moments) = &self.moments {
            // Only a sun's cascades have a reach.
            let is_cascade = view.reach > 0.0;
            moments.derive(context, encoder, &depth, index, view.window, is_cascade);
        }
    }
}
