//! The tasks that compress animation clips and retarget them.

use std::sync::Arc;

use cookhouse_bake::{BakeError, Recipe, clip};
use cookhouse_cache::Digest;
use cookhouse_formats::ContentHash;
use cookhouse_formats::animation::{Clip, Skeleton};
use serde::{Deserialize, Serialize};

use super::task::Task;

/// A skeleton that many tasks share, with the hash that represents it in their keys.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Skeleton", into = "Skeleton")]
pub(crate) struct HashedSkeleton {
    pub(crate) skeleton: Arc<Skeleton>,
    pub(crate) digest: Digest,
}

impl From<Skeleton> for HashedSkeleton {
    fn from(skeleton: Skeleton) -> Self {
        let bytes = rmp_serde::to_vec(&skeleton).expect("a skeleton is plain data");
        Self {
            skeleton: skeleton.into(),
            digest: Digest(ContentHash::of(&bytes).0),
        }
    }
}

impl From<HashedSkeleton> for Skeleton {
    fn from(hashed: HashedSkeleton) -> Self {
        Arc::unwrap_or_clone(hashed.skeleton)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ClipTask {
    pub(crate) clip: Clip,
    pub(crate) skeleton: HashedSkeleton,
    pub(crate) max_error: Option<f32>,
}

impl Task for ClipTask {
    const NAME: &'static str = "Clip";

    fn recipe(&self) -> Recipe {
        clip::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        Ok(clip::bake(
            &self.clip,
            &self.skeleton.skeleton,
            self.max_error,
        ))
    }
}

/// Moves a cooked clip from one skeleton to another.
#[derive(Serialize, Deserialize)]
pub(crate) struct RetargetTask {
    pub(crate) clip: Clip,
    /// The skeleton that the clip was made for.
    pub(crate) source: HashedSkeleton,
    /// A skeleton from another file that replaces `source`, if the scene specifies one.
    pub(crate) rig: Option<HashedSkeleton>,
    pub(crate) target: HashedSkeleton,
    pub(crate) max_error: Option<f32>,
}

impl Task for RetargetTask {
    const NAME: &'static str = "Retarget";

    fn recipe(&self) -> Recipe {
        clip::RECIPE
    }

    fn run(self) -> Result<Vec<u8>, BakeError> {
        let rig = self.rig.as_ref().map(|rig| &*rig.skeleton);
        clip::bake_retargeted(
            &self.clip,
            &self.source.skeleton,
            rig,
            &self.target.skeleton,
            self.max_error,
        )
    }
}
