//! Cooks a small game and plays it, without a GPU.

use std::ops::{Deref, DerefMut};

use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_formats::game::Control;
use cookhouse_formats::pack::{Cells, Pack};
use cookhouse_game::{Event, Game};
use cookhouse_settings::{PlayerSettings, Settings};
use cookhouse_world::{Viewpoint, World};
use glam::DVec3;

/// A floor whose top is at a height of 0.
pub(crate) const FLOOR: &str = "{ name = 'floor', source = 'block.glb', position = [0, -1, 0], \
 scale = [60, 1, 60], body = 'static' }";

/// A player with the default controller, at the origin.
pub(crate) const HERO: &str =
    "{ name = 'hero', source = 'ball.glb', scale = 0.1, controller = {} }";

/// A camera that follows the hero and looks along -Z.
pub(crate) const FOLLOW_CAMERA: &str =
    "camera = [{ name = 'eye', rig = { anchor = 'hero', offset = [0, 1.5, 0], arm = 4 } }]";

/// The line of a scene file that places these models.
pub(crate) fn models(all: &[&str]) -> String {
    format!("model = [{}]", all.join(",\n"))
}

/// A folder with `block.glb` and `ball.glb`, both from -1 to 1, and `figure.glb`.
pub(crate) fn asset_folder() -> Folder {
    let folder = Folder::default();
    let grey = [matte([0.5; 3])];
    folder
        .write("block.glb", glb(&shapes::cube(), &grey, &[]))
        .write("ball.glb", glb(&shapes::sphere(4), &grey, &[]));
    folder.write("figure.glb", Figure::default().glb());
    folder
}

/// Cooks these lines into `a.pack`, with `a.rhai` as a script if there is one. Returns the cook's
/// errors.
pub(crate) fn cook(folder: &Folder, lines: &[&str]) -> Vec<String> {
    let has_script = folder.path("a.rhai").exists() && !lines.concat().contains("a.rhai");
    let script_line = if has_script {
        "script = [{ source = 'a.rhai' }]\n"
    } else {
        ""
    };
    folder.write("a.scene.toml", format!("{script_line}{}", lines.join("\n")));
    let options = BuildOptions::new(
        vec![folder.path("a.scene.toml")],
        folder.path("a.pack"),
        folder.path("cache"),
    );
    build(&options, |_| {}).unwrap().failed
}

/// A game with its world and its settings. It dereferences to the [`Game`].
pub(crate) struct TestGame {
    pub(crate) inner: Game,
    pub(crate) world: World,
    pub(crate) settings: PlayerSettings,
    /// All the events and printed lines so far.
    pub(crate) events: Vec<Event>,
    pub(crate) lines: Vec<String>,
}

impl Deref for TestGame {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.inner
    }
}

impl DerefMut for TestGame {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.inner
    }
}

impl TestGame {
    #[track_caller]
    pub(crate) fn new(folder: &Folder, lines: &[&str]) -> Self {
        assert_eq!(cook(folder, lines), [""; 0]);
        Self::open(folder)
    }

    /// Starts a game from the pack that was last cooked in the folder.
    pub(crate) fn open(folder: &Folder) -> Self {
        Self::of_pack(Pack::open(&folder.path("a.pack"), |_, _| unreachable!()).unwrap())
    }

    /// Like [`Self::new`], with the scenery divided into cells of this size.
    #[track_caller]
    pub(crate) fn in_cells(folder: &Folder, cell_size: f64, lines: &[&str]) -> Self {
        assert_eq!(cook(folder, lines), [""; 0]);
        let whole = Pack::open(&folder.path("a.pack"), |_, _| unreachable!()).unwrap();
        let library = whole.library();
        let (pack, cells) =
            Cells::link(library, library.main().inputs(), |_| Some(cell_size)).unwrap();
        Self::of_parts(&pack, cells)
    }

    pub(crate) fn of_pack(pack: Pack) -> Self {
        Self::of_parts(&pack, None)
    }

    fn of_parts(pack: &Pack, cells: Option<Cells>) -> Self {
        let mut world = World::open(pack, cells).unwrap();
        let mut settings = PlayerSettings::default();
        for (key, value) in pack.manifest().scene.settings.iter() {
            settings.set(key, value).unwrap();
        }
        world.update_environment(&mut settings);
        Self {
            inner: Game::new(pack, &mut world).unwrap(),
            world,
            settings,
            events: Vec::new(),
            lines: Vec::new(),
        }
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.inner
            .advance(seconds, &mut self.world, &mut self.settings)
            .unwrap();
        self.events.extend_from_slice(&self.inner.report().events);
        self.lines.extend_from_slice(&self.inner.report().lines);
        self.inner
            .hear(seconds, &self.viewpoint(), &self.world, &self.settings);
    }

    /// Lets `seconds` pass in frames of 1/60 s.
    pub(crate) fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds * 60.0).round() as u32 {
            self.advance(1.0 / 60.0);
        }
    }

    pub(crate) fn set(&mut self, control: &str, value: f32) {
        self.inner
            .set_control(Control::named(control).unwrap(), value, &mut self.settings);
    }

    /// Presses and releases a control within one frame, and lets that frame pass.
    pub(crate) fn tap(&mut self, control: &str) {
        for value in [1.0, 0.0] {
            self.set(control, value);
        }
        self.run(1.0 / 60.0);
    }

    #[track_caller]
    pub(crate) fn position(&self, name: &str) -> DVec3 {
        self.world.to_world(self.entity(name).unwrap()).translation
    }

    /// The game's view, or else one from the origin along -Z.
    pub(crate) fn viewpoint(&self) -> Viewpoint {
        self.view(&self.world)
            .unwrap_or(Viewpoint::looking_at(DVec3::ZERO, DVec3::NEG_Z, 1.0))
    }

    /// Returns the text of a save file for the current step.
    pub(crate) fn save_to_string(&mut self) -> String {
        self.inner
            .save_to_string(&mut self.world, &mut self.settings)
            .unwrap()
    }

    /// Loads the text of a save file.
    pub(crate) fn load_from_string(&mut self, text: &str) -> Result<(), String> {
        self.inner
            .load_from_string(text, &mut self.world, &mut self.settings)
            .map_err(|error| error.to_string())
    }

    pub(crate) fn draw(&mut self, size: [u32; 2]) {
        self.inner
            .draw(size, &self.viewpoint(), &mut self.world, &mut self.settings);
    }
}
