//! Tests of residency: the budget holds, parents come first, and damage only costs detail.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use cookhouse_bake::mesh::{MeshParams, bake};
use cookhouse_fixtures::{measure, noise::Random, shapes};
use cookhouse_formats::ContentHash;
use cookhouse_formats::mesh::{Group, GroupId, Mesh};
use cookhouse_formats::pack::{Artefact, ArtefactRef, Asset, Manifest, pack_head};
use cookhouse_stream::{GeometryStream, PageChange, StreamError, UploadBudget, open_pack};

static ROCK: LazyLock<Vec<u8>> =
    LazyLock::new(|| bake(shapes::boulder(50), &MeshParams::default()).unwrap());

/// Puts the rock in a pack and opens it. If a page is `damaged`, one of its bits is flipped.
fn meshes(damaged: Option<usize>) -> Arc<[(Mesh, Artefact)]> {
    let mut manifest = Manifest::default();
    let mut bytes = ROCK.clone();
    let artefact = ArtefactRef::new(ContentHash::of(&bytes), &bytes).unwrap();
    manifest.meshes.push(Asset {
        name: "rock".into(),
        artefact,
    });
    if let Some(page) = damaged {
        let bytes_from_page_on: u64 = Mesh::open(&bytes.as_slice()).unwrap().pages[page..]
            .iter()
            .map(|page| page.bytes)
            .sum();
        bytes[ROCK.len() - bytes_from_page_on as usize] ^= 1;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), [pack_head(&manifest), bytes].concat()).unwrap();
    open_pack(file.path()).unwrap().meshes().unwrap().into()
}

/// A stand-in for the renderer's geometry pool, which checks every change as it applies it.
struct Pool {
    stream: GeometryStream,
    mesh: Mesh,
    /// The range of words that each resident page takes.
    resident: BTreeMap<u32, std::ops::Range<u32>>,
}

impl Pool {
    fn new(budget: u64, damaged: Option<usize>) -> Self {
        let meshes = meshes(damaged);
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
        self.settle(|_| 1);
    }

    fn want_all_but(&mut self, unwanted: &[u32]) {
        self.settle(|page| u32::from(!unwanted.contains(&page)));
    }

    /// Sets each page's priority, waits for the reads, and returns the number of changes.
    fn settle(&mut self, priority_of: impl FnMut(u32) -> u32) -> usize {
        let priorities: Vec<u32> = (0..self.mesh.groups.len() as u32)
            .map(priority_of)
            .collect();
        self.stream.set_priorities(&priorities);
        self.stream.finish();
        self.apply()
    }
}

#[test]
fn only_roots_are_read_until_a_page_is_wanted_and_then_its_ancestors_too() {
    let mut pool = Pool::new(u64::MAX, None);
    assert!(pool.resident.keys().eq(&[0]));
    let last = pool.mesh.groups.len() as u32 - 1;
    pool.settle(|page| u32::from(page == last));
    assert!(pool.resident.contains_key(&last));
    assert!(pool.resident.len() < last as usize / 2);
    pool.want_all();
    assert_eq!(pool.resident.len(), last as usize + 1);
    assert_eq!(pool.stream.usage().bytes, pool.stream.pool_bytes());
}

#[test]
fn a_small_pool_stays_within_its_budget_and_closed_under_changing_wishes() {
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
            changes += pool.settle(|page| priorities[page as usize]);
            let comes_to_rest = (0..5).any(|_| pool.settle(|page| priorities[page as usize]) == 0);
            assert!(comes_to_rest, "the pool never comes to rest");
        }
    }
    assert!(changes > 200);
    assert!((150_000..=200_000).contains(&pool.stream.usage().peak_bytes));
    assert!(pool.resident.contains_key(&0));
}

#[test]
fn an_urgent_page_displaces_less_urgent_ones() {
    let mut pool = Pool::new(400_000, None);
    pool.want_all();
    let absent = (0..pool.mesh.groups.len() as u32)
        .rev()
        .find(|page| !pool.resident.contains_key(page))
        .unwrap();
    pool.settle(|page| 1 + u32::from(page == absent));
    assert!(pool.resident.contains_key(&absent));
}

#[test]
fn of_unwanted_pages_the_one_wanted_longest_ago_goes_first() {
    // This picks three pages without children, and a pool that holds all the others and two of
    // them.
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
fn a_damaged_page_is_reported_once_and_its_parents_stand_in() {
    let mut pool = Pool::new(u64::MAX, Some(12));
    pool.want_all();
    pool.want_all();
    assert_eq!(pool.stream.take_faults().len(), 1);
    assert!(!pool.resident.contains_key(&12));
    assert!(pool.resident.len() > 12);
}

#[test]
fn roots_that_are_damaged_or_too_large_are_errors() {
    assert!(matches!(
        GeometryStream::new(meshes(Some(0)), 1 << 20, u64::MAX),
        Err(StreamError::Root(_))
    ));
    assert!(matches!(
        GeometryStream::new(meshes(None), 1 << 20, 100),
        Err(StreamError::RootsTooLarge(_))
    ));
}
