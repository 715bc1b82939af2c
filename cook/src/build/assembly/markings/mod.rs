//! Finds the models that lie on another file's surface, such as a road on a terrain, and would sink
//! into it when either is drawn at a coarser level of detail.
//!
//! A *sheet* is a model that is nothing but open, level surfaces. Its shape alone does not say
//! whether it is the ground or lies on the ground, so this looks beneath it where the scenes place
//! it. The result only changes materials, so editing a scene still recooks no mesh.

mod surfaces;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;

use anyhow::Result;
use cookhouse_formats::pack::Guess;
use cookhouse_formats::proxy::BvhNode;
use cookhouse_formats::scene::Material;
use cookhouse_settings::Marking;
use glam::{DAffine3, DVec3, Vec3};

use crate::build::planning::Plan;
use crate::build::steps::Cooked;
use crate::build::storage::TieredCache;
use surfaces::{MAX_GAP, Surfaces};

/// These bound the search. Each sheet is probed at a few points of its first few placements.
const MAX_PLACEMENTS: usize = 1 << 20;
const PLACEMENTS_PER_SHEET: usize = 4;
const PROBES_PER_PLACEMENT: usize = 16;

/// A line on a patch on a road has this level.
const MAX_LEVEL: u8 = 3;

/// A point on a sheet, beneath which another surface is looked for.
struct Probe {
    /// An index into the list of placed models.
    placement: usize,
    position: DVec3,
    /// How far the sheet's own levels of detail stray from it, in metres.
    error: f64,
}

/// A surface that most of a sheet lies on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Support {
    sheet: usize,
    /// The model beneath the sheet, or `None` for the terrain.
    base: Option<usize>,
    /// Whether levels of detail move the two by more than the gap between them.
    can_cross: bool,
}

/// The [marking level](Material::marking_level) that each of the plan's models needs.
#[derive(Default)]
pub(super) struct MarkingLevels(HashMap<usize, u8>);

impl MarkingLevels {
    pub(super) fn find(plan: &Plan, cooked: &Cooked, cache: &TieredCache) -> Result<Self> {
        let mut levels = Self::default();
        let mut models = cooked.models.values();
        if !models.any(|model| model.record.sheet_shape.is_some()) {
            return Ok(levels);
        }
        let supports = find_supports(plan, cooked, cache)?;
        for _ in 0..MAX_LEVEL {
            for support in &supports {
                let base_level = support.base.map_or(0, |base| levels.of(base, cooked));
                if support.can_cross || base_level > 0 {
                    let level = levels.0.entry(support.sheet).or_default();
                    *level = (base_level + 1).clamp(*level, MAX_LEVEL);
                }
            }
        }
        Ok(levels)
    }

    /// A model's level so far, with the level that its own shape or its settings have given it.
    fn of(&self, model: usize, cooked: &Cooked) -> u8 {
        let materials = cooked.models[&model].record.materials.iter();
        let levels = materials.map(|material| material.marking_level);
        levels.chain(self.0.get(&model).copied()).max().unwrap_or(0)
    }

    /// Raises a material of `model` to the model's level. Returns a guess if it was no marking before.
    pub(super) fn apply(&self, model: usize, material: &mut Material) -> Option<Guess> {
        let level = *self.0.get(&model)?;
        let was_marking = material.marking_level > 0;
        material.marking_level = material.marking_level.max(level);
        if was_marking {
            return None;
        }
        Some(Guess {
            subject: material.name.clone(),
            setting: "material.marking".into(),
            value: "yes".into(),
            reason: "its model is only sheets, and is placed on another surface".into(),
        })
    }
}

fn find_supports(plan: &Plan, cooked: &Cooked, cache: &TieredCache) -> Result<BTreeSet<Support>> {
    let placed = plan.placed_models(MAX_PLACEMENTS);
    let mut surfaces = Surfaces::new(cooked, cache);
    let probes = choose_probes(plan, cooked, &placed, &mut surfaces)?;
    let boxes = probes.iter().map(|probe| widened([probe.position; 2]));
    let tree = BvhNode::build(&boxes.collect::<Vec<_>>());

    // For each probe, these are the surfaces beneath it, and whether the sheet can cross each.
    let mut hits: Vec<BTreeMap<Option<usize>, bool>> = vec![BTreeMap::new(); probes.len()];
    for &(model, to_world) in &placed {
        for mesh in surfaces.meshes_of(model, to_world)? {
            let mut nearby = Vec::new();
            BvhNode::search(&tree, widened(mesh.bounds()), |probe| {
                nearby.push(probe);
                ControlFlow::Continue(())
            });
            for index in nearby {
                let probe = &probes[index];
                let (sheet, _) = placed[probe.placement];
                if sheet == model {
                    continue;
                }
                let Some(contact) = surfaces.contact(&mesh, probe.position)? else {
                    continue;
                };
                // Two sheets in one plane would each find the other. The smaller is the upper.
                let is_upper =
                    contact.is_distinct() || surfaces.size(sheet)? < surfaces.size(model)?;
                if is_upper {
                    let can_cross = contact.error + probe.error > contact.gap;
                    hits[index].insert(Some(model), can_cross);
                }
            }
        }
    }
    if let Some(terrain) = surfaces.terrain(plan)? {
        for (probe, hits) in probes.iter().zip(&mut hits) {
            if surfaces::lies_on_terrain(&terrain, probe.position)? {
                hits.insert(None, true);
            }
        }
    }

    let mut hits_by_placement: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (probe, hits) in probes.iter().zip(hits) {
        hits_by_placement
            .entry(probe.placement)
            .or_default()
            .push(hits);
    }
    let mut supports = BTreeSet::new();
    for (placement, hits) in hits_by_placement {
        let supported = hits.iter().filter(|hits| !hits.is_empty()).count();
        if supported * 2 < hits.len() {
            continue;
        }
        let (sheet, _) = placed[placement];
        for (base, can_cross) in hits.into_iter().flatten() {
            supports.insert(Support {
                sheet,
                base,
                can_cross,
            });
        }
    }
    Ok(supports)
}

fn choose_probes(
    plan: &Plan,
    cooked: &Cooked,
    placed: &[(usize, DAffine3)],
    surfaces: &mut Surfaces,
) -> Result<Vec<Probe>> {
    let mut probes = Vec::new();
    let mut placement_counts: HashMap<usize, usize> = HashMap::new();
    for (placement, &(model, to_world)) in placed.iter().enumerate() {
        let is_sheet = cooked.models[&model].record.sheet_shape.is_some();
        if !is_sheet || plan.models[model].settings.material.marking == Marking::No {
            continue;
        }
        let count = placement_counts.entry(model).or_default();
        *count += 1;
        if *count > PLACEMENTS_PER_SHEET {
            continue;
        }
        let meshes = surfaces.meshes_of(model, to_world)?;
        let probes_per_mesh = PROBES_PER_PLACEMENT.div_ceil(meshes.len().max(1));
        for mesh in meshes
            .iter()
            .step_by(meshes.len().div_ceil(PROBES_PER_PLACEMENT).max(1))
        {
            for position in surfaces.spread_points(mesh, probes_per_mesh)? {
                probes.push(Probe {
                    placement,
                    position,
                    error: mesh.error_near(position),
                });
            }
        }
    }
    Ok(probes)
}

/// Converts a box to single precision, with room for the gap and for the rounding.
fn widened([min, max]: [DVec3; 2]) -> [Vec3; 2] {
    let rounding = min.abs().max(max.abs()) * f64::from(f32::EPSILON);
    let margin = rounding + MAX_GAP;
    [(min - margin).as_vec3(), (max + margin).as_vec3()]
}
