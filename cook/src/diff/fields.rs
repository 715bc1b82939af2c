//! Compares values as JSON, and replaces the indices in them by names.
//!
//! With names in place of indices, inserting an item makes one difference and not one for every later item.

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

/// Calls `visit` with each value at a path such as `layers/*/map`, where `*` stands for every item or field.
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

/// Replaces each index at `path` by the name that it stands for.
pub(super) fn name_indices(value: &mut Value, path: &str, names: &[String]) {
    visit_at(value, path, &mut |leaf| {
        if let Some(index) = leaf.as_u64()
            && let Some(name) = names.get(index as usize)
        {
            *leaf = json!(name);
        }
    });
}

/// Names the images and the graphs of a material's or a placement's overlays, and of its finishes at `finish`.
pub(super) fn name_surface_uses(value: &mut Value, finish: &str, uses: &[String]) {
    name_indices(value, "overlays/*/map", uses);
    name_indices(value, "overlays/*/mask", uses);
    visit_at(value, finish, &mut |finish| {
        for path in ["graph", "hair/identity", "relief/map"] {
            name_indices(finish, path, uses);
        }
    });
}

/// Removes the field `key` from each object at `path`.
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

/// Adds each field in which two values differ to `changes`.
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

/// Leaves out the items with which both lists start and end. If one object is left of each, their
/// fields are compared.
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
