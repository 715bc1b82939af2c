//! Compiles the C++ example against the header and the shared library, and runs it.

use cookhouse_fixtures::Run;
use cookhouse_fixtures::expected::in_repository;

use crate::support::cooked_flag;

/// A skinned glTF mesh is imported on an extra node of the same name.
///
/// Halfway, `Tip` has slid by 2, so the top is at (1 + 0.75 × 2, 2) before it turns by 45 degrees.
const EXPECTED: &str = r#"node "Flag" at (0.00, 0.00, 0.00)
node "Flag" at (0.00, 0.00, 0.00)
node "Pole" at (0.00, 0.00, 0.00)
node "Tip" at (0.00, 1.00, 0.00) under "Pole"
material "Cloth": base colour 16x8 rgba8_srgb, 512 bytes
clip "Wave" at 0.00 s: the top of "Flag" is at (1.00, 2.00, 0.50)
clip "Wave" at 1.00 s: the top of "Flag" is at (0.35, 3.18, 0.50)
"#;

#[test]
fn the_cpp_example_loads_a_textured_animated_model_by_name() {
    let folder = cooked_flag(&[]);
    // Cargo puts the shared library beside the tests.
    let this_test = std::env::current_exe().unwrap();
    let libraries = this_test.parent().unwrap();
    let mut compiler = folder.command(
        "c++",
        "-std=c++11 -Wall -Wextra -pedantic -Werror -o load_model",
    );
    compiler.arg(in_repository("examples/cmake/load_model.cpp"));
    compiler.arg("-I").arg(in_repository("formats/c/include"));
    compiler.arg("-L").arg(libraries).arg("-lcookhouse_c");
    compiler
        .args(["-Xlinker", "-rpath", "-Xlinker"])
        .arg(libraries);
    Run::of(&mut compiler).success();

    let program = folder.path("load_model");
    let run = |arguments| {
        let mut command = folder.command(program.to_str().unwrap(), arguments);
        // Cargo's search path may lead to an older copy of the library, from `cargo build`.
        Run::of(command.env_remove("LD_LIBRARY_PATH"))
    };
    assert_eq!(run("art.pack flag.glb").success(), EXPECTED);
    run("art.pack flog.glb").assert_exit(1, &["art.pack", "the nearest is `flag.glb`"]);
}
