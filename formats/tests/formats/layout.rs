//! Checks that a small edit changes few of a pack's blocks, and that the padding for this is cheap.
//!
//! The layout depends only on names and sizes, so these packs have tables but no artefacts' bytes.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cookhouse_formats::container::Source;
use cookhouse_formats::pack::{ArtefactRef, AssetKind, AssetRecord, PackContents, PackFile};
use cookhouse_formats::{Checksum, ContentHash, FormatError};
use cookhouse_math::random::SplitMix64;

const BLOCK_BYTES: u64 = 64 << 10;
const PREAMBLE_BYTES: usize = 40;

/// Some assets, whose sizes are spread evenly over the orders of magnitude in `bytes`.
struct Population {
    count: u32,
    bytes: Range<f64>,
}

const MATERIALS: Population = Population {
    count: 600,
    bytes: 150.0..2e3,
};
const MESHES: Population = Population {
    count: 450,
    bytes: 4e3..2e5,
};
const TEXTURES: Population = Population {
    count: 28,
    bytes: 3.5e5..5.6e6,
};

/// The padding costs the most in a pack that has no large artefact.
const ONLY_SMALL_MESHES: Population = Population {
    count: 5900,
    bytes: 8e3..2e4,
};

fn artefact(name: &str, bytes: u64) -> ArtefactRef {
    ArtefactRef {
        hash: ContentHash::of(format!("{name} {bytes}").as_bytes()),
        bytes,
        header: Checksum::of(&[]),
    }
}

/// The names are random, so the populations are mixed throughout the file.
fn contents(populations: &[Population], random: &mut SplitMix64) -> PackContents {
    let mut contents = PackContents::default();
    for Population { count, bytes } in populations {
        for index in 0..*count {
            let share = (f64::from(index) + 0.5) / f64::from(*count);
            let size = bytes.start * (bytes.end / bytes.start).powf(share);
            let name = format!("art/{:016x}", random.next_u64());
            let record = AssetRecord {
                kind: AssetKind::Raw,
                label: String::new(),
                uses: Vec::new(),
                artefact: artefact(&name, size as u64),
            };
            contents.assets.insert(name, record);
        }
    }
    contents
}

/// A pack's preamble and table, which claim the size of the whole pack.
struct Head {
    bytes: Vec<u8>,
    pack_bytes: u64,
}

impl Source for Head {
    fn size(&self) -> u64 {
        self.pack_bytes
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.bytes.fill(offset, buffer)
    }
}

/// A pack's head, and the hash and place of each asset's artefact in the order of their names.
struct Layout {
    head: Arc<Head>,
    artefacts: Vec<(ContentHash, Range<u64>)>,
}

impl Layout {
    fn of(contents: &PackContents) -> Self {
        let mut bytes = Vec::new();
        contents
            .write(None, &mut |_| Ok(Vec::new()), &mut bytes)
            .unwrap();
        let field = |offset: usize| u64::from_le_bytes(bytes[offset..][..8].try_into().unwrap());
        let head_bytes = PREAMBLE_BYTES + field(8) as usize;
        let pack_bytes = head_bytes as u64 + field(16);
        bytes.truncate(head_bytes);
        let head = Arc::new(Head { bytes, pack_bytes });

        let no_cache = Arc::new(|_: &Path, _: &[u8; 32]| PathBuf::new());
        let pack = PackFile::from_source(Path::new("a.pack"), head.clone(), no_cache).unwrap();
        let hashes = pack.assets().map(|asset| asset.artefact.hash);
        let artefacts = hashes.map(|hash| (hash, pack.range_of(hash).unwrap()));
        Self {
            head,
            artefacts: artefacts.collect(),
        }
    }

    /// The share of the blocks that differ from those at the same positions in `old`. Every block
    /// that a moved or edited artefact touches, in either pack, counts as different.
    fn changed_share(&self, old: &Self) -> f64 {
        let mut changed = HashSet::new();
        let old_blocks = old.head.bytes.chunks(BLOCK_BYTES as usize);
        let new_blocks = self.head.bytes.chunks(BLOCK_BYTES as usize);
        for (block, (before, after)) in (0..).zip(old_blocks.zip(new_blocks)) {
            if before != after {
                changed.insert(block);
            }
        }
        for (before, after) in old.artefacts.iter().zip(&self.artefacts) {
            if before != after {
                for (_, range) in [before, after] {
                    changed.extend(range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES));
                }
            }
        }
        changed.len() as f64 / self.head.pack_bytes.div_ceil(BLOCK_BYTES) as f64
    }
}

#[test]
fn growing_a_small_artefact_changes_under_1_percent_of_the_blocks() {
    const EDITS: usize = 200;
    let mut random = SplitMix64::new(1);
    let original = contents(&[MATERIALS, MESHES, TEXTURES], &mut random);
    let before = Layout::of(&original);
    assert!((70_000_000..85_000_000).contains(&before.head.pack_bytes));
    let mut small_assets = Vec::from_iter(&original.assets);
    small_assets.retain(|(_, asset)| (asset.artefact.bytes as f64) < MESHES.bytes.end);

    let mut shares = Vec::new();
    for _ in 0..EDITS {
        let (name, asset) = small_assets[random.next_u64() as usize % small_assets.len()];
        let growth = 1 + random.next_u64() % 32;
        let mut edited = original.clone();
        edited.assets.get_mut(name).unwrap().artefact =
            artefact(name, asset.artefact.bytes + growth);
        shares.push(Layout::of(&edited).changed_share(&before));
    }
    shares.sort_by(f64::total_cmp);
    let failures = shares.iter().filter(|share| **share >= 0.01).count();
    let summary = format!(
        "{failures} of {EDITS} edits change 1% of {} bytes; the median is {:.2}%, the worst {:.2}%",
        before.head.pack_bytes,
        shares[EDITS / 2] * 100.0,
        shares[EDITS - 1] * 100.0
    );
    println!("{summary}");
    assert!(failures <= EDITS / 50, "{summary}");
}

#[test]
fn padding_takes_under_5_percent_of_a_pack() {
    for populations in [&[MATERIALS, MESHES, TEXTURES][..], &[ONLY_SMALL_MESHES]] {
        let contents = contents(populations, &mut SplitMix64::new(1));
        let head = Layout::of(&contents).head;
        let sizes = contents.assets.values().map(|asset| asset.artefact.bytes);
        let padding = head.pack_bytes - head.bytes.len() as u64 - sizes.sum::<u64>();
        let summary = format!("{padding} of {} bytes are padding", head.pack_bytes);
        println!("{summary}");
        assert!(padding * 20 < head.pack_bytes, "{summary}");
    }
}
