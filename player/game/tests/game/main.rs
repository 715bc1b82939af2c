//! Tests of physics and games, each from a scene file that it cooks.

mod cells;
mod cook_checks;
mod corrupt_saves;
mod floating;
mod game_harness;
mod input_settings;
mod interface;
mod joints;
mod motion;
mod part_collision;
mod physics_harness;
mod placed_scenes;
mod reload;
mod replays;
mod rigs;
mod script_limits;
mod scripts;
mod shapes;
mod sound;
mod spares;
mod spawning;
mod thin_triangles;
mod walking;
