//! What hides what: the GPU's depth pyramid, and the CPU's buffer of authored occluders.

mod masked;
mod occluders;
mod pyramid;

pub(crate) use occluders::Occluders;
pub(crate) use pyramid::DepthPyramid;
