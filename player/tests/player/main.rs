//! Gates for the player. They need an adapter; `scripts/setup` provides one.

mod adopting;
mod animators;
mod antialiasing;
mod atmosphere;
mod bodies;
mod cameras;
mod character;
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
mod golden;
mod graphs;
mod ground_layers;
mod lamps;
mod layers;
mod lens;
mod levels;
mod lighting;
mod limits;
mod materials;
mod night;
mod occlusion;
#[cfg(feature = "game")]
mod outputs;
mod overlays;
mod panels;
mod particles;
mod path_tracer;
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
mod springs;
mod stage;
mod streaming;
mod surf;
mod terrain;
mod transparency;
mod variants;
#[cfg(feature = "game")]
mod versions;
mod volumes;
mod water;
mod waves;
#[cfg(target_os = "linux")]
mod window;
