//! The types behind the names of bindings. Rust writes a WGSL name in camel case.

/// Turns `GradeTable` into `grade_table`.
pub(crate) fn snake_case(camel_case: &str) -> String {
    let mut name = String::new();
    for letter in camel_case.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// Turns `grade_table` into `GradeTable`.
pub(crate) fn camel_case(snake_case: &str) -> String {
    let mut name = String::new();
    for word in snake_case.split('_') {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

/// The name of a binding, whatever its kind and its shader. Only a shader's enums make one.
/// Two shaders that use the same name can be given the same resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingName(pub(crate) &'static str);

impl BindingName {
    #[doc(hidden)]
    pub const fn new(camel_case: &'static str) -> Self {
        Self(camel_case)
    }

    /// Returns the name as WGSL writes it.
    pub fn wgsl_name(self) -> String {
        snake_case(self.0)
    }
}

/// The name of a uniform or storage buffer.
pub trait BufferName: Copy + Into<BindingName> {}

/// The name of a texture.
pub trait TextureName: Copy + Into<BindingName> {}

/// The name of a sampler.
pub trait SamplerName: Copy + Into<BindingName> {}

/// Marks the switches, bindings and kernels that may be used with the shader `S`.
#[diagnostic::on_unimplemented(message = "`{Self}` does not belong to the shader `{S}`")]
pub trait DeclaredBy<S> {}

/// The bindings that some WGSL declares, by kind.
#[derive(Clone, Copy, Debug)]
pub struct BindingNames {
    /// The uniform and storage buffers.
    pub buffers: &'static [BindingName],
    /// The textures.
    pub textures: &'static [BindingName],
    /// The samplers.
    pub samplers: &'static [BindingName],
}

/// Declares the enums `Buffer`, `Texture` and `Sampler`, and `BINDINGS`, which lists them.
#[doc(hidden)]
#[macro_export]
macro_rules! binding_enums {
    (
        buffers: [$($buffer:ident),* $(,)?],
        textures: [$($texture:ident),* $(,)?],
        samplers: [$($sampler:ident),* $(,)?],
    ) => {
        $crate::binding_enums!(Buffer: BufferName [$($buffer)*]);
        $crate::binding_enums!(Texture: TextureName [$($texture)*]);
        $crate::binding_enums!(Sampler: SamplerName [$($sampler)*]);

        /// Every binding that is declared here.
        pub const BINDINGS: $crate::BindingNames = $crate::BindingNames {
            buffers: &[$($crate::BindingName::new(stringify!($buffer))),*],
            textures: &[$($crate::BindingName::new(stringify!($texture))),*],
            samplers: &[$($crate::BindingName::new(stringify!($sampler))),*],
        };
    };
    ($kind:ident: $name_trait:ident [$($name:ident)*]) => {
        /// The names of the bindings of this kind.
        #[derive(Clone, Copy, Debug)]
        pub enum $kind {
            $(
                /// The WGSL variable of this name in snake case.
                $name,
            )*
        }

        impl From<$kind> for $crate::BindingName {
            fn from(binding: $kind) -> Self {
                match binding {
                    $($kind::$name => Self::new(stringify!($name)),)*
                }
            }
        }

        impl $crate::$name_trait for $kind {}
    };
}
