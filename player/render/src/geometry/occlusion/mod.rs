//! Occlusion culling data: the GPU's depth pyramid, and the CPU's depth buffer of authored
//! occluders.

mod masked;
mod occluders;
mod pyramid;

pub(crate) use occluders::Occluders;
pub(crate) use pyramid::DepthPyramid;
