//! The header, which declares the file's elements and the properties of each.

use std::collections::BTreeSet;

use crate::error::{Result, bail, ensure};
use crate::words::Words;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl NumberType {
    /// The size of one number in a binary file.
    pub(super) fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn from_name(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => bail!("`{name:.40}` is not a type of number"),
        })
    }
}

pub(super) struct Property {
    pub(super) name: String,
    pub(super) number_type: NumberType,
    /// The type of the length, if the property is a list.
    pub(super) length_type: Option<NumberType>,
}

/// A table, such as that of the vertices. It has `count` records, and a property is one column.
pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: usize,
    pub(super) properties: Vec<Property>,
}

impl Element {
    /// The columns of the single numbers that have these names, if all of them exist.
    pub(super) fn find_numbers<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let mut columns = [0; N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.find(name, false)?;
        }
        Some(columns)
    }

    /// The column of the list that has this name.
    pub(super) fn find_list(&self, name: &str) -> Option<usize> {
        self.find(name, true)
    }

    fn find(&self, name: &str, is_list: bool) -> Option<usize> {
        self.properties.iter().position(|property| {
            property.name.eq_ignore_ascii_case(name) && property.length_type.is_some() == is_list
        })
    }
}

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<Element>,
    /// The images that `comment TextureFile` lines name, in order.
    pub(super) texture_files: Vec<String>,
    /// The offset of the first record.
    pub(super) body_start: usize,
}

impl Header {
    pub(super) fn read(bytes: &[u8]) -> Result<Self> {
        let mut words = Words::new(bytes, 0);
        let first_word = words.next_word().unwrap_or_default();
        ensure!(
            first_word.eq_ignore_ascii_case(b"ply"),
            "the file does not start with `ply`"
        );
        let has_only_carriage_returns = matches!(
            bytes[words.offset()..],
            [b'\r', next, ..] if next != b'\n'
        );
        let mut header = Self::read_lines(&mut words).map_err(|error| words.locate(error))?;

        // Binary records may start with any byte, so exactly one line ending is passed over.
        let line_ending = match bytes[words.offset()..] {
            [] => 0,
            [b'\r', b'\n', ..] if !has_only_carriage_returns => 2,
            _ => 1,
        };
        header.body_start = words.offset() + line_ending;
        Ok(header)
    }

    /// The number of records in the element of this name, which is 0 if there is none.
    pub(super) fn count_of(&self, name: &str) -> usize {
        let element = self.elements.iter().find(|element| element.name == name);
        element.map_or(0, |element| element.count)
    }

    fn read_lines(words: &mut Words) -> Result<Self> {
        let mut encoding = None;
        let mut elements: Vec<Element> = Vec::new();
        let mut element_names = BTreeSet::new();
        let mut texture_files = Vec::new();
        loop {
            let Some(keyword) = words.next_word() else {
                bail!("the file is cut off before `end_header`");
            };
            let line = String::from_utf8_lossy(words.rest_of_line());
            let arguments: Vec<&str> = line.split_ascii_whitespace().collect();
            match keyword {
                b"end_header" => break,
                b"format" => encoding = Some(read_encoding(&arguments)?),
                b"element" => {
                    let element = read_element(&arguments)?;
                    let is_new = element_names.insert(element.name.clone());
                    ensure!(is_new, "`{:.40}` is declared twice", element.name);
                    elements.push(element);
                }
                b"property" => match elements.last_mut() {
                    Some(element) => element.properties.push(read_property(&arguments)?),
                    None => bail!("a property comes before the first element"),
                },
                b"comment" | b"obj_info" => texture_files.extend(texture_file(&line)),
                _ => bail!(
                    "`{:.40}` is not a keyword of the header",
                    String::from_utf8_lossy(keyword)
                ),
            }
        }
        let Some(encoding) = encoding else {
            bail!("the header has no `format` line");
        };
        Ok(Self {
            encoding,
            elements,
            texture_files,
            body_start: 0,
        })
    }
}

fn read_encoding(arguments: &[&str]) -> Result<Encoding> {
    Ok(match arguments {
        ["ascii", ..] => Encoding::Text,
        ["binary_little_endian", ..] => Encoding::LittleEndian,
        ["binary_big_endian", ..] => Encoding::BigEndian,
        _ => bail!("the format `{:.40}` is not known", arguments.join(" ")),
    })
}

fn read_element(arguments: &[&str]) -> Result<Element> {
    if let [name, count] = arguments
        && let Ok(count) = count.parse()
    {
        return Ok(Element {
            name: name.to_ascii_lowercase(),
            count,
            properties: Vec::new(),
        });
    }
    bail!("an element needs a name and a count")
}

fn read_property(arguments: &[&str]) -> Result<Property> {
    Ok(match *arguments {
        ["list", length_type, number_type, name] => Property {
            name: name.to_owned(),
            number_type: NumberType::from_name(number_type)?,
            length_type: Some(NumberType::from_name(length_type)?),
        },
        [number_type, name] => Property {
            name: name.to_owned(),
            number_type: NumberType::from_name(number_type)?,
            length_type: None,
        },
        _ => bail!("a property needs a type and a name"),
    })
}

/// The path in a comment such as `TextureFile my scan.png`, which is MeshLab's convention.
fn texture_file(comment: &str) -> Option<String> {
    let (keyword, path) = comment.split_once([' ', '\t'])?;
    if keyword.eq_ignore_ascii_case("TextureFile") {
        Some(path.trim().trim_matches('"').to_owned())
    } else {
        None
    }
}
