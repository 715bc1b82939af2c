//! Checks that the manual references only tests, settings and files that exist.
//!
//! A gate is the test that the feature list names as proof of a feature.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cookhouse_fixtures::expected::in_repository;

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

/// Returns each span of text between backticks.
fn code_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The cells of each row of the tables that have this heading.
fn rows<'a>(page: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let mut rows = Vec::new();
    let mut lines = page.lines();
    while lines.any(|line| line == heading) {
        let table = lines
            .by_ref()
            .skip(1)
            .take_while(|line| line.starts_with('|'));
        rows.extend(table.map(|line| line.split('|').skip(1).map(str::trim).collect::<Vec<_>>()));
    }
    assert!(!rows.is_empty(), "no table starts with {heading}");
    rows
}

/// `gate` is `SUITE module::function`, in Rust or in Python.
fn gate_exists(gate: &str, folders: &BTreeMap<&str, &str>) -> bool {
    let Some((suite, test)) = gate.split_once(' ') else {
        return false;
    };
    let (Some(folder), Some((module, function))) = (folders.get(suite), test.split_once("::"))
    else {
        return false;
    };
    [("rs", "fn"), ("py", "def")]
        .iter()
        .any(|(extension, keyword)| {
            let source =
                fs::read_to_string(in_repository(&format!("{folder}/{module}.{extension}")));
            source.is_ok_and(|source| source.contains(&format!("{keyword} {function}(")))
        })
}

/// Returns false only if `code` looks like a setting that `reference` lacks. `code` may include a
/// value, or be `section.*`.
fn setting_exists(code: &str, reference: &str) -> bool {
    let key = code.split([' ', '=']).next().unwrap_or(code);
    let start = key
        .strip_suffix('*')
        .map_or_else(|| format!("`{key}`"), |section| format!("`{section}"));
    !(key.starts_with(char::is_lowercase) && key.contains('.'))
        || reference.contains(&format!("| {start}"))
}

fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| {
        if path.is_dir() {
            pages_in(&path)
        } else {
            vec![path]
        }
    });
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

/// Returns the files that a page's relative links and images reference, ignoring code.
fn targets(page: &str) -> Vec<String> {
    let prose: String = page
        .split("```")
        .step_by(2)
        .flat_map(|text| text.split('`').step_by(2))
        .collect();
    let starts = ["](", "src=\"", "href=\""]
        .into_iter()
        .flat_map(|opening| prose.split(opening).skip(1));
    let files = starts.filter_map(|rest| rest.split([')', '"', '#', ' ']).next());
    files
        .filter(|file| !file.is_empty() && !file.contains(':'))
        .map(String::from)
        .collect()
}

#[test]
fn the_manual_references_only_existing_tests_settings_and_files() {
    let features = read(&in_repository("docs/internals/features.md"));
    let settings = read(&in_repository("docs/reference/settings.md"));
    let suites = rows(&features, "| Suite | Folder |");
    let folders = suites
        .iter()
        .map(|row| (row[0].trim_matches('`'), row[1].trim_matches('`')))
        .collect();
    let mut missing = Vec::new();
    for row in rows(&features, "| Feature | Setting | Gate |") {
        assert!(
            row[2].contains('`') || row[2].starts_with("None"),
            "{} names no gate, and does not say so",
            row[0]
        );
        let keys = code_in(row[1]).filter(|code| !setting_exists(code, &settings));
        let gates = code_in(row[2]).filter(|gate| !gate_exists(gate, &folders));
        missing.extend(
            keys.chain(gates)
                .map(|name| format!("docs/internals/features.md: {name}")),
        );
    }
    for page in pages_in(&in_repository("docs"))
        .into_iter()
        .chain(["README.md", "CHANGELOG.md"].map(in_repository))
    {
        let broken_links = targets(&read(&page))
            .into_iter()
            .filter(|file| !page.parent().unwrap().join(file).exists());
        missing.extend(broken_links.map(|file| format!("{}: {file}", page.display())));
    }
    assert!(
        missing.is_empty(),
        "these do not exist:\n{}",
        missing.join("\n")
    );
}

/// Each block of Rust comes from the last source file that the prose before it names, and the
/// workspace compiles that file. A line of `// ...` stands for lines that the block leaves out.
#[test]
fn the_embedding_guide_quotes_its_rust_from_compiled_files() {
    fn code_lines(text: &str) -> Vec<&str> {
        let lines = text.lines().map(str::trim);
        lines.filter(|line| !line.is_empty()).collect()
    }

    let page = read(&in_repository("docs/guides/embedding.md"));
    let prose_and_code: Vec<&str> = page.split("```").collect();
    let mut blocks = 0;
    for [prose, block] in prose_and_code.as_chunks().0 {
        let Some(code) = block.strip_prefix("rust") else {
            continue;
        };
        blocks += 1;
        let path = code_in(prose).filter(|name| name.ends_with(".rs")).last();
        let path = path.unwrap_or_else(|| panic!("no file is named before:{code}"));
        let source = read(&in_repository(path));
        let source_lines = code_lines(&source);
        let mut rest = source_lines.as_slice();
        for excerpt in code.split("// ...").map(code_lines) {
            let start = rest
                .windows(excerpt.len())
                .position(|lines| lines == excerpt)
                .unwrap_or_else(|| panic!("{path} lacks:\n{}", excerpt.join("\n")));
            rest = &rest[start + excerpt.len()..];
        }
    }
    assert!(blocks > 0, "the guide quotes no Rust");
}
