//! Fonts against the tables that their files were written with.

use cookhouse_bake::font::bake;
use cookhouse_fixtures::fonts::{kerned_squares, squares};
use cookhouse_formats::game::Font;

#[test]
fn pairs_are_kerned_by_gpos_or_else_by_kern() {
    for (file, step) in [
        (squares(), 0.6),
        (kerned_squares(false), 0.5),
        (kerned_squares(true), 0.4),
    ] {
        let font = Font::open(&bake(&file, "").unwrap()).unwrap();
        let (glyphs, width) = font.line_of("AVA");
        let found = [glyphs[0].0, glyphs[1].0, glyphs[2].0, width];
        let wanted = [0.0, step, 2.0 * step, 2.0 * step + 0.6];
        assert!(
            found
                .iter()
                .zip(wanted)
                .all(|(found, wanted)| (found - wanted).abs() < 1e-6),
            "{found:?}"
        );
    }
}
