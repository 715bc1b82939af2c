//! The resources that the jobs of a build share across threads.

use std::sync::Arc;

use cookhouse_cache::Executor;

use crate::build::scheduler::Stage;
use crate::build::storage::TieredCache;
use crate::sources::SourceTracker;

pub(crate) struct Context<'a> {
    pub(crate) tracker: &'a Arc<SourceTracker>,
    pub(crate) cache: &'a TieredCache<'a>,
    pub(crate) executor: Option<&'a Executor>,
    /// The threads that wait on the remote cache or the executor, if the build uses one of the two.
    pub(crate) network: Option<&'a rayon::ThreadPool>,
    pub(crate) dry_run: bool,
}

impl Context<'_> {
    /// The stage in which cache lookups run.
    pub(super) fn lookup_stage(&self) -> Stage {
        if self.cache.has_remote() {
            Stage::Fetch
        } else {
            Stage::Lookup
        }
    }
}
