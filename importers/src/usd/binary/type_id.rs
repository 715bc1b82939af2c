//! The format's numbers for the types of value that are not made of numbers.

pub(super) const STRING: u8 = 10;
pub(super) const TOKEN: u8 = 11;
pub(super) const ASSET_PATH: u8 = 12;
pub(super) const TOKEN_LIST_OP: u8 = 32;
pub(super) const STRING_LIST_OP: u8 = 33;
pub(super) const PATH_LIST_OP: u8 = 34;
pub(super) const REFERENCE_LIST_OP: u8 = 35;
pub(super) const INT64_LIST_OP: u8 = 37;
pub(super) const TOKEN_VECTOR: u8 = 41;
pub(super) const SPECIFIER: u8 = 42;
pub(super) const VARIANT_SELECTIONS: u8 = 45;
pub(super) const TIME_SAMPLES: u8 = 46;
pub(super) const PAYLOAD: u8 = 47;
pub(super) const DOUBLE_VECTOR: u8 = 48;
pub(super) const LAYER_OFFSET_VECTOR: u8 = 49;
pub(super) const STRING_VECTOR: u8 = 50;
pub(super) const VALUE_BLOCK: u8 = 51;
pub(super) const PAYLOAD_LIST_OP: u8 = 55;
