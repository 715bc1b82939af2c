//! Divides the assets of a project's packs among them and the common pack.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{PackContents, PackFile};

use super::common::{shared_contents, shared_sources};
use super::project::Project;
use super::whole::WholePack;
use crate::build::output::{add_base, leave_out_held};

/// A pack as it is to be written.
pub(super) struct SplitPack<'a> {
    pub(super) contents: PackContents,
    /// The `.cooked` files through which its artefacts are read.
    pub(super) origins: &'a [WholePack],
    /// The same contents, as the packs that build on it see them.
    table: PackFile,
    artefacts: HashSet<ContentHash>,
    needs_common_pack: bool,
}

impl<'a> SplitPack<'a> {
    fn new(output: &Path, contents: PackContents, origins: &'a [WholePack]) -> Self {
        let assets = contents.assets.values();
        Self {
            artefacts: assets.map(|asset| asset.artefact.hash).collect(),
            table: PackFile::in_memory(output, &contents),
            contents,
            origins,
            needs_common_pack: false,
        }
    }

    pub(super) fn output(&self) -> &Path {
        self.table.path()
    }
}

/// Returns the packs to write, each after its bases. `whole_packs` has an entry for each declared pack.
pub(super) fn split<'a>(
    project: &Project,
    whole_packs: &'a [WholePack],
) -> Result<Vec<SplitPack<'a>>> {
    // `mount_order` lists a pack's bases and all of theirs, so it is longer than that of any base.
    // Sorting by its length therefore puts each pack after its bases.
    let mut order = Vec::from_iter(0..project.packs.len());
    order.sort_by_key(|&index| project.packs[index].mount_order.len());

    let without_common = subtract_bases(project, whole_packs, &order, None);
    let needs = Vec::from_iter(without_common.iter().map(|pack| &pack.contents));
    let mut shared = shared_contents(&needs);
    if shared.assets.is_empty() {
        return Ok(without_common);
    }
    shared.sources = Some(shared_sources(whole_packs));
    let common = SplitPack::new(&project.common_output()?, shared, whole_packs);
    let mut packs = subtract_bases(project, whole_packs, &order, Some(&common));
    packs.insert(0, common);
    Ok(packs)
}

/// Leaves out of each pack what is held by its bases, by their bases and by `common`. `order` lists
/// each pack after its bases, and the result is in that order.
fn subtract_bases<'a>(
    project: &Project,
    whole_packs: &'a [WholePack],
    order: &[usize],
    common: Option<&SplitPack>,
) -> Vec<SplitPack<'a>> {
    let mut packs: Vec<SplitPack> = Vec::new();
    let mut positions = vec![0; order.len()];
    for &index in order {
        let declared = &project.packs[index];
        let whole = &whole_packs[index];
        let finished = |&base: &usize| &packs[positions[base]];
        let mut bases = Vec::from_iter(declared.bases.iter().map(finished));
        let mut mounted = Vec::from_iter(declared.mount_order.iter().map(finished));
        let mut contents = without_held(whole, &mounted);

        let mut needs_common_pack = false;
        if let Some(common) = common {
            mounted.insert(0, common);
            let smaller = without_held(whole, &mounted);
            // If a base needs the common pack, so does this one. Listing it first keeps it from being
            // mounted between two bases, where it could replace an asset of the first.
            needs_common_pack =
                smaller != contents || bases.iter().any(|base| base.needs_common_pack);
            if needs_common_pack {
                contents = smaller;
                bases.insert(0, common);
            }
        }
        for base in bases {
            add_base(&mut contents, base.output(), Some(&base.table));
        }
        let output = project.resolve(&declared.output.path);
        positions[index] = packs.len();
        packs.push(SplitPack {
            needs_common_pack,
            ..SplitPack::new(&output, contents, std::slice::from_ref(whole))
        });
    }
    packs
}

fn without_held(whole: &WholePack, mounted: &[&SplitPack]) -> PackContents {
    let mut contents = whole.contents();
    let tables = Vec::from_iter(mounted.iter().map(|pack| &pack.table));
    let holds = |hash| mounted.iter().any(|pack| pack.artefacts.contains(&hash));
    leave_out_held(&mut contents, &tables, holds);
    contents
}
