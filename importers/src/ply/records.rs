//! Reads the records after the header, whatever their encoding.

use super::header::{Element, Encoding, Header, NumberType};
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result, bail, ensure};
use crate::words::Words;

/// The values of one vertex, face or other record.
#[derive(Default)]
pub(super) struct Record {
    numbers: Vec<f64>,
    /// Where each column starts in `numbers`, and lastly where the record ends.
    starts: Vec<usize>,
}

impl Record {
    /// The value in a column that is not a list.
    pub(super) fn number(&self, column: usize) -> f64 {
        self.numbers[self.starts[column]]
    }

    pub(super) fn list(&self, column: usize) -> &[f64] {
        &self.numbers[self.starts[column]..self.starts[column + 1]]
    }
}

/// A position in the file's records.
pub(super) enum RecordReader<'a> {
    Text(Words<'a>),
    Binary { rest: &'a [u8], is_big_endian: bool },
}

impl<'a> RecordReader<'a> {
    pub(super) fn new(bytes: &'a [u8], header: &Header) -> Self {
        match header.encoding {
            Encoding::Text => Self::Text(Words::new(bytes, header.body_start)),
            encoding => Self::Binary {
                rest: &bytes[header.body_start..],
                is_big_endian: encoding == Encoding::BigEndian,
            },
        }
    }

    /// Passes each record of `element` to `visit`. Every record takes at least a byte, so a false
    /// count ends in an error as soon as the file does.
    pub(super) fn read_all(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Record) -> Result<()>,
    ) -> Result<()> {
        ensure!(
            !element.properties.is_empty(),
            "`{:.40}` has no properties",
            element.name
        );
        let mut record = Record::default();
        for index in 0..element.count {
            let result = self.read_record(element, &mut record);
            if let Err(error) = result.and_then(|()| visit(&record)) {
                return Err(
                    self.locate(error.context(format_args!("{:.40} {index}", element.name)))
                );
            }
        }
        Ok(())
    }

    /// Reports data after the last record, which suggests that the header's counts are wrong.
    pub(super) fn check_end(&mut self, builder: &mut ModelBuilder) -> Result<()> {
        match self {
            Self::Text(words) => {
                if words.next_word().is_some() {
                    let error = ImportError::new("there are more records than the header declares");
                    return Err(words.locate(error));
                }
            }
            Self::Binary { rest, .. } => {
                if !rest.trim_ascii().is_empty() {
                    builder.warn("the data after the records that the header declares is left out");
                }
            }
        }
        Ok(())
    }

    fn locate(&self, error: ImportError) -> ImportError {
        match self {
            Self::Text(words) => words.locate(error),
            Self::Binary { .. } => error,
        }
    }

    fn read_record(&mut self, element: &Element, record: &mut Record) -> Result<()> {
        record.numbers.clear();
        record.starts.clear();
        for property in &element.properties {
            record.starts.push(record.numbers.len());
            let length = match property.length_type {
                Some(length_type) => to_index(self.read_number(length_type)?)?,
                None => 1,
            };
            for _ in 0..length {
                record.numbers.push(self.read_number(property.number_type)?);
            }
        }
        record.starts.push(record.numbers.len());
        // Without this check, one value too many or too few would shift all that follow.
        if let Self::Text(words) = self {
            ensure!(
                words.rest_of_line().is_empty(),
                "the values do not match the properties in the header"
            );
        }
        Ok(())
    }

    fn read_number(&mut self, number_type: NumberType) -> Result<f64> {
        let (rest, is_big_endian) = match self {
            Self::Text(words) => return words.number(),
            Self::Binary {
                rest,
                is_big_endian,
            } => (rest, *is_big_endian),
        };
        Ok(match number_type {
            NumberType::I8 => i8::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::U8 => u8::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::I16 => i16::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::U16 => u16::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::I32 => i32::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::U32 => u32::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::I64 => i64::from_le_bytes(take(rest, is_big_endian)?) as f64,
            NumberType::U64 => u64::from_le_bytes(take(rest, is_big_endian)?) as f64,
            NumberType::F32 => f32::from_le_bytes(take(rest, is_big_endian)?).into(),
            NumberType::F64 => f64::from_le_bytes(take(rest, is_big_endian)?),
        })
    }
}

/// Takes the bytes of one number, and returns them in little-endian order.
fn take<const N: usize>(rest: &mut &[u8], is_big_endian: bool) -> Result<[u8; N]> {
    let Some((&number, after)) = rest.split_first_chunk::<N>() else {
        bail!("the file is cut off");
    };
    *rest = after;
    let mut bytes = number;
    if is_big_endian {
        bytes.reverse();
    }
    Ok(bytes)
}

/// Converts a number that serves as an index or a length.
pub(super) fn to_index(number: f64) -> Result<u32> {
    let index = number as u32;
    ensure!(
        f64::from(index) == number,
        "{number} is not a valid index or length"
    );
    Ok(index)
}
