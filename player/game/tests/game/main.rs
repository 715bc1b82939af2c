//! Gates for cooked shapes and their simulation, from a scene file.

mod floating;
mod motion;
mod shapes;
mod yard;
