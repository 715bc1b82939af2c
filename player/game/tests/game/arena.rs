//! Cooks a small game and plays it, without a GPU.

use std::ops::{Deref, DerefMut};

use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::game::Control;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::settings::{PlayerSettings, Settings};
use cookhouse_game::{Event, Game};
use cookhouse_world::{Viewpoint, World};
use glam::DVec3;

/// Its top lies at 0.
pub(crate) const FLOOR: &str = "{ name = 'floor', source = 'block.glb', position = [0, -1, 0], scale = [60, 1, 60], body = 'static' }";

/// With the usual controller, at the origin.
pub(crate) const HERO: &str =
    "{ name = 'hero', source = 'ball.glb', scale = 0.1, controller = {} }";

/// It looks along -Z.
pub(crate) const FOLLOW: &str =
    "camera = [{ name = 'eye', rig = { anchor = 'hero', offset = [0, 1.5, 0], arm = 4 } }]";

/// The line that places these models.
pub(crate) fn models(all: &[&str]) -> String {
    format!("model = [{}]", all.join(",\n"))
}

/// A folder with `block.glb` and `ball.glb`, both from -1 to 1, and `figure.glb`.
pub(crate) fn kit() -> Folder {
    let folder = Folder::default();
    let grey = [matte([0.5; 3])];
    folder
        .write("block.glb", glb(&shapes::cube(), &grey, &[]))
        .write("ball.glb", glb(&shapes::sphere(4), &grey, &[]));
    folder.write("figure.glb", Figure::default().glb());
    folder
}

/// Cooks these lines into `a.pack`, with `a.rhai` as a script if there is one. Returns what has failed.
pub(crate) fn cook(folder: &Folder, lines: &[&str]) -> Vec<String> {
    let has_script = folder.path("a.rhai").exists() && !lines.concat().contains("a.rhai");
    folder.write(
        "a.scene.toml",
        [
            if has_script {
                "script = [{ source = 'a.rhai' }]\n"
            } else {
                ""
            },
            &lines.join("\n"),
        ]
        .concat(),
    );
    let options = BuildOptions::new(
        vec![folder.path("a.scene.toml")],
        folder.path("a.pack"),
        folder.path("cache"),
    );
    build(&options, |_| {}).unwrap().failed
}

pub(crate) struct Arena {
    pub(crate) game: Game,
    pub(crate) world: World,
    pub(crate) settings: PlayerSettings,
    /// All that there have been.
    pub(crate) events: Vec<Event>,
    pub(crate) lines: Vec<String>,
}

impl Deref for Arena {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

impl DerefMut for Arena {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.game
    }
}

impl Arena {
    #[track_caller]
    pub(crate) fn new(folder: &Folder, lines: &[&str]) -> Self {
        assert_eq!(cook(folder, lines), [""; 0]);
        Self::open(folder)
    }

    /// The folder's last cook.
    pub(crate) fn open(folder: &Folder) -> Self {
        let pack = Pack::open(&folder.path("a.pack"), |_, _| unreachable!()).unwrap();
        let bounds = pack
            .meshes()
            .unwrap()
            .iter()
            .map(|(mesh, _)| mesh.bounds)
            .collect();
        let world = pack.surface().unwrap().into_iter().fold(
            World::new(pack.manifest().scene.clone(), bounds),
            World::with_surface,
        );
        let mut world = world.with_animation(&pack).unwrap();
        let mut settings = PlayerSettings::default();
        for (key, value) in pack.manifest().scene.settings.iter() {
            settings.set(key, value).unwrap();
        }
        world.catch_up(&mut settings);
        Self {
            game: Game::new(&pack, &mut world).unwrap(),
            world,
            settings,
            events: Vec::new(),
            lines: Vec::new(),
        }
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.game
            .advance(seconds, &mut self.world, &mut self.settings)
            .unwrap();
        self.events.extend_from_slice(&self.game.report().events);
        self.lines.extend_from_slice(&self.game.report().lines);
        self.game
            .hear(seconds, &self.eye(), &self.world, &self.settings);
    }

    /// In frames of 1/60 s.
    pub(crate) fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds * 60.0).round() as u32 {
            self.advance(1.0 / 60.0);
        }
    }

    pub(crate) fn set(&mut self, control: &str, value: f32) {
        self.game
            .set_control(Control::named(control).unwrap(), value, &mut self.settings);
    }

    /// Down and up again within a frame, which then passes.
    pub(crate) fn tap(&mut self, control: &str) {
        for value in [1.0, 0.0] {
            self.set(control, value);
        }
        self.run(1.0 / 60.0);
    }

    #[track_caller]
    pub(crate) fn at(&self, name: &str) -> DVec3 {
        self.world.to_world(self.entity(name).unwrap()).translation
    }

    /// At the origin and looking along -Z, if the game does not say.
    pub(crate) fn eye(&self) -> Viewpoint {
        self.view(&self.world)
            .unwrap_or(Viewpoint::looking_at(DVec3::ZERO, DVec3::NEG_Z, 1.0))
    }

    pub(crate) fn saved(&mut self) -> String {
        self.game
            .saved(&mut self.world, &mut self.settings)
            .unwrap()
    }

    pub(crate) fn resume(&mut self, text: &str) -> Result<(), String> {
        self.game
            .resume(text, &mut self.world, &mut self.settings)
            .map_err(|why| why.to_string())
    }

    pub(crate) fn draw(&mut self, size: [u32; 2]) {
        self.game
            .draw(size, &self.eye(), &mut self.world, &mut self.settings);
    }
}
