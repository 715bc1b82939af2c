//! The merged images of Photoshop files.

use cookhouse_bake::texture::{Usage, bake};

use crate::decoded::{OPAQUE, cook_hdr, decoded_pixels, params};

// These are Photoshop's colour modes.
const GREY: u16 = 1;
const INDEXED: u16 = 2;
const RGB: u16 = 3;
const CMYK: u16 = 4;

// These are the IDs of image resources.
const CHANNEL_NAMES: u16 = 1006;
const ICC_PROFILE: u16 = 1039;
const TRANSPARENT_INDEX: u16 = 1047;
const VERSION_INFO: u16 = 1057;

/// A document of 2×2 pixels.
#[derive(Clone, Default)]
struct Psd {
    mode: u16,
    planes: Vec<Vec<u8>>,
    /// Whether this is a PSB file, whose length fields are wider.
    is_large: bool,
    run_length: bool,
    palette: Vec<u8>,
    resources: Vec<u8>,
    /// Whether the layers say that the channel after the colour is their transparency.
    is_transparent: bool,
    /// Whether the layer section is empty.
    is_flat: bool,
}

impl Psd {
    fn new(mode: u16, planes: &[&[u8]]) -> Self {
        Self {
            mode,
            planes: planes.iter().map(|plane| plane.to_vec()).collect(),
            ..Self::default()
        }
    }

    fn with_resource(mut self, id: u16, data: &[u8]) -> Self {
        self.resources
            .extend([&b"8BIM"[..], &id.to_be_bytes(), &[0, 0], &section(4, data)].concat());
        self.resources
            .resize(self.resources.len().next_multiple_of(2), 0);
        self
    }

    fn bytes(&self) -> Vec<u8> {
        let length_bytes = if self.is_large { 8 } else { 4 };
        let bits = self.planes[0].len() as u16 * 2;
        let version = if self.is_large { 2 } else { 1 };
        let channels = self.planes.len() as u16;
        // The header is written as 16-bit words. The height and the width take two each.
        let reserved = [0; 3];
        let size = [0, 2, 0, 2];
        let header = [
            &[version][..],
            &reserved,
            &[channels],
            &size,
            &[bits, self.mode],
        ]
        .concat();
        // A negative layer count means that the first extra channel is transparency.
        let layer_info = section(
            length_bytes,
            &(if self.is_transparent { -1_i16 } else { 1 }).to_be_bytes(),
        );
        let layers = match bits {
            _ if self.is_flat => Vec::new(),
            8 => layer_info,
            _ => [
                section(length_bytes, &[]),
                section(4, &[]),
                b"8BIMLr16".to_vec(),
                layer_info,
            ]
            .concat(),
        };
        let mut file = b"8BPS".to_vec();
        file.extend(header.iter().flat_map(|word| word.to_be_bytes()));
        file.extend(
            [
                section(4, &self.palette),
                section(4, &self.resources),
                section(length_bytes, &layers),
            ]
            .concat(),
        );
        file.extend([0, u8::from(self.run_length)]);
        if !self.run_length {
            return [file, self.planes.concat()].concat();
        }
        let rows: Vec<Vec<u8>> = self
            .planes
            .iter()
            .flat_map(|plane| plane.chunks(plane.len() / 2))
            .map(pack_bits)
            .collect();
        for row in rows.iter() {
            file.extend(&section(length_bytes / 2, row)[..length_bytes / 2]);
        }
        [file, rows.concat()].concat()
    }
}

/// Prefixes `data` with its length, as a big-endian number of `length_bytes` bytes.
fn section(length_bytes: usize, data: &[u8]) -> Vec<u8> {
    [&(data.len() as u64).to_be_bytes()[8 - length_bytes..], data].concat()
}

/// Compresses a row with PackBits, in which a run of one is a literal.
fn pack_bits(row: &[u8]) -> Vec<u8> {
    row.chunk_by(|a, b| a == b)
        .flat_map(|run| [1_u8.wrapping_sub(run.len() as u8), run[0]])
        .collect()
}

/// A document with the same inks everywhere, which are blended over white by `opacity`.
pub(crate) fn cmyk_document(inks: [u8; 4], opacity: Option<u8>, profile: &[u8]) -> Vec<u8> {
    let coverage = f32::from(opacity.unwrap_or(255)) / 255.0;
    let samples = inks.map(|ink| 255 - (f32::from(ink) * coverage).round() as u8);
    let planes = samples
        .into_iter()
        .chain(opacity)
        .map(|sample| vec![sample; 4]);
    let document = Psd {
        mode: CMYK,
        planes: planes.collect(),
        is_transparent: opacity.is_some(),
        ..Psd::default()
    };
    document.with_resource(ICC_PROFILE, profile).bytes()
}

