//! The sky and its clouds: their lookup tables, their picture in the background, and the
//! image-based light that they give. See the shaders in `sky/` and `clouds/`.

mod atmosphere;
mod cloud_passes;
mod clouds;
mod image_light;
mod state;

pub(crate) use atmosphere::SkyRenderer;
pub(crate) use clouds::CloudShadow;
