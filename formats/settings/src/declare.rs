//! The macros that declare settings.

/// Declares an enum that a setting chooses from. Each variant is `Name = "word"`.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $crate::Choice for $name {
            fn names(&self) -> &'static [&'static str] {
                &[$($word),+]
            }

            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            fn choose(&mut self, name: &str) -> Option<()> {
                *self = match name {
                    $($word => Self::$variant,)+
                    _ => return None,
                };
                Some(())
            }
        }
    };
}

/// Declares a struct for each section of settings. A setting is
/// `name: type = default => Kind(range);`, where `Kind` is a variant of [`super::Value`], and its
/// key is `section.name`.
macro_rules! sections {
    ($(
        $(#[$meta:meta])*
        $section:ident: $name:ident { $(
            $(#[doc = $doc:literal])+
            $field:ident: $type:ty = $default:expr => $kind:ident $(($range:expr))?;
        )+ }
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $name {
            pub(crate) fn fields(&mut self) -> Vec<$crate::Field<'_>> {
                vec![$($crate::Field {
                    key: concat!(stringify!($section), ".", stringify!($field)),
                    doc: concat!($($doc),+),
                    value: $crate::Value::$kind(&mut self.$field $(, $range)?),
                },)+]
            }
        }
    )+};
}

/// Declares a settings struct from its [`sections!`]. Sections that another file declares are
/// listed after `and`.
macro_rules! settings {
    ($(#[$meta:meta])* $name:ident $(with $presets:ident)? {
        $($(#[$section_meta:meta])* $section:ident: $section_type:ident $body:tt)+
    } $(and { $($(#[$other_meta:meta])* $other:ident: $other_type:ty,)+ })?) => {
        sections! { $($(#[$section_meta])* $section: $section_type $body)+ }

        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$section_meta])* pub $section: $section_type,)+
            $($($(#[$other_meta])* pub $other: $other_type,)+)?
        }

        impl $crate::Settings for $name {
            $(const PRESETS: &[(&str, [&str; 3])] = $presets;)?

            fn fields(&mut self) -> Vec<$crate::Field<'_>> {
                [$(self.$section.fields(),)+ $($(self.$other.fields(),)+)?].into_iter().flatten().collect()
            }
        }
    };
}
