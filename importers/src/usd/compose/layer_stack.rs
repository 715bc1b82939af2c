//! A layer together with all of its sublayers.

use std::collections::HashSet;
use std::rc::Rc;

use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::limits;
use crate::usd::assets::{Assets, Layer};
use crate::usd::layer::LayerOffset;

const DEFAULT_TIME_CODES_PER_SECOND: f64 = 24.0;

/// One layer of a stack.
pub(in crate::usd) struct StackedLayer {
    pub(in crate::usd) layer: Rc<Layer>,
    /// The offset from the time of the stack's root layer.
    pub(super) offset: LayerOffset,
}

pub(super) struct LayerStack {
    /// The strongest, which is the root layer, comes first.
    pub(super) layers: Vec<Rc<StackedLayer>>,
}

impl LayerStack {
    pub(super) fn load(
        root: Rc<Layer>,
        assets: &mut Assets,
        builder: &mut ModelBuilder,
    ) -> Result<Self> {
        let mut loader = Loader {
            assets,
            builder,
            layers: Vec::new(),
            open_ids: Vec::new(),
            added_ids: HashSet::new(),
        };
        loader.add(root, LayerOffset::default())?;
        Ok(Self {
            layers: loader.layers,
        })
    }

    pub(super) fn root_layer(&self) -> &Layer {
        &self.layers[0].layer
    }

    pub(super) fn id(&self) -> usize {
        self.root_layer().id
    }
}

/// Adjusts the offset with which `outer` uses `inner` for the rates at which their times run.
pub(super) fn offset_between(outer: &Layer, inner: &Layer, authored: LayerOffset) -> LayerOffset {
    LayerOffset {
        offset: authored.offset,
        scale: authored.scale * time_codes_per_second(outer) / time_codes_per_second(inner),
    }
}

fn time_codes_per_second(layer: &Layer) -> f64 {
    let rate = layer.root.metadata_number("timeCodesPerSecond");
    rate.or_else(|| layer.root.metadata_number("framesPerSecond"))
        .unwrap_or(DEFAULT_TIME_CODES_PER_SECOND)
}

struct Loader<'a, 'b> {
    assets: &'a mut Assets<'b>,
    builder: &'a mut ModelBuilder,
    layers: Vec<Rc<StackedLayer>>,
    /// The layers whose sublayers are being added.
    open_ids: Vec<usize>,
    added_ids: HashSet<usize>,
}

impl Loader<'_, '_> {
    fn add(&mut self, layer: Rc<Layer>, offset: LayerOffset) -> Result<()> {
        ensure!(
            !self.open_ids.contains(&layer.id),
            "the sublayers form a cycle through {}",
            layer.location
        );
        // A second, weaker copy of a layer would only repeat the opinions of the first.
        if !self.added_ids.insert(layer.id) {
            return Ok(());
        }
        self.open_ids.push(layer.id);
        limits::USD_ARC_DEPTH.check(self.open_ids.len() as u64)?;
        self.layers.push(Rc::new(StackedLayer {
            layer: layer.clone(),
            offset,
        }));
        for sublayer in &layer.root.sublayers {
            let found = self
                .assets
                .find_layer(&layer.location, &sublayer.asset, self.builder)?;
            if let Some(inner) = found {
                let inner_offset = offset_between(&layer, &inner, sublayer.layer_offset);
                self.add(inner, offset.then(inner_offset))?;
            }
        }
        self.open_ids.pop();
        Ok(())
    }
}
