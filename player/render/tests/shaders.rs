//! Checks without a GPU that the shaders' variants are valid, and translate for each graphics API.
//! They are the catalogue's shaders and those in the effects' folders.

mod sources;

use std::collections::BTreeSet;
use std::thread;

// Linking the renderer registers its effects' shaders.
use cookhouse_render as _;
use cookhouse_shaders::{BindingNames, Composed, Shader, Switch, SwitchSet, gbuffer, shared, tone};
use naga::back::{hlsl, msl, spv};

use sources::{files_in, read};

fn translate(Composed { module, info }: &Composed) -> Result<(), Box<dyn std::error::Error>> {
    let words = spv::write_vec(module, info, &spv::Options::default(), None)?;
    assert_eq!(words[0], 0x0723_0203, "SPIR-V's magic number");

    let options = msl::Options {
        lang_version: (2, 4),
        ..Default::default()
    };
    let (msl_source, translated) = msl::write_string(module, info, &options, &Default::default())?;
    for name in translated.entry_point_names {
        assert!(msl_source.contains(&name?));
    }

    let mut hlsl_source = String::new();
    let translated = hlsl::Writer::new(&mut hlsl_source, &Default::default(), &Default::default())
        .write(module, info, None)?;
    for name in translated.entry_point_names {
        assert!(hlsl_source.contains(&name?));
    }
    Ok(())
}

