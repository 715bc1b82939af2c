//! The cook's errors and warnings for scripts and interface text.

use cookhouse_cook::{BuildOptions, BuildReport, build};
use cookhouse_fixtures::{Folder, fonts};
use cookhouse_formats::pack::Pack;

fn cook(folder: &Folder, scenes: &[&str]) -> BuildReport {
    let mut inputs = Vec::new();
    for (index, scene) in scenes.iter().enumerate() {
        let name = format!("{index}.scene.toml");
        inputs.push(folder.write(&name, scene).path(&name));
    }
    build(
        &BuildOptions::new(inputs, folder.path("a.pack"), folder.path("cache")),
        |_| {},
    )
    .unwrap()
}

fn cook_script(folder: &Folder, script: &str) -> BuildReport {
    cook(
        folder.write("a.rhai", script),
        &["script = [{ source = 'a.rhai' }]"],
    )
}

#[test]
fn script_errors_fail_the_cook_with_a_line_and_a_suggestion() {
    let long_sum = format!("fn start() {{ 1{} }}", " + 1".repeat(100_000));
    let long_chain = format!("fn start() {{ this{} }}", ".a".repeat(100_000));
    for (script, fault) in [
        ("fn step(s) {\n let x = ; }", "a.rhai: line 2: "),
        (
            "fn step(s) {\n\n positon(\"a\"); }",
            "a.rhai: line 3: no function is named `positon`; the nearest is `position`",
        ),
        (
            "fn helper(a) {}\nfn step(s) { if false { helpre(1) } }",
            "line 2: no function is named `helpre`; the nearest is `helper`",
        ),
        ("fn step(s) { [1].psuh(2); }", "the nearest is `push`"),
        (
            "fn step(s) { [1].map(|x| `${sqr(x)}`); }",
            "the nearest is `sqrt`",
        ),
        (
            "fn step(s) { loop { break tiem(); } }",
            "the nearest is `time`",
        ),
        (
            "fn step(s) { Fn(\"quti\").call(); }",
            "the nearest is `quit`",
        ),
        (
            "fn step(s) { ray([0, 0, 0]); }",
            "`ray` takes 2 or 3 arguments, and is given 1",
        ),
        (
            "fn step(s) { print(1, 2); }",
            "`print` takes 0 or 1 arguments, and is given 2",
        ),
        (
            "fn step(s) { type_of(); }",
            "`type_of` takes 1 argument, and is given 0",
        ),
        (
            "fn step(s) { s.type_of(1); }",
            "`type_of` takes 0 arguments, and is given 1",
        ),
        (
            "fn step(s) {\n sleep(100); }",
            "line 2: a script cannot sleep",
        ),
        ("let count = 0;", "keep state in `this`"),
        (
            "const A = position(\"hero\");",
            "line 1: the game can be reached only from",
        ),
        ("loop {}", "operations"),
        ("import \"b\" as b;", "a.rhai: line 1: "),
        ("fn start() { eval(\"1\"); }", "a.rhai: line 1: "),
        (&long_sum, "a.rhai: line 1: "),
        (&long_chain, "a.rhai: line 1: "),
    ] {
        let folder = Folder::default();
        let failed = cook_script(&folder, script).failed;
        assert!(failed.len() == 1, "{:.60}: {failed:?}", script);
        assert!(failed[0].contains(fault), "{:.60}: {failed:?}", script);
        assert!(!folder.path("a.pack").exists());
    }
}

#[test]
fn exponentially_growing_constants_fail_the_cook() {
    for (first, doubled) in [("\"ab\"", "C# + C#"), ("[1]", "[C#, C#]")] {
        let lines = (0..60).map(|line| {
            format!(
                "const C{} = {};\n",
                line + 1,
                doubled.replace('#', &line.to_string())
            )
        });
        let failed = cook_script(
            &Folder::default(),
            &format!("const C0 = {first};\n{}", String::from_iter(lines)),
        )
        .failed;
        assert!(failed.len() == 1, "{failed:?}");
        assert!(failed[0].contains("too large"), "{failed:?}");
    }
}

#[test]
fn likely_script_mistakes_are_warnings() {
    for (script, warning) in [
        (
            "\nfn stpe(s) {}",
            "a.rhai: line 2: `stpe` is never called; the nearest that the game calls is `step`",
        ),
        ("fn Start() {}", "the game calls is `start`"),
        ("fn on_event(event) {}", "the game calls is `event`"),
        ("fn step() {}", "`fn step(seconds)`"),
        (
            "const GOAL = 3;\nfn start() { print(GAOL); }",
            "line 2: no variable or constant is named `GAOL`",
        ),
    ] {
        let report = cook_script(&Folder::default(), script);
        assert!(report.failed.is_empty(), "{script}: {:?}", report.warnings);
        assert!(
            report.warnings.len() == 1,
            "{script}: {:?}",
            report.warnings
        );
        assert!(
            report.warnings[0].contains(warning),
            "{script}: {:?}",
            report.warnings
        );
    }
}

#[test]
fn valid_function_calls_cook_without_warnings() {
    let script = r#"
        const SIZES = [1, 2];
        fn stop() {}
        fn double(x) { 2 * x }
        fn grow(by) { this.size += by; }
        fn start() {
            let object = #{ size: 1, shrink: || this.size -= 1 };
            object.swell = |by| this.size *= by;
            object.shrink();
            object.swell(2);
            object.grow(1);
            stop();
            "hero".jump();
            try { for (size, at) in SIZES.map(double) { print(type_of(size + at)); } } catch (error) { debug(error); }
            print([1 in SIZES, 1 !in SIZES, Fn("double").curry(2).call(), SIZES.filter(|size| size > object.size)]);
        }"#;
    let report = cook_script(&Folder::default(), script);
    assert_eq!([report.failed, report.warnings], [[""; 0]; 2]);
}

#[test]
fn a_character_that_its_font_lacks_is_a_warning() {
    let folder = Folder::default();
    folder.write("squares.ttf", fonts::squares());
    folder.write(
        "a.rhai",
        "// ü\nfn start() { print(\"ö\");\n set_text(\"a\", \"\\u4e2d\\n\"); }",
    );
    let scene = "font = [{ source = 'squares.ttf' }]\nscript = [{ source = 'a.rhai' }]\n\
        ui = [{ name = 'a', text = 'Café' }]";
    let warnings = cook(&folder, &[scene]).warnings;
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(
        warnings[0]
            .ends_with("0.scene.toml: the font `squares` lacks `é` (U+00E9) [missing-glyphs]"),
        "{warnings:?}"
    );
    assert!(
        warnings[1]
            .ends_with("a.rhai: line 3: the font `squares` lacks `中` (U+4E2D) [missing-glyphs]"),
        "{warnings:?}"
    );
}

#[test]
fn fonts_include_glyphs_from_all_scenes_and_script_escapes() {
    let folder = Folder::default();
    folder.write("a.rhai", r#"fn start() { set_text("b", "\u0416"); }"#);
    let scenes = [
        "ui = [{ name = 'a', text = 'A' }]",
        "ui = [{ name = 'b', text = 'Ł' }]\nscript = [{ source = 'a.rhai' }]",
    ];
    let report = cook(&folder, &scenes);
    assert_eq!([report.failed, report.warnings], [[""; 0]; 2]);
    let fonts = Pack::open(&folder.path("a.pack"), |_, _| unreachable!())
        .unwrap()
        .fonts()
        .unwrap();
    assert_eq!(
        ['Ł', 'Ж'].map(|character| fonts[0].glyph(character).character),
        ['Ł', 'Ж']
    );
}
