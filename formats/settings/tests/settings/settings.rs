//! Settings and their reference page.

use cookhouse_fixtures::expected::assert_file;
use cookhouse_settings::{CookSettings, DebugView, PlayerSettings, Settings};

#[test]
fn each_kind_of_value_is_read_from_text() {
    let mut settings = PlayerSettings::default();
    let assignments = [
        "lod.error_px = 2.5",
        "lod.max_triangles=5000",
        "debug.wireframe=true",
        "debug.view=levels",
        "exposure.ev100=-3",
    ];
    for assignment in assignments {
        settings.assign(assignment).unwrap();
    }
    assert_eq!(
        (settings.lod.error_px, settings.lod.max_triangles),
        (2.5, 5000)
    );
    assert_eq!(
        (settings.debug.wireframe, settings.debug.view),
        (true, DebugView::Levels)
    );
    assert_eq!(settings.exposure.ev100, Some(-3.0));
    settings.assign("exposure.ev100=auto").unwrap();
    assert_eq!(settings.exposure.ev100, None);
    for color in ["1,0.5,0", "[1, 0.5, 0.0,]"] {
        settings.set("fog.color", color).unwrap();
        assert_eq!(std::mem::take(&mut settings.fog.color), [1.0, 0.5, 0.0]);
    }
}

#[test]
fn an_invalid_setting_gives_a_hint_and_changes_nothing() {
    let mut settings = PlayerSettings::default();
    for (assignment, hint) in [
        ("lod.eror_px=1", "the nearest is `lod.error_px`"),
        ("lod.error_px=NaN", "0 to 1000"),
        ("lod.error_px=-1", "0 to 1000"),
        ("lod.max_triangles=2000.5", "a whole number"),
        ("debug.view=depth", "`lit`, `clusters`"),
        ("fog.color=1,1", "`[R, G, B]`, each 0 to 1"),
        ("fog.color=255,0,0", "`[R, G, B]`, each 0 to 1"),
        ("debug.view", "KEY=VALUE"),
    ] {
        let error = settings.assign(assignment).unwrap_err().to_string();
        assert!(error.contains(hint), "{error}");
    }
    assert_eq!(settings, PlayerSettings::default());
}

fn assert_defaults_are_allowed<S: Settings + PartialEq + std::fmt::Debug>() {
    let mut settings = S::default();
    for field in S::default().fields() {
        settings.set(field.key, &field.value.to_string()).unwrap();
    }
    assert_eq!(settings, S::default());
}

#[test]
fn every_default_is_a_value_that_its_key_accepts() {
    assert_defaults_are_allowed::<CookSettings>();
    assert_defaults_are_allowed::<PlayerSettings>();
}

#[test]
fn the_reference_page_is_current() {
    let page = format!(
        "# Settings\n\n\
         This page lists every setting of the cooker and of the player. You can write settings in the `[cook]` or\n\
         `[player]` table of a [scene file](../guides/scenes.md), or pass `--set KEY=VALUE` on the command line, which overrides\n\
         the file. The player's panel also lets you change player settings while it runs.\n\n\
         The page is generated from the doc comments in `formats/settings/src`.\n\n\
         ## cook\n\n{}\n## player\n\n{}",
        CookSettings::reference(),
        PlayerSettings::reference()
    );
    assert_file("docs/reference/settings.md", page.as_bytes());
}
