//! Reading and writing any set of settings by key.

use cookhouse_formats::text::nearest;

use crate::field::Field;

/// A key that does not exist, or a value that does not suit its key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// No such key.
    #[error("unknown setting `{key}`; the nearest is `{nearest}`")]
    UnknownKey {
        /// The key as the user wrote it.
        key: String,
        /// The valid key that is spelt most like it.
        nearest: String,
    },
    /// The value is of the wrong kind or out of range.
    #[error("`{key}` cannot be `{value}`; it takes {expected}")]
    BadValue {
        /// The key.
        key: String,
        /// The value as the user wrote it.
        value: String,
        /// A description of the values that the key accepts.
        expected: String,
    },
    /// A `--set` argument without `=`.
    #[error("`{0}` is not of the form KEY=VALUE")]
    NotAnAssignment(String),
}

/// The key that sets several others at once.
pub const PRESET_KEY: &str = "quality.preset";

/// The values that [`PRESET_KEY`] takes.
pub const PRESET_NAMES: [&str; 3] = ["low", "medium", "high"];

/// A set of settings.
pub trait Settings: Default {
    /// The keys that a preset sets, with their values under each of [`PRESET_NAMES`].
    const PRESETS: &[(&str, [&str; 3])] = &[];

    /// Every setting, with access to its value.
    fn fields(&mut self) -> Vec<Field<'_>>;

    /// Sets `key` from text.
    fn set(&mut self, key: &str, value: &str) -> Result<(), SettingError> {
        if key == PRESET_KEY && !Self::PRESETS.is_empty() {
            let expected = format!("`{}`", PRESET_NAMES.join("`, `"));
            let level = PRESET_NAMES.iter().position(|name| *name == value);
            let level = level.ok_or(SettingError::BadValue {
                key: key.into(),
                value: value.into(),
                expected,
            })?;
            return Self::PRESETS
                .iter()
                .try_for_each(|(key, values)| self.set(key, values[level]));
        }
        let mut fields = self.fields();
        if let Some(field) = fields.iter_mut().find(|field| field.key == key) {
            return field
                .value
                .parse(value)
                .ok_or_else(|| SettingError::BadValue {
                    key: key.to_owned(),
                    value: value.to_owned(),
                    expected: field.value.accepts(),
                });
        }
        let nearest = nearest(key, fields.iter().map(|field| field.key))
            .unwrap_or_default()
            .to_owned();
        Err(SettingError::UnknownKey {
            key: key.to_owned(),
            nearest,
        })
    }

    /// The value of `key`, as text that [`Self::set`] takes.
    fn get(&mut self, key: &str) -> Option<String> {
        self.fields()
            .into_iter()
            .find(|field| field.key == key)
            .map(|field| field.value.to_string())
    }

    /// Applies a `KEY=VALUE` argument.
    fn assign(&mut self, assignment: &str) -> Result<(), SettingError> {
        let (key, value) = assignment
            .split_once('=')
            .ok_or_else(|| SettingError::NotAnAssignment(assignment.into()))?;
        self.set(key.trim(), value.trim())
    }

    /// Returns `assignment` unchanged if it is a valid `KEY=VALUE`. Command-line parsers use this.
    fn checked(assignment: &str) -> Result<String, SettingError> {
        Self::default()
            .assign(assignment)
            .map(|()| assignment.to_owned())
    }

    /// A Markdown table of the settings and their defaults.
    fn reference() -> String {
        let mut table = String::from("| key | default | takes | meaning |\n|---|---|---|---|\n");
        for field in Self::default().fields() {
            let key = field.key;
            let value = field.value.to_string();
            let takes = field.value.accepts();
            let value = if value.is_empty() {
                "empty".into()
            } else {
                format!("`{value}`")
            };
            table += &format!("| `{key}` | {value} | {takes} | {} |\n", field.doc.trim());
        }
        if !Self::PRESETS.is_empty() {
            table += &format!(
                "\n| `{PRESET_KEY}` sets | `{}` |\n|---|---|---|---|\n",
                PRESET_NAMES.join("` | `")
            );
            table.extend(
                Self::PRESETS
                    .iter()
                    .map(|(key, values)| format!("| `{key}` | `{}` |\n", values.join("` | `"))),
            );
        }
        table
    }
}
