//! The compression of chunks, through the mips of textures.

use cookhouse_fixtures::noise::Random;
use cookhouse_formats::container::{contract, expand};
use cookhouse_formats::texture::{AstcBlock, AstcRole, Texture, TextureFormat, TextureShape};

const FORMATS: [TextureFormat; 6] = [
    TextureFormat::Bc1Srgb,
    TextureFormat::Bc4,
    TextureFormat::Bc5,
    TextureFormat::Bc7Srgb,
    TextureFormat::Astc(AstcRole::Srgb, AstcBlock::B4x4),
    TextureFormat::Rgba8Srgb,
];

/// A mip that draws most of its blocks from a few, so that it compresses. Every block is random
/// bytes, so all of BC7's modes occur, and so do blocks that no encoder would write.
fn texture(format: TextureFormat, side: u32, random: &mut Random) -> (Vec<u8>, Vec<u8>) {
    let shape = TextureShape {
        format,
        width: side,
        height: side,
        faces: 1,
    };
    let block_bytes = format.block().1 as usize;
    let new_block = |random: &mut Random| {
        let mut block: Vec<u8> = (0..block_bytes).map(|_| random.below(256) as u8).collect();
        block[0] = (u32::from(block[0]) << random.below(9)) as u8;
        block
    };
    let common: Vec<Vec<u8>> = (0..3).map(|_| new_block(random)).collect();
    let mut mip = Vec::new();
    while (mip.len() as u64) < shape.mip_bytes(0) {
        match random.below(8) {
            0 => mip.extend(new_block(random)),
            _ => mip.extend(common[random.below(3)].repeat(8)),
        }
    }
    mip.truncate(shape.mip_bytes(0) as usize);
    (Texture::write(shape, vec![mip.clone()]), mip)
}

#[test]
fn any_blocks_come_back_exactly_from_fewer_bytes() {
    let mut random = Random(1);
    for format in FORMATS {
        // The larger size has several slices in every format.
        for side in [128, 772] {
            let (artefact, mip) = texture(format, side, &mut random);
            let read = Texture::open(&artefact).unwrap().read_mip(&artefact, 0);
            assert!(read.unwrap() == mip, "{format:?}");
            assert!(
                artefact.len() < mip.len() * 3 / 4,
                "{format:?}: {}",
                artefact.len()
            );
        }
    }
}

#[test]
fn contracting_an_expanded_artefact_gives_the_same_bytes() {
    let mut random = Random(2);
    for format in FORMATS {
        let (artefact, mip) = texture(format, 128, &mut random);
        let expanded = expand(&artefact, usize::MAX).unwrap();
        assert!(expanded.ends_with(&mip));
        assert!(contract(&expanded).unwrap() == artefact);
        assert_eq!(expand(&artefact, mip.len()), None);
    }
}

/// Expanding checks no checksum, so it shows how the decoders take bytes that were made to harm them.
#[test]
fn a_damaged_chunk_never_makes_a_decoder_panic_or_exceed_its_limit() {
    const LIMIT: usize = 1 << 20;
    let mut random = Random(3);
    for format in FORMATS {
        let (artefact, _) = texture(format, 64, &mut random);
        let mut refused = 0;
        for _ in 0..400 {
            let mut damaged = artefact.clone();
            let at = random.below(damaged.len());
            damaged[at] ^= 1 << random.below(8);
            match expand(&damaged, LIMIT) {
                Some(expanded) => assert!(expanded.len() <= LIMIT),
                None => refused += 1,
            }
            let read = Texture::open(&damaged).and_then(|texture| texture.read_mip(&damaged, 0));
            assert!(read.is_err(), "{format:?} at {at}");
        }
        assert!(refused > 0, "{format:?}");
    }
}
