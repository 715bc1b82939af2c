//! Parses the metadata in parentheses after a layer's header, a prim, a variant or a property.

use std::collections::BTreeMap;

use super::lexer::Lexer;
use super::values::{parse_list, parse_value};
use crate::error::Result;
use crate::usd::layer::{PrimSpec, Reference};
use crate::usd::list_op::Edit;
use crate::usd::path::{PrimPath, Target, Token};
use crate::usd::value::{NumberKind, Value};

/// Parses the keyword before a list's name, if there is one.
pub(super) fn parse_edit(lexer: &mut Lexer) -> Edit {
    let keywords = [
        ("add", Edit::Add),
        ("append", Edit::Append),
        ("delete", Edit::Delete),
        ("prepend", Edit::Prepend),
        ("reorder", Edit::Reorder),
    ];
    for (keyword, edit) in keywords {
        if lexer.accept_word(keyword) {
            return edit;
        }
    }
    Edit::Explicit
}

/// Parses a list of paths. Relative paths start at `anchor`.
pub(super) fn parse_targets(lexer: &mut Lexer, anchor: &PrimPath) -> Result<Vec<Target>> {
    parse_list(lexer, |lexer| Target::parse(&lexer.path()?, anchor))
}

/// Parses the metadata of the prim at `path`, if it has any.
pub(super) fn parse_prim_metadata(
    lexer: &mut Lexer,
    spec: &mut PrimSpec,
    path: &PrimPath,
) -> Result<()> {
    parse_entries(lexer, |lexer, edit, key| {
        match key {
            "subLayers" => spec.sublayers = parse_list(lexer, parse_reference)?,
            "references" => spec
                .references
                .set(edit, parse_list(lexer, parse_reference)?),
            "payload" => spec.payloads.set(edit, parse_list(lexer, parse_reference)?),
            "inherits" => spec.inherits.set(edit, parse_targets(lexer, path)?),
            "specializes" => spec.specializes.set(edit, parse_targets(lexer, path)?),
            "variantSets" => spec
                .variant_sets
                .set(edit, parse_list(lexer, |lexer| lexer.string())?),
            "variants" => spec.selections = parse_selections(lexer)?,
            "inactiveIds" => {
                let ids = parse_list(lexer, |lexer| Ok(lexer.number()? as i64))?;
                spec.inactive_ids.set(edit, ids);
            }
            _ => {
                spec.metadata.insert(key.into(), parse_plain_value(lexer)?);
            }
        }
        Ok(())
    })
}

/// Parses metadata that has no lists to compose, if there is any.
pub(super) fn parse_plain_metadata(
    lexer: &mut Lexer,
    metadata: &mut BTreeMap<Token, Value>,
) -> Result<()> {
    parse_entries(lexer, |lexer, _, key| {
        metadata.insert(key.into(), parse_plain_value(lexer)?);
        Ok(())
    })
}

/// Parses `( key = value ... )` if it comes next. `parse_entry` has to parse each value.
fn parse_entries(
    lexer: &mut Lexer,
    mut parse_entry: impl FnMut(&mut Lexer, Edit, &str) -> Result<()>,
) -> Result<()> {
    if !lexer.accept(b'(') {
        return Ok(());
    }
    while !lexer.accept(b')') {
        if lexer.is_at_string() {
            // A string without a key is a comment.
            lexer.string()?;
        } else if !lexer.accept(b';') {
            let edit = parse_edit(lexer);
            let key = lexer.word()?;
            lexer.expect(b'=')?;
            parse_entry(lexer, edit, key)?;
        }
    }
    Ok(())
}

fn parse_plain_value(lexer: &mut Lexer) -> Result<Value> {
    match lexer.peek_word() {
        // Plug-ins put all sorts of things in arrays, and none of them is needed.
        "" if lexer.peek() == Some(b'[') => lexer.skip_brackets()?,
        "" | "None" | "true" | "True" | "false" | "False" => {
            return parse_value(lexer, NumberKind::Real);
        }
        // This is a bare word, as in `permission = private`.
        _ => drop(lexer.word()?),
    }
    Ok(Value::Unread)
}

/// Parses `@file@</Prim> (offset = 1; scale = 2)`, of which any part may be absent.
fn parse_reference(lexer: &mut Lexer) -> Result<Reference> {
    let mut reference = Reference::default();
    if lexer.peek() != Some(b'<') {
        reference.asset = lexer.asset()?;
    }
    if lexer.peek() == Some(b'<') {
        reference.prim = Target::parse(&lexer.path()?, &PrimPath::default())?.prim;
    }
    let mut options = BTreeMap::new();
    parse_plain_metadata(lexer, &mut options)?;
    let option = |key: &str| options.get(key).and_then(Value::number);
    reference.layer_offset.offset = option("offset").unwrap_or(0.0);
    reference.layer_offset.scale = option("scale").unwrap_or(1.0);
    Ok(reference)
}

/// Parses `{ string set = "variant" ... }`.
fn parse_selections(lexer: &mut Lexer) -> Result<BTreeMap<Token, Token>> {
    let mut selections = BTreeMap::new();
    lexer.expect(b'{')?;
    while !lexer.accept(b'}') {
        let _type_name = lexer.word()?;
        let set = if lexer.is_at_string() {
            lexer.string()?
        } else {
            lexer.word()?.into()
        };
        lexer.expect(b'=')?;
        selections.insert(set, lexer.string()?);
        lexer.accept(b';');
    }
    Ok(selections)
}
