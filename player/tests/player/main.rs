//! Integration tests for the player. They need a GPU adapter, which `scripts/setup` provides.
//!
//! A typical test cooks a few lines of a scene file, renders them, and compares the radiance with a
//! formula. Start with `stage`, the harness, and then read `lighting`.

// Support modules, which contain no tests.
mod air_tracer;
mod assets;
mod character;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(feature = "game")]
mod game_scene;
mod path_tracer;
mod picture;
mod program;
mod radiometry;
mod sea_scene;
mod skinned_assets;
mod sky_scene;
mod stage;
mod statistics;
mod terrain_scene;
mod waiting;
#[cfg(target_os = "linux")]
mod window_manager;

// Tests.
mod adopting;
mod animated_values;
mod animators;
mod antialiasing;
mod astc;
mod atmosphere;
mod bodies;
mod cameras;
mod cells;
mod climate;
mod clouds;
mod command_line;
mod contact;
mod culling;
mod decals;
#[cfg(feature = "game")]
mod feet;
mod film;
mod finishes;
mod fog;
#[cfg(feature = "game")]
mod games;
mod glass;
mod golden;
mod graphs;
mod ground_layers;
mod hidden_effects;
mod lamps;
mod layers;
mod lens;
mod levels;
mod lighting;
mod limits;
mod markings;
mod materials;
mod mounting;
mod night;
mod occlusion;
#[cfg(feature = "game")]
mod outputs;
mod overlays;
mod panels;
mod particles;
mod paths;
mod pixel_art;
mod post;
mod precipitation;
mod profiler;
mod props;
#[cfg(feature = "game")]
mod ragdolls;
mod reflections;
mod reload;
mod retargeting;
mod sea_settings;
mod selection;
mod shadows;
mod skinning;
mod sky_settings;
mod snapshots;
mod spawning;
mod springs;
mod streaming;
mod submerged;
mod surf;
mod terrain;
mod transparency;
mod transparent_motion;
mod variants;
#[cfg(feature = "game")]
mod versions;
mod volumes;
mod water;
mod waves;
#[cfg(target_os = "linux")]
mod window;
