//! Turns radiance into the finished picture, and draws debug views and the interface over it. It
//! may import every layer but `frame`.

pub(crate) mod antialias;
pub(crate) mod debug;
pub(crate) mod interface;
pub(crate) mod tone;
