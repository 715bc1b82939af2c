//! The macro that declares shaders and their typed interfaces.

/// Declares a module for each shader, with the enums `Switch`, `Buffer`, `Texture`, `Sampler` and
/// `Kernel`, the function `key`, and the constant `SHADER`. It also adds the shader to
/// [`Shader::all`](crate::Shader::all), so that the tests validate it.
///
/// Paths start at the folder of the calling file, unless `in "FOLDER/";` comes first. A name is
/// the WGSL name in camel case. Each list is optional, and they come in this order:
///
/// | List | What it names |
/// |---|---|
/// | `local_modules` | The importable WGSL files beside the shader, each after those it imports |
/// | `switches` | The variants of [`Switch`](crate::Switch) that it supports |
/// | `local_switches` | The switches that only this shader has |
/// | `buffers`, `textures`, `samplers` | The bindings of the file and of its local modules |
/// | `kernels` | The compute entry points |
#[macro_export]
macro_rules! shaders {
    (in $folder:literal; $(
        $(#[$doc:meta])+
        $module:ident = $path:literal {
            $(local_modules: [$($import:literal),+ $(,)?],)?
            $(switches: [$($switch:ident),+ $(,)?],)?
            $(local_switches: [$($local:ident),+ $(,)?],)?
            $(buffers: [$($buffer:ident),+ $(,)?],)?
            $(textures: [$($texture:ident),+ $(,)?],)?
            $(samplers: [$($sampler:ident),+ $(,)?],)?
            $(kernels: [$($kernel:ident),+ $(,)?],)?
        }
    )+) => {$(
        $(#[$doc])+
        pub mod $module {
            use $crate::{DeclaredBy, EntryPoint, Key, Shader, SwitchSet};

            /// Represents this shader as a type parameter.
            pub enum Id {}

            /// The shader as a value, for code that chooses among shaders at run time.
            pub const SHADER: &Shader = &DEFINITION;

            $crate::inventory::submit! { SHADER }

            const LOCAL_SWITCHES: &[&str] = &[$($(stringify!($local)),+)?];

            static DEFINITION: Shader = Shader {
                id: module_path!(),
                path: $path,
                switches: SwitchSet::of(&[$($($crate::Switch::$switch),+)?])
                    .with_locals(LOCAL_SWITCHES.len()),
                local_switches: LOCAL_SWITCHES,
                bindings: BINDINGS,
                kernels: &[$($(stringify!($kernel)),+)?],
                source: include_str!(concat!($folder, $path)),
                local_modules: &[$($(($import, include_str!(concat!($folder, $import)))),+)?],
            };

            /// Returns the key of the variant without switches.
            pub fn key() -> Key<Id> {
                Key::new(SHADER)
            }

            /// The shader's switches.
            #[derive(Clone, Copy, Debug)]
            pub enum Switch {
                // The local switches come first, so that a discriminant is an index among them.
                $($(
                    /// The WGSL switch of this name in capitals.
                    $local,
                )+)?
                $($(
                    /// See the variant of this name in the shaders crate's `Switch`.
                    $switch,
                )+)?
            }

            impl From<Switch> for SwitchSet {
                fn from(switch: Switch) -> Self {
                    match switch {
                        $($(Switch::$local => Self::local(switch as usize),)+)?
                        $($(Switch::$switch => Self::of(&[$crate::Switch::$switch]),)+)?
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
                        $($(Kernel::$kernel => Self::new(SHADER, stringify!($kernel)),)+)?
                    }
                }
            }

            $crate::binding_enums! {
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
    )+};
    (# $($declarations:tt)+) => {
        $crate::shaders! { in ""; # $($declarations)+ }
    };
}
