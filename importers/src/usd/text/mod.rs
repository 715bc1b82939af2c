//! Parses a layer in USD's text form, `.usda`.

mod lexer;
mod metadata;
mod values;

use std::rc::Rc;

use super::layer::{PrimSpec, Specifier, variant_key};
use super::path::{PrimPath, Token};
use super::value::Value;
use crate::error::Result;
use crate::limits;
use lexer::Lexer;
use metadata::{parse_edit, parse_plain_metadata, parse_prim_metadata, parse_targets};
use values::{number_kind, parse_samples, parse_value};

/// The first line starts with this. The lexer takes that line for a comment.
pub(super) const SIGNATURE: &[u8] = b"#usda";

/// Returns the layer's root.
pub(super) fn read(text: &[u8]) -> Result<PrimSpec> {
    let mut parser = Parser {
        lexer: Lexer::new(text),
        path: PrimPath::default(),
        depth: 0,
        spec_count: 1,
    };
    parser
        .parse_layer()
        .map_err(|error| parser.lexer.locate(error))
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The prim that is being parsed.
    path: PrimPath,
    /// The number of prims and variants that are open.
    depth: u64,
    spec_count: usize,
}

impl Parser<'_> {
    fn parse_layer(&mut self) -> Result<PrimSpec> {
        let mut root = PrimSpec::default();
        parse_prim_metadata(&mut self.lexer, &mut root, &self.path)?;
        while self.lexer.peek().is_some() {
            if !matches!(self.lexer.peek_word(), "def" | "over" | "class" | "reorder") {
                return Err(self.lexer.unexpected("`def`, `over` or `class`"));
            }
            self.parse_statement(&mut root)?;
        }
        Ok(root)
    }

    fn parse_statement(&mut self, parent: &mut PrimSpec) -> Result<()> {
        if self.lexer.accept_word("def") {
            self.parse_prim(Specifier::Def, parent)
        } else if self.lexer.accept_word("over") {
            self.parse_prim(Specifier::Over, parent)
        } else if self.lexer.accept_word("class") {
            self.parse_prim(Specifier::Class, parent)
        } else if self.lexer.accept_word("variantSet") {
            self.parse_variant_set(parent)
        } else {
            self.parse_property(parent)
        }
    }

    fn parse_prim(&mut self, specifier: Specifier, parent: &mut PrimSpec) -> Result<()> {
        // Specs are boxed, to keep the stack small in deep hierarchies.
        let mut spec = Box::<PrimSpec>::default();
        spec.specifier = specifier;
        if !self.lexer.is_at_string() {
            let type_name = self.lexer.word()?;
            spec.metadata
                .insert("typeName".into(), text_value(type_name));
        }
        let name = self.lexer.string()?;
        self.path.0.push(name.clone());
        self.parse_contents(&mut spec)?;
        self.path.0.pop();
        parent.child_names.push(name.clone());
        parent.add_child(name, spec.into())
    }

    fn parse_variant_set(&mut self, parent: &mut PrimSpec) -> Result<()> {
        let set = self.lexer.string()?;
        self.lexer.expect(b'=')?;
        self.lexer.expect(b'{')?;
        while !self.lexer.accept(b'}') {
            let variant = self.lexer.string()?;
            let mut spec = Box::<PrimSpec>::default();
            self.parse_contents(&mut spec)?;
            parent.add_child(variant_key(&set, &variant).into(), spec.into())?;
        }
        Ok(())
    }

    /// Parses the metadata and the body of a prim or a variant.
    fn parse_contents(&mut self, spec: &mut PrimSpec) -> Result<()> {
        spec.index = self.spec_count;
        self.spec_count += 1;
        self.depth += 1;
        limits::USD_NESTING.check(self.depth)?;
        parse_prim_metadata(&mut self.lexer, spec, &self.path)?;
        self.lexer.expect(b'{')?;
        while !self.lexer.accept(b'}') {
            if !self.lexer.accept(b';') {
                self.parse_statement(spec)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Parses a statement such as `uniform float3[] name.timeSamples = value (metadata)`. Several
    /// statements may describe one property.
    fn parse_property(&mut self, spec: &mut PrimSpec) -> Result<()> {
        let lexer = &mut self.lexer;
        let edit = parse_edit(lexer);
        for qualifier in ["custom", "uniform", "varying", "config"] {
            lexer.accept_word(qualifier);
        }
        let type_name = lexer.word()?;
        if matches!(type_name, "nameChildren" | "properties" | "rootPrims") {
            // These follow `reorder`. The order of prims and properties changes nothing that is drawn.
            lexer.expect(b'=')?;
            return lexer.skip_brackets();
        }
        if lexer.accept(b'[') {
            lexer.expect(b']')?;
        }
        let property = spec.properties.entry(lexer.word()?.into()).or_default();
        property
            .metadata
            .insert("typeName".into(), text_value(type_name));
        let field = if lexer.accept(b'.') {
            lexer.word()?
        } else {
            ""
        };
        if lexer.accept(b'=') {
            let kind = number_kind(type_name);
            if type_name == "rel" || field == "connect" {
                property
                    .targets
                    .set(edit, parse_targets(lexer, &self.path)?);
            } else if field.is_empty() {
                property.default = Some(parse_value(lexer, kind)?);
            } else if field == "timeSamples" {
                property.samples = parse_samples(lexer, kind)?;
            } else {
                lexer.skip_brackets()?;
                property.metadata.insert(field.into(), Value::Unread);
            }
        }
        parse_plain_metadata(lexer, &mut property.metadata)
    }
}

fn text_value(text: &str) -> Value {
    Value::Texts(Rc::new(vec![Token::from(text)]))
}
