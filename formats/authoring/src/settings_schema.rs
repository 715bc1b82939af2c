//! The JSON Schemas of the `[cook]` and `[player]` tables, from the settings' declarations.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cookhouse_settings::{
    CookSettings, Field, PRESET_KEY, PRESET_NAMES, PlayerSettings, Settings, Value,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

/// Stands for a table of [`CookSettings`] in `#[schemars(with)]`.
pub(crate) struct CookSettingsSchema;

impl JsonSchema for CookSettingsSchema {
    fn schema_name() -> Cow<'static, str> {
        "CookSettings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        settings_schema::<CookSettings>()
    }
}

/// Stands for a table of [`PlayerSettings`] in `#[schemars(with)]`.
pub(crate) struct PlayerSettingsSchema;

impl JsonSchema for PlayerSettingsSchema {
    fn schema_name() -> Cow<'static, str> {
        "PlayerSettings".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        settings_schema::<PlayerSettings>()
    }
}

fn settings_schema<S: Settings>() -> Schema {
    let mut sections: BTreeMap<&str, BTreeMap<&str, Schema>> = BTreeMap::new();
    let mut add = |key: &'static str, schema| {
        let (section, name) = key.split_once('.').expect("a key has a section");
        sections.entry(section).or_default().insert(name, schema);
    };
    for field in S::default().fields() {
        add(field.key, field_schema(&field));
    }
    if !S::PRESETS.is_empty() {
        add(PRESET_KEY, json_schema!({ "enum": PRESET_NAMES }));
    }
    let tables = sections
        .into_iter()
        .map(|(section, keys)| (section, closed_table(keys)));
    closed_table(tables.collect())
}

/// Returns the schema of a table that allows only the keys in `properties`.
fn closed_table(properties: BTreeMap<&str, Schema>) -> Schema {
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn field_schema(field: &Field) -> Schema {
    let mut schema = match &field.value {
        Value::Flag(_) => json_schema!({ "type": "boolean" }),
        Value::Number(_, range) => number_schema(range),
        Value::NumberOrAuto(_, range) => {
            json_schema!({ "anyOf": [number_schema(range), { "const": "auto" }] })
        }
        Value::Count(_, range) => {
            json_schema!({ "type": "integer", "minimum": range.start(), "maximum": range.end() })
        }
        Value::Choice(choice) => json_schema!({ "enum": choice.names() }),
        Value::Color(_) => {
            let channel = number_schema(&(0.0..=1.0));
            json_schema!({ "type": "array", "items": channel, "minItems": 3, "maxItems": 3 })
        }
        Value::Text(_) => json_schema!({ "type": "string" }),
    };
    let description = format!("{} The default is `{}`.", field.doc.trim(), field.value);
    schema.insert("description".into(), description.into());
    schema
}

fn number_schema(range: &RangeInclusive<f32>) -> Schema {
    // Converting through decimal text keeps a written 0.1 from falling below an `f32` limit of 0.1.
    let widen = |limit: &f32| -> f64 { limit.to_string().parse().expect("it was a number") };
    let min = widen(range.start());
    let max = widen(range.end());
    json_schema!({ "type": "number", "minimum": min, "maximum": max })
}
