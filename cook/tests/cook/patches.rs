//! `cook patch` and `cook apply`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use cookhouse_fixtures::expected::in_repository;
use cookhouse_fixtures::{Folder, images};
use cookhouse_formats::ContentHash;
use cookhouse_formats::pack::{AssetKind, AssetRecord, Base, PackContents, RawFile};

use crate::support::{art, cook, cook_json, flip_a_bit, picture};

/// The size of a patch's header.
const HEADER_BYTES: usize = 88;

/// Incompressible bytes that differ with `seed`.
fn noise(seed: &str, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    let mut hasher = blake3::Hasher::new();
    hasher.update(seed.as_bytes());
    hasher.finalize_xof().fill(&mut bytes);
    bytes
}

fn insert_file(contents: &mut PackContents, name: &str, bytes: &[u8]) {
    let record = AssetRecord {
        kind: AssetKind::Raw,
        label: String::new(),
        uses: Vec::new(),
        artefact: contents.embed(RawFile::write(bytes)),
    };
    contents.assets.insert(name.into(), record);
}

/// Raw files from `data/0` up, each of which is the noise of its name.
fn noise_files(count: usize, size: usize) -> PackContents {
    let mut contents = PackContents::default();
    for index in 0..count {
        let name = format!("data/{index}");
        insert_file(&mut contents, &name, &noise(&name, size));
    }
    contents
}

fn write_pack(folder: &Folder, name: &str, contents: &PackContents) {
    let mut out = BufWriter::new(File::create(folder.path(name)).unwrap());
    contents
        .write(None, &mut |_| panic!("all is embedded"), &mut out)
        .unwrap();
    out.flush().unwrap();
}

/// Makes `a.patch`, checks that it turns `old` into `new`, and returns its size.
#[track_caller]
fn round_trip(folder: &Folder, old: &str, new: &str) -> usize {
    let report = cook_json(folder, &format!("patch {old} {new} -o a.patch"));
    cook(folder, &format!("apply {old} a.patch -o patched.pack")).success();
    assert!(folder.read("patched.pack") == folder.read(new));
    let size = folder.read("a.patch").len();
    assert_eq!(report["patch_bytes"], size);
    size
}

/// `old.pack`, `new.pack` with one file replaced, and `a.patch` between them.
fn small_update() -> Folder {
    let folder = Folder::default();
    let mut contents = noise_files(4, 1000);
    write_pack(&folder, "old.pack", &contents);
    insert_file(&mut contents, "data/2", &noise("edited", 1000));
    write_pack(&folder, "new.pack", &contents);
    cook(&folder, "patch old.pack new.pack -o a.patch").success();
    folder
}

/// Checks that patching `old.pack` in place fails with `words`, and changes nothing in the folder.
#[track_caller]
fn assert_refused(folder: &Folder, patch: &[u8], words: &[&str]) {
    folder.write("bad.patch", patch);
    let file_count = || fs::read_dir(folder.path("")).unwrap().count();
    let files_before = file_count();
    let old = folder.read("old.pack");
    cook(folder, "apply old.pack bad.patch -o old.pack").assert_exit(1, words);
    assert!(folder.read("old.pack") == old);
    assert_eq!(file_count(), files_before);
}

#[test]
fn a_patch_carries_only_the_edited_part_of_a_texture() {
    let folder = Folder::default();
    let texels = noise("texels", 256 * 256 * 4);
    let image = |edited_side: u32| {
        images::png(256, 256, |x, y| {
            if x < edited_side && y < edited_side {
                return [255, 0, 0, 255];
            }
            let texel = &texels[(y * 256 + x) as usize * 4..];
            [texel[0], texel[1], texel[2], 255]
        })
    };
    folder.write("wall.png", image(0));
    cook(&folder, "build wall.png -o old.pack").success();
    folder.write("wall.png", image(16));
    cook(&folder, "build wall.png -o new.pack").success();
    let size = round_trip(&folder, "old.pack", "new.pack");
    assert!(size * 20 < folder.read("new.pack").len(), "{size}");
}

