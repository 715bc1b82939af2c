//! Tests of residency: the budget is respected, parents load first, and corruption only costs
//! detail.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_fixtures::{measure, noise::Random, shapes};
use cookhouse_formats::ContentHash;
use cookhouse_formats::mesh::{Group, GroupId, Mesh};
use cookhouse_formats::pack::{
    Artefact, ArtefactRef, AssetId, AssetKind, AssetRecord, PackContents,
};
use cookhouse_stream::{GeometryStream, PageChange, StreamError, UploadBudget, open_pack};

static ROCK: LazyLock<Vec<u8>> =
    LazyLock::new(|| bake(shapes::boulder(50), &MeshParams::default()).unwrap());

/// Puts the rock in a pack and opens it. One bit of `corrupt_page` is flipped.
fn meshes(corrupt_page: Option<usize>) -> Arc<[(Mesh, Artefact)]> {
    let mut bytes = ROCK.clone();
    let artefact = ArtefactRef::new(ContentHash::of(&bytes), &bytes).unwrap();
    let rock = AssetRecord {
        kind: AssetKind::Mesh,
        label: String::new(),
        uses: Vec::new(),
        artefact,
    };
    let mut contents = PackContents::default();
    contents.assets.insert("rock".into(), rock);
    contents.inputs.push(AssetId::of("rock"));
    if let Some(page) = corrupt_page {
        let bytes_from_page_on: u64 = Mesh::open(&bytes.as_slice()).unwrap().pages[page..]
            .iter()
            .map(|page| page.bytes)
            .sum();
        bytes[ROCK.len() - bytes_from_page_on as usize] ^= 1;
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    contents
        .write(None, &mut |_| Ok(bytes.clone()), &mut file)
        .unwrap();
    open_pack(file.path()).unwrap().meshes().unwrap().into()
}

/// A mock of the renderer's geometry pool, which checks every change as it applies it.
struct Pool {
    stream: GeometryStream,
    mesh: Mesh,
    /// The range of words that each resident page takes.
    resident: BTreeMap<u32, std::ops::Range<u32>>,
}

impl Pool {
    fn new(budget: u64, corrupt_page: Option<usize>) -> Self {
        let meshes = meshes(corrupt_page);
        let mesh = meshes[0].0.clone();
        let stream = GeometryStream::new(meshes, budget, u64::MAX).unwrap();
        let mut pool = Self {
            stream,
            mesh,
            resident: BTreeMap::new(),
        };
        pool.apply();
        pool
    }

    /// Applies the stream's changes, and returns how many there were.
    fn apply(&mut self) -> usize {
        let changes = self.stream.take_changes();
        for change in &changes {
            match change {
                PageChange::Evict(page) => assert!(self.resident.remove(&page.0).is_some()),
                PageChange::Keep { .. } => unreachable!("a new stream has nothing resident"),
                PageChange::Load {
                    page,
                    address,
                    words,
                } => {
                    let range = *address..address + words.len() as u32;
                    assert!(u64::from(range.end) * 4 <= self.stream.pool_bytes());
                    for other in self.resident.values() {
                        let is_disjoint = other.end <= range.start || range.end <= other.start;
                        assert!(is_disjoint, "two pages overlap");
                    }
                    assert!(self.resident.insert(page.0, range).is_none());
                }
            }
            for &page in self.resident.keys() {
                for parent in self.mesh.parents(GroupId(page)) {
                    assert!(self.resident.contains_key(&parent.0), "a page is an orphan");
                }
            }
        }
        changes.len()
    }

    /// Counts the open edges in the finest cut that is resident.
    fn open_edges(&self) -> usize {
        let resident = |group: &Group| {
            self.resident
                .keys()
                .any(|&page| std::ptr::eq(group, &self.mesh.groups[page as usize]))
        };
        let format = self.mesh.format;
        let clusters = self.mesh.cut(&ROCK.as_slice(), resident).unwrap();
        let mut triangles = Vec::new();
        for cluster in &clusters {
            let position = |corner: u8| {
                format.position(&cluster.lanes[usize::from(corner) * format.lanes()..])
            };
            for corners in &cluster.triangles {
                triangles.push(corners.map(position));
            }
        }
        measure::open_edges(&triangles)
    }

    fn want_all(&mut self) {
        self.load_with_priorities(|_| 1);
    }

    fn want_all_but(&mut self, unwanted: &[u32]) {
        self.load_with_priorities(|page| u32::from(!unwanted.contains(&page)));
    }

    /// Sets each page's priority, waits for the reads, and returns the number of changes.
    fn load_with_priorities(&mut self, priority_of: impl FnMut(u32) -> u32) -> usize {
        let priorities: Vec<u32> = (0..self.mesh.groups.len() as u32)
            .map(priority_of)
            .collect();
        self.stream.set_priorities(&priorities);
        self.stream.finish();
        self.apply()
    }
}

#[test]
fn requesting_a_page_loads_it_and_its_ancestors_on_demand() {
    let mut pool = Pool::new(u64::MAX, None);
    assert!(pool.resident.keys().eq(&[0]));
    let last = pool.mesh.groups.len() as u32 - 1;
    pool.load_with_priorities(|page| u32::from(page == last));
    assert!(pool.resident.contains_key(&last));
    assert!(pool.resident.len() < last as usize / 2);
    pool.want_all();
    assert_eq!(pool.resident.len(), last as usize + 1);
    assert_eq!(pool.stream.usage().bytes, pool.stream.pool_bytes());
}

#[test]
fn a_small_pool_stays_in_budget_and_watertight_as_priorities_change() {
    let mut pool = Pool::new(200_000, None);
    let mut random = Random(9);
    let mut changes = 0;
    for round in 0..200 {
        let priorities: Vec<u32> = pool
            .mesh
            .group_ids()
            .map(|_| random.below(200).saturating_sub(170) as u32)
            .collect();
        pool.stream.set_priorities(&priorities);
        pool.stream.poll(&mut UploadBudget::new(50_000));
        changes += pool.apply();
        assert_eq!(pool.open_edges(), 0);
        if round % 4 == 0 {
            changes += pool.load_with_priorities(|page| priorities[page as usize]);
            let comes_to_rest =
                (0..5).any(|_| pool.load_with_priorities(|page| priorities[page as usize]) == 0);
            assert!(comes_to_rest, "the pool never comes to rest");
        }
    }
    assert!(changes > 200);
    assert!((150_000..=200_000).contains(&pool.stream.usage().peak_bytes));
    assert!(pool.resident.contains_key(&0));
}

#[test]
fn a_high_priority_page_evicts_lower_priority_pages() {
    let mut pool = Pool::new(400_000, None);
    pool.want_all();
    let absent = (0..pool.mesh.groups.len() as u32)
        .rev()
        .find(|page| !pool.resident.contains_key(page))
        .unwrap();
    pool.load_with_priorities(|page| 1 + u32::from(page == absent));
    assert!(pool.resident.contains_key(&absent));
}

#[test]
fn the_least_recently_needed_page_is_evicted_first() {
    // This picks three pages without children, and a pool with room for every page except one of
    // those three.
    let mut full_pool = Pool::new(u64::MAX, None);
    full_pool.want_all();
    let mut leaves: Vec<u32> = (0..)
        .zip(&full_pool.mesh.groups)
        .filter(|(_, group)| group.level == 0)
        .map(|(page, _)| page)
        .collect();
    leaves.sort_by_key(|page| full_pool.resident[page].len());
    let [.., newest, a, b] = leaves[..] else {
        panic!("the rock has few pages")
    };
    for (older, newer) in [(a, b), (b, a)] {
        let mut pool = Pool::new(full_pool.stream.pool_bytes() - 4, None);
        pool.want_all_but(&[newest, older, newer]);
        pool.want_all_but(&[newest]);
        pool.want_all_but(&[newest, older]);
        pool.want_all_but(&[older, newer]);
        assert!(!pool.resident.contains_key(&older));
        assert!(pool.resident.contains_key(&newer));
        assert!(pool.resident.contains_key(&newest));
    }
}

#[test]
fn a_corrupt_page_is_reported_once_and_never_becomes_resident() {
    let mut pool = Pool::new(u64::MAX, Some(12));
    pool.want_all();
    pool.want_all();
    assert_eq!(pool.stream.take_faults().len(), 1);
    assert!(!pool.resident.contains_key(&12));
    assert!(pool.resident.len() > 12);
}

#[test]
fn corrupt_or_oversized_root_pages_are_errors() {
    assert!(matches!(
        GeometryStream::new(meshes(Some(0)), 1 << 20, u64::MAX),
        Err(StreamError::Root(_))
    ));
    assert!(matches!(
        GeometryStream::new(meshes(None), 1 << 20, 100),
        Err(StreamError::RootsTooLarge(_))
    ));
}
