//! Decodes the fields that composition reads: list operations, references and variant selections.

use std::collections::BTreeMap;

use super::cursor::Cursor;
use super::type_id;
use super::value_rep::ValueRep;
use super::values::Decoder;
use crate::error::Result;
use crate::usd::layer::{LayerOffset, Reference};
use crate::usd::list_op::{Edit, ListOp};
use crate::usd::path::{Target, Token};

/// The first byte of a list operation has this bit if it replaces the list, even with an empty one.
const IS_EXPLICIT: u8 = 1;

/// The edits in the order in which their items are stored, each with the bit that says that it has any.
const STORED_EDITS: [(Edit, u8); 6] = [
    (Edit::Explicit, 1 << 1),
    (Edit::Add, 1 << 2),
    (Edit::Prepend, 1 << 5),
    (Edit::Append, 1 << 6),
    (Edit::Delete, 1 << 3),
    (Edit::Reorder, 1 << 4),
];

impl Decoder<'_> {
    pub(super) fn targets(&mut self, rep: ValueRep) -> Result<ListOp<Target>> {
        self.list_op(rep, Self::read_target)
    }

    pub(super) fn names(&mut self, rep: ValueRep) -> Result<ListOp<Token>> {
        if rep.type_id() == type_id::TOKEN_LIST_OP {
            return self.list_op(rep, |decoder, cursor| {
                decoder.tables.token(cursor.u32()?.into())
            });
        }
        self.list_op(rep, Self::read_string)
    }

    pub(super) fn ids(&mut self, rep: ValueRep) -> Result<ListOp<i64>> {
        // Ids are rounded as those in arrays are, so that large ones still match.
        self.list_op(rep, |_, cursor| Ok(cursor.u64()? as i64 as f64 as i64))
    }

    pub(super) fn references(&mut self, rep: ValueRep) -> Result<ListOp<Reference>> {
        self.list_op(rep, |decoder, cursor| {
            let reference = decoder.read_reference(cursor, true)?;
            decoder.skip_dictionary(cursor)?;
            Ok(reference)
        })
    }

    pub(super) fn payloads(&mut self, rep: ValueRep) -> Result<ListOp<Reference>> {
        let has_offset = self.tables.minor_version >= 8;
        if rep.type_id() == type_id::PAYLOAD_LIST_OP {
            return self.list_op(rep, |decoder, cursor| {
                decoder.read_reference(cursor, has_offset)
            });
        }
        // Older files have a single payload, which is empty if there is none.
        let payload = self.read_reference(&mut self.cursor_at(rep), has_offset)?;
        let mut payloads = Vec::new();
        if !payload.asset.is_empty() {
            payloads.push(payload);
        }
        let mut list_op = ListOp::default();
        list_op.set(Edit::Explicit, payloads);
        Ok(list_op)
    }

    pub(super) fn selections(&mut self, rep: ValueRep) -> Result<BTreeMap<Token, Token>> {
        let pairs = self.read_items(&mut self.cursor_at(rep), |decoder, cursor| {
            let set = decoder.read_string(cursor)?;
            Ok((set, decoder.read_string(cursor)?))
        })?;
        Ok(pairs.into_iter().collect())
    }

    fn list_op<T>(
        &mut self,
        rep: ValueRep,
        read_item: impl Fn(&mut Self, &mut Cursor) -> Result<T>,
    ) -> Result<ListOp<T>> {
        let mut cursor = self.cursor_at(rep);
        let flags = cursor.u8()?;
        let mut list_op = ListOp::default();
        if flags & IS_EXPLICIT != 0 {
            list_op.set(Edit::Explicit, Vec::new());
        }
        for (edit, flag) in STORED_EDITS {
            if flags & flag != 0 {
                list_op.set(edit, self.read_items(&mut cursor, &read_item)?);
            }
        }
        Ok(list_op)
    }

    /// Reads a count and that many items.
    fn read_items<T>(
        &mut self,
        cursor: &mut Cursor,
        read_item: impl Fn(&mut Self, &mut Cursor) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = cursor.count()?;
        self.budget.spend::<T>(count)?;
        let mut items = Vec::new();
        for _ in 0..count {
            items.push(read_item(self, cursor)?);
        }
        Ok(items)
    }

    fn read_string(&mut self, cursor: &mut Cursor) -> Result<Token> {
        self.tables.string(cursor.u32()?.into())
    }

    fn read_target(&mut self, cursor: &mut Cursor) -> Result<Target> {
        let target = self.tables.target(cursor.u32()?.into())?;
        self.budget.spend::<Token>(target.prim.0.len())?;
        Ok(target)
    }

    fn read_reference(&mut self, cursor: &mut Cursor, has_offset: bool) -> Result<Reference> {
        let asset = self.read_string(cursor)?;
        let prim = self.read_target(cursor)?.prim;
        let mut layer_offset = LayerOffset::default();
        if has_offset {
            layer_offset.offset = cursor.f64()?;
            layer_offset.scale = cursor.f64()?;
        }
        Ok(Reference {
            asset,
            prim,
            layer_offset,
        })
    }

    fn skip_dictionary(&mut self, cursor: &mut Cursor) -> Result<()> {
        self.read_items(cursor, |_, cursor| {
            let _key = cursor.u32()?;
            cursor.jump()?;
            cursor.u64().map(ValueRep)
        })?;
        Ok(())
    }
}
