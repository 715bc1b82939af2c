//! The GPU device, with wgpu's boilerplate written once.

mod adapter_report;
mod backend;
mod buffers;
mod capabilities;
mod context;
mod pipeline_cache;
mod pipelines;
mod raster;
mod readback;
mod textures;
mod upload;

pub use adapter_report::AdapterReport;
pub use backend::Backend;
pub use context::Gpu;
pub use raster::begin_render;

pub(crate) use buffers::mebibytes;
pub(crate) use pipeline_cache::{GraphText, GroupLayout, RenderPipeline};
pub(crate) use pipelines::{Bindable, MissingBinding, bind_buffer, bind_sampler, bind_view};
pub(crate) use raster::{
    ADDITIVE_BLEND, Attachments, DEPTH_FORMAT, DepthMode, MSAA_SAMPLES, OVER_KEEPING_ALPHA,
    RADIANCE_FORMAT, RasterState, formats_of, multisample_state,
};
pub(crate) use readback::ReadbackQueue;
pub(crate) use textures::{TargetShape, array_layers, mip_copy_info, subresource_view};
