//! Plays scenes of generated figures, and reads their bones.

use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::world::NodeId;
use glam::{DAffine3, DVec3};

use crate::stage::play;

/// A state that blends by speed, and moves at that.
pub(crate) const MOVE_STATE: &str = "{ name = 'move', motion = 'stride', blend = [{ clip = 'Idle' }, { clip = 'Walk' }, { clip = 'Run' }] }";

/// A slab whose top passes through the origin, and rises towards +Z by some degrees.
#[cfg(feature = "game")]
pub(crate) fn sloped_ground(degrees: f64) -> String {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let place = format!(
        "position = [0, {}, {sine}], rotation = [{}, 0, 0]",
        -cosine, -degrees
    );
    format!("{{ source = 'block.glb', scale = [40, 1, 40], body = 'static', {place} }}")
}

/// A figure with other proportions, names and axes, in an A pose, with a cape and without clips.
pub(crate) fn foreign_figure() -> Figure {
    Figure {
        legs: 0.7,
        droop: 0.8,
        is_foreign: true,
        has_clips: false,
        cape: Some([0.5; 3]),
        ..Figure::default()
    }
}

/// A folder with `figure.glb`, `foreigner.glb` and `block.glb`, a cube from -1 to 1.
pub(crate) fn character_assets() -> Folder {
    let folder = Folder::default();
    folder
        .write("figure.glb", Figure::default().glb())
        .write("foreigner.glb", foreign_figure().glb());
    folder.write("block.glb", glb(&shapes::cube(), &[matte([0.5; 3])], &[]));
    folder
}

/// A scene of one character, `a`, under an animator of these lines.
pub(crate) struct CharacterScene {
    pub(crate) player: Player,
    pub(crate) node: NodeId,
    _folder: Folder,
}

impl CharacterScene {
    /// `keys` are the character's. It is `figure.glb` unless they say otherwise. `others` are more models.
    #[track_caller]
    pub(crate) fn new(keys: &str, others: &[&str], animator: &[&str]) -> Self {
        Self::of(character_assets(), keys, others, animator)
    }

    #[track_caller]
    pub(crate) fn of(folder: Folder, keys: &str, others: &[&str], animator: &[&str]) -> Self {
        let source = if keys.contains("source") {
            ""
        } else {
            "source = 'figure.glb', "
        };
        let own = format!(
            "{{ {source}name = 'a', animator = 'own'{}{keys} }}",
            if keys.is_empty() { "" } else { ", " }
        );
        let models = format!(
            "model = [{}]",
            [&[own.as_str()], others].concat().join(", ")
        );
        let player = play(
            &folder,
            &[&[models.as_str(), "[[animator]]", "name = 'own'"], animator].concat(),
        );
        Self {
            node: player.world().find("a").unwrap(),
            player,
            _folder: folder,
        }
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.player.advance(seconds).unwrap();
    }

    /// In frames of 1/60 s.
    pub(crate) fn run_for(&mut self, seconds: f64) {
        for _ in 0..(seconds * 60.0).round() as u32 {
            self.advance(1.0 / 60.0);
        }
    }

    pub(crate) fn bone_transform(&self, bone: &str) -> DAffine3 {
        self.player
            .world()
            .to_world(self.player.world().bone(self.node, bone).unwrap())
    }

    pub(crate) fn bone_position(&self, bone: &str) -> DVec3 {
        self.bone_transform(bone).translation
    }

    pub(crate) fn position(&self) -> DVec3 {
        self.player.world().to_world(self.node).translation
    }

    pub(crate) fn state(&self) -> &str {
        self.player.world().state_of(self.node).unwrap()
    }

    pub(crate) fn fire(&mut self, trigger: &str) {
        assert!(self.player.world_mut().fire(self.node, trigger));
    }

    /// Where the joints of the trunk and the limbs are.
    pub(crate) fn joint_positions(&self) -> Vec<DVec3> {
        let limbs = [
            "upper_arm",
            "lower_arm",
            "hand",
            "upper_leg",
            "lower_leg",
            "foot",
            "toe",
        ];
        let limbs = ["left", "right"]
            .into_iter()
            .flat_map(|side| limbs.map(|limb| format!("{side}_{limb}")));
        limbs
            .chain(["hips", "chest", "head"].map(String::from))
            .map(|bone| self.bone_position(&bone))
            .collect()
    }
}

/// A figure that repeats one clip as it was made.
pub(crate) fn playing_clip(clip: &str) -> CharacterScene {
    CharacterScene::new(
        "",
        &[],
        &[
            &format!("states = [{{ name = 'only', clip = '{clip}' }}]"),
            "feet = 'none'",
        ],
    )
}

/// The greatest distance between two lists' points.
pub(crate) fn max_distance(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.distance(*b))
        .fold(0.0, f64::max)
}
