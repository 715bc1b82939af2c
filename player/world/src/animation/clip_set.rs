//! A skeleton together with the clips that it can play.

use std::ops::Range;
use std::sync::Arc;

use cookhouse_formats::FileError;
use cookhouse_formats::animation::{Clip, Skeleton, SkeletonPose, find_clip};
use cookhouse_formats::pack::Pack;

/// A skeleton and its clips. All copies of one model in a scene share one set.
pub(crate) struct ClipSet {
    pub(crate) skeleton: Skeleton,
    pub(crate) rest_pose: SkeletonPose,
    /// The name of each of `clips`.
    names: Vec<String>,
    pub(crate) clips: Vec<Arc<Clip>>,
}

impl ClipSet {
    /// Reads a range of the pack's clips.
    pub(super) fn load(
        pack: &Pack,
        skeleton: Skeleton,
        indices: Range<u32>,
    ) -> Result<Self, FileError> {
        let mut names = Vec::new();
        let mut clips = Vec::new();
        for index in indices {
            names.push(pack.manifest().clips[index as usize].name.clone());
            clips.push(Arc::new(pack.clip(index)?));
        }
        Ok(Self {
            rest_pose: skeleton.rest_pose(),
            skeleton,
            names,
            clips,
        })
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        find_clip(&self.names(), name)
    }

    /// Whether a pose, such as one from a saved game, has this skeleton's bones, morph weights
    /// and parameters.
    pub(crate) fn accepts_pose(&self, pose: &SkeletonPose) -> bool {
        let weight_counts = pose.weights.iter().map(Vec::len);
        let expected_counts = self.rest_pose.weights.iter().map(Vec::len);
        let bones = pose.parameters.iter().map(|&(bone, _)| bone);
        let expected_bones = self.rest_pose.parameters.iter().map(|&(bone, _)| bone);
        pose.locals.len() == self.rest_pose.locals.len()
            && weight_counts.eq(expected_counts)
            && bones.eq(expected_bones)
    }

    /// Samples a clip at a time on the timeline of the file that it was imported from. Bones
    /// without a track keep the rest pose.
    pub(super) fn sample(&self, clip: usize, time: f64) -> SkeletonPose {
        let mut pose = self.rest_pose.clone();
        pose.sample(&self.clips[clip].tracks, time);
        pose.sample_parameters(&self.clips[clip].parameter_tracks, time);
        pose
    }
}
