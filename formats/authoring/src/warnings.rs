//! The names of the cook's warnings, by which a project file waives them.
//!
//! `docs/guides/cooking.md` lists them. A name never changes once it is released.

use cookhouse_formats::text::unknown_name;
use schemars::JsonSchema;

macro_rules! warning_kinds {
    ($(#[doc = $doc:literal] $variant:ident = $name:literal,)*) => {
        /// What a warning of the cook is about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
        #[schemars(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum WarningKind {
            $(#[doc = $doc] $variant,)*
        }

        impl WarningKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name that messages show and project files use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

warning_kinds! {
    /// An image that a model references is not found.
    MissingTexture = "missing-texture",
    /// An image is not where a model says, so another file is taken.
    GuessedTexture = "guessed-texture",
    /// Several files fit a model's reference to an image.
    AmbiguousTexture = "ambiguous-texture",
    /// An importer has left out or repaired a part of a model.
    Import = "import",
    /// A model has no triangles.
    EmptyModel = "empty-model",
    /// A model lacks the material variant that the settings ask for.
    UnknownVariant = "unknown-variant",
    /// The bone roles in the settings do not fit a skeleton.
    BoneRoles = "bone-roles",
    /// A part of an animator does not fit its model, and is left out.
    Animator = "animator",
    /// An emissive mesh deforms, so it gets no fitted lights.
    DeformingEmitter = "deforming-emitter",
    /// A mesh lacks the texture coordinates that its hair or its relief needs.
    MissingUvs = "missing-uvs",
    /// A font lacks characters that a game shows.
    MissingGlyphs = "missing-glyphs",
    /// A script has a likely mistake.
    Script = "script",
    /// A path in a project file leads to nothing.
    MissingPath = "missing-path",
    /// A glob in a project file matches nothing.
    UnmatchedGlob = "unmatched-glob",
    /// Nothing was made from a file in an input folder.
    UnusedFile = "unused-file",
    /// A depfile cannot name a source.
    Depfile = "depfile",
    /// The local cache cannot be written.
    CacheWrite = "cache-write",
    /// The remote cache has failed.
    RemoteCache = "remote-cache",
    /// The remote executor has failed.
    Executor = "executor",
}

impl WarningKind {
    /// Finds the kind with this name. If there is none, the error suggests the most similar name.
    pub(crate) fn from_name(name: &str) -> Result<Self, String> {
        let kinds = || Self::ALL.iter().copied();
        let found = kinds().find(|kind| kind.name() == name);
        found.ok_or_else(|| unknown_name("warning", name, kinds().map(Self::name)))
    }
}
