//! The platform that a build is for, and the settings that this gives every asset.

use anyhow::{Result, bail};
use cookhouse_authoring::project_file::{BUILT_IN_TARGETS, ProjectFile};
use cookhouse_settings::{CookSettings, Settings};

/// A target's values for these settings are caps, which never raise an asset's own.
const CAPPED_SETTINGS: [&str; 3] = [
    "texture.max_size",
    "texture.array_size",
    "mesh.max_triangles",
];

/// The settings of `[target.NAME]`, after those that are built in for that name.
#[derive(Default)]
pub(super) struct Target {
    /// The settings that are no caps. They override the project's, and an asset's own override them.
    pub(super) settings: Vec<(String, String)>,
    caps: Vec<(String, String)>,
}

impl Target {
    /// Fails if `name`, or a name in the root's project file, is no target.
    pub(super) fn named(name: &str, root: &ProjectFile) -> Result<Self> {
        let mut known: Vec<&str> = BUILT_IN_TARGETS.iter().map(|(name, _)| *name).collect();
        known.extend(root.targets.keys().map(String::as_str));
        known.sort_unstable();
        known.dedup();
        let of_assets = root
            .targets_by_asset
            .iter()
            .flat_map(|targets| targets.keys());
        let of_budgets = root
            .budgets
            .iter()
            .filter_map(|budget| budget.target.as_ref());
        let mut used = of_assets
            .chain(of_budgets)
            .map(String::as_str)
            .chain([name]);
        if let Some(unknown) = used.find(|name| !known.contains(name)) {
            bail!(
                "there is no target `{unknown}`; there are {}",
                known.join(", ")
            );
        }

        let mut assignments = Vec::new();
        if let Some((_, built_in)) = BUILT_IN_TARGETS.iter().find(|target| target.0 == name) {
            assignments.extend(
                built_in
                    .iter()
                    .map(|&(key, value)| (key.into(), value.into())),
            );
        }
        assignments.extend(root.targets.get(name).into_iter().flatten().cloned());
        let mut target = Self::default();
        for assignment in assignments {
            if CAPPED_SETTINGS.contains(&assignment.0.as_str()) {
                target.caps.push(assignment);
            } else {
                target.settings.push(assignment);
            }
        }
        Ok(target)
    }

    /// Lowers each setting that is above its cap.
    pub(super) fn apply_caps(&self, settings: &mut CookSettings) -> Result<()> {
        if self.caps.is_empty() {
            return Ok(());
        }
        let mut capped = settings.clone();
        for (key, value) in &self.caps {
            capped.set(key, value)?;
        }
        let texture = &mut settings.texture;
        texture.max_size = texture.max_size.min(capped.texture.max_size);
        texture.array_size = texture.array_size.min(capped.texture.array_size);
        // For triangles, 0 is no limit.
        let limits = [settings.mesh.max_triangles, capped.mesh.max_triangles];
        settings.mesh.max_triangles = limits
            .into_iter()
            .filter(|&limit| limit > 0)
            .min()
            .unwrap_or(0);
        Ok(())
    }
}
