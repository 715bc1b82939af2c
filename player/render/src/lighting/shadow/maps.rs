//! Assigns shadow maps to lights, and gives shading its table of them.
//!
//! A "sun" is any directional light, and a "lamp" is any local light.

use std::ops::Range;

use cookhouse_settings::{PlayerSettings, ShadowFilter, ShadowSettings};
use cookhouse_shaders::{Switch, SwitchSet, shared};
use cookhouse_world::World;
use glam::{DVec3, Mat4, Vec2};

use super::array::{ArrayLayout, ShadowArray};
use super::views::{LightView, cascade_views, lamp_faces, lamp_views, overhead_views};
use crate::device::gpu::{Bindable, Gpu, bind_buffer, bind_sampler, bind_view};
use crate::device::graph::FrameGraph;
use crate::error::RenderError;
use crate::geometry::clusters::{CullPhase, Geometry};
use crate::lighting::lights::WorldLight;
use crate::scene::material::{Materials, is_transparent};
use crate::scene::view::RenderView;

/// At most this many directional lights cast shadows.
const MAX_SUNS: u32 = 2;

/// The maximum number of maps that the settings allow: 4 cascades for each sun, and 252 maps for
/// lamps.
const MAX_MAPS: usize = 4 * MAX_SUNS as usize + 252;

/// The side of the shelter map, in texels.
const SHELTER_SIDE: u32 = 1024;

shared_struct! {
    struct ShadowMap in lighting as shadow_map_matches_its_shader {
        clip_from_relative: Mat4,
        texel_size: f32,
        cascade_end: f32,
        depth_scale: f32,
        layer: u32,
        error_px: f32,
        _after_error: u32,
        depth_warp: Vec2,
    }
}

pub(crate) struct Shadows {
    lamps: ShadowArray,
    suns: ShadowArray,
    /// A depth map from straight above, which tells what is sheltered from rain and snow.
    shelter: ShadowArray,
    table: wgpu::Buffer,
    sampler: wgpu::Sampler,
    has_transparent_materials: bool,
}

impl ShadowMap {
    fn new(view: &LightView, layer: u32, is_sun: bool, eye: DVec3, error_px: f32) -> Self {
        let lens = view.render_view.viewpoint.camera;
        let texel = view.render_view.pixel_size();
        Self {
            clip_from_relative: view.render_view.clip_from_relative_to(eye),
            // One term is 0: a cascade has a fixed texel size, and a lamp has a size per metre.
            texel_size: (texel.at_eye + texel.per_metre) as f32,
            cascade_end: view.reach as f32,
            // `ShadowMap` in `shadow/filter.wgsl` says what this means for a sun and for a lamp.
            depth_scale: match lens.far {
                None => 0.0,
                Some(far) if is_sun => far,
                Some(far) => lens.near / (far - lens.near),
            },
            layer,
            error_px,
            _after_error: 0,
            depth_warp: view.window,
        }
    }
}

/// Gives layers to the `candidates`, in order of priority, while they fit. Returns the index and
/// the views of each light that fits.
fn choose_lights(
    candidates: Vec<usize>,
    layer_count: usize,
    views_of: impl Fn(usize) -> Vec<LightView>,
) -> Vec<(usize, Vec<LightView>)> {
    let mut free_layers = layer_count;
    let mut chosen = Vec::new();
    for light in candidates.into_iter().take(layer_count) {
        let views = views_of(light);
        if views.len() <= free_layers {
            free_layers -= views.len();
            chosen.push((light, views));
        }
    }
    // Sorting by scene order lets a light keep its layers as the camera moves.
    chosen.sort_by_key(|&(light, _)| light);
    chosen
}

impl Shadows {
    pub(crate) fn new(gpu: &Gpu, world: &World) -> Result<Self, RenderError> {
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let table = gpu.array::<ShadowMap>("shadow maps", MAX_MAPS)?;
        let empty = || ShadowArray::new(gpu, ArrayLayout::default());
        Ok(Self {
            lamps: empty()?,
            suns: empty()?,
            shelter: empty()?,
            table,
            sampler,
            has_transparent_materials: world.scene().materials.iter().any(is_transparent),
        })
    }

