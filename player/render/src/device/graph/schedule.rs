//! Decides which passes run and which textures share memory. Nothing here needs a GPU.

/// The resources that one pass uses, as indices into the frame's resources.
#[derive(Default)]
pub(super) struct Accesses {
    pub(super) reads: Vec<usize>,
    pub(super) writes: Vec<usize>,
}

/// Returns whether each pass must run. A pass must if it writes a persistent resource, which a
/// later frame may read, or if one of `outputs` depends on it.
pub(super) fn live_passes(
    passes: &[&Accesses],
    outputs: &[usize],
    is_persistent: &[bool],
) -> Vec<bool> {
    let mut is_needed = vec![false; is_persistent.len()];
    for &output in outputs {
        is_needed[output] = true;
    }
    let mut is_live = vec![false; passes.len()];
    for (index, pass) in passes.iter().enumerate().rev() {
        is_live[index] = pass
            .writes
            .iter()
            .any(|&written| is_needed[written] || is_persistent[written]);
        if is_live[index] {
            // No earlier pass needs to produce what this pass overwrites without reading.
            for &written in &pass.writes {
                is_needed[written] = false;
            }
            for &read in &pass.reads {
                is_needed[read] = true;
            }
        }
    }
    is_live
}

/// The passes between which a resource must keep its content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lifetime {
    pub(super) first_pass: usize,
    pub(super) last_pass: usize,
    /// Whether the first pass reads it, and so sees what it held before this frame.
    pub(super) starts_with_read: bool,
}

/// Returns the lifetime of each resource, or `None` for one that no pass uses.
pub(super) fn lifetimes(passes: &[&Accesses], resource_count: usize) -> Vec<Option<Lifetime>> {
    let mut lifetimes = vec![None; resource_count];
    for (index, pass) in passes.iter().enumerate() {
        for (resources, is_read) in [(&pass.reads, true), (&pass.writes, false)] {
            for &resource in resources {
                let lifetime = lifetimes[resource].get_or_insert(Lifetime {
                    first_pass: index,
                    last_pass: index,
                    starts_with_read: is_read,
                });
                lifetime.last_pass = index;
            }
        }
    }
    lifetimes
}

/// Returns the number of each texture's allocation. Textures of one shape share an allocation if no
/// pass lies in the lifetimes of both. Assigning the textures in the order of their first passes
/// uses the fewest allocations.
pub(super) fn assign_allocations<Shape: PartialEq>(textures: &[(Shape, Lifetime)]) -> Vec<usize> {
    let mut by_first_pass: Vec<usize> = (0..textures.len()).collect();
    by_first_pass.sort_by_key(|&texture| textures[texture].1.first_pass);

    // The texture that was most recently assigned to each allocation.
    let mut occupants: Vec<usize> = Vec::new();
    let mut allocations = vec![0; textures.len()];
    for texture in by_first_pass {
        let (shape, lifetime) = &textures[texture];
        let vacant = occupants.iter().position(|&occupant| {
            let (occupant_shape, occupant_lifetime) = &textures[occupant];
            occupant_shape == shape && occupant_lifetime.last_pass < lifetime.first_pass
        });
        if let Some(allocation) = vacant {
            occupants[allocation] = texture;
            allocations[texture] = allocation;
        } else {
            allocations[texture] = occupants.len();
            occupants.push(texture);
        }
    }
    allocations
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lifetime(first_pass: usize, last_pass: usize) -> Lifetime {
        Lifetime {
            first_pass,
            last_pass,
            starts_with_read: false,
        }
    }

    #[test]
    fn aliasing_needs_equal_shapes_and_disjoint_lifetimes() {
        let textures = [
            ("large", lifetime(2, 3)),
            ("large", lifetime(0, 1)),
            ("large", lifetime(1, 2)),
            ("small", lifetime(4, 4)),
            ("large", lifetime(3, 5)),
        ];
        assert_eq!(assign_allocations(&textures), [0, 0, 1, 2, 1]);
    }

    #[test]
    fn unread_scratch_writes_are_culled_but_persistent_writes_run() {
        let [lists, depth, pyramid, vertices, unread, picture] = [0, 1, 2, 3, 4, 5];
        let is_persistent = [true, false, true, false, false, false];
        let pass = |reads: &[usize], written| Accesses {
            reads: reads.to_vec(),
            writes: vec![written],
        };
        let passes = [
            &pass(&[], lists),
            &pass(&[pyramid], lists),
            &pass(&[lists], depth),
            &pass(&[depth], pyramid),
            &pass(&[], vertices),
            &pass(&[lists], unread),
            &pass(&[vertices], picture),
        ];
        assert_eq!(
            live_passes(&passes, &[picture], &is_persistent),
            [true, true, true, true, true, false, true]
        );
        assert_eq!(
            live_passes(&passes, &[], &is_persistent),
            [true, true, true, true, false, false, false]
        );
    }
}