/// The pack is large enough to be padded, so copies must merge across its gaps.
#[test]
fn an_edit_among_thousands_of_assets_costs_little_more_than_its_new_bytes() {
    const FILE_BYTES: usize = 4000;
    const OVERHEAD_BYTES: usize = 1500;
    let folder = Folder::default();
    let original = noise_files(5000, FILE_BYTES);
    write_pack(&folder, "old.pack", &original);
    let patch_size = |contents: &PackContents| {
        write_pack(&folder, "new.pack", contents);
        round_trip(&folder, "old.pack", "new.pack")
    };

    let mut added = original.clone();
    insert_file(&mut added, "data/25 b", &noise("added", FILE_BYTES));
    let size = patch_size(&added);
    assert!(size < FILE_BYTES + OVERHEAD_BYTES, "{size}");

    // One asset is renamed, and another is edited.
    let mut edited = original;
    let renamed = edited.assets.remove("data/10").unwrap();
    edited.assets.insert("moved/10".into(), renamed);
    let longer = [b"edit".to_vec(), noise("data/3000", FILE_BYTES)].concat();
    insert_file(&mut edited, "data/3000", &longer);
    let size = patch_size(&edited);
    assert!(size < 2 * OVERHEAD_BYTES, "{size}");
}

#[test]
fn a_renamed_and_edited_asset_is_found_among_added_and_removed_ones() {
    let folder = Folder::default();
    let mut bytes = noise("kept", 20_000);
    let mut many = noise_files(10, 100);
    insert_file(&mut many, "first name", &bytes);
    write_pack(&folder, "many.pack", &many);
    bytes.push(1);
    let mut one = PackContents::default();
    insert_file(&mut one, "second name", &bytes);
    write_pack(&folder, "one.pack", &one);

    assert!(round_trip(&folder, "many.pack", "one.pack") < 1000);
    assert!(round_trip(&folder, "one.pack", "many.pack") < 5000);
    let report = cook_json(&folder, "patch one.pack many.pack -o a.patch");
    assert_eq!(report["changed"], 1);
    assert_eq!(report["added"], 10);
}

#[test]
fn an_artefact_that_is_larger_than_one_delta_is_patched_in_pieces() {
    let folder = Folder::default();
    // One delta writes at most 32 MiB, so this takes two.
    let mut bytes = noise("film", 36 << 20);
    for name in ["old.pack", "new.pack"] {
        let mut contents = PackContents::default();
        insert_file(&mut contents, "film", &bytes);
        write_pack(&folder, name, &contents);
        // This moves every later byte, across the boundary between the pieces.
        bytes.splice(1000..1000, noise("inserted", 1000));
    }
    let size = round_trip(&folder, "old.pack", "new.pack");
    assert!(size < 10_000, "{size}");
}

#[test]
fn packs_of_version_1_are_patched_to_and_from() {
    let folder = Folder::default();
    for (version, name) in [(1, "first.pack"), (2, "second.pack")] {
        let sample = in_repository(&format!("fixtures/versions/{version}/sample.pack"));
        folder.write(name, fs::read(sample).unwrap());
    }
    let size = round_trip(&folder, "first.pack", "second.pack");
    assert!(size * 4 < folder.read("first.pack").len(), "{size}");
    // The second pack is compressed, but its textures are still made from those of the first.
    assert!(size * 2 < folder.read("second.pack").len(), "{size}");
    write_pack(&folder, "current.pack", &noise_files(3, 100));
    round_trip(&folder, "first.pack", "current.pack");
    round_trip(&folder, "current.pack", "first.pack");
}

#[test]
fn patching_needs_neither_the_cache_nor_the_bases() {
    let folder = art();
    cook(&folder, "build art/color.png -o old.cooked").success();
    folder.write("art/color.png", picture(2));
    cook(&folder, "build art/color.png -o new.cooked").success();
    fs::remove_dir_all(folder.path(".cookhouse")).unwrap();
    round_trip(&folder, "old.cooked", "new.cooked");
    cook(&folder, "patch old.cooked new.cooked -o a.patch").assert_exit(0, &["in the cache"]);

    let mut level = noise_files(3, 100);
    level.in_bases.insert(level.assets["data/1"].artefact.hash);
    level.bases.push(Base {
        file_name: "absent.pack".into(),
        assets: vec!["data/shared".into()],
    });
    write_pack(&folder, "level.pack", &level);
    write_pack(&folder, "whole.pack", &noise_files(3, 100));
    round_trip(&folder, "whole.pack", "level.pack");
    round_trip(&folder, "level.pack", "whole.pack");
}

#[test]
fn a_pack_is_patched_in_place_and_only_once() {
    let folder = small_update();
    // A hard link keeps the old file, which shows that its bytes are never written to.
    fs::hard_link(folder.path("old.pack"), folder.path("link.pack")).unwrap();
    let old = folder.read("old.pack");
    for already_applied in [false, true] {
        let report = cook_json(&folder, "apply old.pack a.patch -o ./old.pack");
        assert_eq!(report["already_applied"], already_applied);
        assert!(folder.read("old.pack") == folder.read("new.pack"));
    }
    assert!(folder.read("link.pack") == old);
    cook(&folder, "apply new.pack a.patch -o out.pack")
        .assert_exit(1, &["new.pack", "already applied"]);
    assert!(!folder.path("out.pack").exists());
}

