//! Decals, which project images onto the surfaces inside their boxes. They have no pass, as the
//! shaders that evaluate materials look them up in the froxel grid. See `decals/project.wgsl`.

use cookhouse_shaders::{Switch, shared};
use glam::{Vec2, Vec3, Vec4};

use crate::device::gpu::Gpu;
use crate::device::graph::FrameGraph;
use crate::effects::{Effect, EffectContext, Registration};
use crate::error::RenderError;
use crate::lighting::clustered::FroxelEntries;
use crate::scene::bounds::{Sphere, box_to_world};
use crate::scene::material::Materials;
use crate::scene::shading::ShadingInputs;
use crate::scene::view::camera_relative_rows;

/// The offset in bytes of the rows in the WGSL struct `DecalTable`.
const HEADER_BYTES: u64 = 16;

shared_struct! {
    struct Decal in forward as decal_matches_its_shader {
        to_box: [Vec4; 3],
        color: Vec4,
        facing: Vec3,
        min_cosine: f32,
        roughness_metallic: Vec2,
        emission: f32,
        image: u32,
    }
}

struct Decals {
    /// Holds a `DecalTable`, which is a header and then a row for each decal in view.
    table: wgpu::Buffer,
    /// Whether the scene has any decals, in view or not.
    has_decals: bool,
}

inventory::submit! { Registration::new::<Decals>(20) }

impl Effect for Decals {
    fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            table: gpu.array::<Decal>("decals", 0)?,
            has_decals: false,
        })
    }

    fn cull(
        &mut self,
        context: &EffectContext,
        entries: &mut FroxelEntries,
    ) -> Result<(), RenderError> {
        let world = context.conditions.world;
        self.has_decals = !world.scene().boxes.decals.is_empty();
        if !self.has_decals {
            return Ok(());
        }
        let mut rows = Vec::new();
        let mut spheres = Vec::new();
        for decal in &world.scene().boxes.decals {
            let Some(to_world) = box_to_world(world, decal.room) else {
                continue;
            };
            let sphere = Sphere::around(to_world, 0.0);
            if !sphere.is_in(context.render_view) {
                continue;
            }
            let to_box = to_world.inverse();
            rows.push(Decal {
                to_box: camera_relative_rows(to_box, context.conditions.eye),
                color: decal.color,
                facing: to_box.matrix3.row(2).normalize().as_vec3(),
                min_cosine: decal.angle.cos(),
                // A negative value leaves the surface's roughness or metalness as it is.
                roughness_metallic: Vec2::new(
                    decal.roughness.unwrap_or(-1.0),
                    decal.metallic.unwrap_or(-1.0),
                ),
                emission: decal.glow,
                image: decal.map,
            });
            spheres.push(sphere);
        }
        // One extra row makes room for the header, and a second keeps the array from being empty.
        context
            .gpu
            .fit::<Decal>(&mut self.table, "decals", rows.len() + 2)?;
        // The header is the range of 32-bit words in each froxel's bit mask that belong to decals.
        let words = entries.add_effect(spheres);
        context.gpu.write(&self.table, 0, &[words.start, words.end]);
        context
            .gpu
            .queue()
            .write_buffer(&self.table, HEADER_BYTES, bytemuck::cast_slice(&rows));
        Ok(())
    }

    fn add_passes<'a>(
        &'a self,
        _graph: &mut FrameGraph<'a>,
        shading: &mut ShadingInputs<'a>,
        materials: &'a Materials,
    ) {
        if !self.has_decals {
            return;
        }
        shading.enable_with_extra_texture(Switch::Decals);
        shading.bind_buffer(shared::Buffer::Decals, &self.table);
        if let Some(images) = &materials.images.view {
            shading.bind_view(shared::Texture::DecalImages, images);
        }
    }
}

#[test]
fn decal_table_layout_matches_its_shader() {
    let shader = cookhouse_shaders::gbuffer::SHADER;
    let composed = shader
        .compose(cookhouse_shaders::SwitchSet::of(&[Switch::Decals]))
        .unwrap();
    let (_, members) = composed.layout("DecalTable").unwrap();
    assert_eq!(
        members,
        [
            ("first_word", 0),
            ("end_word", 4),
            ("rows", HEADER_BYTES as usize)
        ]
    );
}
