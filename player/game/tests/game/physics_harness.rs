//! Cooks a scene of a few props, and restores its bodies.

use cookhouse_cook::{BuildOptions, build, open_pack};
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_game::Physics;
use cookhouse_settings::PhysicsSettings;
use cookhouse_world::World;
use glam::DVec3;

/// A floor whose top is at a height of 0.
pub(crate) const FLOOR: &str =
    "source = 'cube.glb', body = 'static', position = [0, -1, 0], scale = [50, 1, 50]";

/// A world with its simulation, and no game.
pub(crate) struct TestPhysics {
    pub(crate) physics: Physics,
    pub(crate) world: World,
    pub(crate) settings: PhysicsSettings,
    /// The metadata of the pack's first shape.
    pub(crate) info: cookhouse_formats::shape::ShapeInfo,
}

impl TestPhysics {
    /// Each of `models` is the keys of a `[[model]]`.
    #[track_caller]
    pub(crate) fn new(models: &[&str]) -> Self {
        Self::in_folder(&Folder::default(), models)
    }

    #[track_caller]
    pub(crate) fn in_folder(folder: &Folder, models: &[&str]) -> Self {
        Self::with_scene(folder, models, "")
    }

    /// `rest` is the rest of the scene file.
    #[track_caller]
    pub(crate) fn with_scene(folder: &Folder, models: &[&str], rest: &str) -> Self {
        let props = [
            ("cube", shapes::cube()),
            ("ball", shapes::sphere(8)),
            ("rock", shapes::boulder(24)),
            ("cup", shapes::cup()),
        ];
        for (name, mesh) in props.iter() {
            _ = folder.write(&format!("{name}.glb"), glb(mesh, &[matte([1.0; 3])], &[]))
        }
        folder.write(
            "a.scene.toml",
            format!("model = [{{ {} }}]\n{rest}", models.join(" }, { ")),
        );
        let options = BuildOptions::new(
            vec![folder.path("a.scene.toml")],
            folder.path("a.pack"),
            folder.path("cache"),
        );
        assert_eq!(build(&options, |_| {}).unwrap().failed, [""; 0]);
        let pack = open_pack(&options.output).unwrap();
        let world = World::open(&pack, None).unwrap();
        let info = pack.shape(0).unwrap().0.info;
        Self {
            physics: Physics::new(&pack, &world).unwrap(),
            world,
            settings: PhysicsSettings::default(),
            info,
        }
    }

    /// Lets `seconds` pass in `frames` frames.
    pub(crate) fn run(&mut self, seconds: f64, frames: u32) -> &mut Self {
        for _ in 0..frames {
            self.physics
                .advance(seconds / f64::from(frames), &self.settings, &mut self.world)
                .unwrap()
        }
        self
    }

    pub(crate) fn position(&self, name: &str) -> DVec3 {
        self.world
            .to_world(self.world.find(name).unwrap())
            .translation
    }

    /// The metres to the first body along a unit vector.
    pub(crate) fn ray(&self, from: DVec3, direction: DVec3) -> Option<f64> {
        self.physics
            .cast_ray(from, from + direction * 40.0)
            .unwrap()
            .map(|hit| hit.distance)
    }
}
