//! Resolves imports and switches, and finds what each entry point binds.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga_oil::compose::{
    ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue,
};

use crate::Shader;
use crate::catalogue::MODULES;

/// A shader that does not compile, with the compiler's report.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {report}")]
pub struct ShaderError {
    path: &'static str,
    report: String,
}

/// One validated variant of a shader.
pub struct Composed {
    /// The variant, with its imports resolved.
    pub module: naga::Module,
    /// What validation learnt.
    pub info: ModuleInfo,
}

/// A resource that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The variable's name in WGSL.
    pub name: String,
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
}

/// The name as written, without the suffix that composition adds to imported items.
fn plain(name: &str) -> &str {
    name.split_once("X_naga_oil")
        .map_or(name, |(plain, _)| plain)
}

impl Shader {
    /// The variant in which exactly the switches in `on` are defined.
    pub fn compose(&self, on: &[&str]) -> Result<Composed, ShaderError> {
        self.compose_with(on, "")
    }

    /// The same, with the statements of a material's graph.
    pub fn compose_with(&self, on: &[&str], graph: &str) -> Result<Composed, ShaderError> {
        let fail = |report| ShaderError {
            path: self.path,
            report,
        };
        if let Some(unknown) = on.iter().find(|switch| !self.switches.contains(switch)) {
            return Err(fail(format!("there is no switch {unknown}")));
        }
        // The whole is validated below; validating each import too would double the time.
        let mut composer = Composer::non_validating();
        for &(file_path, source) in MODULES {
            let source = &source.replace("// The graph goes here.", graph);
            let added = composer.add_composable_module(ComposableModuleDescriptor {
                source,
                file_path,
                ..Default::default()
            });
            added
                .map(drop)
                .map_err(|error| fail(error.emit_to_string(&composer)))?;
        }
        let shader_defs = on
            .iter()
            .map(|&switch| (switch.to_owned(), ShaderDefValue::Bool(true)))
            .collect();
        let descriptor = NagaModuleDescriptor {
            source: self.source,
            file_path: self.path,
            shader_defs,
            ..Default::default()
        };
        let module = composer
            .make_naga_module(descriptor)
            .map_err(|error| fail(error.emit_to_string(&composer)))?;
        let info = Validator::new(
            ValidationFlags::all(),
            Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32,
        )
        .validate(&module);
        Ok(Composed {
            info: info.map_err(|error| fail(format!("{:?}", error.as_inner())))?,
            module,
        })
    }
}

impl Composed {
    /// The resources that any of these entry points uses.
    pub fn bindings(&self, entry_points: &[&str]) -> Vec<Binding> {
        let entries = self.module.entry_points.iter().enumerate();
        let chosen: Vec<usize> = entries
            .filter(|(_, entry)| entry_points.contains(&&*entry.name))
            .map(|(i, _)| i)
            .collect();
        let globals = self.module.global_variables.iter();
        let used = globals.filter(|(handle, _)| {
            chosen
                .iter()
                .any(|&i| !self.info.get_entry_point(i)[*handle].is_empty())
        });
        used.filter_map(|(_, global)| {
            let name = plain(global.name.as_ref()?).to_owned();
            let slot = global.binding.as_ref()?;
            Some(Binding {
                name,
                group: slot.group,
                binding: slot.binding,
            })
        })
        .collect()
    }

    /// A struct's size, and the name and offset of each member, for checking Rust's twin of it.
    pub fn layout(&self, name: &str) -> Option<(usize, Vec<(&str, usize)>)> {
        let (_, found) = self
            .module
            .types
            .iter()
            .find(|(_, ty)| ty.name.as_deref().map(plain) == Some(name))?;
        let naga::TypeInner::Struct { members, span } = &found.inner else {
            return None;
        };
        let members = members.iter().map(|member| {
            (
                member.name.as_deref().unwrap_or_default(),
                member.offset as usize,
            )
        });
        Some((*span as usize, members.collect()))
    }
}
