//! Decodes the values of attributes and of plain metadata.

use std::collections::HashMap;
use std::rc::Rc;

use super::compression::read_integers;
use super::cursor::Cursor;
use super::tables::{Tables, lookup};
use super::type_id;
use super::value_rep::{NumberType, Scalar, Shape, ValueRep};
use crate::error::{Result, bail, ensure};
use crate::limits::MemoryBudget;
use crate::usd::path::Token;
use crate::usd::value::{NumberKind, Sample, Value};

/// A shorter array is stored plainly, even if it is marked as compressed.
const MIN_COMPRESSED_LENGTH: usize = 16;

/// Reads the values that a file's fields point to.
pub(super) struct Decoder<'a> {
    pub(super) file: &'a [u8],
    pub(super) tables: &'a Tables,
    pub(super) budget: MemoryBudget,
    /// The file stores equal values once, and they share their memory here too.
    pub(super) decoded: HashMap<ValueRep, Value>,
}

impl<'a> Decoder<'a> {
    pub(super) fn value(&mut self, rep: ValueRep) -> Result<Value> {
        if let Some(value) = self.decoded.get(&rep) {
            return Ok(value.clone());
        }
        let value = self.decode(rep)?;
        self.decoded.insert(rep, value.clone());
        Ok(value)
    }

    pub(super) fn samples(&mut self, rep: ValueRep) -> Result<Vec<Sample>> {
        let mut cursor = self.cursor_at(rep);
        cursor.jump()?;
        let times = self.value(ValueRep(cursor.u64()?))?;
        cursor.jump()?;
        let count = cursor.count()?;
        ensure!(
            count == times.numbers().len(),
            "time samples have {} times and {count} values",
            times.numbers().len()
        );
        self.budget.spend::<Sample>(count)?;
        let mut samples = Vec::new();
        for &time in times.numbers() {
            let value = self.value(ValueRep(cursor.u64()?))?;
            samples.push(Sample { time, value });
        }
        Ok(samples)
    }

