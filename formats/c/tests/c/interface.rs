//! The C interface against a shape with known answers, and its header against its source.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::slice::from_raw_parts;

use cookhouse_c::*;
use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::expected::{assert_file, in_repository};
use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, images, shapes};

const INTRODUCTION: &str = "\
/*
 * Reads Cookhouse packs. Generated from the crate in formats/c.
 *
 * A function that returns a `const` pointer to a struct returns a result. A result owns everything
 * that it points to, never changes, outlives the library that it came from, and may be used by any
 * number of threads at once. Pass it to `cookhouse_free` when you are done with it.
 *
 * After a failure, `cookhouse_error` says why. Strings are UTF-8, and an empty array is null.
 */";

#[test]
fn the_header_is_what_the_source_gives() {
    let config = cbindgen::Config {
        header: Some(INTRODUCTION.into()),
        language: cbindgen::Language::C,
        cpp_compat: true,
        pragma_once: true,
        usize_is_size_t: true,
        enumeration: cbindgen::EnumConfig {
            rename_variants: cbindgen::RenameRule::QualifiedScreamingSnakeCase,
            ..Default::default()
        },
        ..Default::default()
    };
    let builder = cbindgen::Builder::new().with_config(config);
    let mut header = Vec::new();
    builder
        .with_src(in_repository("formats/c/src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    assert_file("formats/c/include/cookhouse.h", &header);
}

#[test]
fn a_ball_and_an_image_come_back_and_what_is_missing_is_named() {
    let folder = Folder::default();
    folder
        .write(
            "art/ball.glb",
            glb(&shapes::sphere(20), &[matte([1.0; 3])], &[]),
        )
        .write("art/a.png", images::png(16, 8, images::clouds));
    let options = BuildOptions::new(
        vec![folder.path("art")],
        folder.path("a.cooked"),
        folder.path("cache"),
    );
    assert!(build(&options, |_| {}).unwrap().failed.is_empty());
    let c_path = |name| CString::new(folder.path(name).to_str().unwrap()).unwrap();
    let path = c_path("a.cooked");
    let wrong = c_path("art/a.png");
    // SAFETY: the strings end in zeros, and each result is read before the next call of its kind.
    unsafe {
        let error = || {
            CStr::from_ptr(cookhouse_error())
                .to_str()
                .unwrap()
                .to_owned()
        };
        assert!(cookhouse_open(wrong.as_ptr()).is_none() && error().contains("a.png"));
        let mut pack = cookhouse_open(path.as_ptr());
        assert_eq!(
            [
                cookhouse_mesh_count(pack.as_deref()),
                cookhouse_texture_count(pack.as_deref())
            ],
            [1, 1]
        );
        let mut cut = MaybeUninit::uninit();
        let mut mip = MaybeUninit::uninit();
        for (metres, triangles) in [(-1.0, 4800..=4800), (0.05, 20..=2400)] {
            assert!(cookhouse_read_cut(
                pack.as_deref_mut(),
                0,
                metres,
                cut.as_mut_ptr()
            ));
            let cut = cut.assume_init_ref();
            let vertices = from_raw_parts(cut.vertices, cut.vertex_count);
            let clusters = from_raw_parts(cut.clusters, cut.cluster_count);
            let radius_squared = |index: &u32| {
                vertices[*index as usize]
                    .position
                    .iter()
                    .map(|coordinate| coordinate * coordinate)
                    .sum::<f32>()
            };
            assert!(
                from_raw_parts(cut.indices, cut.index_count)
                    .iter()
                    .all(|index| (radius_squared(index) - 1.0).abs() < 1e-3)
            );
            assert!(triangles.contains(&(cut.index_count / 3)));
            assert_eq!(
                clusters
                    .iter()
                    .map(|cluster| cluster.index_count)
                    .sum::<usize>(),
                cut.index_count
            );
        }
        assert!(cookhouse_read_mip(
            pack.as_deref_mut(),
            0,
            1,
            mip.as_mut_ptr()
        ));
        let CookhouseMip {
            width,
            height,
            levels,
            byte_count,
            ..
        } = *mip.assume_init_ref();
        assert_eq!(
            (width, height, levels, byte_count),
            (8, 4, 5, 8 * 4 * 4),
            "a tiny image is not compressed"
        );
        assert!(
            !cookhouse_read_mip(pack.as_deref_mut(), 0, 5, mip.as_mut_ptr())
                && error().contains("no mip 5")
        );
        assert!(
            !cookhouse_read_cut(pack.as_deref_mut(), 1, 0.0, cut.as_mut_ptr())
                && error().contains("no mesh 1")
        );
        cookhouse_close(pack);
    }
}
