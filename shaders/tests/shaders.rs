//! Every variant of every shader is valid, and translates for each graphics API, without a GPU.

use std::collections::BTreeSet;
use std::path::Path;

use cookhouse_shaders::{ALL, Composed, GBUFFER, TONE};
use naga::back::{hlsl, msl, spv};

fn translate(Composed { module, info }: &Composed) -> Result<(), Box<dyn std::error::Error>> {
    let words = spv::write_vec(module, info, &spv::Options::default(), None)?;
    assert_eq!(words[0], 0x0723_0203, "SPIR-V's magic number");

    let options = msl::Options {
        lang_version: (2, 4),
        ..Default::default()
    };
    let (metal, translated) = msl::write_string(module, info, &options, &Default::default())?;
    for name in translated.entry_point_names {
        assert!(metal.contains(&name?));
    }

    let mut direct = String::new();
    let translated = hlsl::Writer::new(&mut direct, &Default::default(), &Default::default())
        .write(module, info, None)?;
    for name in translated.entry_point_names {
        assert!(direct.contains(&name?));
    }
    Ok(())
}

#[test]
fn every_variant_validates_and_translates_to_spirv_msl_and_hlsl() {
    for shader in ALL {
        for switches in shader.variants() {
            let composed = shader
                .compose(&switches)
                .unwrap_or_else(|error| panic!("{switches:?}: {error}"));
            assert!(
                !composed.module.entry_points.is_empty(),
                "{} has no entry point",
                shader.path
            );
            translate(&composed)
                .unwrap_or_else(|error| panic!("{} {switches:?}: {error}", shader.path));
        }
    }
}

#[test]
fn the_catalogue_names_every_entry_file_and_every_switch() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("wgsl");
    let mut entry_files = BTreeSet::new();
    let mut switches = BTreeSet::new();
    for folder in root.read_dir().unwrap() {
        for file in folder.unwrap().path().read_dir().unwrap() {
            let path = file.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            switches.extend(
                text.lines()
                    .filter_map(|line| {
                        line.strip_prefix("#ifdef ")
                            .or(line.strip_prefix("#ifndef "))
                    })
                    .map(str::to_owned),
            );
            if !text.contains("#define_import_path") {
                entry_files.insert(path);
            }
        }
    }
    assert_eq!(
        entry_files,
        ALL.iter().map(|shader| root.join(shader.path)).collect()
    );
    assert_eq!(
        switches,
        ALL.iter()
            .flat_map(|shader| shader.switches)
            .map(|&switch| switch.to_owned())
            .collect()
    );
}

#[test]
fn a_variant_binds_only_what_it_uses() {
    let binds_a_map = |switches: &[&str]| {
        GBUFFER
            .compose(switches)
            .unwrap()
            .bindings(&["fragment"])
            .iter()
            .any(|binding| binding.name == "normal_map")
    };
    assert!(binds_a_map(&["TEXTURED"]) && !binds_a_map(&[]));
}

#[test]
fn an_unknown_switch_is_refused() {
    assert!(
        TONE.compose(&["TEXTURED"])
            .is_err_and(|error| error.to_string().contains("no switch TEXTURED"))
    );
}
