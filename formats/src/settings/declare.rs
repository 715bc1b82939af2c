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

        impl $crate::settings::Choice for $name {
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

/// Declares a set of settings, with a struct for each section. A setting is
/// `name: type = default => Kind(range);`, where `Kind` is a variant of [`super::Value`], and its
/// key is `section.name`.
macro_rules! settings {
    ($(#[$meta:meta])* $name:ident $(with $presets:ident)? { $(
        $(#[$section_meta:meta])*
        $section:ident: $section_type:ident { $(
            $(#[doc = $doc:literal])+
            $field:ident: $type:ty = $default:expr => $kind:ident $(($range:expr))?;
        )+ }
    )+ }) => {
        $(
            $(#[$section_meta])*
            #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
            #[non_exhaustive]
            pub struct $section_type {
                $($(#[doc = $doc])+ pub $field: $type,)+
            }

            impl Default for $section_type {
                fn default() -> Self {
                    Self { $($field: $default,)+ }
                }
            }
        )+

        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$section_meta])* pub $section: $section_type,)+
        }

        impl $crate::settings::Settings for $name {
            $(const PRESETS: &[(&str, [&str; 3])] = $presets;)?

            fn fields(&mut self) -> Vec<$crate::settings::Field<'_>> {
                vec![$($($crate::settings::Field {
                    key: concat!(stringify!($section), ".", stringify!($field)),
                    doc: concat!($($doc),+),
                    value: $crate::settings::Value::$kind(&mut self.$section.$field $(, $range)?),
                },)+)+]
            }
        }
    };
}