fn rgb_document() -> Psd {
    Psd::new(
        RGB,
        &[&[200, 200, 40, 220], &[40, 200, 40, 40], &[1, 2, 3, 4]],
    )
}

pub(crate) fn samples() -> Vec<Vec<u8>> {
    vec![
        rgb_document().bytes(),
        Psd {
            run_length: true,
            ..rgb_document()
        }
        .bytes(),
    ]
}

#[test]
fn psd_and_psb_decode_alike_at_any_depth_and_compression() {
    // Each bit of `variant` switches one option, so that every combination is tried.
    for variant in 0..8 {
        let mut file = Psd {
            run_length: variant & 1 != 0,
            is_large: variant & 2 != 0,
            ..rgb_document()
        };
        if variant & 4 != 0 {
            for plane in file.planes.iter_mut() {
                *plane = plane.iter().flat_map(|&code| [code, code ^ 1]).collect()
            }
        }
        let expected = [
            [200, 40, 1, 255],
            [200, 200, 2, 255],
            [40, 40, 3, 255],
            [220, 40, 4, 255],
        ];
        assert_eq!(decoded_pixels(&file.bytes()), expected, "variant {variant}");
    }
}

#[test]
fn grey_indexed_cmyk_and_float_documents_give_their_colours() {
    assert_eq!(
        decoded_pixels(&Psd::new(GREY, &[&[9; 4], &[70; 4]]).bytes()),
        [[9, 9, 9, 70]; 4]
    );
    assert_eq!(
        decoded_pixels(&Psd::new(CMYK, &[&[255; 4], &[0; 4], &[200; 4], &[204; 4]]).bytes()),
        [[204, 0, 160, 255]; 4]
    );
    let palette = [(0..=255).collect(), vec![7; 256], vec![8; 256]].concat();
    let indexed = Psd {
        palette,
        ..Psd::new(INDEXED, &[&[5, 6, 5, 5]])
    }
    .with_resource(VERSION_INFO, &[0, 0, 0, 1, 1]);
    assert_eq!(
        decoded_pixels(&indexed.with_resource(TRANSPARENT_INDEX, &[0, 6]).bytes())[..2],
        [[5, 7, 8, 255], [6, 7, 8, 0]]
    );
    let floats = Psd::new(GREY, &[&6.5_f32.to_be_bytes().repeat(4)]);
    assert_eq!(
        cook_hdr(&floats.bytes(), params(Usage::Hdr, "format=uncompressed")).1[0],
        [[6.5; 3]; 4]
    );
}

#[test]
fn white_matte_is_removed_from_transparency_but_not_painted_alpha() {
    for length in [4, 8] {
        // A fifth of (200, 100, 0) over white, and an unused channel.
        let planes = [244, 224, 204, 51, 99]
            .map(|code| vec![code; length])
            .to_vec();
        let painted = Psd {
            mode: RGB,
            planes,
            run_length: true,
            ..Psd::default()
        };
        assert_eq!(decoded_pixels(&painted.bytes())[0], [244, 224, 204, 51]);
        assert_eq!(
            decoded_pixels(
                &Psd {
                    is_transparent: true,
                    ..painted
                }
                .bytes()
            )[0],
            [200, 100, 0, 51]
        );
    }
}

#[test]
fn flat_psd_matte_is_inferred_from_colours_and_channel_names() {
    let flat = |grey: u8| Psd {
        is_flat: true,
        ..Psd::new(GREY, &[&[grey; 4], &[51; 4]])
    };
    assert_eq!(decoded_pixels(&flat(224).bytes())[0], [100, 100, 100, 51]);
    assert_eq!(decoded_pixels(&flat(100).bytes())[0], [100, 100, 100, 51]);
    assert_eq!(
        decoded_pixels(
            &flat(224)
                .with_resource(CHANNEL_NAMES, b"\x07Alpha 1")
                .bytes()
        )[0],
        [224, 224, 224, 51]
    );
}

#[test]
fn a_psd_without_a_merged_image_is_rejected() {
    let error = bake(
        &rgb_document()
            .with_resource(VERSION_INFO, &[0, 0, 0, 1, 0])
            .bytes(),
        OPAQUE,
    )
    .unwrap_err();
    assert!(error.to_string().contains("Maximize Compatibility"));
}
