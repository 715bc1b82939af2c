//! Keeps the walk-through "Adding an effect" in `docs/architecture.md` true.

use std::fs;
use std::path::{Path, PathBuf};

const HEADING: &str = "## Adding an effect\n";

fn workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Returns the walk-through, up to the next heading of its rank.
fn walk_through() -> String {
    let page = fs::read_to_string(workspace_root().join("docs/architecture.md")).unwrap();
    let (_, rest) = page
        .split_once(HEADING)
        .expect("the page has the walk-through");
    rest.split("\n## ").next().unwrap().to_owned()
}

/// Returns the paths that some prose quotes in backticks.
fn quoted_paths(prose: &str) -> Vec<&str> {
    let quotations = prose.split('`').skip(1).step_by(2);
    quotations.filter(|text| text.contains('/')).collect()
}

fn collect_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect_files(&path, files);
        } else {
            files.push(path);
        }
    }
}

/// Returns a line of Rust without its comment and its string literals.
fn code_of(line: &str) -> String {
    let before_comment = line.split("//").next().unwrap();
    before_comment.split('"').step_by(2).collect()
}

/// Each block of code comes from the last file that the prose before it names.
#[test]
fn every_file_and_line_that_the_walk_through_quotes_exists() {
    let text = walk_through();
    let prose_and_code: Vec<&str> = text.split("```").collect();
    assert!(prose_and_code.len() > 1, "the walk-through quotes no code");
    for pair in prose_and_code.chunks(2) {
        let paths = quoted_paths(pair[0]);
        for path in &paths {
            assert!(
                workspace_root().join(path).exists(),
                "{path} does not exist"
            );
        }
        let Some(block) = pair.get(1) else { continue };
        let path = paths.last().expect("a file is named before each block");
        let source = fs::read_to_string(workspace_root().join(path)).unwrap();
        let mut source_lines = source.lines().map(str::trim);
        // The block's first line names its language. The others must occur in the same order.
        for quoted in block.lines().skip(1).map(str::trim) {
            if !quoted.is_empty() && quoted != "// ..." {
                assert!(
                    source_lines.any(|line| line == quoted),
                    "{path} lacks `{quoted}`"
                );
            }
        }
    }
}

#[test]
fn decals_are_referenced_only_in_their_folder_and_the_effect_list() {
    let source_root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    collect_files(&source_root, &mut files);
    let mut mentions = Vec::new();
    for file in files {
        let path = file.strip_prefix(&source_root).unwrap();
        if path.starts_with("effects/decals") {
            continue;
        }
        for line in fs::read_to_string(&file).unwrap().lines() {
            if code_of(line).to_lowercase().contains("decal") {
                mentions.push((path.to_owned(), line.trim().to_owned()));
            }
        }
    }
    let list = PathBuf::from("effects/mod.rs");
    let declaration = (list.clone(), "mod decals;".to_owned());
    let registration = (list, "create::<decals::Decals>,".to_owned());
    assert_eq!(mentions, [declaration, registration]);
}
