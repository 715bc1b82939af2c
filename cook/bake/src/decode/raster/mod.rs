//! Bands of samples in compressed chunks, as TIFF and PSD files hold them.
//!
//! The `tiff` crate decompresses each chunk. The crate is given one chunk at a time, as a plain
//! grey image, because it refuses palettes and subsampled chroma, and misreads planar tiles and
//! predicted extra samples.

mod bands;
mod chunk;
mod color;

pub(super) use bands::{Layout, Raster};
pub(super) use chunk::Codec;
pub(super) use color::{Alpha, ColorModel, ColorRaster, YCbCr};
