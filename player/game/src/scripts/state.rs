//! A script's `this` as a saved game holds it.

use cookhouse_script::State;
use rhai::{Array, Dynamic, Map};
use serde_json::Value;

/// Lists and maps within each other. With the file's own levels, that stays within what its reader takes.
const DEEPEST: usize = 64;

/// Refuses what would not come back as it is.
pub(super) fn to_json(state: &Dynamic) -> Result<Value, String> {
    convert(state, 0).map_err(|(path, why)| format!("`this{path}` cannot be saved: {why}"))
}

/// That of a running script.
pub(super) fn from_json(this: &Value) -> Result<State, String> {
    let this = rhai::serde::to_dynamic(this).map_err(|why| why.to_string())?;
    State::new(this).map_err(|why| why.to_string())
}

/// A fault has the way to the value, and the cause.
fn convert(value: &Dynamic, depth: usize) -> Result<Value, (String, String)> {
    let refuse = |why: String| Err((String::new(), why));
    let within = |step: &dyn Fn() -> String, value: &Dynamic| {
        convert(value, depth + 1).map_err(|(path, why)| {
            (
                if depth < 4 {
                    step() + &path
                } else {
                    String::new()
                },
                why,
            )
        })
    };
    if depth > DEEPEST {
        refuse(format!("lists and maps lie more than {DEEPEST} deep"))
    } else if let Some(list) = value.read_lock::<Array>() {
        list.iter()
            .enumerate()
            .map(|(index, own)| within(&|| format!("[{index}]"), own))
            .collect()
    } else if let Some(map) = value.read_lock::<Map>() {
        map.iter()
            .map(|(key, own)| Ok((key.to_string(), within(&|| format!(".{key}"), own)?)))
            .collect()
    } else if value.as_float().is_ok_and(|number| !number.is_finite()) {
        refuse("it is not finite".into())
    } else if value.is_unit()
        || value.is_bool()
        || value.is_int()
        || value.is_float()
        || value.is_string()
    {
        rhai::serde::from_dynamic(&value.flatten_clone()).or_else(|why| refuse(why.to_string()))
    } else {
        refuse(format!(
            "it is a `{}`, and no number, text, list or map",
            value.type_name()
        ))
    }
}
