//! Which channels count as cut-outs. A change to any of these answers needs a new version of the
//! recipe.

use cookhouse_bake::opacity::{Opacity, Pattern, RECIPE, examine};
use cookhouse_fixtures::images::{clouds, encoded, png};
use cookhouse_formats::scene::Channel;
use image::{ImageFormat, Rgb, RgbImage};

const SIDE: u32 = 128;

/// Classifies the alpha channel of an image whose alpha at each texel is `alpha(x, y)`.
fn classify(alpha: impl Fn(u32, u32) -> u8) -> Pattern {
    let file = png(SIDE, SIDE, |x, y| [40, 200, 40, alpha(x, y)]);
    examine(&file, Channel::Alpha).unwrap().pattern
}

/// Returns the alpha of wires that repeat every 16 texels, and have this cross-section.
fn wires(cross_section: [u8; 3], position: u32) -> u8 {
    cross_section
        .get(position as usize % 16)
        .copied()
        .unwrap_or(0)
}

/// Returns the alpha of a centred disc whose edge is `softness` texels wide.
fn disc(x: u32, y: u32, radius: f32, softness: f32) -> u8 {
    let distance = (x as f32 - 64.0).hypot(y as f32 - 64.0);
    (((radius - distance) / softness + 0.5).clamp(0.0, 1.0) * 255.0) as u8
}

#[test]
fn leaves_holes_and_wires_are_cut_outs() {
    assert_eq!(RECIPE.version, 2);
    assert_eq!(
        classify(|x, y| disc(x, y, 40.0, 0.01)),
        Pattern::Cutout,
        "a hard leaf"
    );
    assert_eq!(
        classify(|x, y| disc(x, y, 40.0, 16.0)),
        Pattern::Cutout,
        "a blurred leaf"
    );
    assert_eq!(
        classify(|x, y| 255 - disc(x, y, 3.0, 1.5)),
        Pattern::Cutout,
        "one small hole"
    );
    assert_eq!(
        classify(|x, _| wires([90, 255, 90], x)),
        Pattern::Cutout,
        "wires"
    );
    assert_eq!(
        classify(|x, y| disc(x, y, 40.0, 1.0).clamp(3, 251)),
        Pattern::Cutout,
        "a lossy file"
    );
}

#[test]
fn gloss_glass_and_blank_alphas_are_not_cut_outs() {
    assert_eq!(classify(|x, y| clouds(x, y)[0]), Pattern::Graded, "gloss");
    assert_eq!(classify(|x, _| 2 * x as u8), Pattern::Graded, "a ramp");
    assert_eq!(
        classify(|x, y| ((x * 7919 + y * 104_729) % 256) as u8),
        Pattern::Graded,
        "noise"
    );
    assert_eq!(
        classify(|x, y| if x < 80 { 0 } else { clouds(x, y)[0] }),
        Pattern::Graded,
        "gloss on an island"
    );
    assert_eq!(
        classify(|x, _| [0, 110, 255][x as usize / 43]),
        Pattern::Graded,
        "three finishes"
    );
    assert_eq!(classify(|_, _| 70), Pattern::Graded, "glass");
    assert_eq!(classify(|_, _| 0), Pattern::Clear);
    assert_eq!(classify(|_, _| 254), Pattern::Solid);
}

#[test]
fn coverage_uses_alpha_or_red_if_alpha_is_blank() {
    // The red channel is a cut-out: half of it is full and half is empty.
    let examine_with_alpha = |alpha: u8| {
        examine(
            &png(16, 16, |_, y| [255 * u8::from(y < 8), 0, 0, alpha]),
            Channel::Coverage,
        )
        .unwrap()
    };
    assert_eq!(
        examine_with_alpha(70),
        Opacity {
            channel: Channel::Alpha,
            pattern: Pattern::Graded
        }
    );
    assert_eq!(
        examine_with_alpha(255),
        Opacity {
            channel: Channel::Red,
            pattern: Pattern::Cutout
        }
    );
    assert_eq!(
        examine_with_alpha(0),
        Opacity {
            channel: Channel::Red,
            pattern: Pattern::Cutout
        }
    );
    let without_alpha = encoded(RgbImage::from_pixel(4, 4, Rgb([0; 3])), ImageFormat::Png);
    assert_eq!(
        examine(&without_alpha, Channel::Alpha).unwrap().pattern,
        Pattern::Solid
    );
}

#[test]
fn wires_and_leaves_that_are_nowhere_solid_are_cut_outs() {
    let wire = |along: u32| wires([40, 190, 40], along);
    assert_eq!(
        classify(|x, y| wire(x + y).max(wire(x + SIDE - y))),
        Pattern::Cutout
    );
    let leaf = |x, y| (u32::from(disc(x, y, 40.0, 1.5)) * 230 / 255) as u8;
    assert_eq!(classify(leaf), Pattern::Cutout);
}

#[test]
fn faint_wires_and_cut_outs_beside_a_pane_are_translucent() {
    assert_eq!(
        classify(|x, _| if x % 16 < 2 { 127 } else { 0 }),
        Pattern::Translucent
    );
    let atlas = |x, y| match (x, y) {
        (_, 0..64) => disc(x, y + 32, 25.0, 1.5),
        (8..120, 72..120) => 100,
        _ => 255,
    };
    assert_eq!(classify(atlas), Pattern::Translucent);
}

#[test]
fn cracked_heights_dim_scratches_and_islands_of_gloss_are_not_opacity() {
    let cracked = |x, y| if x == 64 { 0 } else { 210 + (y / 8) as u8 };
    assert_eq!(classify(cracked), Pattern::Graded);
    assert_eq!(
        classify(|x, _| if x % 16 == 0 { 60 } else { 0 }),
        Pattern::Graded
    );
    let islands = |x, _| [0, 255, 0, 90, 90, 0, 160, 160][x as usize / 16];
    assert_eq!(classify(islands), Pattern::Graded);
}
