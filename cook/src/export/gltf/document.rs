//! A glTF document that is being built.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::export::glb_file::{BinaryChunk, write_glb};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const VARIANTS: &str = "KHR_materials_variants";

#[derive(Default)]
pub(super) struct Document {
    pub(super) binary: BinaryChunk<'static>,
    pub(super) nodes: Vec<Value>,
    /// The nodes that have no parent.
    pub(super) roots: Vec<usize>,
    /// The other lists, by name. glTF allows no empty list, and none of these is.
    lists: BTreeMap<&'static str, Vec<Value>>,
    /// The index of each interned item, by its list and its text.
    interned: HashMap<(&'static str, String), usize>,
    extensions: BTreeSet<&'static str>,
    omissions: BTreeSet<&'static str>,
}

impl Document {
    /// Appends an item to a list, and returns its index.
    pub(super) fn push(&mut self, list: &'static str, item: Value) -> usize {
        let items = self.lists.entry(list).or_default();
        items.push(item);
        items.len() - 1
    }

    /// Like [`Self::push`], but equal items are listed once.
    pub(super) fn intern(&mut self, list: &'static str, item: Value) -> usize {
        let key = (list, item.to_string());
        if let Some(&index) = self.interned.get(&key) {
            return index;
        }
        let index = self.push(list, item);
        self.interned.insert(key, index);
        index
    }

    pub(super) fn count(&self, list: &str) -> usize {
        self.lists.get(list).map_or(0, Vec::len)
    }

    /// Appends a node that the scene does not have, and returns its index.
    pub(super) fn push_node(&mut self, node: Value) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub(super) fn add_child(&mut self, parent: usize, child: usize) {
        match &mut self.nodes[parent]["children"] {
            Value::Array(children) => children.push(child.into()),
            none => *none = json!([child]),
        }
    }

    /// Declares an extension, and returns its object in `owner`.
    pub(super) fn extension<'a>(
        &mut self,
        owner: &'a mut Value,
        name: &'static str,
    ) -> &'a mut Value {
        self.extensions.insert(name);
        &mut owner["extensions"][name]
    }

    /// Notes something that the file lacks, in words that follow "leaves out".
    pub(super) fn omit(&mut self, what: &'static str) {
        self.omissions.insert(what);
    }

    pub(super) fn omission_warning(&self) -> Option<String> {
        let omissions = Vec::from_iter(self.omissions.iter().copied()).join(", ");
        (!omissions.is_empty())
            .then(|| format!("the export leaves out what glTF cannot hold: {omissions}"))
    }

    pub(super) fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let mut root = json!({ "scenes": [{}] });
        if !self.nodes.is_empty() {
            root["scenes"][0]["nodes"] = self.roots.into();
            root["nodes"] = self.nodes.into();
        }
        for (name, items) in self.lists {
            let owner = match name {
                "lights" => &mut root["extensions"][LIGHTS],
                "variants" => &mut root["extensions"][VARIANTS],
                _ => &mut root,
            };
            owner[name] = items.into();
        }
        if !self.extensions.is_empty() {
            root["extensionsUsed"] = json!(self.extensions);
        }
        write_glb(root, self.binary, out)
    }
}
