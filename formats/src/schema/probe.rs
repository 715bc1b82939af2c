//! Asks a type what it would read at one place in a file, by a deserializer that leads there and then gives up.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

/// One step down.
#[derive(Clone, Copy)]
pub(super) enum Hop<'a> {
    /// A struct's field, or an enum's variant.
    Named(&'static str),
    /// A list's first item.
    Item,
    Key,
    /// A map's value under this key, which is in TOML's quotes.
    Value(&'a str),
}

/// What a type asks for.
#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
pub(super) enum Shape {
    Any,
    /// By its name in JSON Schema.
    Scalar(&'static str),
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
    /// A variant that holds nothing.
    Unit,
    List,
    Array(usize),
    /// Its items may differ in type.
    Tuple(usize),
    Map,
}

impl de::Error for Shape {
    fn custom<T>(_: T) -> Self {
        Self::Any
    }
}

#[derive(Clone, Copy)]
pub(super) struct Probe<'a>(pub(super) &'a [Hop<'a>]);

/// Offers the one entry that a hop names, with a probe for the rest of the way.
struct Entry<'a>(Hop<'a>, Probe<'a>);

impl<'a> Probe<'a> {
    /// The way on, or else what has been found at its end.
    fn on(self, found: Shape) -> Result<Entry<'a>, Shape> {
        self.0
            .split_first()
            .map(|(&hop, rest)| Entry(hop, Probe(rest)))
            .ok_or(found)
    }
}

macro_rules! scalars {
    ($($name:literal: $($method:ident)+;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Shape> {
            Err(Shape::Scalar($name))
        }
    )+)+};
}

impl<'de> Deserializer<'de> for Probe<'de> {
    type Error = Shape;

    scalars! {
        "boolean": deserialize_bool;
        "integer": deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_i32 deserialize_i64;
        "number": deserialize_f32 deserialize_f64;
        "string": deserialize_str deserialize_string;
    }

    serde::forward_to_deserialize_any! { i8 i16 char bytes byte_buf unit unit_struct identifier ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Shape> {
        Err(Shape::Any)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_seq(self.on(Shape::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        let is_array = std::any::type_name::<V::Value>().starts_with('[');
        visitor.visit_seq(self.on(if is_array {
            Shape::Array(length)
        } else {
            Shape::Tuple(length)
        })?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Shape> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Shape> {
        visitor.visit_map(self.on(Shape::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Shape> {
        match fields {
            // `Spanned` is no level of the file.
            [_, _, value] if name.ends_with("Spanned") => {
                visitor.visit_map(Entry(Hop::Named(value), self))
            }
            _ => visitor.visit_map(self.on(Shape::Struct(fields))?),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Shape> {
        visitor.visit_enum(self.on(Shape::Enum(variants))?)
    }
}

impl<'de> Entry<'de> {
    fn key<K: DeserializeSeed<'de>>(&self, seed: K) -> Result<K::Value, Shape> {
        match self.0 {
            Hop::Named(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
            Hop::Value(key) => toml::de::ValueDeserializer::parse(key)
                .and_then(|key| seed.deserialize(key))
                .or(Err(Shape::Any)),
            Hop::Key | Hop::Item => seed.deserialize(self.1),
        }
    }
}

impl<'de> MapAccess<'de> for Entry<'de> {
    type Error = Shape;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Shape> {
        self.key(seed).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Shape> {
        seed.deserialize(self.1)
    }
}

impl<'de> SeqAccess<'de> for Entry<'de> {
    type Error = Shape;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Shape> {
        seed.deserialize(self.1).map(Some)
    }
}

impl<'de> EnumAccess<'de> for Entry<'de> {
    type Error = Shape;
    type Variant = Probe<'de>;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Probe<'de>), Shape> {
        Ok((self.key(seed)?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Probe<'de> {
    type Error = Shape;

    fn unit_variant(self) -> Result<(), Shape> {
        Err(Shape::Unit)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Shape> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Shape> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Shape> {
        self.deserialize_struct("", fields, visitor)
    }
}
