//! BC7's partitions, which divide a block's texels into subsets, as the Khronos Data Format
//! Specification gives them.

/// Divides a block among up to three subsets.
#[derive(Clone, Copy)]
pub(super) struct Partition {
    /// Each subset's texels, with bit 0 for the top left one.
    pub(super) masks: [u16; 3],
    /// For each subset, the texel whose index is stored without its highest bit.
    pub(super) anchors: [u8; 3],
}

impl Partition {
    /// Returns one of the 64 partitions into this many subsets.
    #[inline]
    pub(super) fn new(subsets: usize, number: usize) -> Self {
        let mut masks = [0; 3];
        let mut anchors = [0; 3];
        if subsets == 2 {
            masks[1] = SECOND_OF_TWO[number];
            anchors[1] = ANCHOR_OF_TWO[number];
        } else if subsets == 3 {
            masks[1..].copy_from_slice(&OTHERS_OF_THREE[number]);
            anchors[1..].copy_from_slice(&ANCHORS_OF_THREE[number]);
        }
        masks[0] = !(masks[1] | masks[2]);
        Self { masks, anchors }
    }

    #[inline]
    pub(super) fn subset_of(&self, texel: usize) -> usize {
        usize::from(self.masks[1] >> texel & 1) + 2 * usize::from(self.masks[2] >> texel & 1)
    }
}

#[rustfmt::skip]
const SECOND_OF_TWO: [u16; 64] = [
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80,
    0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000,
    0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce,
    0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c,
    0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a,
    0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
    0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c,
    0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
];

#[rustfmt::skip]
const ANCHOR_OF_TWO: [u8; 64] = [
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
    15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2,
    15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6,
    6, 2, 6, 8, 15, 15, 2, 2, 15, 15, 15, 15, 15, 2, 2, 15,
];

#[rustfmt::skip]
const OTHERS_OF_THREE: [[u16; 2]; 64] = [
    [0x08cc, 0xf600], [0x8cc8, 0x7300], [0xcc80, 0x3310], [0xec00, 0x00ce],
    [0x3300, 0xcc00], [0x00cc, 0xcc00], [0xff00, 0x00cc], [0xcccc, 0x3300],
    [0x0f00, 0xf000], [0x0ff0, 0xf000], [0x00f0, 0xff00], [0x4444, 0x8888],
    [0x6666, 0x8888], [0x2222, 0xcccc], [0x136c, 0xec80], [0x008c, 0x7310],
    [0x36c8, 0xc800], [0x08ce, 0x3100], [0x3330, 0xccc0], [0xf000, 0x0ccc],
    [0x00ee, 0xee00], [0x8888, 0x7700], [0x22c0, 0xcc00], [0x4430, 0x3300],
    [0x0c22, 0x00cc], [0x0344, 0xfc88], [0x6996, 0x0660], [0x9960, 0x6600],
    [0x0330, 0xc88c], [0x0066, 0xf900], [0xc22c, 0x0cc0], [0x8c00, 0x7310],
    [0x1300, 0xec80], [0xc400, 0x08ce], [0x004c, 0xec80], [0x2222, 0x4444],
    [0x00f0, 0x0f00], [0x2492, 0x4924], [0x2942, 0x4294], [0xc30c, 0x0c30],
    [0xc03c, 0x03c0], [0x00aa, 0xff00], [0xaa00, 0x5500], [0x3030, 0xcccc],
    [0xc0c0, 0x0c0c], [0x9090, 0x6666], [0xa00a, 0x0ff0], [0xaaa0, 0x5550],
    [0x0aaa, 0xf000], [0xe0e0, 0x0e0e], [0x7070, 0x8888], [0x6660, 0x9990],
    [0x0ee0, 0xe00e], [0x0770, 0x8888], [0x0666, 0xf000], [0x6600, 0x9900],
    [0x0066, 0xff00], [0x0cc0, 0xc00c], [0x0330, 0xcccc], [0x6000, 0x9000],
    [0x8080, 0x0808], [0x1010, 0xeeee], [0x000a, 0xfff0], [0x08ce, 0x7310],
];

#[rustfmt::skip]
const ANCHORS_OF_THREE: [[u8; 2]; 64] = [
    [3, 15], [3, 8], [15, 8], [15, 3], [8, 15], [3, 15], [15, 3], [15, 8],
    [8, 15], [8, 15], [6, 15], [6, 15], [6, 15], [5, 15], [3, 15], [3, 8],
    [3, 15], [3, 8], [8, 15], [15, 3], [3, 15], [3, 8], [6, 15], [10, 8],
    [5, 3], [8, 15], [8, 6], [6, 10], [8, 15], [5, 15], [15, 10], [15, 8],
    [8, 15], [15, 3], [3, 15], [5, 10], [6, 10], [10, 8], [8, 9], [15, 10],
    [15, 6], [3, 15], [15, 8], [5, 15], [15, 3], [15, 6], [15, 6], [15, 8],
    [3, 15], [15, 3], [5, 15], [5, 15], [5, 15], [8, 15], [5, 15], [10, 15],
    [5, 15], [10, 15], [8, 15], [13, 15], [15, 3], [12, 15], [3, 15], [3, 8],
];
