//! JSON Schemas of scene and project files, for editors.
//!
//! They derive from the types that read the files, so they know every key and its forms. Only the
//! cook checks how values must agree with each other.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::{project_file, scene_file};

/// Returns the schema of a `*.scene.toml` file.
pub fn scene() -> Schema {
    root_schema::<scene_file::File>("Cookhouse scene")
}

/// Returns the schema of a `cookhouse.toml` file.
pub fn project() -> Schema {
    root_schema::<project_file::File>("Cookhouse project")
}

fn root_schema<T: JsonSchema>(title: &str) -> Schema {
    // Draft 7 is the newest that every TOML editor reads.
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(adapt_to_toml));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    schema
}

/// Removes the parts of a generated schema that apply to Rust or JSON but not to a TOML file.
fn adapt_to_toml(schema: &mut Schema) {
    // A `format` only names one of Rust's number types, and a `default` may hold nulls or rounded
    // floats.
    schema.remove("format");
    schema.remove("default");

    // TOML has no null: an optional key is left out.
    if let Some(Value::Array(forms)) = schema.get_mut("anyOf") {
        forms.retain(|form| form["type"] != "null");
    }
    if let Some(types) = schema.get_mut("type")
        && let Value::Array(names) = types
    {
        names.retain(|name| name != "null");
        if names.len() == 1 {
            *types = names.remove(0);
        }
    }
}