    /// Follows a change of the world's materials.
    pub(crate) fn sync_materials(&mut self, world: &World) {
        self.has_transparent_materials = world.scene().materials.iter().any(is_transparent);
    }

    /// Returns the switches that shading needs to read the maps.
    pub(crate) fn switches(&self, settings: &ShadowSettings) -> SwitchSet {
        if self.lamps.layers.is_empty() && self.suns.layers.is_empty() {
            return SwitchSet::EMPTY;
        }
        SwitchSet::enabled([
            (Switch::Shadows, true),
            (Switch::Pcss, settings.filter == ShadowFilter::Pcss),
            (Switch::MomentShadows, self.lamps.moments.is_some()),
            (Switch::ColoredShadows, self.lamps.tints.is_some()),
        ])
    }

    /// Sizes the arrays for all of the scene's lights, whether in view or not.
    pub(crate) fn resize(
        &mut self,
        gpu: &Gpu,
        lights: &[WorldLight],
        settings: &ShadowSettings,
    ) -> Result<(), RenderError> {
        let mut sun_count = 0;
        let mut lamp_face_count = 0;
        for light in lights {
            if !settings.enabled || !light.casts_shadows() {
                continue;
            }
            if light.is_directional() {
                sun_count += 1;
            } else {
                let (_, directions) = lamp_faces(light);
                lamp_face_count += directions.len() as u32;
            }
        }
        let lamp_layout = ArrayLayout {
            side: settings.lamp_resolution,
            count: settings.lamp_maps.min(lamp_face_count),
            has_moments: settings.filter == ShadowFilter::Moments,
            has_tints: settings.translucent && self.has_transparent_materials,
            is_shelter: false,
        };
        let sun_layout = ArrayLayout {
            side: settings.resolution,
            count: MAX_SUNS.min(sun_count) * settings.cascades,
            ..lamp_layout
        };
        if self.lamps.layout != lamp_layout {
            self.lamps = ShadowArray::new(gpu, lamp_layout)?;
        }
        if self.suns.layout != sun_layout {
            self.suns = ShadowArray::new(gpu, sun_layout)?;
        }
        Ok(())
    }

    /// Gives maps to `lights`. The lamps that are nearest to the camera have priority. Returns each
    /// light's rows in the table.
    pub(crate) fn assign_maps(
        &mut self,
        gpu: &Gpu,
        world: &World,
        camera: &RenderView,
        lights: &[WorldLight],
        settings: &PlayerSettings,
    ) -> Vec<Range<u32>> {
        let eye = camera.viewpoint.position;
        let casters = (0..lights.len()).filter(|&index| lights[index].casts_shadows());
        let (suns, mut lamps): (Vec<_>, Vec<_>) =
            casters.partition(|&index| lights[index].is_directional());
        let distance = |index: usize| lights[index].position.distance(eye);
        lamps.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let chosen_lamps = choose_lights(lamps, self.lamps.layers.len(), |index| {
            lamp_views(world, camera, &lights[index], self.lamps.layout.side)
        });
        let chosen_suns = choose_lights(suns, self.suns.layers.len(), |index| {
            cascade_views(world, camera, &lights[index], settings)
        });

        let mut rows = Vec::new();
        let mut ranges = vec![0..0; lights.len()];
        for (array, chosen) in [
            (&mut self.lamps, chosen_lamps),
            (&mut self.suns, chosen_suns),
        ] {
            for layer in &mut array.layers {
                layer.light_view = None;
            }
            let mut next_layer = 0;
            for (light, views) in chosen {
                let first_row = rows.len() as u32;
                let is_sun = lights[light].is_directional();
                for view in views {
                    array.layers[next_layer as usize].light_view = Some(view);
                    rows.push(ShadowMap::new(
                        &view,
                        next_layer,
                        is_sun,
                        eye,
                        settings.lod.error_px,
                    ));
                    next_layer += 1;
                }
                ranges[light] = first_row..rows.len() as u32;
            }
        }
        gpu.write(&self.table, 0, &rows);
        ranges
    }

