//! Pages and mips on demand: from several threads, and through the caller's callbacks.

use std::ffi::c_void;
use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use cookhouse_c::*;

use crate::support::*;

/// A pack in memory, which counts what is done to it.
#[derive(Default)]
struct CountingPack {
    bytes: Vec<u8>,
    bytes_read: AtomicUsize,
    releases: AtomicUsize,
    is_failing: AtomicBool,
}

impl CountingPack {
    fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }

    fn source(&self) -> CookhouseSource {
        CookhouseSource {
            context: std::ptr::from_ref(self).cast_mut().cast(),
            size: self.bytes.len() as u64,
            read: Some(read),
            release: Some(release),
        }
    }

    fn open(&self) -> Option<Box<CookhouseLibrary>> {
        // SAFETY: the tests keep the pack for longer than the library.
        unsafe { cookhouse_library_open_source(c"memory.pack".as_ptr(), Some(&self.source())) }
    }

    /// The bytes that were read since the last call.
    fn take_bytes_read(&self) -> usize {
        self.bytes_read.swap(0, Relaxed)
    }
}

unsafe extern "C" fn read(
    context: *mut c_void,
    offset: u64,
    buffer: *mut u8,
    count: usize,
) -> bool {
    let pack: &CountingPack = one(context.cast());
    pack.bytes_read.fetch_add(count, Relaxed);
    let range = &pack.bytes[offset as usize..][..count];
    // SAFETY: the library passes a buffer of `count` bytes.
    unsafe { buffer.copy_from_nonoverlapping(range.as_ptr(), count) };
    !pack.is_failing.load(Relaxed)
}

extern "C" fn release(context: *mut c_void) {
    let pack: &CountingPack = one(context.cast());
    pack.releases.fetch_add(1, Relaxed);
}

fn open_ball(library: &CookhouseLibrary) -> Owned<CookhouseMesh> {
    let model = load(library, c"ball.glb");
    let mesh = one(one(model.nodes).mesh).mesh;
    Owned::new(cookhouse_open_mesh(Some(library), mesh))
}

fn open_clouds(library: &CookhouseLibrary) -> Owned<CookhouseTexture> {
    Owned::new(cookhouse_open_texture(Some(library), id(c"clouds.png")))
}

/// Reads every page, and counts the triangles that are at full detail.
fn source_triangles(mesh: &CookhouseMesh) -> usize {
    let mut triangles = 0;
    for (index, group) in (0..).zip(array(mesh.groups, mesh.group_count)) {
        let page = Owned::new(cookhouse_read_mesh_page(Some(mesh), index));
        assert_eq!(page.index_count, 3 * group.triangle_count as usize);
        let clusters = array(page.clusters, page.cluster_count);
        for (cluster, &finer) in clusters
            .iter()
            .zip(array(page.finer_groups, clusters.len()))
        {
            if finer == COOKHOUSE_NO_INDEX {
                triangles += cluster.index_count / 3;
            } else {
                let finer = &array(mesh.groups, mesh.group_count)[finer as usize];
                assert!(array(finer.parents, finer.parent_count).contains(&index));
            }
        }
    }
    triangles
}

fn mips(texture: &CookhouseTexture) -> Vec<Vec<u8>> {
    let read_mip = |level| {
        let mip = Owned::new(cookhouse_read_texture_mip(Some(texture), level));
        array(mip.bytes, mip.byte_count).to_vec()
    };
    (0..texture.levels).map(read_mip).collect()
}

#[test]
fn several_threads_read_the_same_pages_and_mips_at_once() {
    const THREADS: u32 = 4;
    let folder = cooked_ball();
    let library = open(&folder, "art.pack");
    let mesh = open_ball(&library);
    let texture = open_clouds(&library);
    let expected_mips = mips(&texture);
    let barrier = Barrier::new(THREADS as usize);
    let read_everything = |thread: u32| {
        let missing_group = 1000 + thread;
        cookhouse_read_mesh_page(Some(&mesh), missing_group);
        barrier.wait();
        assert_eq!(source_triangles(&mesh), 19_200);
        assert_eq!(mips(&texture), expected_mips);
        let cut = Owned::new(cookhouse_read_mesh_cut(Some(&open_ball(&library)), -1.0));
        assert_eq!(cut.index_count, 3 * 19_200);
        // Each thread has its own last error.
        assert_error(&format!("no group {missing_group}"));
    };
    std::thread::scope(|scope| {
        for thread in 0..THREADS {
            scope.spawn(move || read_everything(thread));
        }
    });
}

#[test]
fn callbacks_read_only_what_is_asked_for_and_are_released_once() {
    let pack = CountingPack::new(cooked_ball().read("art.pack"));
    let library = pack.open().unwrap();
    let mesh = open_ball(&library);
    let texture = open_clouds(&library);
    assert!(pack.take_bytes_read() < pack.bytes.len() / 10);
    cookhouse_library_close(Some(library));

    let mip = Owned::new(cookhouse_read_texture_mip(Some(&texture), 1));
    // The mip is stored compressed.
    assert!((1..mip.byte_count).contains(&pack.take_bytes_read()));
    let root = Owned::new(cookhouse_read_mesh_page(Some(&mesh), 0));
    assert!(root.index_count > 0 && pack.take_bytes_read() < pack.bytes.len() / 10);

    pack.is_failing.store(true, Relaxed);
    assert_fails(
        cookhouse_read_mesh_page(Some(&mesh), 0),
        "memory.pack: the read callback has failed",
    );
    drop(mesh);
    assert_eq!(pack.releases.load(Relaxed), 0, "the texture can still read");
    drop(texture);
    assert_eq!(pack.releases.load(Relaxed), 1);
}

#[test]
fn a_source_is_released_when_it_is_unmounted_or_refused() {
    let folder = cooked_flag(&[]);
    let mut library = open(&folder, "art.pack");
    let pack = CountingPack::new(folder.read("art.pack"));
    let name = c"memory.pack".as_ptr();
    // SAFETY: the name is a string, and the pack is released before it is dropped.
    unsafe {
        assert!(cookhouse_mount_source(
            Some(&mut library),
            name,
            Some(&pack.source())
        ));
        pack.take_bytes_read();
        load(&library, c"flag.glb");
        assert!(pack.take_bytes_read() > 0);
        assert!(cookhouse_unmount(Some(&mut library), name));
        assert_eq!(pack.releases.load(Relaxed), 1);
        assert!(!cookhouse_mount_source(None, name, Some(&pack.source())));
        assert_eq!(pack.releases.load(Relaxed), 2);
    }
    let picture = CountingPack::new(folder.read("art/cloth.png"));
    assert!(picture.open().is_none());
    assert_error("memory.pack: not a Cookhouse");
    assert_eq!(picture.releases.load(Relaxed), 1);
}
