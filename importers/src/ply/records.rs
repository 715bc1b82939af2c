//! Reads the records after the header, whatever their encoding.

use std::ops::Range;

use rayon::prelude::*;

use super::header::{Element, Encoding, Header, NumberType, Property};
use crate::builder::ModelBuilder;
use crate::error::{ImportError, Result, bail, ensure};
use crate::words::Words;

/// The number of records that one task reads.
const BATCH_RECORDS: usize = 1 << 13;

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
#[derive(Clone)]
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

    /// Reads the records of `element` in batches, which run in parallel. `add` adds each record to
    /// the result of its batch, and the results are returned in order.
    pub(super) fn read_all<Batch: Default + Send>(
        &mut self,
        element: &Element,
        add: impl Fn(&mut Batch, &Record) -> Result<()> + Sync,
    ) -> Result<Vec<Batch>> {
        ensure!(
            !element.properties.is_empty(),
            "`{:.40}` has no properties",
            element.name
        );
        let mut starts = Vec::new();
        for first in (0..element.count).step_by(BATCH_RECORDS) {
            let indices = first..element.count.min(first + BATCH_RECORDS);
            starts.push((self.clone(), indices.clone()));
            // Every record takes at least a byte, so a false count ends the loop as soon as the file
            // ends. Reading the batch then meets the same error, and knows its record.
            if self.skip_records(element, indices.len()).is_err() {
                break;
            }
        }
        let batches: Vec<Result<Batch>> = starts
            .into_par_iter()
            .map(|(mut reader, indices)| reader.read_batch(element, indices, &add))
            .collect();
        batches.into_iter().collect()
    }

    fn read_batch<Batch: Default>(
        &mut self,
        element: &Element,
        indices: Range<usize>,
        add: impl Fn(&mut Batch, &Record) -> Result<()>,
    ) -> Result<Batch> {
        let mut batch = Batch::default();
        let mut record = Record::default();
        for index in indices {
            let result = self.read_record(element, &mut record);
            if let Err(error) = result.and_then(|()| add(&mut batch, &record)) {
                return Err(
                    self.locate(error.context(format_args!("{:.40} {index}", element.name)))
                );
            }
        }
        Ok(batch)
    }

    /// Moves past records, and converts no number but the lengths of their lists.
    fn skip_records(&mut self, element: &Element, count: usize) -> Result<()> {
        for _ in 0..count {
            for property in &element.properties {
                let length = self.read_length(property)? as usize;
                let is_complete = match self {
                    Self::Text(words) => (0..length).all(|_| words.next_word().is_some()),
                    Self::Binary { rest, .. } => {
                        let bytes = length * property.number_type.bytes();
                        rest.split_off(..bytes).is_some()
                    }
                };
                ensure!(is_complete, "the file is cut off");
            }
        }
        Ok(())
    }

    /// The number of values that the next record has for `property`.
    fn read_length(&mut self, property: &Property) -> Result<u32> {
        match property.length_type {
            Some(length_type) => to_index(self.read_number(length_type)?),
            None => Ok(1),
        }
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
            for _ in 0..self.read_length(property)? {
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
