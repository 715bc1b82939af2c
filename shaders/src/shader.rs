//! Shaders, the typed keys that choose their variants, and the macro that declares them.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::names::{BindingNames, DeclaredBy, snake_case};
use crate::switches::{Switch, SwitchSet};

/// A WGSL file with entry points.
#[derive(Debug)]
pub struct Shader {
    /// The file's path below `wgsl/`.
    pub path: &'static str,
    /// The switches that may be turned on. Every subset of them is a valid variant.
    pub switches: SwitchSet,
    /// The bindings that the file declares. Those of its imports are in [`crate::shared`].
    pub bindings: BindingNames,
    pub(crate) kernels: &'static [&'static str],
    pub(crate) source: &'static str,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

impl Shader {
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
    pub(crate) fn new(shader: &'static Shader) -> Self {
        Self {
            variant: shader.variant(SwitchSet::EMPTY),
            shader: PhantomData,
        }
    }

    /// Turns on one of the shader's switches if `is_on`.
    pub fn with(self, switch: impl DeclaredBy<S> + Into<Switch>, is_on: bool) -> Self {
        self.with_supported(SwitchSet::enabled([(switch.into(), is_on)]))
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
    pub(crate) variant: ShaderVariant,
    pub(crate) name: &'static str,
}

impl EntryPoint {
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

/// Declares a module for each shader, with the enums `Switch`, `Buffer`, `Texture`, `Sampler` and
/// `Kernel`, the function `key`, and the constant `SHADER`.
macro_rules! shaders {
    ($(
        $(#[$doc:meta])+
        $module:ident = $path:literal {
            $(switches: [$($switch:ident),+ $(,)?],)?
            $(buffers: [$($buffer:ident),+ $(,)?],)?
            $(textures: [$($texture:ident),+ $(,)?],)?
            $(samplers: [$($sampler:ident),+ $(,)?],)?
            $(kernels: [$($kernel:ident),+ $(,)?],)?
        }
    )+) => {
        /// Every shader, for the tests that check them all.
        pub const ALL: &[&$crate::shader::Shader] = &[$($module::SHADER),+];

        $(
            $(#[$doc])+
            pub mod $module {
                use $crate::names::{BindingNames, DeclaredBy, binding_enums};
                use $crate::shader::{EntryPoint, Key, Shader};
                use $crate::switches::{self, SwitchSet};

                /// Represents this shader as a type parameter.
                pub enum Id {}

                /// The shader as a value, for code that chooses among shaders at run time.
                pub const SHADER: &Shader = &DEFINITION;

                static DEFINITION: Shader = Shader {
                    path: $path,
                    switches: SwitchSet::of(&[$($(switches::Switch::$switch),+)?]),
                    bindings: BINDINGS,
                    kernels: &[$($(stringify!($kernel)),+)?],
                    source: include_str!(concat!("../wgsl/", $path)),
                };

                /// Returns the key of the variant without switches.
                pub fn key() -> Key<Id> {
                    Key::new(SHADER)
                }

                /// The shader's switches.
                #[derive(Clone, Copy, Debug)]
                pub enum Switch {
                    $($(
                        /// See the variant of this name in [`crate::Switch`].
                        $switch,
                    )+)?
                }

                impl From<Switch> for switches::Switch {
                    fn from(switch: Switch) -> Self {
                        match switch {
                            $($(Switch::$switch => Self::$switch,)+)?
                        }
                    }
                }

                /// The shader's compute entry points.
                #[derive(Clone, Copy, Debug)]
                pub enum Kernel {
                    $($(
                        /// The WGSL function of this name in snake case.
                        $kernel,
                    )+)?
                }

                impl From<Kernel> for EntryPoint {
                    fn from(kernel: Kernel) -> Self {
                        match kernel {
                            $($(Kernel::$kernel => Self {
                                variant: key().into(),
                                name: stringify!($kernel),
                            },)+)?
                        }
                    }
                }

                binding_enums! {
                    buffers: [$($($buffer),+)?],
                    textures: [$($($texture),+)?],
                    samplers: [$($($sampler),+)?],
                }

                impl DeclaredBy<Id> for Switch {}
                impl DeclaredBy<Id> for Kernel {}
                impl DeclaredBy<Id> for Buffer {}
                impl DeclaredBy<Id> for Texture {}
                impl DeclaredBy<Id> for Sampler {}
            }
        )+
    };
}

pub(crate) use shaders;
