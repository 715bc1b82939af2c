//! The table of the kinds of asset that a pack contains. A new kind of asset gets one line in it.

use anyhow::{Result, bail};
use cookhouse_formats::pack::{Asset, Manifest};

use super::tasks::{self, AnyTask, Task, TaskMessage};

/// Each line gives a kind, its list in the [`Manifest`], and the tasks that bake its artefacts.
macro_rules! asset_kinds {
    ($($kind:ident => $list:ident, [$($task:ident),+];)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum AssetKind {
            $($kind,)+
        }

        impl AssetKind {
            /// The manifest's list of the assets of this kind.
            pub(crate) fn list_in(self, manifest: &mut Manifest) -> &mut Vec<Asset> {
                match self {
                    $(Self::$kind => &mut manifest.$list,)+
                }
            }
        }

        /// Decodes the task that a remote worker has been sent.
        pub(crate) fn decode_task(message: &TaskMessage) -> Result<Box<dyn AnyTask>> {
            match message.task_name.as_str() {
                $($(tasks::$task::NAME => message.decode::<tasks::$task>(),)+)+
                unknown => bail!("this worker has no task named `{unknown}`"),
            }
        }
    };
}

asset_kinds! {
    Mesh => meshes, [MeshTask];
    Texture => textures, [ImageTask];
    Deformable => deformables, [DeformableTask];
    Clip => clips, [ClipTask, RetargetTask];
    Shape => shapes, [ShapeTask];
    Terrain => terrain, [TerrainTask];
    Proxy => proxies, [ProxyTask];
    Sound => sounds, [SoundTask];
    Font => fonts, [FontTask];
}