/// Returns a number whose bits look random, by the output function of SplitMix64.
fn scramble(index: u64) -> u64 {
    let mut bits = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Some switches, each on or off. Bit n stands for a shader's switch n.
#[derive(Clone, Copy)]
struct Combination {
    switches: u64,
    enabled: u64,
}

impl Combination {
    fn occurs_in(self, variant: u64) -> bool {
        variant & self.switches == self.enabled
    }
}

/// Returns the eight on-and-off combinations of every three of `count` switches.
fn all_triples(count: usize) -> Vec<Combination> {
    let mut triples = Vec::new();
    for first in 0..count {
        for second in 0..first {
            for third in 0..second {
                let switches = 1 << first | 1 << second | 1 << third;
                for states in 0..8 {
                    let enabled = (states & 1) << first
                        | (states >> 1 & 1) << second
                        | (states >> 2) << third;
                    triples.push(Combination { switches, enabled });
                }
            }
        }
    }
    triples
}

/// Builds a covering array greedily: a few variants that between them hold every combination of
/// any three of `count` switches.
///
/// Covering pairs alone would be weak, because one switch can remove the code in which two others
/// meet, as `DEPTH_ONLY` does in the G-buffer. With triples, each pair also occurs with it off.
fn covering_array(count: usize) -> Vec<u64> {
    const CANDIDATES: u64 = 32;
    let mut missing = all_triples(count);
    let mut variants = Vec::new();
    while let Some(&wanted) = missing.first() {
        // Every candidate holds one missing combination, so the loop always advances.
        let first_seed = variants.len() as u64 * CANDIDATES;
        let best = (first_seed..first_seed + CANDIDATES)
            .map(|seed| scramble(seed) & !wanted.switches | wanted.enabled)
            .max_by_key(|&variant| missing.iter().filter(|c| c.occurs_in(variant)).count())
            .unwrap();
        missing.retain(|combination| !combination.occurs_in(best));
        variants.push(best);
    }
    variants
}

/// Returns the extreme variants: no switch, every switch, each switch alone, and every switch but
/// one. With up to three switches, those are all the variants that there are.
fn extreme_variants(shader: &Shader) -> BTreeSet<SwitchSet> {
    let mut variants = BTreeSet::from([SwitchSet::EMPTY, shader.switches]);
    for (alone, _) in shader.named_switches() {
        variants.insert(alone);
        variants.insert(shader.switches - alone);
    }
    variants
}

/// Returns the variants to validate. Every subset of a shader's switches must be valid, so none is
/// ruled out, and whatever the renderer asks for is among the combinations that these cover.
fn variants_to_validate(shader: &Shader) -> BTreeSet<SwitchSet> {
    let mut variants = extreme_variants(shader);
    let switches = shader.named_switches();
    for bits in covering_array(switches.len()) {
        let mut enabled = SwitchSet::EMPTY;
        for (index, (switch, _)) in switches.iter().enumerate() {
            if bits >> index & 1 == 1 {
                enabled |= *switch;
            }
        }
        variants.insert(enabled);
    }
    variants
}

fn validate_and_translate(shader: &Shader, switches: SwitchSet) {
    let composed = shader
        .compose(switches)
        .unwrap_or_else(|error| panic!("{switches:?}: {error}"));
    assert!(
        !composed.module.entry_points.is_empty(),
        "{} has no entry point",
        shader.path
    );
    translate(&composed).unwrap_or_else(|error| panic!("{} {switches:?}: {error}", shader.path));
}

#[test]
fn every_variant_validates_and_translates_to_spirv_msl_and_hlsl() {
    let mut jobs = Vec::new();
    for shader in Shader::all() {
        for switches in variants_to_validate(shader) {
            jobs.push((shader, switches));
        }
    }
    println!("validating {} variants", jobs.len());

    let threads = thread::available_parallelism().map_or(1, usize::from);
    let jobs = &jobs;
    thread::scope(|scope| {
        for first in 0..threads {
            scope.spawn(move || {
                for (shader, switches) in jobs.iter().skip(first).step_by(threads) {
                    validate_and_translate(shader, *switches);
                }
            });
        }
    });
}

#[test]
fn validated_variants_cover_every_combination_of_three_switches() {
    for shader in Shader::all() {
        let variants = variants_to_validate(shader);
        let named = shader.named_switches();
        let switches: Vec<_> = named.iter().map(|&(switch, _)| switch).collect();
        for (index, first) in switches.iter().enumerate() {
            for second in &switches[..index] {
                // Where the third is one of the pair, this checks the pair alone.
                for third in &switches {
                    let triple = BTreeSet::from([first, second, third]);
                    let mut states = BTreeSet::new();
                    for variant in &variants {
                        states.insert([first, second, third].map(|&one| variant.contains_all(one)));
                    }
                    assert_eq!(
                        states.len(),
                        1 << triple.len(),
                        "{} {triple:?}",
                        shader.path
                    );
                }
            }
        }
    }
}

fn declared_switches(shader: &Shader) -> BTreeSet<String> {
    let named = shader.named_switches();
    named.into_iter().map(|(_, name)| name).collect()
}

#[test]
fn every_shader_file_and_every_switch_is_declared() {
    let shaders = Shader::all();
    let mut tested_switches = BTreeSet::new();
    for file in [files_in("shaders/wgsl"), files_in("player/render/src")].concat() {
        if !file.ends_with(".wgsl") {
            continue;
        }
        let text = read(&file);
        tested_switches.extend(switches_in(&text));
        let is_importable = text.contains("#define_import_path");
        let is_declared = shaders.iter().any(|shader| shader.source == text);
        assert!(is_importable || is_declared, "no shader declares {file}");
    }
    let declared = shaders.into_iter().flat_map(declared_switches).collect();
    assert_eq!(tested_switches, declared);
}

#[test]
fn a_variant_binds_only_what_it_uses() {
    let binds_a_map = |switches: &[Switch]| {
        gbuffer::SHADER
            .compose(SwitchSet::of(switches))
            .unwrap()
            .bindings(&["fragment"])
            .iter()
            .any(|binding| binding.name == "normal_map")
    };
    assert!(binds_a_map(&[Switch::Textured]) && !binds_a_map(&[]));
}

#[test]
fn an_unknown_switch_is_refused() {
    assert!(
        tone::SHADER
            .compose(SwitchSet::of(&[Switch::Textured]))
            .is_err_and(|error| error.to_string().contains("no switch TEXTURED"))
    );
}

/// Returns the names that some WGSL tests with `#ifdef` or `#ifndef`.
fn switches_in(source: &str) -> BTreeSet<String> {
    let mut switches = BTreeSet::new();
    for line in source.lines() {
        if let Some(("#ifdef" | "#ifndef", switch)) = line.split_once(' ') {
            switches.insert(switch.to_owned());
        }
    }
    switches
}

/// Returns the kind and the name of each binding that some WGSL declares, under any switches.
fn bindings_in(source: &str) -> BTreeSet<(&'static str, String)> {
    let mut bindings = BTreeSet::new();
    for after_attribute in source.split("@binding(").skip(1) {
        let (variable, type_name) = after_attribute.split_once(": ").unwrap();
        let name = variable.split_whitespace().last().unwrap();
        let kind = if variable.contains("var<") {
            "buffer"
        } else if type_name.starts_with("sampler") {
            "sampler"
        } else {
            "texture"
        };
        bindings.insert((kind, name.to_owned()));
    }
    bindings
}

fn kernels_in(source: &str) -> BTreeSet<String> {
    let mut kernels = BTreeSet::new();
    for after_attribute in source.split("@compute").skip(1) {
        let (_, signature) = after_attribute.split_once("fn ").unwrap();
        let (name, _) = signature.split_once('(').unwrap();
        kernels.insert(name.to_owned());
    }
    kernels
}

fn declared_bindings(names: BindingNames) -> BTreeSet<(&'static str, String)> {
    let mut bindings = BTreeSet::new();
    for (kind, names) in [
        ("buffer", names.buffers),
        ("texture", names.textures),
        ("sampler", names.samplers),
    ] {
        for name in names {
            bindings.insert((kind, name.wgsl_name()));
        }
    }
    bindings
}

#[test]
fn the_declared_interfaces_equal_those_in_the_wgsl() {
    let mut shared_switches = BTreeSet::new();
    // No shared module declares `parameters`, but every full-screen pass offers it.
    let mut imported_bindings = BTreeSet::from([("buffer", "parameters".to_owned())]);
    for shader in Shader::all() {
        let path = shader.path;
        let mut source = shader.source.to_owned();
        for (_, module) in shader.local_modules {
            source += module;
        }
        assert_eq!(
            declared_bindings(shader.bindings),
            bindings_in(&source),
            "{path}"
        );
        assert_eq!(
            BTreeSet::from_iter(shader.kernel_names()),
            kernels_in(&source),
            "{path}"
        );

        // A shader declares every switch that its file tests. It may leave switches of its imports
        // permanently off, as the fog does with soft shadows.
        let declared = declared_switches(shader);
        let mut tested = switches_in(&source);
        let undeclared = &tested - &declared;
        assert!(
            undeclared.is_empty(),
            "{path} does not declare {undeclared:?}"
        );
        for module in shader.imported_sources() {
            tested.extend(switches_in(module));
            imported_bindings.extend(bindings_in(module));
        }
        let untested = &declared - &tested;
        assert!(untested.is_empty(), "{path} never tests {untested:?}");
        shared_switches.extend(shader.switches.iter());
    }
    assert_eq!(declared_bindings(shared::BINDINGS), imported_bindings);
    assert_eq!(Vec::from_iter(shared_switches), Switch::ALL);
}
