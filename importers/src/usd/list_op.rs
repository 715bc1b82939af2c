//! List operations, by which a layer edits a list that weaker layers have made.

use std::collections::BTreeSet;

/// The edits are declared in the order in which they apply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edit {
    /// Replaces the whole list.
    Explicit,
    Delete,
    /// Appends the items that are not in the list yet.
    Add,
    Prepend,
    Append,
    /// Moves the items that are in the list into this order.
    Reorder,
}

/// One layer's edits to a list.
pub(super) struct ListOp<T> {
    edits: Vec<(Edit, Vec<T>)>,
}

impl<T> Default for ListOp<T> {
    fn default() -> Self {
        Self { edits: Vec::new() }
    }
}

impl<T> ListOp<T> {
    /// Sets the items of one edit. An explicit list and the other edits exclude each other.
    pub(super) fn set(&mut self, edit: Edit, items: Vec<T>) {
        let is_explicit = edit == Edit::Explicit;
        self.edits
            .retain(|&(other, _)| other != edit && other != Edit::Explicit && !is_explicit);
        self.edits.push((edit, items));
        self.edits.sort_by_key(|&(edit, _)| edit);
    }

    /// Edits `list`. `resolve` turns an item into a form that means the same in every layer, or drops it.
    pub(super) fn apply<'a, Item: Ord + Clone>(
        &'a self,
        list: &mut Vec<Item>,
        mut resolve: impl FnMut(&'a T) -> Option<Item>,
    ) {
        for (edit, authored) in &self.edits {
            let mut named = BTreeSet::new();
            let mut items: Vec<Item> = authored.iter().filter_map(&mut resolve).collect();
            items.retain(|item| named.insert(item.clone()));
            match edit {
                Edit::Explicit => *list = items,
                Edit::Delete => list.retain(|item| !named.contains(item)),
                Edit::Add => {
                    let present: BTreeSet<&Item> = list.iter().collect();
                    items.retain(|item| !present.contains(item));
                    list.extend(items);
                }
                Edit::Prepend => {
                    list.retain(|item| !named.contains(item));
                    list.splice(..0, items);
                }
                Edit::Append => {
                    list.retain(|item| !named.contains(item));
                    list.extend(items);
                }
                Edit::Reorder => {
                    let present: BTreeSet<&Item> = list.iter().collect();
                    items.retain(|item| present.contains(item));
                    let places = list.iter_mut().filter(|item| named.contains(item));
                    for (place, item) in places.zip(items) {
                        *place = item;
                    }
                }
            }
        }
    }
}
