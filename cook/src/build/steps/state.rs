//! The state that all steps share. Only the scheduler's thread touches it, so it needs no locks.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use cookhouse_cache::{Digest, Key};
use cookhouse_formats::scene::Channel;

use super::context::Context;
use super::cooked::Cooked;
use crate::build::model::ImageAnalysis;
use crate::build::planning::{Plan, ProjectRules};
use crate::build::report::BuildReport;
use crate::build::scheduler::{Graph, StepId};
use crate::build::storage::{Pending, PendingCause, StepLabel};
use crate::build::tasks::ImageParams;

pub(super) type BuildGraph<'a> = Graph<'a, BuildState<'a>>;

/// An image file's canonical path, and the channel to analyse in it.
pub(super) type AnalysisKey = (PathBuf, Channel);

/// Tells source images apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum ImageId {
    /// A file, by its canonical path.
    File(PathBuf),
    /// An image within a model, by its content.
    Embedded(Digest),
}

/// The bakes of one image that have been requested, and whose step has not started.
pub(super) struct ImageBatch {
    pub(super) step: StepId,
    pub(super) members: Vec<BatchMember>,
}

pub(super) struct BatchMember {
    pub(super) key: Key,
    pub(super) params: ImageParams,
    /// The name of the asset that it makes.
    pub(super) label: String,
}

pub(super) struct BuildState<'a> {
    pub(super) plan: &'a Plan,
    pub(super) context: &'a Context<'a>,
    pub(super) rules: &'a mut ProjectRules,
    pub(super) report: &'a mut BuildReport,
    pub(super) cooked: Cooked,
    /// The canonical paths of the image files that a model, a scene or the terrain uses.
    pub(super) used_images: HashSet<PathBuf>,
    /// The steps that may yet add to `used_images` after their model's import has ended.
    pub(super) material_steps: Vec<StepId>,
    /// The step after which no more bakes of image files are requested.
    pub(super) last_image_request: Option<StepId>,
    pub(super) image_batches: HashMap<ImageId, ImageBatch>,
    pub(super) analysis_steps: HashMap<AnalysisKey, StepId>,
    pub(super) analyses: HashMap<AnalysisKey, ImageAnalysis>,
    /// The labels of the bakes that could not be requested, because their cache keys depend on
    /// something that was not cooked.
    pub(super) blocked_labels: BTreeSet<StepLabel>,
}

impl<'a> BuildState<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        context: &'a Context<'a>,
        rules: &'a mut ProjectRules,
        report: &'a mut BuildReport,
    ) -> Self {
        Self {
            plan,
            context,
            rules,
            report,
            cooked: Cooked::default(),
            used_images: HashSet::new(),
            material_steps: Vec::new(),
            last_image_request: None,
            image_batches: HashMap::new(),
            analysis_steps: HashMap::new(),
            analyses: HashMap::new(),
            blocked_labels: BTreeSet::new(),
        }
    }

    pub(super) fn add_pending(&mut self, label: StepLabel, cause: PendingCause) {
        self.cooked.pending.push(Pending { label, cause });
    }

    /// Returns whether an image file is known to be broken, and if so records that it is left out.
    pub(super) fn skip_if_broken(&mut self, image: &Path) -> bool {
        let is_broken = self.plan.is_broken(self.context.tracker, image);
        if is_broken {
            let name = self.plan.namer.name(image);
            self.cooked.skipped_images.push(name.to_string());
        }
        is_broken
    }

    /// Completes the report, once the graph has run.
    pub(super) fn into_cooked(mut self) -> Cooked {
        for label in std::mem::take(&mut self.blocked_labels) {
            self.add_pending(label, PendingCause::InputNotCooked);
        }
        let mut cooked = self.cooked;
        cooked
            .artefacts
            .report(self.report, &mut cooked.finished, &mut cooked.pending);
        cooked
    }
}