#[test]
fn a_patch_is_refused_for_any_other_pack() {
    let folder = small_update();
    flip_a_bit(&folder.path("old.pack"));
    let patch = folder.read("a.patch");
    assert_refused(&folder, &patch, &["old.pack", "is for another pack"]);
}

#[test]
fn a_patch_repairs_a_damaged_pack_but_does_not_spread_one() {
    let folder = small_update();
    folder.write("damaged.pack", folder.read("old.pack"));
    flip_a_bit(&folder.path("damaged.pack"));
    round_trip(&folder, "damaged.pack", "old.pack");
    cook(&folder, "patch old.pack damaged.pack -o b.patch")
        .assert_exit(1, &["damaged.pack", "`data/1` does not match its hash"]);
    assert!(!folder.path("b.patch").exists());
}

#[test]
fn a_damaged_patch_is_refused_by_name() {
    let folder = small_update();
    let patch = folder.read("a.patch");
    for length in [0, 3, HEADER_BYTES, patch.len() / 2, patch.len() - 1] {
        assert_refused(&folder, &patch[..length], &["bad.patch", "cut off"]);
    }
    // The offsets are in the magic, the version, the old pack's hash and the instructions. Flipping
    // the bit of value 16 turns version 1 into 17.
    for (offset, cause) in [
        (0, "not a Cookhouse patch"),
        (4, "version 17 is unknown"),
        (20, "altered"),
        (patch.len() / 2, "altered"),
    ] {
        let mut altered = patch.clone();
        altered[offset] ^= 16;
        assert_refused(&folder, &altered, &["bad.patch", cause]);
    }
    let pack = folder.read("new.pack");
    assert_refused(&folder, &pack, &["bad.patch", "not a Cookhouse patch"]);
}

/// These patches are written from the format's specification, and have valid hashes.
#[test]
fn instructions_are_checked_against_their_limits() {
    let folder = small_update();
    let header = &folder.read("a.patch")[..HEADER_BYTES];
    let patch_of = |instructions: &[u8]| {
        let mut patch = header.to_vec();
        patch.extend(zstd::encode_all(instructions, 1).unwrap());
        patch.extend(ContentHash::of(&patch).0);
        patch
    };
    // Code 0 copies (offset, size), code 1 inserts (size), and code 2 is a delta (size, reference
    // offset, reference size, frame size). See `docs/reference/formats/patches.md`.
    let instruction = |code: u8, fields: &[u64], data: &[u8]| {
        [&[code], bytemuck::cast_slice(fields), data].concat()
    };
    let new = folder.read("new.pack");
    let size = new.len() as u64;
    let whole = instruction(1, &[size], &new);
    let long_frame = zstd::encode_all(&[0; 1 << 16][..], 1).unwrap();
    let long_delta = instruction(2, &[10, 0, 1, long_frame.len() as u64], &long_frame);
    for (instructions, cause) in [
        (Vec::new(), "end early"),
        (vec![9], "unknown kind"),
        (instruction(0, &[0, 0], &[]), "empty or too large"),
        (instruction(0, &[u64::MAX, 2], &[]), "reads past the end"),
        (instruction(1, &[1 << 60], &[]), "empty or too large"),
        (instruction(2, &[1 << 60], &[]), "empty or too large"),
        (long_delta, "too small"),
        (instruction(0, &[0, size - 1], &[]).repeat(2), "writes past"),
        (whole.repeat(2), "instructions follow"),
        (instruction(0, &[0, size], &[]), "did not give the pack"),
    ] {
        assert_refused(&folder, &patch_of(&instructions), &["bad.patch", cause]);
    }
    folder.write("good.patch", patch_of(&whole));
    cook(&folder, "apply old.pack good.patch -o out.pack").success();
    assert!(folder.read("out.pack") == new);
}

#[test]
fn outputs_never_replace_the_files_that_are_read() {
    let folder = small_update();
    let old = folder.path("old.pack");
    let new = folder.path("new.pack");
    let patch = folder.path("a.patch");
    for error in [
        cookhouse_cook::create_patch(&old, &new, &old).unwrap_err(),
        cookhouse_cook::create_patch(&old, &new, &new).unwrap_err(),
        cookhouse_cook::apply_patch(&old, &patch, &patch).unwrap_err(),
    ] {
        assert!(error.to_string().contains("which this command reads"));
    }
}
