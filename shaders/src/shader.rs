//! Shaders, and the typed keys that choose their variants.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::names::{BindingNames, DeclaredBy, snake_case};
use crate::switches::SwitchSet;

/// A WGSL file with entry points. [`shaders!`](crate::shaders) declares one.
#[derive(Debug)]
pub struct Shader {
    /// The path of its Rust module, which no other shader has.
    pub id: &'static str,
    /// The file's path, as its declaration gives it.
    pub path: &'static str,
    /// The switches that may be turned on. Every subset of them is a valid variant.
    pub switches: SwitchSet,
    /// The names, in camel case, of the switches that only this shader has.
    pub local_switches: &'static [&'static str],
    /// The bindings that the file and its local modules declare. Those of its other imports are in
    /// [`crate::shared`].
    pub bindings: BindingNames,
    /// The names of the compute entry points, in camel case.
    pub kernels: &'static [&'static str],
    /// The file's text.
    pub source: &'static str,
    /// The path and text of each module that it imports from an effect's folder.
    pub local_modules: &'static [(&'static str, &'static str)],
}

inventory::collect!(&'static Shader);

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Shader {
    /// Returns every shader that the program links, in the order of their ids.
    pub fn all() -> Vec<&'static Self> {
        let mut shaders: Vec<_> = inventory::iter::<&'static Self>().copied().collect();
        shaders.sort_by_key(|shader| shader.id);
        shaders
    }

    /// Returns each of the shader's switches as a set of one, with the name that WGSL tests.
    pub fn named_switches(&self) -> Vec<(SwitchSet, String)> {
        let mut named = Vec::new();
        for switch in self.switches.iter() {
            named.push((SwitchSet::of(&[switch]), switch.wgsl_name()));
        }
        for (index, name) in self.local_switches.iter().enumerate() {
            named.push((
                SwitchSet::local(index),
                snake_case(name).to_ascii_uppercase(),
            ));
        }
        named
    }

    /// Returns the variant with the subset of `switches` that this shader supports.
    pub fn variant(&'static self, switches: SwitchSet) -> ShaderVariant {
        ShaderVariant {
            shader: self,
            switches: switches & self.switches,
        }
    }

    /// Returns the WGSL names of the compute entry points.
    pub fn kernel_names(&self) -> Vec<String> {
        self.kernels.iter().map(|name| snake_case(name)).collect()
    }
}

/// A shader with some of its switches turned on. It is a [`Key`] without the shader's type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderVariant {
    shader: &'static Shader,
    switches: SwitchSet,
}

impl ShaderVariant {
    /// The shader.
    pub fn shader(self) -> &'static Shader {
        self.shader
    }

    /// The switches that are on.
    pub fn switches(self) -> SwitchSet {
        self.switches
    }

    /// Also turns on the `switches` that the shader supports.
    pub fn with_supported(self, switches: SwitchSet) -> Self {
        self.shader.variant(self.switches | switches)
    }
}

/// Chooses a variant of the shader `S`. Each shader's module has a function `key` that starts one.
///
/// ```
/// use cookhouse_shaders::tone;
/// tone::key().with(tone::Switch::Aces, true);
/// ```
///
/// Another shader's switch does not compile:
///
/// ```compile_fail
/// use cookhouse_shaders::{forward, tone};
/// tone::key().with(forward::Switch::Textured, true);
/// ```
pub struct Key<S> {
    variant: ShaderVariant,
    shader: PhantomData<S>,
}

impl<S> Key<S> {
    #[doc(hidden)]
    pub fn new(shader: &'static Shader) -> Self {
        Self {
            variant: shader.variant(SwitchSet::EMPTY),
            shader: PhantomData,
        }
    }

    /// Turns on one of the shader's switches if `is_on`.
    pub fn with(self, switch: impl DeclaredBy<S> + Into<SwitchSet>, is_on: bool) -> Self {
        if is_on {
            self.with_supported(switch.into())
        } else {
            self
        }
    }

    /// Turns on the `switches` that the shader supports. This is for a set that many shaders share,
    /// such as the switches of a frame's effects.
    pub fn with_supported(self, switches: SwitchSet) -> Self {
        Self {
            variant: self.variant.with_supported(switches),
            ..self
        }
    }

    /// Returns one of this variant's kernels.
    pub fn kernel(self, kernel: impl DeclaredBy<S> + Into<EntryPoint>) -> EntryPoint {
        kernel.into().with_supported(self.variant.switches)
    }
}

impl<S> From<Key<S>> for ShaderVariant {
    fn from(key: Key<S>) -> Self {
        key.variant
    }
}

/// A compute entry point of one variant. A shader's `Kernel` converts to one without switches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryPoint {
    variant: ShaderVariant,
    name: &'static str,
}

impl EntryPoint {
    #[doc(hidden)]
    pub fn new(shader: &'static Shader, name: &'static str) -> Self {
        Self {
            variant: shader.variant(SwitchSet::EMPTY),
            name,
        }
    }

    /// The variant.
    pub fn variant(self) -> ShaderVariant {
        self.variant
    }

    /// Returns the function's name in WGSL.
    pub fn wgsl_name(self) -> String {
        snake_case(self.name)
    }

    /// Also turns on the `switches` that the shader supports.
    pub fn with_supported(self, switches: SwitchSet) -> Self {
        Self {
            variant: self.variant.with_supported(switches),
            ..self
        }
    }
}
