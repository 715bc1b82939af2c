//! The layers' maps and numbers. See `terrain/blend.wgsl`.

use cookhouse_formats::FormatError;
use cookhouse_formats::pack::{Artefact, Pack};
use cookhouse_formats::scene::Sampler;
use cookhouse_formats::terrain;
use cookhouse_formats::texture::Texture;
use glam::{DVec3, IVec3, Vec3};
use wgpu::BindingResource::TextureView;

use crate::gpu::Bindable;
use crate::{Gpu, RenderError};

shared_struct! {
    struct Layer in TERRAIN_PAGE as layer_matches_its_shader {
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
        _end: [u32; 2],
    }
}

pub(super) struct Layers {
    /// Each with the metres that its maps cover.
    rows: Vec<(Layer, f64)>,
    table: wgpu::Buffer,
    /// The Gaussian maps, their ways back, and the normals.
    arrays: [wgpu::TextureView; 3],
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
        let place = |list: &mut Vec<u32>, texture: Option<u32>| {
            list.extend(texture.filter(|own| !list.contains(own)));
            list.iter()
                .position(|&own| Some(own) == texture)
                .map_or(-1, |index| index as i32)
        };
        let row = |layer: &terrain::Layer| {
            let (band_color, band_frequency) = layer
                .strata
                .map_or((layer.color, 0.0), |own| (own.color, own.thickness.recip()));
            let map = place(&mut maps, layer.map);
            let normal = place(&mut normals, layer.normal);
            let terrain::Layer {
                color,
                roughness,
                variation,
                size,
                ..
            } = *layer;
            (
                Layer {
                    color,
                    roughness,
                    frequency: size.recip(),
                    map,
                    band_color,
                    band_frequency,
                    normal,
                    variation,
                    ..Layer::default()
                },
                size.into(),
            )
        };
        let rows: Vec<_> = layers.iter().map(row).collect();
        let open = |list: Vec<u32>| {
            list.into_iter()
                .map(|index| pack.texture(index))
                .collect::<Result<Vec<_>, _>>()
        };
        let maps = open(maps)?;
        let normals = open(normals)?;
        let arrays = || {
            let way_back = |(map, bytes): &(Texture, Artefact)| {
                let table = map
                    .read_companion(bytes)?
                    .ok_or(FormatError::Damaged("a layer's map lacks its table".into()))?;
                Ok((Texture::open(&table)?, table))
            };
            let tables = maps
                .iter()
                .map(way_back)
                .collect::<Result<Vec<_>, FormatError>>()?;
            let unused = || Ok(gpu.texture_array("unused", wgpu::TextureFormat::R8Unorm, 1, 1));
            let [maps, normals] = [&maps, &normals].map(|own| {
                if own.is_empty() {
                    unused()
                } else {
                    gpu.upload_array(own)
                }
            });
            Ok([
                maps?,
                if tables.is_empty() {
                    unused()
                } else {
                    gpu.upload_array(&tables)
                }?,
                normals?,
            ])
        };
        Ok(Self {
            table: gpu.array::<Layer>("layers", rows.len(), wgpu::BufferUsages::empty())?,
            rows,
            arrays: arrays().map_err(|cause: FormatError| cause.in_file(pack.path()))?,
            sampler: gpu.sampler(Sampler::default(), false),
        })
    }

    /// Tells each layer where the anchor lies among its repeats.
    pub(super) fn place(&self, gpu: &Gpu, anchor: DVec3) {
        let placed = |&(row, size): &(Layer, f64)| {
            let whole = (anchor / size).floor();
            Layer {
                fraction: (anchor / size - whole).as_vec3(),
                repeats: whole.as_i64vec3().as_ivec3(),
                ..row
            }
        };
        gpu.write(
            &self.table,
            0,
            &self.rows.iter().map(placed).collect::<Vec<_>>(),
        );
    }

    pub(super) fn bindings(&self) -> [Bindable<'_>; 5] {
        [
            ("ground_layers", self.table.as_entire_binding()),
            ("ground_maps", TextureView(&self.arrays[0])),
            ("ground_tables", TextureView(&self.arrays[1])),
            ("ground_normals", TextureView(&self.arrays[2])),
            (
                "ground_sampler",
                wgpu::BindingResource::Sampler(&self.sampler),
            ),
        ]
    }
}
