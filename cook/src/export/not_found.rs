//! The error for a name that a pack does not have.

use anyhow::anyhow;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::text::nearest;

/// Says that no `kind` of thing is called `name`, and suggests the nearest of `names`.
pub(super) fn not_found<'a>(
    pack: &Pack,
    kind: &str,
    name: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> anyhow::Error {
    let hint = match nearest(name, names) {
        Some(nearest) => format!("the nearest is `{nearest}`"),
        None => "the pack has none".into(),
    };
    anyhow!(
        "{}: no {kind} is named `{name}`; {hint}",
        pack.path().display()
    )
}
