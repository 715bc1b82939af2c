//! Cooked fonts, compared with the metrics that their source files were written with.

use cookhouse_bake::font::bake;
use cookhouse_fixtures::fonts::{kerned_squares, squares};
use cookhouse_formats::game::Font;

/// The advance of every glyph of the test fonts before kerning, in ems.
const UNKERNED_ADVANCE: f32 = 0.6;

/// Asserts that the first two glyphs of "AVA" advance by `kerned_advance`, and the last in full.
#[track_caller]
fn assert_kerning(file: &[u8], kerned_advance: f32) {
    let font = Font::open(&bake(file, "").unwrap()).unwrap();
    let (glyphs, width) = font.layout_line("AVA");
    let pen_positions = [glyphs[0].0, glyphs[1].0, glyphs[2].0, width];
    let last_glyph = 2.0 * kerned_advance;
    let expected = [
        0.0,
        kerned_advance,
        last_glyph,
        last_glyph + UNKERNED_ADVANCE,
    ];
    for (position, expected) in pen_positions.iter().zip(expected) {
        assert!((position - expected).abs() < 1e-6, "{pen_positions:?}");
    }
}

#[test]
fn pairs_are_kerned_by_gpos_or_else_by_kern() {
    assert_kerning(&squares(), UNKERNED_ADVANCE);
    let with_kern_table = kerned_squares(false);
    assert_kerning(&with_kern_table, 0.5);
    let with_gpos_table = kerned_squares(true);
    assert_kerning(&with_gpos_table, 0.4);
}
