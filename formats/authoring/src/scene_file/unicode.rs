//! Brings a scene file's keys and strings into Unicode's composed form, NFC, in which the importers
//! give a model's names.

use toml::de::{DeString, DeTable, DeValue};
use unicode_normalization::UnicodeNormalization;

pub(super) fn compose_table(table: &mut DeTable) {
    if table.keys().any(|key| !key.get_ref().is_ascii()) {
        for (mut key, value) in std::mem::take(table) {
            compose_string(key.get_mut());
            table.insert(key, value);
        }
    }
    for (_, value) in table.iter_mut() {
        compose_value(value.get_mut());
    }
}

fn compose_value(value: &mut DeValue) {
    match value {
        DeValue::String(text) => compose_string(text),
        DeValue::Table(table) => compose_table(table),
        DeValue::Array(items) => {
            for item in items.iter_mut() {
                compose_value(item.get_mut());
            }
        }
        _ => {}
    }
}

fn compose_string(text: &mut DeString) {
    if !text.is_ascii() {
        *text = text.nfc().collect::<String>().into();
    }
}
