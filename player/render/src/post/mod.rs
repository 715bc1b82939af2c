//! Turns radiance into the finished picture, and draws debug views and the interface over it. It
//! may import every layer but `frame`.

pub(crate) mod added_light;
pub(crate) mod antialias;
pub(crate) mod bloom;
pub(crate) mod debug;
pub(crate) mod interface;
pub(crate) mod lens;
pub(crate) mod tone;
