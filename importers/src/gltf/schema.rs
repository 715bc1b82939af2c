//! The parts of glTF's JSON that the importer reads. Indices in them are unchecked.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Declares JSON objects with camel-case keys. After `optional`, every key may be absent.
macro_rules! objects {
    (optional $($(#[$meta:meta])* $name:ident { $($(#[$key:meta])* $field:ident: $kind:ty,)* })*) => {
        objects! { $(#[derive(Default)] #[serde(default)] $(#[$meta])* $name { $($(#[$key])* $field: $kind,)* })* }
    };
    ($($(#[$meta:meta])* $name:ident { $($(#[$key:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(super) struct $name { $($(#[$key])* pub(super) $field: $kind,)* }
    )*};
}

/// Accessor indices by attribute name.
pub(super) type Attributes = BTreeMap<String, usize>;

objects! {
    Buffer {
        uri: Option<String>,
        byte_length: usize,
    }
    BufferView {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        #[serde(default)] extensions: ViewExtensions,
    }
    Meshopt {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Draco {
        buffer_view: usize,
        attributes: Attributes,
    }
    VariantMapping {
        material: usize,
        variants: Vec<usize>,
    }
    Channel {
        sampler: usize,
        target: Target,
    }
    AnimationSampler {
        input: usize,
        output: usize,
        interpolation: Option<String>,
    }
    Accessor {
        buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        #[serde(default)] normalized: bool,
        count: usize,
        #[serde(rename = "type")] element_type: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparseData,
        values: SparseData,
    }
    SparseData {
        buffer_view: usize,
        #[serde(default)] byte_offset: usize,
        #[serde(default)] component_type: u32,
    }
    LightUse {
        light: usize,
    }
}

objects! {
    optional
    Document {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: DocumentExtensions,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        cameras: Vec<Camera>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt>,
    }
    Skin {
        name: String,
        joints: Vec<usize>,
        inverse_bind_matrices: Option<usize>,
    }
    Animation {
        name: String,
        channels: Vec<Channel>,
        samplers: Vec<AnimationSampler>,
    }
    Target {
        node: Option<usize>,
        path: String,
        extensions: TargetExtensions,
    }
    TargetExtensions {
        #[serde(rename = "KHR_animation_pointer")] animation_pointer: AnimationPointer,
    }
    AnimationPointer {
        pointer: String,
    }
    /// An object whose presence alone matters.
    Unread {}
    Asset {
        version: String,
    }
    DocumentExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Lights,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Variants {
        variants: Vec<Variant>,
        mappings: Vec<VariantMapping>,
    }
    Variant {
        name: String,
    }
    Scene {
        nodes: Vec<usize>,
    }
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f32>>,
        camera: Option<usize>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<LightUse>,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility {
        visible: Option<bool>,
    }
    Instancing {
        attributes: Attributes,
    }
    Camera {
        #[serde(rename = "type")] kind: String,
        perspective: Lens,
        orthographic: Lens,
    }
    Lens {
        yfov: f32,
        ymag: f32,
        znear: f32,
        zfar: Option<f32>,
    }
    Lights {
        lights: Vec<Light>,
    }
    Light {
        #[serde(rename = "type")] kind: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        spot: Spot,
    }
    Spot {
        inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }
    Mesh {
        name: String,
        primitives: Vec<Primitive>,
        weights: Vec<f32>,
        /// This may hold any JSON. By convention, its `targetNames` lists the names of the morphs.
        extras: serde_json::Value,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<Unread>,
        #[serde(rename = "KHR_materials_ior")] refraction: Refraction,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
        #[serde(rename = "KHR_materials_clearcoat")] clearcoat: Clearcoat,
        #[serde(rename = "KHR_materials_sheen")] sheen: Sheen,
        #[serde(rename = "KHR_materials_anisotropy")] anisotropy: Anisotropy,
        #[serde(rename = "KHR_materials_iridescence")] iridescence: Iridescence,
        #[serde(rename = "KHR_materials_diffuse_transmission")] diffuse_transmission: DiffuseTransmission,
    }
    DiffuseTransmission {
        diffuse_transmission_factor: f32,
        diffuse_transmission_texture: Option<TextureInfo>,
        diffuse_transmission_color_factor: Option<[f32; 3]>,
        diffuse_transmission_color_texture: Option<TextureInfo>,
    }
    Refraction {
        ior: Option<f32>,
    }
    Transmission {
        transmission_factor: f32,
        transmission_texture: Option<TextureInfo>,
    }
    Volume {
        thickness_factor: f32,
        thickness_texture: Option<TextureInfo>,
        attenuation_distance: Option<f32>,
        attenuation_color: Option<[f32; 3]>,
    }
    Clearcoat {
        clearcoat_factor: f32,
        clearcoat_texture: Option<TextureInfo>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<TextureInfo>,
        clearcoat_normal_texture: Option<TextureInfo>,
    }
    Sheen {
        sheen_color_factor: [f32; 3],
        sheen_color_texture: Option<TextureInfo>,
        sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<TextureInfo>,
    }
    Anisotropy {
        anisotropy_strength: f32,
        anisotropy_rotation: f32,
        anisotropy_texture: Option<TextureInfo>,
    }
    Iridescence {
        iridescence_factor: f32,
        iridescence_texture: Option<TextureInfo>,
        iridescence_ior: Option<f32>,
        iridescence_thickness_minimum: Option<f32>,
        iridescence_thickness_maximum: Option<f32>,
        iridescence_thickness_texture: Option<TextureInfo>,
    }
    Emission {
        emissive_strength: Option<f32>,
    }
    Specular {
        specular_factor: Option<f32>,
        specular_texture: Option<TextureInfo>,
        specular_color_factor: Option<[f32; 3]>,
        specular_color_texture: Option<TextureInfo>,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        glossiness_factor: Option<f32>,
        specular_factor: Option<[f32; 3]>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    TextureInfo {
        index: Option<usize>,
        tex_coord: u32,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")] transform: Option<TextureTransform>,
    }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }
    Texture {
        source: Option<usize>,
        sampler: Option<usize>,
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: OtherSource,
        #[serde(rename = "KHR_texture_basisu")] basis: OtherSource,
    }
    OtherSource {
        source: Option<usize>,
    }
    Sampler {
        mag_filter: Option<u32>,
        wrap_s: Option<u32>,
        wrap_t: Option<u32>,
    }
    Image {
        name: String,
        uri: Option<String>,
        buffer_view: Option<usize>,
    }
}
