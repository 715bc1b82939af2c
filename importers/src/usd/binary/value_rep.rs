//! The 64 bits that describe a value in a crate file: its type, and the value itself or its offset.

use half::f16;

use super::compression::signed;
use crate::usd::value::NumberKind;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ValueRep(pub(super) u64);

impl ValueRep {
    pub(super) fn is_array(self) -> bool {
        self.0 & 1 << 63 != 0
    }

    /// Whether the payload is the value, and not its offset.
    pub(super) fn is_inlined(self) -> bool {
        self.0 & 1 << 62 != 0
    }

    pub(super) fn is_compressed(self) -> bool {
        self.0 & 1 << 61 != 0
    }

    /// Whether the value is a list of changes to a weaker layer's array.
    pub(super) fn is_array_edit(self) -> bool {
        self.0 & 1 << 60 != 0
    }

    pub(super) fn type_id(self) -> u8 {
        (self.0 >> 48) as u8
    }

    pub(super) fn payload(self) -> u64 {
        self.0 & ((1 << 48) - 1)
    }

    /// The layout of the value's type, if that is made of numbers.
    pub(super) fn number_type(self) -> Option<NumberType> {
        // Vectors come in these four precisions, and quaternions in the first three.
        let precisions = [Scalar::F64, Scalar::F32, Scalar::F16, Scalar::I32];
        let id = usize::from(self.type_id());
        let (scalar, shape) = match id {
            1 | 2 => (Scalar::U8, Shape::Single),
            3 => (Scalar::I32, Shape::Single),
            4 => (Scalar::U32, Shape::Single),
            5 => (Scalar::I64, Shape::Single),
            6 => (Scalar::U64, Shape::Single),
            7 => (Scalar::F16, Shape::Single),
            8 => (Scalar::F32, Shape::Single),
            9 => (Scalar::F64, Shape::Single),
            13..=15 => (Scalar::F64, Shape::Matrix(id - 13 + 2)),
            16..=18 => (precisions[id - 16], Shape::Quaternion),
            19..=30 => (precisions[(id - 19) % 4], Shape::Vector((id - 19) / 4 + 2)),
            _ => return None,
        };
        Some(NumberType { scalar, shape })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    U8,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub(super) fn is_integer(self) -> bool {
        !matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// Converts the little-endian numbers in `bytes`.
    pub(super) fn decode(self, bytes: &[u8]) -> Vec<f64> {
        let numbers = bytes.chunks_exact(self.bytes());
        numbers
            .map(|number| self.reinterpret(signed(number)))
            .collect()
    }

    /// The number whose bits are the low bits of `bits`, which have been extended with their sign.
    pub(super) fn reinterpret(self, bits: i64) -> f64 {
        match self {
            Self::U8 => f64::from(bits as u8),
            Self::I32 | Self::I64 => bits as f64,
            Self::U32 => f64::from(bits as u32),
            Self::U64 => bits as u64 as f64,
            Self::F16 => f16::from_bits(bits as u16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits as u64),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Single,
    Vector(usize),
    /// A square matrix with this many rows.
    Matrix(usize),
    /// The real part is stored last.
    Quaternion,
}

#[derive(Clone, Copy)]
pub(super) struct NumberType {
    pub(super) scalar: Scalar,
    pub(super) shape: Shape,
}

impl NumberType {
    /// The count of numbers in one element.
    pub(super) fn width(self) -> usize {
        match self.shape {
            Shape::Single => 1,
            Shape::Vector(width) => width,
            Shape::Matrix(rows) => rows * rows,
            Shape::Quaternion => 4,
        }
    }

    pub(super) fn kind(self) -> NumberKind {
        if self.shape == Shape::Quaternion {
            NumberKind::Quaternion
        } else if self.scalar.is_integer() {
            NumberKind::Integer
        } else {
            NumberKind::Real
        }
    }
}
