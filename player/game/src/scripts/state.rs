//! Converts a script's `this`, the value that it keeps its own data in, to and from the JSON of a
//! saved game.

use cookhouse_script::State;
use rhai::{Array, Dynamic, Map};
use serde_json::Value;

/// How deeply lists and maps can nest. With the file's own levels, this stays within the JSON
/// parser's limit.
const MAX_DEPTH: usize = 64;

/// An error gives this many levels of the path to its value.
const MAX_PATH_DEPTH: usize = 4;

/// Converts a script's `this`, and refuses any value that would not load back unchanged.
pub(super) fn to_json(state: &Dynamic) -> Result<Value, String> {
    convert(state, 0).map_err(|(path, error)| format!("`this{path}` cannot be saved: {error}"))
}

/// Creates a script's state from the saved JSON of its `this`.
pub(super) fn from_json(this: &Value) -> Result<State, String> {
    let this = rhai::serde::to_dynamic(this).map_err(|error| error.to_string())?;
    State::new(this).map_err(|error| error.to_string())
}

/// An error contains the path to the value, such as `.a[1]`, and the cause.
fn convert(value: &Dynamic, depth: usize) -> Result<Value, (String, String)> {
    let refuse = |error: String| Err((String::new(), error));
    let convert_child = |path_segment: &dyn Fn() -> String, child: &Dynamic| {
        convert(child, depth + 1).map_err(|(path, error)| {
            let path = if depth < MAX_PATH_DEPTH {
                path_segment() + &path
            } else {
                String::new()
            };
            (path, error)
        })
    };
    if depth > MAX_DEPTH {
        refuse(format!("lists and maps lie more than {MAX_DEPTH} deep"))
    } else if let Some(list) = value.read_lock::<Array>() {
        list.iter()
            .enumerate()
            .map(|(index, item)| convert_child(&|| format!("[{index}]"), item))
            .collect()
    } else if let Some(map) = value.read_lock::<Map>() {
        map.iter()
            .map(|(key, item)| Ok((key.to_string(), convert_child(&|| format!(".{key}"), item)?)))
            .collect()
    } else if value.as_float().is_ok_and(|number| !number.is_finite()) {
        refuse("it is not finite".into())
    } else if value.is_unit()
        || value.is_bool()
        || value.is_int()
        || value.is_float()
        || value.is_string()
    {
        rhai::serde::from_dynamic(&value.flatten_clone()).or_else(|error| refuse(error.to_string()))
    } else {
        refuse(format!(
            "it is a `{}`, and no number, text, list or map",
            value.type_name()
        ))
    }
}
