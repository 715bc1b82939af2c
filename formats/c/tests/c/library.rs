//! Mounting, finding assets, and arguments that are wrong.

use std::ffi::CStr;
use std::ptr::null;

use cookhouse_c::*;
use cookhouse_fixtures::Folder;
use cookhouse_formats::pack::{AssetId, AssetKind, AssetRecord, Base, PackContents, RawFile};

use crate::support::*;

/// Each of `files` is a raw file's name and its text.
fn raw_files(files: &[(&str, &str)]) -> PackContents {
    let mut contents = PackContents::default();
    for (name, text) in files {
        let record = AssetRecord {
            kind: AssetKind::Raw,
            label: String::new(),
            uses: Vec::new(),
            artefact: contents.embed(RawFile::write(text.as_bytes())),
        };
        contents.assets.insert(name.to_string(), record);
    }
    contents
}

/// `base.pack` has `a.txt`, `b.txt` and the alias `old.txt`. `mod.pack` builds on it, and replaces
/// `b.txt`. `other.pack` has only `c.txt`.
fn packs() -> Folder {
    let mut base = raw_files(&[("a.txt", "apple"), ("b.txt", "bean")]);
    let alias = AssetRecord::alias(AssetId::of("a.txt"));
    base.assets.insert("old.txt".into(), alias);
    let mut replacement = raw_files(&[("b.txt", "banana")]);
    replacement.bases.push(Base {
        file_name: "base.pack".into(),
        assets: vec!["a.txt".into()],
    });
    let other = raw_files(&[("c.txt", "")]);

    let folder = Folder::default();
    for (name, contents) in [
        ("base.pack", base),
        ("mod.pack", replacement),
        ("other.pack", other),
    ] {
        let mut bytes = Vec::new();
        let mut read = |_: &_| unreachable!("every artefact is embedded");
        contents.write(None, &mut read, &mut bytes).unwrap();
        folder.write(name, bytes);
    }
    folder
}

#[track_caller]
fn read_text(library: &CookhouseLibrary, name: &CStr) -> String {
    let file = Owned::new(cookhouse_read_file(Some(library), id(name)));
    let text = text(file.bytes.cast());
    assert_eq!(text.len(), file.byte_count);
    text
}

#[test]
fn a_mounted_pack_replaces_assets_until_it_is_unmounted() {
    let folder = packs();
    let base = c_path(&folder, "base.pack");
    let replacement = c_path(&folder, "mod.pack");
    let mut library = open(&folder, "base.pack");
    // SAFETY: the paths are strings.
    unsafe {
        assert!(cookhouse_mount(Some(&mut library), replacement.as_ptr()));
        assert_eq!(read_text(&library, c"b.txt"), "banana");
        let copy = cookhouse_library_copy(Some(&library)).unwrap();
        assert!(cookhouse_unmount(Some(&mut library), replacement.as_ptr()));
        assert_eq!(read_text(&library, c"b.txt"), "bean");
        assert_eq!(read_text(&copy, c"b.txt"), "banana");

        assert!(!cookhouse_unmount(Some(&mut library), replacement.as_ptr()));
        assert_error("mod.pack: no pack is mounted");
        assert!(!cookhouse_unmount(Some(&mut library), base.as_ptr()));
        assert_error("so it stays");

        let mut other = open(&folder, "other.pack");
        assert!(!cookhouse_mount(Some(&mut other), replacement.as_ptr()));
        assert_error("needs its base `base.pack`");
        // Opening finds the base beside the pack that needs it.
        let mounts = [replacement.as_ptr()];
        let all =
            cookhouse_library_open(c_path(&folder, "other.pack").as_ptr(), mounts.as_ptr(), 1);
        let texts =
            [c"a.txt", c"b.txt", c"c.txt"].map(|name| read_text(all.as_ref().unwrap(), name));
        assert_eq!(texts, ["apple", "banana", ""]);
    }
}

#[test]
fn assets_are_listed_and_found_by_name_id_and_former_name() {
    let folder = packs();
    let library = open(&folder, "mod.pack");
    let list = Owned::new(cookhouse_list_assets(Some(&library)));
    assert_eq!(cookhouse_asset_count(Some(&library)), 3);
    let assets = array(list.assets, list.asset_count);
    let describe = |asset: &CookhouseAsset| format!("{} {}", text(asset.kind), text(asset.name));
    let descriptions: Vec<String> = assets.iter().map(describe).collect();
    assert_eq!(descriptions, ["raw a.txt", "raw b.txt", "alias old.txt"]);
    assert_eq!(array(assets[2].uses, assets[2].use_count), [id(c"a.txt")]);
    assert_eq!(assets[1].bytes, RawFile::write(b"banana").len() as u64);

    // SAFETY: the name is a string.
    let find = |name: &CStr| unsafe { cookhouse_find_asset(Some(&library), name.as_ptr()) };
    assert_eq!(Owned::new(find(c"old.txt")).id, AssetId::of("a.txt").0);
    assert_fails(find(c"z.txt"), "mod.pack: no asset is named `z.txt`");
    let by_id = Owned::new(cookhouse_get_asset(Some(&library), id(c"b.txt")));
    assert_eq!(describe(&by_id), "raw b.txt");
}

#[test]
fn null_and_wrong_arguments_give_errors() {
    let folder = packs();
    let library = open(&folder, "base.pack");
    let library = Some(&*library);
    assert_fails(cookhouse_list_assets(None), "the library is null");
    assert_fails(cookhouse_read_mesh_page(None, 0), "the mesh is null");
    assert_fails(cookhouse_read_texture_mip(None, 0), "the texture is null");
    assert_fails(
        cookhouse_sample_pose(None, 0, None, 0.0),
        "the scene is null",
    );
    assert_fails(cookhouse_get_asset(library, 255), "the id 00000000000000ff");
    assert_fails(
        cookhouse_open_mesh(library, id(c"a.txt")),
        "`a.txt` has the kind `raw`, and not `mesh`",
    );
    // SAFETY: each pointer is null or a string.
    unsafe {
        assert_fails(cookhouse_load_scene(library, null()), "the name is null");
        assert_fails(cookhouse_load_scene(library, c"\xff".as_ptr()), "not UTF-8");
        assert_fails(
            cookhouse_load_scene(library, c"a.txt".as_ptr()),
            "not a scene",
        );
        assert!(cookhouse_library_open(c"a.pack".as_ptr(), null(), 1).is_none());
        assert_error("the list of mounts is null");
        cookhouse_free(null());
    }
}
