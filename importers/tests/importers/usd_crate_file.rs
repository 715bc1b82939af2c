//! Writes USD's binary form, the crate file.

// These are the format's numbers for the types of spec.
pub(crate) const ATTRIBUTE: i32 = 1;
pub(crate) const PRIM: i32 = 6;
pub(crate) const ROOT: i32 = 7;
pub(crate) const VARIANT: i32 = 10;

// These are the flags of a value.
pub(crate) const ARRAY: u64 = 1 << 63;
pub(crate) const COMPRESSED: u64 = 1 << 61;
const INLINED: u64 = 1 << 62;

const HEADER_BYTES: usize = 88;

/// A file under construction. Specs are added depth first, and their paths are numbered in that order.
#[derive(Default)]
pub(crate) struct CrateFile {
    values: Vec<u8>,
    /// Each token is also the string of the same index.
    tokens: Vec<String>,
    field_names: Vec<i32>,
    field_values: Vec<u8>,
    field_sets: Vec<i32>,
    specs: Vec<Spec>,
}

struct Spec {
    depth: usize,
    /// The token of the name, which is negated for a property.
    name: i32,
    spec_type: i32,
    field_set: i32,
}

/// A value that fits in its description.
pub(crate) fn inlined(type_id: u64, bytes: [u8; 4]) -> u64 {
    INLINED | type_id << 48 | u64::from(u32::from_le_bytes(bytes))
}

pub(crate) fn count(count: usize) -> Vec<u8> {
    (count as u64).to_le_bytes().to_vec()
}

/// One LZ4 block, after its size.
fn lz4(bytes: &[u8]) -> Vec<u8> {
    let block = lz4_flex::block::compress(bytes);
    [count(block.len() + 1), vec![0], block].concat()
}

/// Codes integers as differences, of which 1 is taken to be the commonest.
pub(crate) fn compress(integers: &[i32]) -> Vec<u8> {
    let mut codes = vec![0; integers.len().div_ceil(4)];
    let mut differences = Vec::new();
    let mut previous = 0;
    for (index, &integer) in integers.iter().enumerate() {
        let difference: i32 = integer - previous;
        let (code, length) = match difference {
            1 => (0, 0),
            -128..128 => (1, 1),
            -32_768..32_768 => (2, 2),
            _ => (3, 4),
        };
        codes[index / 4] |= code << (index % 4 * 2);
        differences.extend(&difference.to_le_bytes()[..length]);
        previous = integer;
    }
    lz4(&[1_i32.to_le_bytes().to_vec(), codes, differences].concat())
}

impl CrateFile {
    /// Adds a token, and returns its index.
    pub(crate) fn token(&mut self, text: &str) -> [u8; 4] {
        self.tokens.push(text.to_owned());
        (self.tokens.len() as u32 - 1).to_le_bytes()
    }

    /// Adds the bytes of a value, and returns its description.
    pub(crate) fn store(&mut self, type_id: u64, flags: u64, parts: &[Vec<u8>]) -> u64 {
        let offset = HEADER_BYTES + self.values.len();
        self.values.extend(parts.concat());
        flags | type_id << 48 | offset as u64
    }

    pub(crate) fn add_spec(
        &mut self,
        depth: usize,
        name: &str,
        spec_type: i32,
        fields: &[(&str, u64)],
    ) {
        let name = i32::from_le_bytes(self.token(name));
        self.specs.push(Spec {
            depth,
            name: if spec_type == ATTRIBUTE { -name } else { name },
            spec_type,
            field_set: self.field_sets.len() as i32,
        });
        for &(name, value) in fields {
            self.field_sets.push(self.field_names.len() as i32);
            let name = i32::from_le_bytes(self.token(name));
            self.field_names.push(name);
            self.field_values.extend(value.to_le_bytes());
        }
        self.field_sets.push(-1);
    }

    /// The number that tells a reader where the next sibling of a path is, and whether it has a child.
    fn jump(&self, index: usize) -> i32 {
        let depth = self.specs[index].depth;
        let later = &self.specs[index + 1..];
        let descendants = later.iter().take_while(|spec| spec.depth > depth).count();
        let has_sibling = later
            .get(descendants)
            .is_some_and(|spec| spec.depth == depth);
        match (descendants, has_sibling) {
            (0, false) => -2,
            (0, true) => 0,
            (_, false) => -1,
            (_, true) => descendants as i32 + 1,
        }
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        let text = self.tokens.join("\0") + "\0";
        let token_count = self.tokens.len();
        let spec_count = self.specs.len();
        let column =
            |value: &dyn Fn(usize) -> i32| compress(&Vec::from_iter((0..spec_count).map(value)));
        let paths = column(&|index| index as i32);
        let sections = [
            (
                "TOKENS",
                vec![count(token_count), count(text.len()), lz4(text.as_bytes())],
            ),
            (
                "STRINGS",
                vec![
                    count(token_count),
                    (0..token_count as u32).flat_map(u32::to_le_bytes).collect(),
                ],
            ),
            (
                "FIELDS",
                vec![
                    count(self.field_names.len()),
                    compress(&self.field_names),
                    lz4(&self.field_values),
                ],
            ),
            (
                "FIELDSETS",
                vec![count(self.field_sets.len()), compress(&self.field_sets)],
            ),
            (
                "PATHS",
                vec![
                    count(spec_count),
                    count(spec_count),
                    paths.clone(),
                    column(&|index| self.specs[index].name),
                    column(&|index| self.jump(index)),
                ],
            ),
            (
                "SPECS",
                vec![
                    count(spec_count),
                    paths,
                    column(&|index| self.specs[index].field_set),
                    column(&|index| self.specs[index].spec_type),
                ],
            ),
        ];

        let mut file = b"PXR-USDC\x00\x08".to_vec();
        file.resize(HEADER_BYTES, 0);
        file.extend(&self.values);
        let mut contents = count(sections.len());
        for (name, parts) in sections {
            let bytes = parts.concat();
            contents.extend(format!("{name:\0<16}").bytes());
            contents.extend([count(file.len()), count(bytes.len())].concat());
            file.extend(bytes);
        }
        let contents_offset = count(file.len());
        file[16..24].copy_from_slice(&contents_offset);
        [file, contents].concat()
    }
}
