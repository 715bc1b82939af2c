//! Writes a user's choices into their `settings.toml`, preserving their comments and layout.

use cookhouse_settings::Preferences;

/// Returns the text of a settings file with the preferences `wanted`. It edits only the changed
/// lines of `old` if it can, and otherwise writes the whole file afresh.
pub(super) fn updated(old: &str, wanted: &Preferences) -> String {
    if old.trim().is_empty() {
        return wanted.text();
    }
    let Ok(before) = Preferences::parse(old) else {
        return wanted.text();
    };
    let mut lines: Vec<String> = old.lines().map(String::from).collect();
    for (key, value) in &wanted.settings {
        if before.settings.get(key) != Some(value) {
            set(&mut lines, key, value);
        }
    }
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let edited = lines.join(ending) + ending;
    if Preferences::parse(&edited).is_ok_and(|read| read == *wanted) {
        edited
    } else {
        wanted.text()
    }
}

/// Replaces the value on a setting's line, keeping its comment, or else adds a line for it.
fn set(lines: &mut Vec<String>, key: &str, value: &str) {
    // A JSON string is a TOML string too.
    let value = serde_json::Value::from(value);
    let dotted = format!("player.{key}");
    for line in lines.iter_mut() {
        if let Some((name, rest)) = line.split_once('=')
            && [key, &dotted].contains(&name.trim())
        {
            let comment = rest.find(" #").map_or("", |start| &rest[start..]);
            *line = format!("{name}= {value}{comment}");
            return;
        }
    }
    let is_header = |line: &String| line.trim_start().starts_with('[');
    match lines
        .iter()
        .position(|line| line.trim_start().starts_with("[player]"))
    {
        Some(header) => lines.insert(header + 1, format!("{key} = {value}")),
        None => lines.insert(
            lines.iter().position(is_header).unwrap_or(lines.len()),
            format!("{dotted} = {value}"),
        ),
    }
}
