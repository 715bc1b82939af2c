//! Applies a project's waivers to warnings.

use std::path::Path;

use cookhouse_authoring::WarningKind;

use super::rules::ProjectRules;
use crate::build::warnings::{Warning, with_name};

impl ProjectRules {
    /// A project file that cannot be read waives nothing. It fails the build elsewhere.
    pub(crate) fn is_waived(&mut self, file: &Path, kind: WarningKind) -> bool {
        let rules = self.for_asset(file);
        rules.is_ok_and(|rules| rules.waived.contains(&kind))
    }

    /// Returns the text of each warning that is not waived.
    pub(crate) fn unwaived(&mut self, warnings: Vec<Warning>) -> Vec<String> {
        let mut texts = Vec::new();
        for warning in warnings {
            if !self.is_waived(&warning.file, warning.kind) {
                texts.push(with_name(&warning.message, warning.kind));
            }
        }
        texts
    }
}
