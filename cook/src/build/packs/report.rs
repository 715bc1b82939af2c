//! The report of `cook packs`.

use serde::Serialize;

use crate::build::report::BuildReport;

/// The outcome of building a project's packs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PacksReport {
    /// The sums and the messages of all the packs' builds. A step counts once for each pack that needs it.
    #[serde(flatten)]
    pub build: BuildReport,
    /// The packs, each after its bases. There are none if anything failed.
    pub packs: Vec<WrittenPack>,
}

/// One pack of a project, as it is on the disk after the build.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WrittenPack {
    /// The file's path.
    pub output: String,
    /// The file names of its bases, which are the packs that it builds on.
    pub bases: Vec<String>,
    /// The number of assets and aliases in this file, without those of its bases.
    pub assets: usize,
    /// The file's size.
    pub bytes: u64,
    /// Whether the file was already up to date, and was left unchanged.
    pub up_to_date: bool,
}

impl PacksReport {
    /// Adds the counts and the messages of one pack's build. A message that several packs give is kept once.
    pub(super) fn add(&mut self, report: BuildReport) {
        let total = &mut self.build;
        total.cooked += report.cooked;
        total.cached += report.cached;
        total.executed += report.executed;
        total.downloaded += report.downloaded;
        total.failed.extend(report.failed);
        total.warnings.extend(report.warnings);
        for messages in [&mut total.failed, &mut total.warnings] {
            messages.sort();
            messages.dedup();
        }
    }
}
