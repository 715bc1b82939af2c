//! Which settings a game's interface can show as controls.

use cookhouse_formats::text::unknown_name;

use crate::{PlayerSettings, Settings, Value};

/// Fails unless `key` names a player setting that a slider or a button can change.
pub fn check_controllable(key: &str) -> Result<(), String> {
    let mut settings = PlayerSettings::default();
    let fields = settings.fields();
    let Some(field) = fields.iter().find(|field| field.key == key) else {
        return Err(unknown_name(
            "setting",
            key,
            fields.iter().map(|field| field.key),
        ));
    };
    match field.value {
        Value::Number(..) | Value::Flag(_) | Value::Choice(_) => Ok(()),
        _ => Err("an element's `setting` must be a number, a flag or a choice".into()),
    }
}
