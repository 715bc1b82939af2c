//! Shadow maps. Each selects its own cut from its light, and is drawn again only when that could differ.

mod moments;
mod views;

use std::ops::Range;

use cookhouse_formats::settings::{PlayerSettings, ShadowFilter, ShadowSettings};
use cookhouse_world::{Viewpoint, World};
use glam::{DVec3, Mat4, Vec2};
use wgpu::BindingResource;

use crate::gbuffer::DEPTH_FORMAT;
use crate::geometry::{CullPhase, Geometry, Selection};
use crate::gpu::{
    Bindable, RasterState, TargetShape, array_layers, begin_render, begin_render_clearing, slice,
};
use crate::graph::{FrameGraph, Handle};
use crate::lighting::WorldLight;
use crate::material::{MaterialPass, Materials, PassKind, is_transparent};
use crate::screen::switches;
use crate::view::RenderView;
use crate::{Gpu, RenderError};
use moments::Moments;
use views::LightView;

/// Further directional lights cast no shadows.
const MAX_SUNS: u32 = 2;

/// The most cascades and lamp maps that the settings allow.
const MAX_MAPS: usize = 4 * MAX_SUNS as usize + 252;

/// In texels.
const SHELTER_SIDE: u32 = 1024;

/// A changed map is drawn this many times, until its wishes for pages have reached the stream.
const REDRAWS: u32 = 4;

/// Takes from the light what each caster takes of what the others have left.
const ABSORPTION_BLEND: wgpu::BlendState = {
    let take = wgpu::BlendComponent {
        dst_factor: wgpu::BlendFactor::OneMinusSrc,
        ..wgpu::BlendComponent::REPLACE
    };
    wgpu::BlendState {
        color: take,
        alpha: take,
    }
};

shared_struct! {
    struct ShadowMap in LIGHTING as shadow_map_matches_its_shader {
        clip_from_relative: Mat4,
        texel: f32,
        reach: f32,
        depth_scale: f32,
        layer: u32,
        error_px: f32,
        _after_error: u32,
        window: Vec2,
    }
}

/// All that a map's content follows from, apart from the scene: the light's view, the error in texels, the
/// camera if that chooses among levels, and the window of its moments if it has any.
type Content = (Viewpoint, f32, Option<DVec3>, Option<Vec2>);

#[derive(Default)]
struct Layer {
    /// Present while a light uses it.
    wanted: Option<LightView>,
    content: Option<Content>,
    redraws: u32,
    /// Whether this frame draws it.
    is_due: bool,
    selection: Option<Selection>,
}

/// An array of maps.
struct Maps {
    side: u32,
    view: wgpu::TextureView,
    layers: Vec<Layer>,
    moments: Option<Moments>,
    /// What translucent casters take from the light.
    tints: Option<wgpu::TextureView>,
}

impl Maps {
    fn new(
        gpu: &Gpu,
        side: u32,
        count: u32,
        [moments, tints]: [bool; 2],
    ) -> Result<Self, RenderError> {
        let shape = TargetShape {
            layers: array_layers(count),
            ..TargetShape::new(DEPTH_FORMAT, [if count == 0 { 1 } else { side }; 2])
        };
        let array = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        };
        let view = gpu.create_target("shadow maps", shape)?.create_view(&array);
        let moments = moments.then(|| Moments::new(gpu, shape)).transpose()?;
        let tints = tints.then(|| {
            gpu.create_target(
                "tints",
                TargetShape {
                    format: wgpu::TextureFormat::Rgba8Unorm,
                    ..shape
                },
            )
        });
        let tints = tints.transpose()?.map(|own| own.create_view(&array));
        Ok(Self {
            side,
            view,
            layers: (0..count).map(|_| Layer::default()).collect(),
            moments,
            tints,
        })
    }
}

pub(crate) struct Shadows {
    /// The lamps', the suns', and that of what shelters from the weather.
    maps: [Maps; 3],
    table: wgpu::Buffer,
    sampler: wgpu::Sampler,
    /// Whether any material is see-through.
    may_tint: bool,
}

pub(crate) fn casts(light: &WorldLight) -> bool {
    light.light.shadows.unwrap_or(light.is_sun())
}

