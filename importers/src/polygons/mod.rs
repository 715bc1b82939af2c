//! Turns polygons into indexed triangles, for the formats that store polygons.

mod colors;
mod origin;
mod sweep;
mod triangulate;
mod weld;

pub(crate) use colors::VertexColors;
pub(crate) use origin::choose_origin;
pub(crate) use triangulate::{Triangulator, triangulate_simple};
pub(crate) use weld::{Corner, CornerWelder};
