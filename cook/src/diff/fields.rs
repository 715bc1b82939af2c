//! Compares values as JSON, and replaces the indices in them by names.
//!
//! With names in place of indices, inserting an item makes one difference and not one for every later item.
//!
//! Two kinds of path occur here. A *pattern*, such as `layers/*/map`, selects values to rewrite:
//! [`visit_at`], [`name_indices`] and [`remove_at`] take one. A *dotted path*, such as
//! `nodes.Door.light`, labels a difference in the output: [`compare`] takes one.

use std::collections::BTreeMap;

use cookhouse_formats::ContentHash;
use serde::Serialize;
use serde_json::{Value, json};

/// The old and the new value of each field that differs, by its dotted path.
pub(super) type Changes = BTreeMap<String, [Value; 2]>;

/// The hexadecimal digits of a content hash that a diff shows.
const HASH_DIGITS: usize = 16;

pub(super) fn short_hash(hash: ContentHash) -> String {
    hash.to_string()[..HASH_DIGITS].to_owned()
}

/// A short hash that stands for a value that is too long to print.
pub(super) fn digest(value: &impl Serialize) -> String {
    let bytes = rmp_serde::to_vec(value).expect("it is plain data");
    short_hash(ContentHash::of(&bytes))
}

/// Calls `visit` with each value that the pattern `path` selects. `*` stands for every item or
/// field, and an empty pattern selects `value` itself.
pub(super) fn visit_at(value: &mut Value, path: &str, visit: &mut dyn FnMut(&mut Value)) {
    if path.is_empty() {
        return visit(value);
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    let children: Vec<&mut Value> = match value {
        Value::Array(items) if step == "*" => items.iter_mut().collect(),
        Value::Object(fields) if step == "*" => fields.values_mut().collect(),
        Value::Array(items) => {
            Vec::from_iter(step.parse().ok().and_then(|i: usize| items.get_mut(i)))
        }
        Value::Object(fields) => Vec::from_iter(fields.get_mut(step)),
        _ => Vec::new(),
    };
    for child in children {
        visit_at(child, rest, visit);
    }
}

/// Replaces each index that the pattern `path` selects by the name at that index in `names`.
pub(super) fn name_indices(value: &mut Value, path: &str, names: &[String]) {
    visit_at(value, path, &mut |leaf| {
        if let Some(index) = leaf.as_u64()
            && let Some(name) = names.get(index as usize)
        {
            *leaf = json!(name);
        }
    });
}

/// Replaces the indices of images and material graphs by their names in `uses`. `value` is a
/// material or a placement.
///
/// Such indices occur in *overlays*, which are layers drawn over a material, and in *finishes*,
/// which add skin, hair or relief shading or a material graph to it. The pattern `finish` says
/// where `value` keeps its finishes.
pub(super) fn name_surface_uses(value: &mut Value, finish: &str, uses: &[String]) {
    name_indices(value, "overlays/*/map", uses);
    name_indices(value, "overlays/*/mask", uses);
    visit_at(value, finish, &mut |finish| {
        for path in ["graph", "hair/identity", "relief/map"] {
            name_indices(finish, path, uses);
        }
    });
}

/// Removes the field `key` from each object that the pattern `path` selects.
pub(super) fn remove_at(value: &mut Value, path: &str, key: &str) {
    visit_at(value, path, &mut |object| {
        if let Some(fields) = object.as_object_mut() {
            fields.remove(key);
        }
    });
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() {
        key.into()
    } else {
        format!("{path}.{key}")
    }
}

/// Adds each field in which two values differ to `changes`. `path` is the dotted path of the two
/// values themselves.
pub(super) fn compare(path: &str, old: &Value, new: &Value, changes: &mut Changes) {
    if old == new {
        return;
    }
    match (old, new) {
        (Value::Object(old_fields), Value::Object(new_fields)) => {
            let new_keys = new_fields.keys();
            let added_keys = new_keys.filter(|key| !old_fields.contains_key(*key));
            for key in old_fields.keys().chain(added_keys) {
                compare(&join(path, key), &old[key], &new[key], changes);
            }
        }
        // A list of numbers, such as a position or a colour, is reported whole by the last arm.
        (Value::Array(old_items), Value::Array(new_items))
            if !old_items.iter().chain(new_items).any(Value::is_number) =>
        {
            compare_lists(path, old_items, new_items, changes);
        }
        _ => {
            changes.insert(path.into(), [old.clone(), new.clone()]);
        }
    }
}

/// Compares two lists, ignoring the items that they have in common at their starts and ends.
///
/// If each list then has one item and the old one is an object, that item is taken to have been
/// edited, and only the fields that differ are reported. Otherwise the remaining items of both
/// lists are reported as one change.
fn compare_lists(path: &str, mut old: &[Value], mut new: &[Value], changes: &mut Changes) {
    while !old.is_empty() && old.first() == new.first() {
        old = &old[1..];
        new = &new[1..];
    }
    while !old.is_empty() && old.last() == new.last() {
        old = &old[..old.len() - 1];
        new = &new[..new.len() - 1];
    }
    if let ([before @ Value::Object(_)], [after]) = (old, new) {
        let path = match after["name"].as_str() {
            Some(name) if !name.is_empty() => join(path, name),
            _ => path.into(),
        };
        compare(&path, before, after, changes);
    } else {
        changes.insert(path.into(), [json!(old), json!(new)]);
    }
}
