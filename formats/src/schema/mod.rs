//! JSON Schemas of scene and project files, for editors. They are found by asking the readers' own types, so they
//! have every key and its type. What a file must have, and how its values must agree, only the cook checks.

mod probe;

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::settings::{self, CookSettings, PRESET_KEY, PRESET_NAMES, PlayerSettings, Settings};
use probe::{Hop, Probe, Shape};

/// That of a `*.scene.toml` file, to be written as JSON.
pub fn scene() -> impl serde::Serialize {
    whole::<crate::scene_file::File>("Cookhouse scene")
}

/// That of a `cookhouse.toml` file.
pub fn project() -> impl serde::Serialize {
    whole::<crate::project_file::File>("Cookhouse project")
}

fn table<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Table {
    entries
        .into_iter()
        .map(|(key, value)| (key.into(), value))
        .collect()
}

fn whole<T: DeserializeOwned>(title: &str) -> Table {
    let head = table([
        ("$schema", "http://json-schema.org/draft-07/schema#".into()),
        ("title", title.into()),
    ]);
    head.into_iter().chain(describe::<T>(&[])).collect()
}

/// A table that has no other keys than these.
fn closed(properties: Table) -> Table {
    table([
        ("type", "object".into()),
        ("properties", properties.into()),
        ("additionalProperties", false.into()),
    ])
}

fn list_of(length: usize, items: Value) -> Table {
    let count = Value::from(length as i64);
    table([
        ("type", "array".into()),
        ("items", items),
        ("minItems", count.clone()),
        ("maxItems", count),
    ])
}

fn shape<T: DeserializeOwned>(way: &[Hop]) -> Shape {
    T::deserialize(Probe(way)).err().unwrap_or(Shape::Any)
}

fn describe<T: DeserializeOwned>(way: &[Hop]) -> Table {
    let below = |hop| Value::from(describe::<T>(&[way, &[hop]].concat()));
    match (shape::<T>(way), way.last()) {
        (Shape::Map, Some(Hop::Named("cook"))) => of_settings::<CookSettings>(),
        (Shape::Map, Some(Hop::Named("player"))) => of_settings::<PlayerSettings>(),
        (Shape::Map, _) => match shape::<T>(&[way, &[Hop::Key]].concat()) {
            Shape::Enum(keys) => closed(table(keys.iter().map(|&key| {
                (
                    key,
                    describe::<T>(&[way, &[Hop::Value(&format!("'{key}'"))]].concat()).into(),
                )
            }))),
            _ => table([
                ("type", "object".into()),
                ("additionalProperties", below(Hop::Value("'a'"))),
            ]),
        },
        (Shape::Struct(fields), _) => closed(table(
            fields
                .iter()
                .map(|&field| (field, below(Hop::Named(field)))),
        )),
        (Shape::Enum(variants), _) => {
            let is_word = |&name: &&'static str| {
                matches!(
                    shape::<T>(&[way, &[Hop::Named(name)]].concat()),
                    Shape::Unit
                )
            };
            let (words, tables): (Vec<_>, Vec<_>) = variants.iter().copied().partition(is_word);
            let mut one = closed(table(
                tables.iter().map(|&name| (name, below(Hop::Named(name)))),
            ));
            one.extend(table([
                ("minProperties", 1.into()),
                ("maxProperties", 1.into()),
            ]));
            match (words.is_empty(), tables.is_empty()) {
                (true, _) => one,
                (_, true) => table([("enum", words.into())]),
                _ => table([("anyOf", vec![table([("enum", words.into())]), one].into())]),
            }
        }
        (Shape::List, _) => table([("type", "array".into()), ("items", below(Hop::Item))]),
        (Shape::Array(length), _) => list_of(length, below(Hop::Item)),
        (Shape::Tuple(length), _) => list_of(length, Table::new().into()),
        (Shape::Scalar(name), _) => table([("type", name.into())]),
        (Shape::Any | Shape::Unit, _) => Table::new(),
    }
}

fn of_settings<S: Settings>() -> Table {
    // By their shortest digits, so that 0.1 is not below a limit of 0.1.
    let number = |kind: &str, ends: [String; 2]| {
        let [least, most] = ends.map(|end| Value::Float(end.parse().expect("it was a number")));
        table([("type", kind.into()), ("minimum", least), ("maximum", most)])
    };
    let ends =
        |range: std::ops::RangeInclusive<f32>| [range.start(), range.end()].map(f32::to_string);
    let mut usual = S::default();
    let mut sections = std::collections::BTreeMap::<_, Table>::new();
    let fields = usual.fields().into_iter().map(|field| {
        let meaning = format!("{} The default is `{}`.", field.doc.trim(), field.value);
        let mut own = match field.value {
            settings::Value::Flag(_) => table([("type", "boolean".into())]),
            settings::Value::Number(_, range) => number("number", ends(range)),
            settings::Value::NumberOrAuto(_, range) => table([(
                "anyOf",
                vec![
                    number("number", ends(range)),
                    table([("const", "auto".into())]),
                ]
                .into(),
            )]),
            settings::Value::Count(_, range) => {
                number("integer", [range.start(), range.end()].map(u32::to_string))
            }
            settings::Value::Choice(choice) => table([("enum", choice.names().to_vec().into())]),
            settings::Value::Color(_) => table([
                ("type", "array".into()),
                ("items", number("number", ends(0.0..=1.0)).into()),
            ]),
            settings::Value::Text(_) => table([("type", "string".into())]),
        };
        own.insert("description".into(), meaning.into());
        (field.key, own)
    });
    let preset = (!S::PRESETS.is_empty())
        .then(|| (PRESET_KEY, table([("enum", PRESET_NAMES.to_vec().into())])));
    for (key, own) in fields.chain(preset) {
        let (section, name) = key.split_once('.').expect("a key has a section");
        sections
            .entry(section)
            .or_default()
            .insert(name.into(), own.into());
    }
    closed(table(
        sections
            .into_iter()
            .map(|(section, own)| (section, closed(own).into())),
    ))
}
