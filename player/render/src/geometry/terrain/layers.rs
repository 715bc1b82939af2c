//! The textures and parameters of the terrain's layers. See `terrain/blend.wgsl`.

use cookhouse_formats::container::Source;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::Sampler;
use cookhouse_formats::texture::Texture;
use cookhouse_formats::{FormatError, terrain};
use cookhouse_shaders::shared;
use glam::{DVec3, IVec3, Vec3};

use crate::device::gpu::{Bindable, Gpu, bind_buffer, bind_sampler, bind_view};
use crate::error::RenderError;

shared_struct! {
    struct Layer in terrain_page as layer_matches_its_shader {
        color: Vec3,
        roughness: f32,
        fraction: Vec3,
        frequency: f32,
        repeats: IVec3,
        map: i32,
        band_color: Vec3,
        band_frequency: f32,
        normal: i32,
        variation: f32,
        table: i32,
        _end: u32,
    }
}

/// Returns a texture's index in `textures`, after adding it if it is new. It returns -1 for `None`.
fn array_layer_of(textures: &mut Vec<u32>, texture: Option<u32>) -> i32 {
    let Some(texture) = texture else {
        return -1;
    };
    if let Some(index) = textures.iter().position(|&known| known == texture) {
        return index as i32;
    }
    textures.push(texture);
    textures.len() as i32 - 1
}

fn upload_or_placeholder(
    gpu: &Gpu,
    layers: &[(Texture, impl Source)],
) -> Result<wgpu::TextureView, FormatError> {
    if layers.is_empty() {
        return Ok(gpu.texture_array("unused", wgpu::TextureFormat::R8Unorm, 1, 1));
    }
    gpu.upload_array(layers)
}

/// The layers' textures. Colour maps are stored with a Gaussian histogram for stochastic tiling,
/// and each has a table that restores its colours. Pixel art is stored plainly, without a table.
struct LayerArrays {
    maps: wgpu::TextureView,
    inverse_tables: wgpu::TextureView,
    /// For each map, its index in `inverse_tables`, or -1 if it has no table.
    table_indices: Vec<i32>,
    normals: wgpu::TextureView,
}

impl LayerArrays {
    fn upload(
        gpu: &Gpu,
        maps: &[(Texture, Artefact)],
        normals: &[(Texture, Artefact)],
    ) -> Result<Self, FormatError> {
        let mut tables = Vec::new();
        let mut table_indices = Vec::new();
        for (map, bytes) in maps {
            let Some(table) = map.read_companion(bytes)? else {
                table_indices.push(-1);
                continue;
            };
            table_indices.push(tables.len() as i32);
            tables.push((Texture::open(&table)?, table));
        }
        Ok(Self {
            table_indices,
            maps: upload_or_placeholder(gpu, maps)?,
            inverse_tables: upload_or_placeholder(gpu, &tables)?,
            normals: upload_or_placeholder(gpu, normals)?,
        })
    }
}

pub(super) struct Layers {
    /// Each layer's row, and the metres that one repeat of its maps covers.
    rows: Vec<(Layer, f64)>,
    table: wgpu::Buffer,
    arrays: LayerArrays,
    sampler: wgpu::Sampler,
}

impl Layers {
    pub(super) fn load(
        gpu: &Gpu,
        pack: &Pack,
        layers: &[terrain::Layer],
    ) -> Result<Self, RenderError> {
        let mut maps = Vec::new();
        let mut normals = Vec::new();
        let mut rows = Vec::new();
        for layer in layers {
            let (band_color, band_frequency) = match layer.strata {
                Some(strata) => (strata.color, strata.thickness.recip()),
                None => (layer.color, 0.0),
            };
            let row = Layer {
                color: layer.color,
                roughness: layer.roughness,
                frequency: layer.size.recip(),
                map: array_layer_of(&mut maps, layer.map),
                band_color,
                band_frequency,
                normal: array_layer_of(&mut normals, layer.normal),
                variation: layer.variation,
                ..Layer::default()
            };
            rows.push((row, f64::from(layer.size)));
        }
        let open = |list: Vec<u32>| {
            list.into_iter()
                .map(|index| pack.texture(index))
                .collect::<Result<Vec<_>, _>>()
        };
        let maps = open(maps)?;
        let normals = open(normals)?;
        let arrays = LayerArrays::upload(gpu, &maps, &normals)
            .map_err(|cause| cause.in_file(pack.path()))?;
        for (row, _) in &mut rows {
            if let Ok(map) = usize::try_from(row.map) {
                row.table = arrays.table_indices[map];
            }
        }

        Ok(Self {
            table: gpu.array::<Layer>("layers", rows.len())?,
            rows,
            arrays,
            sampler: gpu.sampler(Sampler::default(), false),
        })
    }

    /// Uploads each layer's row, with the anchor's position measured in repeats of the layer's
    /// maps. The anchor is the height sample next to the viewer that all positions are relative to.
    pub(super) fn set_anchor(&self, gpu: &Gpu, anchor: DVec3) {
        let anchored = |&(row, size): &(Layer, f64)| {
            let whole_repeats = (anchor / size).floor();
            Layer {
                fraction: (anchor / size - whole_repeats).as_vec3(),
                repeats: whole_repeats.as_i64vec3().as_ivec3(),
                ..row
            }
        };
        gpu.write(
            &self.table,
            0,
            &self.rows.iter().map(anchored).collect::<Vec<_>>(),
        );
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 5] {
        [
            bind_buffer(shared::Buffer::GroundLayers, &self.table),
            bind_view(shared::Texture::GroundMaps, &self.arrays.maps),
            bind_view(shared::Texture::GroundTables, &self.arrays.inverse_tables),
            bind_view(shared::Texture::GroundNormals, &self.arrays.normals),
            bind_sampler(shared::Sampler::GroundSampler, &self.sampler),
        ]
    }
}
