//! The `[[pack]]` entries of a project file.
//!
//! A pack's *bases* are the packs that it builds on. They are mounted before it, and what they hold
//! is left out of it.

use std::collections::HashMap;

use cookhouse_settings::toml_file::{Lines, TextError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reference::Reference;
use crate::spanned::Spanned;

/// A checked `[[pack]]`. Its paths are relative to the project file's folder, and use `/`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeclaredPack {
    /// The `.pack` file to write.
    pub output: Reference,
    /// The files and folders to cook. There is at least one.
    pub inputs: Vec<String>,
    /// The packs that it builds on, as indices into the project's list.
    pub bases: Vec<usize>,
    /// Its bases and all of theirs, in the order in which they are mounted.
    pub mount_order: Vec<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PackTable {
    /// The `.pack` file to write.
    output: Spanned<String>,
    /// The models, images, scene files, raw files and folders to cook into it.
    inputs: Spanned<Vec<String>>,
    /// The outputs of other packs of this file. What they hold is left out of this pack.
    #[serde(default)]
    bases: Vec<Spanned<String>>,
}

/// Checks the path of a pack, and normalises it: `\` becomes `/`, and a leading `./` is dropped.
pub(crate) fn pack_path(written: &Spanned<String>, lines: &Lines) -> Result<Reference, TextError> {
    let mut reference = Reference::new(written, lines);
    let path = reference.path.replace('\\', "/");
    if !path.to_ascii_lowercase().ends_with(".pack") {
        let why = format!("`{}` must end in .pack", reference.path);
        return Err(lines.error(&written.span(), why));
    }
    reference.path = path.trim_start_matches("./").into();
    Ok(reference)
}

pub(crate) fn check(tables: &[PackTable], lines: &Lines) -> Result<Vec<DeclaredPack>, TextError> {
    let mut packs = Vec::new();
    let mut index_by_output = HashMap::new();
    for table in tables {
        let output = pack_path(&table.output, lines)?;
        if index_by_output
            .insert(output.path.clone(), packs.len())
            .is_some()
        {
            let why = format!("another pack is written to `{}`", output.path);
            return Err(lines.error(&table.output.span(), why));
        }
        let inputs = table.inputs.get_ref();
        if inputs.is_empty() || inputs.iter().any(String::is_empty) {
            let why = "`inputs` must name at least one file or folder, and no empty path";
            return Err(lines.error(&table.inputs.span(), why));
        }
        packs.push(DeclaredPack {
            output,
            inputs: inputs.iter().map(|path| path.replace('\\', "/")).collect(),
            bases: Vec::new(),
            mount_order: Vec::new(),
        });
    }
    for (pack, table) in packs.iter_mut().zip(tables) {
        for written in &table.bases {
            let path = pack_path(written, lines)?.path;
            let Some(&base) = index_by_output.get(&path) else {
                let why = format!("no `[[pack]]` has the output `{path}`");
                return Err(lines.error(&written.span(), why));
            };
            pack.bases.push(base);
        }
    }
    for index in 0..packs.len() {
        packs[index].mount_order = mount_order(&packs, index)?;
    }
    Ok(packs)
}

/// Lists the direct and indirect bases of the pack at `start`, each after its own bases. Fails if
/// that pack is among them.
fn mount_order(packs: &[DeclaredPack], start: usize) -> Result<Vec<usize>, TextError> {
    let mut order = Vec::new();
    let mut is_visited = vec![false; packs.len()];
    let mut stack = vec![(start, packs[start].bases.iter())];
    while let Some((pack, bases)) = stack.last_mut() {
        let Some(&base) = bases.next() else {
            if *pack != start {
                order.push(*pack);
            }
            stack.pop();
            continue;
        };
        if base == start {
            let chain = stack.iter().map(|&(pack, _)| pack).chain([start]);
            let outputs = Vec::from_iter(chain.map(|pack| packs[pack].output.path.as_str()));
            return Err(TextError {
                line: packs[start].output.line,
                message: format!("a pack builds on itself: {}", outputs.join(" -> ")),
            });
        }
        if !is_visited[base] {
            is_visited[base] = true;
            stack.push((base, packs[base].bases.iter()));
        }
    }
    Ok(order)
}
