//! The scene on the GPU: views, materials and instances, and the per-frame data that higher layers
//! share. It imports only `device`.

pub(crate) mod bounds;
pub(crate) mod conditions;
pub(crate) mod gbuffer_layout;
pub(crate) mod history;
pub(crate) mod instances;
pub(crate) mod material;
pub(crate) mod shading;
pub(crate) mod skinning;
pub(crate) mod view;
pub(crate) mod wind;
