//! What the export of an asset tells its caller.

/// The result of exporting an asset.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AssetReport {
    /// What the file holds, in a few words. A script or a raw file has no summary, because its
    /// bytes may themselves be going to stdout.
    pub summary: Option<String>,
    /// How the file falls short of the asset or of the options.
    pub warnings: Vec<String>,
}
