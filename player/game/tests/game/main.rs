//! Gates for cooked shapes and their simulation, from a scene file.

mod arena;
mod checking;
mod damage;
mod doorways;
mod feel;
mod floating;
mod interface;
mod joints;
mod motion;
mod replays;
mod rigs;
mod runaways;
mod scripts;
mod shapes;
mod sound;
mod walking;
mod yard;
