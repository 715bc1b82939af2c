//! The numeric types that an accessor's components can have.

use crate::error::{Result, bail};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    /// Decodes an accessor's `componentType`, which uses OpenGL's constants, such as `GL_BYTE`
    /// (5120).
    pub(super) fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("component type {code} is unknown"),
        })
    }

    pub(super) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    pub(super) fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The bits of the component at the start of `bytes`.
    pub(super) fn read_bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    /// The stored value that represents 1 in a normalised accessor. Floats are never normalised.
    pub(super) fn normalization_scale(self) -> Option<f32> {
        match self {
            Self::I8 => Some(127.0),
            Self::I16 => Some(32767.0),
            Self::U8 => Some(255.0),
            Self::U16 => Some(65535.0),
            Self::U32 => Some(u32::MAX as f32),
            Self::F32 => None,
        }
    }

    pub(super) fn read_float(self, bytes: &[u8]) -> f32 {
        let bits = self.read_bits(bytes);
        match self {
            Self::F32 => f32::from_bits(bits),
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
        }
    }
}
