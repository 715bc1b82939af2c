//! The harness for animation: it plays a scene with one generated humanoid, and reads its bones.

use cookhouse_fixtures::figure::Figure;
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::world::NodeId;
use glam::{DAffine3, DVec3};

use crate::stage::play;

/// An animator state that blends `Idle`, `Walk` and `Run` by speed, and moves the character at that
/// speed.
pub(crate) const MOVE_STATE: &str = "{ name = 'move', motion = 'stride', blend = [{ clip = 'Idle' }, { clip = 'Walk' }, { clip = 'Run' }] }";

/// Returns a scene entry for a static slab. Its top passes through the origin and rises towards +Z.
#[cfg(feature = "game")]
pub(crate) fn sloped_ground(degrees: f64) -> String {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let placement = format!(
        "position = [0, {}, {sine}], rotation = [{}, 0, 0]",
        -cosine, -degrees
    );
    format!("{{ source = 'block.glb', scale = [40, 1, 40], body = 'static', {placement} }}")
}

/// Returns a figure with other proportions, bone names and bone axes than the default one. It is
/// bound in an A pose, wears a cape, and has no clips.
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

/// Returns a folder with `figure.glb`, `foreigner.glb` and `block.glb`, which is a cube from -1 to
/// 1.
pub(crate) fn character_assets() -> Folder {
    let folder = Folder::default();
    folder
        .write("figure.glb", Figure::default().glb())
        .write("foreigner.glb", foreign_figure().glb());
    folder.write("block.glb", glb(&shapes::cube(), &[matte([0.5; 3])], &[]));
    folder
}

/// A running scene with one animated character, whose node is called `a`.
pub(crate) struct CharacterScene {
    pub(crate) player: Player,
    pub(crate) node: NodeId,
    _folder: Folder,
}

impl CharacterScene {
    /// Plays a character from [`character_assets`].
    ///
    /// `model_keys` are further keys of the character's `model` entry, whose source is `figure.glb`
    /// unless they name another. `other_models` are further entries. `animator` has the lines of
    /// the character's `[[animator]]` table.
    #[track_caller]
    pub(crate) fn new(model_keys: &str, other_models: &[&str], animator: &[&str]) -> Self {
        Self::in_folder(character_assets(), model_keys, other_models, animator)
    }

    /// Does the same as [`Self::new`] with the source files in `folder`.
    #[track_caller]
    pub(crate) fn in_folder(
        folder: Folder,
        model_keys: &str,
        other_models: &[&str],
        animator: &[&str],
    ) -> Self {
        let source = if model_keys.contains("source") {
            ""
        } else {
            "source = 'figure.glb', "
        };
        let separator = if model_keys.is_empty() { "" } else { ", " };
        let character =
            format!("{{ {source}name = 'a', animator = 'own'{separator}{model_keys} }}");
        let mut entries = vec![character.as_str()];
        entries.extend(other_models);
        let models = format!("model = [{}]", entries.join(", "));

        let mut lines = vec![models.as_str(), "[[animator]]", "name = 'own'"];
        lines.extend(animator);
        let player = play(&folder, &lines);
        Self {
            node: player.world().find("a").unwrap(),
            player,
            _folder: folder,
        }
    }

    /// Advances time in a single step.
    pub(crate) fn advance(&mut self, seconds: f64) {
        self.player.advance(seconds).unwrap();
    }

    /// Advances time in steps of 1/60 s.
    pub(crate) fn run_for(&mut self, seconds: f64) {
        for _ in 0..(seconds * 60.0).round() as u32 {
            self.advance(1.0 / 60.0);
        }
    }

    /// Returns the transform from a bone's space to world space.
    pub(crate) fn bone_transform(&self, bone: &str) -> DAffine3 {
        let world = self.player.world();
        world.to_world(world.bone(self.node, bone).unwrap())
    }

    /// Returns a bone's position in world space.
    pub(crate) fn bone_position(&self, bone: &str) -> DVec3 {
        self.bone_transform(bone).translation
    }

    /// Returns the position of the character's node in world space.
    pub(crate) fn position(&self) -> DVec3 {
        self.player.world().to_world(self.node).translation
    }

    /// Returns the name of the animator's current state.
    pub(crate) fn state(&self) -> &str {
        self.player.world().state_of(self.node).unwrap()
    }

    /// Fires a trigger, which the animator must know.
    pub(crate) fn fire(&mut self, trigger: &str) {
        assert!(self.player.world_mut().fire(self.node, trigger));
    }

    /// Returns the positions of seven joints on the left, the same on the right, and three of the
    /// trunk.
    pub(crate) fn joint_positions(&self) -> Vec<DVec3> {
        let limb_bones = [
            "upper_arm",
            "lower_arm",
            "hand",
            "upper_leg",
            "lower_leg",
            "foot",
            "toe",
        ];
        let mut positions = Vec::new();
        for side in ["left", "right"] {
            for bone in limb_bones {
                positions.push(self.bone_position(&format!("{side}_{bone}")));
            }
        }
        for bone in ["hips", "chest", "head"] {
            positions.push(self.bone_position(bone));
        }
        positions
    }

    /// Returns the largest distance between a joint of this character and the same joint of
    /// `other`.
    pub(crate) fn pose_distance(&self, other: &Self) -> f64 {
        max_distance(&self.joint_positions(), &other.joint_positions())
    }
}

/// Returns a character that loops one clip exactly as it was authored, without foot IK.
pub(crate) fn playing_clip(clip: &str) -> CharacterScene {
    let states = format!("states = [{{ name = 'only', clip = '{clip}' }}]");
    CharacterScene::new("", &[], &[&states, "feet = 'none'"])
}

/// Returns the largest distance between corresponding points of two lists.
pub(crate) fn max_distance(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.distance(*b))
        .fold(0.0, f64::max)
}