    /// Keeps the shelter map around `camera`, or frees it if there is none. Returns the transform
    /// from positions relative to the camera into each cascade's clip space.
    pub(crate) fn update_shelter(
        &mut self,
        gpu: &Gpu,
        world: &World,
        camera: Option<&RenderView>,
    ) -> Result<Vec<Mat4>, RenderError> {
        let views = camera.map_or(Vec::new(), |camera| {
            overhead_views(world, camera, SHELTER_SIDE)
        });
        let count = views.len() as u32;
        if self.shelter.layout.count != count {
            let layout = ArrayLayout {
                side: SHELTER_SIDE,
                count,
                is_shelter: true,
                ..Default::default()
            };
            self.shelter = ShadowArray::new(gpu, layout)?;
        }
        let Some(camera) = camera else {
            return Ok(Vec::new());
        };
        let mut transforms = Vec::new();
        for (layer, view) in self.shelter.layers.iter_mut().zip(views) {
            layer.light_view = Some(view);
            transforms.push(
                view.render_view
                    .clip_from_relative_to(camera.viewpoint.position),
            );
        }
        Ok(transforms)
    }

    /// Prepares the selections of the maps that are out of date. A change to the scene makes every
    /// map out of date.
    pub(crate) fn prepare_views(
        &mut self,
        gpu: &Gpu,
        geometry: &mut Geometry,
        eye: DVec3,
        scene_changed: bool,
        settings: &PlayerSettings,
    ) -> Result<(), RenderError> {
        for array in [&mut self.lamps, &mut self.suns, &mut self.shelter] {
            for layer in &mut array.layers {
                layer.prepare(
                    gpu,
                    geometry,
                    eye,
                    scene_changed,
                    array.layout.is_shelter,
                    settings,
                )?;
            }
        }
        Ok(())
    }

    /// Adds the pass that draws the maps that are out of date. They reuse the camera's selection
    /// buffers, so they are culled and drawn one after another.
    pub(crate) fn add_pass<'a>(
        &'a self,
        graph: &mut FrameGraph<'a>,
        geometry: &'a Geometry,
        materials: &'a Materials,
    ) {
        let arrays = [&self.lamps, &self.suns, &self.shelter];
        let mut layers = arrays.iter().flat_map(|array| &array.layers);
        if !layers.any(|layer| layer.is_due) {
            return;
        }
        let lists = geometry.import_selection_outputs(graph);
        let maps = arrays.map(|array| array.import(graph));
        let mut inputs = Vec::new();
        for selection in arrays.into_iter().flat_map(ShadowArray::due_selections) {
            inputs.push(geometry.selection_inputs(selection, CullPhase::Single));
        }
        graph
            .pass("shadows")
            .reads(inputs)
            .modifies(lists)
            .modifies(maps)
            .record(move |context, encoder| {
                for array in arrays {
                    array.draw(context, encoder, geometry, materials);
                }
            });
    }

    pub(crate) fn bindings(&self) -> Vec<Bindable<'_>> {
        let mut bindings = vec![
            bind_buffer(shared::Buffer::ShadowMaps, &self.table),
            bind_view(shared::Texture::LocalLightMaps, &self.lamps.depths),
            bind_view(shared::Texture::SunMaps, &self.suns.depths),
            bind_view(shared::Texture::ShelterMap, &self.shelter.depths),
            bind_sampler(shared::Sampler::ShadowSampler, &self.sampler),
        ];
        for (array, moments_name, tints_name) in [
            (
                &self.lamps,
                shared::Texture::LocalLightMoments,
                shared::Texture::LocalLightTints,
            ),
            (
                &self.suns,
                shared::Texture::SunMoments,
                shared::Texture::SunTints,
            ),
        ] {
            if let Some(moments) = &array.moments {
                bindings.push(bind_view(moments_name, &moments.view));
            }
            if let Some(tints) = &array.tints {
                bindings.push(bind_view(tints_name, tints));
            }
        }
        bindings
    }
}
