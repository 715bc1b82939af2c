//! Follows the connections between shaders, through node graphs and interface inputs.

use std::rc::Rc;

use crate::error::{Result, bail};
use crate::usd::assets::Layer;
use crate::usd::compose::{Prim, Stage};
use crate::usd::path::Token;
use crate::usd::value::Value;

/// A longer chain of connections, or of texture transforms, is taken to be a cycle.
pub(super) const MAX_CONNECTIONS: usize = 64;

/// What gives an input its value.
pub(super) enum Source {
    /// The input has its default.
    Unset,
    /// A value, with the layer from which its paths start.
    Constant(Value, Rc<Layer>),
    /// A shader, and the full name of its output.
    Output(Rc<Prim>, Token),
}

/// Finds what drives the attribute `name` of a material, node graph or shader.
pub(super) fn source_of(stage: &mut Stage, prim: &Rc<Prim>, name: &str) -> Result<Source> {
    let mut prim = prim.clone();
    let mut name = Token::from(name);
    let mut source = Source::Unset;
    for _ in 0..MAX_CONNECTIONS {
        // A value counts unless something further along the connections has one.
        if let Some((value, layer)) = prim.value_and_layer(&name) {
            source = Source::Constant(value, layer.clone());
        }
        let Some(target) = prim.targets(&name, stage.builder).into_iter().next() else {
            return Ok(source);
        };
        let (Some(upstream), Some(property)) = (stage.prim_at(&target.prim)?, target.property)
        else {
            stage
                .builder
                .warn(format!("the connection to {} leads nowhere", target.prim));
            return Ok(source);
        };
        if upstream.type_name() == "Shader" && property.starts_with("outputs:") {
            return Ok(Source::Output(upstream, property));
        }
        prim = upstream;
        name = property;
    }
    bail!("the connections of `{name}` form a cycle")
}

/// The value of a shader's input that must not vary over the surface.
pub(super) fn constant(stage: &mut Stage, shader: &Rc<Prim>, input: &str) -> Result<Value> {
    Ok(
        match source_of(stage, shader, &format!("inputs:{input}"))? {
            Source::Constant(value, _) => value,
            Source::Unset => Value::Unread,
            Source::Output(..) => {
                stage.builder.warn(format!(
                    "the shader that drives `{input}` of {:?} is left out",
                    shader.path.name()
                ));
                Value::Unread
            }
        },
    )
}

/// Like [`constant`], for an input of `N` numbers.
pub(super) fn constant_numbers<const N: usize>(
    stage: &mut Stage,
    shader: &Rc<Prim>,
    input: &str,
    default: [f64; N],
) -> Result<[f64; N]> {
    let value = constant(stage, shader, input)?;
    Ok(value.numbers().first_chunk().copied().unwrap_or(default))
}

/// Whether a shader is the node `id`, in any of its typed forms or as MaterialX defines it.
pub(super) fn is_node(shader: &Prim, id: &str) -> bool {
    let authored = shader.text("info:id").unwrap_or_default();
    authored.trim_start_matches("ND_").starts_with(id)
}

/// The name of the primvar that a `UsdPrimvarReader` reads.
pub(super) fn primvar_read_by(stage: &mut Stage, reader: &Rc<Prim>) -> Result<Option<Token>> {
    Ok(constant(stage, reader, "varname")?.texts().first().cloned())
}