impl Shadows {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let table = gpu.array::<ShadowMap>("shadow maps", MAX_MAPS, wgpu::BufferUsages::empty())?;
        let none = || Maps::new(gpu, 1, 0, [false; 2]);
        let may_tint = world.scene().materials.iter().any(is_transparent);
        Ok(Self {
            maps: [none()?, none()?, none()?],
            table,
            sampler,
            may_tint,
        })
    }

    /// Those that shading needs for them.
    pub(crate) fn switches(&self, settings: &ShadowSettings) -> Vec<&'static str> {
        let Maps { moments, tints, .. } = &self.maps[0];
        let is_soft = settings.filter == ShadowFilter::Pcss;
        let on = switches([
            ("SHADOWS", true),
            ("PCSS", is_soft),
            ("MOMENTS", moments.is_some()),
            ("TINTED", tints.is_some()),
        ]);
        if self.maps[..2].iter().any(|maps| !maps.layers.is_empty()) {
            on
        } else {
            Vec::new()
        }
    }

    /// Sizes the arrays for all of the scene's lights.
    pub(crate) fn make_room(
        &mut self,
        gpu: &Gpu,
        lights: &[WorldLight],
        settings: &ShadowSettings,
    ) -> Result<(), RenderError> {
        let (suns, lamps): (Vec<_>, Vec<_>) = lights
            .iter()
            .filter(|light| settings.enabled && casts(light))
            .partition(|light| light.is_sun());
        let faces: usize = lamps
            .into_iter()
            .map(|lamp| views::lamp_faces(lamp).1.len())
            .sum();
        let wanted = [
            (
                settings.lamp_resolution,
                settings.lamp_maps.min(faces as u32),
            ),
            (
                settings.resolution,
                MAX_SUNS.min(suns.len() as u32) * settings.cascades,
            ),
        ];
        let extras = [
            settings.filter == ShadowFilter::Moments,
            settings.translucent && self.may_tint,
        ];
        for (maps, (side, count)) in self.maps.iter_mut().zip(wanted) {
            if (
                maps.side,
                maps.layers.len(),
                [maps.moments.is_some(), maps.tints.is_some()],
            ) != (side, count as usize, extras)
            {
                *maps = Maps::new(gpu, side, count, extras)?;
            }
        }
        Ok(())
    }

    /// Gives maps to the lights in view, nearest first. Returns each one's rows in the table.
    pub(crate) fn place(
        &mut self,
        gpu: &Gpu,
        world: &World,
        camera: &RenderView,
        lights: &[WorldLight],
        settings: &PlayerSettings,
    ) -> Vec<Range<u32>> {
        let eye = camera.viewpoint.position;
        let mut rows = Vec::new();
        let mut ranges = vec![0..0; lights.len()];
        for (maps, is_sun) in self.maps.iter_mut().zip([false, true]) {
            let views = |light| match is_sun {
                true => views::cascades(world, camera, light, settings),
                false => views::lamp_views(world, camera, light, maps.side),
            };
            let mut own: Vec<usize> = (0..lights.len())
                .filter(|&at| lights[at].is_sun() == is_sun && casts(&lights[at]))
                .collect();
            let distance = |at: usize| {
                if is_sun {
                    0.0
                } else {
                    lights[at].position.distance(eye)
                }
            };
            own.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            let mut room = maps.layers.len();
            let mut chosen = Vec::new();
            for (at, views) in own
                .into_iter()
                .take(room)
                .map(|at| (at, views(&lights[at])))
            {
                if views.len() <= room {
                    room -= views.len();
                    chosen.push((at, views));
                }
            }
            // In the scene's order, so that a light keeps its layers as the camera moves.
            chosen.sort_by_key(|own| own.0);
            for layer in maps.layers.iter_mut() {
                layer.wanted = None;
            }
            let mut free = (0..).zip(&mut maps.layers);
            for (at, views) in chosen {
                ranges[at] = rows.len() as u32..(rows.len() + views.len()) as u32;
                for (view, (layer, own)) in views.into_iter().zip(&mut free) {
                    let lens = view.render_view.viewpoint.camera;
                    let (metres, growth) = view.render_view.pixel();
                    own.wanted = Some(view);
                    rows.push(ShadowMap {
                        clip_from_relative: view.render_view.clip_from_relative_to(eye),
                        texel: (metres + growth) as f32,
                        reach: view.reach as f32,
                        depth_scale: lens.far.map_or(0.0, |far| {
                            if is_sun {
                                far
                            } else {
                                lens.near / (far - lens.near)
                            }
                        }),
                        layer,
                        error_px: settings.lod.error_px,
                        _after_error: 0,
                        window: view.window,
                    });
                }
            }
        }
        gpu.write(&self.table, 0, &rows);
        ranges
    }

    /// Keeps a map from straight above around the `camera`, if there is one. Returns the way into its clip space.
    pub(crate) fn place_shelter(
        &mut self,
        gpu: &Gpu,
        world: &World,
        camera: Option<&RenderView>,
    ) -> Result<Mat4, RenderError> {
        let maps = &mut self.maps[2];
        if maps.layers.is_empty() == camera.is_some() {
            *maps = Maps::new(gpu, SHELTER_SIDE, camera.is_some().into(), [false; 2])?;
        }
        Ok(camera.map_or(Mat4::IDENTITY, |camera| {
            let view = maps.layers[0]
                .wanted
                .insert(views::overhead(world, camera, SHELTER_SIDE));
            view.render_view
                .clip_from_relative_to(camera.viewpoint.position)
        }))
    }

    /// Prepares the selections of the maps that are out of date, which all are if the scene has `changed`.
    pub(crate) fn aim(
        &mut self,
        gpu: &Gpu,
        geometry: &mut Geometry,
        eye: DVec3,
        changed: bool,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        let has_moments = settings.shadow.filter == ShadowFilter::Moments;
        for layer in self.maps.iter_mut().flat_map(|maps| &mut maps.layers) {
            let error = layer
                .wanted
                .map_or(0.0, |view| view.coarseness * settings.lod.error_px);
            let content = layer.wanted.map(|view| {
                (
                    view.render_view.viewpoint,
                    error,
                    geometry.depends_on_camera.then_some(eye),
                    has_moments.then_some(view.window),
                )
            });
            if changed || content != std::mem::replace(&mut layer.content, content) {
                layer.redraws = REDRAWS;
                layer.content = content;
            }
            layer.is_due = layer.redraws > 0 && layer.wanted.is_some();
            if let Some(view) = layer.wanted.filter(|_| layer.is_due) {
                let mut selection = layer
                    .selection
                    .take()
                    .map_or_else(|| geometry.new_selection(gpu), Ok)?;
                geometry.prepare_shadow_view(
                    gpu,
                    &mut selection,
                    (&view.render_view, error),
                    eye,
                    settings,
                );
                (layer.selection, layer.redraws) = (Some(selection), layer.redraws - 1);
            }
        }
        Ok(())
    }

    /// Adds the pass that draws them. It takes its turn at the lists, which `shared_buffers` stands for.
    pub(crate) fn draw<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        geometry: &'a Geometry,
        materials: &'a Materials,
        shared_buffers: Handle,
    ) {
        let layers = self.maps.iter().flat_map(|maps| {
            (0..)
                .zip(&maps.layers)
                .map(move |(index, layer)| (maps, index, layer))
        });
        let due: Vec<_> = layers
            .filter(|own| own.2.is_due)
            .filter_map(|(maps, index, layer)| {
                Some((maps, index, layer.selection.as_ref()?, layer.wanted?))
            })
            .collect();
        if due.is_empty() {
            return;
        }
        graph.pass(
            "shadows",
            &[shared_buffers],
            &[shared_buffers],
            move |context, encoder| {
                let state = RasterState {
                    depth: Some((DEPTH_FORMAT, true)),
                    ..Default::default()
                };
                let targets = vec![wgpu::TextureFormat::Rgba8Unorm];
                let tinting = RasterState {
                    targets,
                    blend: Some(ABSORPTION_BLEND),
                    depth: Some((DEPTH_FORMAT, false)),
                    ..Default::default()
                };
                for (maps, index, selection, view) in due {
                    geometry.select(context, encoder, selection, CullPhase::Single);
                    let draws = geometry.draws(shared_buffers, selection, &selection.view);
                    let target = slice(&maps.view, 0, index);
                    let draw = |mut pass: wgpu::RenderPass, kind, state: &RasterState| {
                        let looks = [MaterialPass {
                            kind,
                            switches: Vec::new(),
                            state: state.clone(),
                        }];
                        materials.draw(
                            (context, &mut pass),
                            (&draws, selection.stages),
                            &looks,
                            &draws.bindings,
                        );
                    };
                    draw(
                        begin_render(encoder, &[], Some(&target), true),
                        PassKind::Shadow {
                            tinted: maps.tints.is_some(),
                        },
                        &state,
                    );
                    if let Some(tints) = &maps.tints {
                        let pass = begin_render_clearing(
                            encoder,
                            (&[&slice(tints, 0, index)], true),
                            (Some(&target), false),
                            None,
                        );
                        draw(pass, PassKind::Tint, &tinting);
                    }
                    if let Some(moments) = &maps.moments {
                        moments.derive(
                            (context, encoder),
                            (&target, index),
                            (view.window, view.reach > 0.0),
                        );
                    }
                }
            },
        );
    }

    pub(crate) fn bindings(&self) -> impl Iterator<Item = Bindable<'_>> {
        let extras = self
            .maps
            .iter()
            .zip([["lamp_moments", "lamp_tints"], ["sun_moments", "sun_tints"]]);
        let extras = extras.flat_map(|(maps, names)| {
            let views = [
                maps.moments.as_ref().map(|own| &own.view),
                maps.tints.as_ref(),
            ];
            names
                .into_iter()
                .zip(views)
                .filter_map(|(name, view)| Some((name, BindingResource::TextureView(view?))))
        });
        extras.chain([
            ("shadow_maps", self.table.as_entire_binding()),
            (
                "lamp_maps",
                BindingResource::TextureView(&self.maps[0].view),
            ),
            ("sun_maps", BindingResource::TextureView(&self.maps[1].view)),
            (
                "shelter_map",
                BindingResource::TextureView(&self.maps[2].view),
            ),
            ("shadow_sampler", BindingResource::Sampler(&self.sampler)),
        ])
    }
}
