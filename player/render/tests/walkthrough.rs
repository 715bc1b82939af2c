//! Keeps the two walk-throughs in `docs/architecture.md` true.

mod sources;

use std::collections::BTreeSet;

use sources::{files_in, read};

const EFFECTS: &str = "player/render/src/effects";

/// Returns the section with this title, up to the next heading of its rank.
fn walk_through(title: &str) -> String {
    let page = read("docs/architecture.md");
    let (_, rest) = page
        .split_once(&format!("## {title}\n"))
        .expect("the page has the walk-through");
    rest.split("\n## ").next().unwrap().to_owned()
}

/// Returns the paths that some prose quotes in backticks.
fn quoted_paths(prose: &str) -> Vec<&str> {
    let quotations = prose.split('`').skip(1).step_by(2);
    quotations.filter(|text| text.contains('/')).collect()
}

/// Checks a block of code against its file. Only `// ...` may stand for lines that it leaves out
/// between two others.
fn assert_quotes(block: &str, file: &str) {
    let without_indents = |text: &str| {
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        lines.join("\n")
    };
    let source = without_indents(&read(file));
    let (_language, code) = block.split_once('\n').unwrap();
    let mut rest = source.as_str();
    for excerpt in without_indents(code).split("// ...").map(str::trim) {
        let Some((_, after)) = rest.split_once(excerpt) else {
            panic!("{file} lacks:\n{excerpt}");
        };
        rest = after;
    }
}

/// Each block of code comes from the last file that the prose before it names.
#[test]
fn every_file_and_line_that_the_walk_throughs_quote_exists() {
    for title in ["Adding an importer", "Adding an effect"] {
        let text = walk_through(title);
        let prose_and_code: Vec<&str> = text.split("```").collect();
        assert!(prose_and_code.len() > 1, "{title} quotes no code");
        for pair in prose_and_code.chunks(2) {
            let paths = quoted_paths(pair[0]);
            for path in &paths {
                // Both functions panic if the path does not exist.
                if path.contains('.') {
                    read(path);
                } else {
                    files_in(path);
                }
            }
            if let Some(block) = pair.get(1) {
                assert_quotes(block, paths.last().expect("a file precedes each block"));
            }
        }
    }
}

/// Returns a line of Rust or WGSL without its comment and its string literals.
fn code_of(line: &str) -> String {
    let before_comment = line.split("//").next().unwrap();
    before_comment.split('"').step_by(2).collect()
}

/// Returns the lines of code that satisfy `is_mention`, below `roots` but outside `folder`.
fn mentions(roots: &[&str], folder: &str, is_mention: impl Fn(&str) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    for file in roots.iter().flat_map(|root| files_in(root)) {
        let is_code = file.ends_with(".rs") || file.ends_with(".wgsl");
        if !is_code || file.starts_with(&format!("{folder}/")) {
            continue;
        }
        for line in read(&file).lines() {
            if is_mention(&code_of(line)) {
                found.push(format!("{file}: {}", line.trim()));
            }
        }
    }
    found
}

/// Whether `code` has `name` in any letter case, with or without its underscores.
fn has_name(code: &str, name: &str) -> bool {
    let normalize = |text: &str| text.to_lowercase().replace('_', "");
    normalize(code).contains(&normalize(name))
}

#[test]
fn the_example_importer_is_one_folder_and_one_line() {
    // The letters are too common to search for, so these are the ways in which code could use it.
    let uses = ["mod off;", "off::", "OffImporter"];
    let found = mentions(&["importers", "cook/src"], "importers/src/off", |code| {
        uses.iter().any(|text| code.contains(text))
    });
    assert_eq!(found, ["importers/src/lib.rs: mod off;"]);
}

#[test]
fn each_effect_is_one_folder_and_one_line() {
    let mut effects = BTreeSet::new();
    for file in files_in(EFFECTS) {
        if let Some((folder, _)) = file[EFFECTS.len() + 1..].split_once('/') {
            effects.insert(folder.to_owned());
        }
    }
    assert!(effects.contains("flare"), "the walk-through's is missing");
    for name in effects {
        let folder = format!("{EFFECTS}/{name}");
        let code = read(&format!("{folder}/mod.rs"));
        assert!(
            code.contains("inventory::submit!"),
            "{name} is unregistered"
        );

        // An effect that turns on a switch of the lit shaders also has WGSL among theirs. Its name
        // is then in their interfaces, so only uses of its Rust module are sought.
        let found = if code.contains("&mut ShadingInputs") && code.contains("(Switch::") {
            let uses = [format!("mod {name};"), format!("{name}::")];
            mentions(&["player/render/src"], &folder, |code| {
                uses.iter().any(|text| code.contains(text))
            })
        } else {
            let roots = ["player/render/src", "player/src", "shaders"];
            mentions(&roots, &folder, |code| has_name(code, &name))
        };
        assert_eq!(found, [format!("{EFFECTS}/mod.rs: mod {name};")]);
    }
}