    /// A cursor at a value that is not inlined.
    pub(super) fn cursor_at(&self, rep: ValueRep) -> Cursor<'a> {
        Cursor::new(self.file, rep.payload())
    }

    fn decode(&mut self, rep: ValueRep) -> Result<Value> {
        if rep.is_array_edit() {
            return Ok(Value::Unread);
        }
        if let Some(number_type) = rep.number_type() {
            return self.decode_numbers(rep, number_type);
        }
        match rep.type_id() {
            type_id::VALUE_BLOCK => Ok(Value::Blocked),
            type_id::TOKEN | type_id::TOKEN_VECTOR => self.decode_texts(rep, Tables::token),
            // One asset path is stored as a token, and an array of them as strings.
            type_id::ASSET_PATH if rep.is_inlined() => self.decode_texts(rep, Tables::token),
            type_id::STRING | type_id::STRING_VECTOR | type_id::ASSET_PATH => {
                self.decode_texts(rep, Tables::string)
            }
            type_id::DOUBLE_VECTOR => self.decode_doubles(rep, 1),
            type_id::LAYER_OFFSET_VECTOR => self.decode_doubles(rep, 2),
            _ => Ok(Value::Unread),
        }
    }

    fn decode_texts(
        &mut self,
        rep: ValueRep,
        text_at: fn(&Tables, i64) -> Result<Token>,
    ) -> Result<Value> {
        let mut texts = Vec::new();
        if rep.is_inlined() {
            texts.push(text_at(self.tables, (rep.payload() as u32).into())?);
            return Ok(Value::Texts(Rc::new(texts)));
        }
        let mut cursor = self.cursor_at(rep);
        let count = match rep.type_id() {
            type_id::TOKEN_VECTOR | type_id::STRING_VECTOR => cursor.count()?,
            _ => self.element_count(rep, &mut cursor)?,
        };
        self.budget.spend::<Token>(count)?;
        for _ in 0..count {
            texts.push(text_at(self.tables, cursor.u32()?.into())?);
        }
        Ok(Value::Texts(Rc::new(texts)))
    }

    /// Decodes a count, and that many elements of `width` doubles.
    fn decode_doubles(&mut self, rep: ValueRep, width: usize) -> Result<Value> {
        let mut cursor = self.cursor_at(rep);
        let count = cursor.count()?.saturating_mul(width);
        let numbers = self.read_plain(&mut cursor, count, Scalar::F64)?;
        Ok(Value::from_numbers(numbers, width, NumberKind::Real))
    }

    fn decode_numbers(&mut self, rep: ValueRep, number_type: NumberType) -> Result<Value> {
        let width = number_type.width();
        let mut numbers = if rep.is_inlined() && !rep.is_array() {
            inlined_numbers(rep, number_type)
        } else {
            let mut cursor = self.cursor_at(rep);
            let count = self.element_count(rep, &mut cursor)?;
            if rep.is_compressed() && width == 1 && count >= MIN_COMPRESSED_LENGTH {
                self.read_compressed(&mut cursor, count, number_type.scalar)?
            } else {
                self.read_plain(&mut cursor, count.saturating_mul(width), number_type.scalar)?
            }
        };
        if number_type.shape == Shape::Quaternion {
            for quaternion in numbers.as_chunks_mut::<4>().0 {
                quaternion.rotate_right(1);
            }
        }
        Ok(Value::from_numbers(numbers, width, number_type.kind()))
    }

    /// Reads the length of an array. Any other value has one element.
    fn element_count(&self, rep: ValueRep, cursor: &mut Cursor) -> Result<usize> {
        if !rep.is_array() {
            return Ok(1);
        }
        if rep.payload() == 0 {
            return Ok(0);
        }
        if self.tables.minor_version < 5 {
            let _dimension_count = cursor.u32()?;
        }
        if self.tables.minor_version < 7 {
            return Ok(cursor.u32()? as usize);
        }
        cursor.count()
    }

    fn read_plain(
        &mut self,
        cursor: &mut Cursor,
        count: usize,
        scalar: Scalar,
    ) -> Result<Vec<f64>> {
        let bytes = cursor.take(count, scalar.bytes())?;
        self.budget.spend::<f64>(count)?;
        Ok(scalar.decode(bytes))
    }

    fn read_compressed(
        &mut self,
        cursor: &mut Cursor,
        count: usize,
        scalar: Scalar,
    ) -> Result<Vec<f64>> {
        if scalar.is_integer() {
            let integers = read_integers(cursor, count, scalar.bytes().max(4), &mut self.budget)?;
            return Ok(integers
                .into_iter()
                .map(|bits| scalar.reinterpret(bits))
                .collect());
        }
        // Real numbers are compressed if they are all whole, or if a small table holds them all.
        match cursor.u8()? {
            b'i' => self.read_compressed(cursor, count, Scalar::I32),
            b't' => {
                let table_length = cursor.u32()? as usize;
                let table = self.read_plain(cursor, table_length, scalar)?;
                let indices = read_integers(cursor, count, size_of::<u32>(), &mut self.budget)?;
                let number_at = |index| lookup(&table, index, "table entry").copied();
                indices.into_iter().map(number_at).collect()
            }
            code => bail!("an array has the unknown compression {code}"),
        }
    }
}

/// Decodes a value that has been fitted into 32 bits.
fn inlined_numbers(rep: ValueRep, number_type: NumberType) -> Vec<f64> {
    let bytes = (rep.payload() as u32).to_le_bytes();
    let width = number_type.width();
    let scalar = number_type.scalar;
    if width * scalar.bytes() <= bytes.len() {
        return scalar.decode(&bytes[..width * scalar.bytes()]);
    }
    // Vectors and diagonal matrices are inlined if each of their numbers fits in a signed byte.
    let small_numbers = bytes.map(|byte| f64::from(byte as i8));
    match (number_type.shape, scalar) {
        (Shape::Single, Scalar::I64) => Scalar::I32.decode(&bytes),
        (Shape::Single, Scalar::U64) => Scalar::U32.decode(&bytes),
        (Shape::Single, _) => Scalar::F32.decode(&bytes),
        (Shape::Matrix(rows), _) => {
            let mut matrix = vec![0.0; width];
            for row in 0..rows {
                matrix[row * rows + row] = small_numbers[row];
            }
            matrix
        }
        _ => small_numbers[..width].to_vec(),
    }
}
