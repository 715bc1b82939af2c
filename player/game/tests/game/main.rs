//! Gates for physics and games, each from a scene file that it cooks.

mod checking;
mod damage;
mod doorways;
mod feel;
mod floating;
mod game_harness;
mod interface;
mod joints;
mod motion;
mod physics_harness;
mod replays;
mod rigs;
mod runaways;
mod scripts;
mod shapes;
mod sound;
mod walking;
