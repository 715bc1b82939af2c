//! Resolves imports and switches, and finds what each entry point binds.

use std::collections::BTreeSet;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga_oil::compose::{
    ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue,
};

use crate::modules::MODULES;
use crate::names::{BindingName, camel_case};
use crate::shader::Shader;
use crate::switches::SwitchSet;

/// The comment in `graph/run.wgsl` that a material graph's statements replace.
const GRAPH_PLACEHOLDER: &str = "// The graph goes here.";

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
    /// The validator's analysis of the module, which the backends need.
    pub info: ModuleInfo,
}

/// A resource that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The variable's name in WGSL.
    pub name: String,
    /// The index in its `@group` attribute.
    pub group: u32,
    /// The index in its `@binding` attribute.
    pub binding: u32,
    /// The name in camel case, as the catalogue writes it.
    rust_name: String,
}

impl Binding {
    /// Whether this is the binding that the catalogue calls `name`.
    pub fn is_named(&self, name: BindingName) -> bool {
        self.rust_name == name.0
    }
}

/// Returns a name as it is written in WGSL, without the suffix that naga_oil adds to imports.
fn undecorated(name: &str) -> &str {
    name.split_once("X_naga_oil")
        .map_or(name, |(written, _)| written)
}

/// Returns the names of the modules that a source imports directly, such as `common::view`.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let (module, _items) = line.strip_prefix("#import ")?.rsplit_once("::")?;
        Some(module)
    })
}

/// Returns the name by which a module is imported, which its first line declares.
fn import_name(source: &str) -> Option<&str> {
    source.lines().next()?.strip_prefix("#define_import_path ")
}

/// Returns the path and source of each module that a shader needs, with imports first.
fn required_modules(shader: &Shader) -> Vec<(&'static str, &'static str)> {
    let mut wanted: BTreeSet<_> = imports(shader.source).collect();
    let mut required = Vec::new();
    // Modules come after their imports, so one backward pass finds the indirect imports too.
    for &(path, source) in MODULES.iter().chain(shader.local_modules).rev() {
        if import_name(source).is_some_and(|name| wanted.contains(name)) {
            wanted.extend(imports(source));
            required.push((path, source));
        }
    }
    required.reverse();
    required
}

/// Returns a composer that knows a shader's modules, or the compiler's report. It is given no
/// others, because preprocessing every module takes longer than composing a small shader.
fn composer_for(shader: &Shader, graph: &str) -> Result<Composer, String> {
    // The composed shader is validated as a whole. Validating each import would double the time.
    let mut composer = Composer::non_validating();
    for (file_path, source) in required_modules(shader) {
        let descriptor = ComposableModuleDescriptor {
            source: &source.replace(GRAPH_PLACEHOLDER, graph),
            file_path,
            ..Default::default()
        };
        if let Err(error) = composer.add_composable_module(descriptor) {
            return Err(error.emit_to_string(&composer));
        }
    }
    Ok(composer)
}

impl Shader {
    /// Returns the source of every shared module that the shader imports, directly or not.
    pub fn imported_sources(&self) -> Vec<&'static str> {
        required_modules(self)
            .into_iter()
            .filter(|module| !self.local_modules.contains(module))
            .map(|(_, source)| source)
            .collect()
    }

    /// Composes and validates the variant in which exactly these switches are defined.
    pub fn compose(&self, switches: SwitchSet) -> Result<Composed, ShaderError> {
        self.compose_with(switches, "")
    }

    /// Does the same as [`Shader::compose`], with the WGSL statements of a material graph.
    pub fn compose_with(&self, switches: SwitchSet, graph: &str) -> Result<Composed, ShaderError> {
        let fail = |report| ShaderError {
            path: self.path,
            report,
        };
        if let Some(unknown) = (switches - self.switches).iter().next() {
            return Err(fail(format!("there is no switch {}", unknown.wgsl_name())));
        }

        let mut composer = composer_for(self, graph).map_err(fail)?;
        let shader_defs = self
            .named_switches()
            .into_iter()
            .filter(|&(switch, _)| switches.contains_all(switch))
            .map(|(_, name)| (name, ShaderDefValue::Bool(true)))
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

        let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let info = Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .map_err(|error| fail(format!("{:?}", error.as_inner())))?;
        Ok(Composed { module, info })
    }
}

impl Composed {
    /// Returns the resources that any of these entry points uses.
    pub fn bindings(&self, entry_points: &[&str]) -> Vec<Binding> {
        let mut entry_infos = Vec::new();
        for (index, entry_point) in self.module.entry_points.iter().enumerate() {
            if entry_points.contains(&entry_point.name.as_str()) {
                entry_infos.push(self.info.get_entry_point(index));
            }
        }

        let mut bindings = Vec::new();
        for (handle, global) in self.module.global_variables.iter() {
            let is_used = entry_infos.iter().any(|info| !info[handle].is_empty());
            if is_used
                && let Some(name) = &global.name
                && let Some(slot) = &global.binding
            {
                bindings.push(Binding {
                    name: undecorated(name).to_owned(),
                    group: slot.group,
                    binding: slot.binding,
                    rust_name: camel_case(undecorated(name)),
                });
            }
        }
        bindings
    }

    /// Returns a struct's size, and the name and offset of each member, in bytes. Tests compare
    /// these with the Rust struct that mirrors it.
    pub fn layout(&self, name: &str) -> Option<(usize, Vec<(&str, usize)>)> {
        let (_, named_type) = self
            .module
            .types
            .iter()
            .find(|(_, ty)| ty.name.as_deref().map(undecorated) == Some(name))?;
        let naga::TypeInner::Struct { members, span } = &named_type.inner else {
            return None;
        };
        let mut offsets = Vec::new();
        for member in members {
            let member_name = member.name.as_deref().unwrap_or_default();
            offsets.push((member_name, member.offset as usize));
        }
        Some((*span as usize, offsets))
    }
}
