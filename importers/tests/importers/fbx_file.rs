//! Writes one tree of FBX records as binary or as ASCII.
//!
//! A take is FBX's name for an animation clip.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use cookhouse_importers::{ImportError, Model};
use fbxcel::low::FbxVersion;
use fbxcel::low::v7400::ArrayAttributeEncoding;
use fbxcel::writer::v7400::binary::{FbxFooter, Writer};

use crate::support::{self, FBX};

const TICKS_IN_SECOND: i64 = 46_186_158_000;

#[derive(Clone)]
enum Value {
    Int(i32),
    Id(i64),
    Double(f64),
    Text(String),
    /// An object's class and name, which the two encodings join differently.
    Name(&'static str, &'static str),
    Ints(Vec<i32>),
    Doubles(Vec<f64>),
    Longs(Vec<i64>),
    Floats(Vec<f32>),
    Bytes(Vec<u8>),
}

#[derive(Clone)]
pub(crate) struct Record {
    name: &'static str,
    values: Vec<Value>,
    children: Vec<Record>,
}

fn record(
    name: &'static str,
    values: impl Into<Vec<Value>>,
    children: impl Into<Vec<Record>>,
) -> Record {
    Record {
        name,
        values: values.into(),
        children: children.into(),
    }
}

fn text(value: &str) -> Value {
    Value::Text(value.to_owned())
}

pub(crate) fn string(name: &'static str, value: &str) -> Record {
    record(name, [text(value)], [])
}

pub(crate) fn bytes(name: &'static str, value: &[u8]) -> Record {
    record(name, [Value::Bytes(value.to_vec())], [])
}

pub(crate) fn ints(name: &'static str, values: &[i32]) -> Record {
    record(name, [Value::Ints(values.to_vec())], [])
}

pub(crate) fn doubles(name: &'static str, values: &[f64]) -> Record {
    record(name, [Value::Doubles(values.to_vec())], [])
}

/// A block of properties, each with one number or three.
pub(crate) fn properties(property_list: &[(&str, &[f64])]) -> Record {
    let mut children = Vec::new();
    for &(name, numbers) in property_list {
        let type_name = if numbers.len() == 3 {
            "Vector3D"
        } else {
            "double"
        };
        let mut values = vec![text(name), text(type_name), text(""), text("A")];
        values.extend(numbers.iter().map(|&number| Value::Double(number)));
        children.push(record("P", values, []));
    }
    record("Properties70", [], children)
}

/// A mesh attribute whose `data` is given directly, for each item that `mapping` names.
pub(crate) fn layer(name: &'static str, mapping: &str, data: Record) -> Record {
    let children = [
        string("MappingInformationType", mapping),
        string("ReferenceInformationType", "Direct"),
        data,
    ];
    record(name, [Value::Int(0)], children)
}

/// Gives a mesh attribute its number among those of its kind, and a name.
pub(crate) fn numbered(mut layer: Record, number: i32, name: &str) -> Record {
    layer.values = vec![Value::Int(number)];
    layer.children.push(string("Name", name));
    layer
}

/// Says which attributes go together: those of these kinds that have this number.
pub(crate) fn layer_group(number: i32, kinds: &[&str]) -> Record {
    let member = |kind: &&str| {
        let index = record("TypedIndex", [Value::Int(number)], []);
        record("LayerElement", [], [string("Type", kind), index])
    };
    record(
        "Layer",
        [Value::Int(number)],
        Vec::from_iter(kinds.iter().map(member)),
    )
}

/// A file in centimetres with +Y up, unless `settings` say otherwise.
#[derive(Default)]
pub(crate) struct Fbx {
    pub(crate) settings: Vec<(&'static str, &'static [f64])>,
    /// The program that wrote the file.
    pub(crate) creator: &'static str,
    objects: Vec<Record>,
    connections: Vec<Record>,
}

impl Fbx {
    /// Adds an object and returns its id. The root's is 0.
    pub(crate) fn object(
        &mut self,
        class: &'static str,
        name: &'static str,
        kind: &str,
        children: &[Record],
    ) -> i64 {
        // The offset keeps the ids clear of the root's 0.
        let id = self.objects.len() as i64 + 100;
        self.objects.push(record(
            class,
            [Value::Id(id), Value::Name(class, name), text(kind)],
            children,
        ));
        id
    }

    pub(crate) fn connect(&mut self, child: i64, parent: i64) {
        self.connections.push(record(
            "C",
            [text("OO"), Value::Id(child), Value::Id(parent)],
            [],
        ));
    }

    /// A node that carries `contents`, such as a mesh and its materials.
    pub(crate) fn node(
        &mut self,
        name: &'static str,
        parent: i64,
        property_list: &[(&str, &[f64])],
        contents: &[i64],
    ) -> i64 {
        let id = self.object("Model", name, "Mesh", &[properties(property_list)]);
        self.connect(id, parent);
        for &content in contents.iter() {
            self.connect(content, id);
        }
        id
    }

    /// A square of side 100 in the XY plane, as two triangles.
    pub(crate) fn square(&mut self, layers: &[Record]) -> i64 {
        let corners = doubles(
            "Vertices",
            &[
                0.0, 0.0, 0.0, 100.0, 0.0, 0.0, 100.0, 100.0, 0.0, 0.0, 100.0, 0.0,
            ],
        );
        // FBX marks a polygon's last corner by inverting its bits.
        let faces = ints("PolygonVertexIndex", &[0, 1, !2, 0, 2, !3]);
        self.object(
            "Geometry",
            "square",
            "Mesh",
            &[&[corners, faces], layers].concat(),
        )
    }

    pub(crate) fn phong(&mut self, name: &'static str, property_list: &[(&str, &[f64])]) -> i64 {
        self.object(
            "Material",
            name,
            "",
            &[string("ShadingModel", "phong"), properties(property_list)],
        )
    }

    /// A material of one of Maya's shaders, which an implementation object names.
    pub(crate) fn maya_material(
        &mut self,
        name: &'static str,
        shader: &str,
        property_list: &[(&str, &[f64])],
    ) -> i64 {
        let material = self.object(
            "Material",
            name,
            "",
            &[string("ShadingModel", "unknown"), properties(property_list)],
        );
        let api = record("P", ["RenderAPI", "KString", "", "", shader].map(text), []);
        let implementation = self.object(
            "Implementation",
            "shader",
            "",
            &[record("Properties70", [], [api])],
        );
        self.connect(material, implementation);
        let entry = |&(key, _): &(&str, _)| {
            record(
                "Entry",
                [
                    key,
                    "FbxPropertyEntry",
                    key.trim_start_matches("Maya|"),
                    "FbxSemanticEntry",
                ]
                .map(text),
                [],
            )
        };
        self.child_object(
            implementation,
            "BindingTable",
            "root",
            "",
            &property_list.iter().map(entry).collect::<Vec<_>>(),
        );
        material
    }

    pub(crate) fn texture(
        &mut self,
        material: i64,
        property: &str,
        path: &str,
        property_list: &[(&str, &[f64])],
    ) -> i64 {
        let id = self.object(
            "Texture",
            "map",
            "",
            &[string("RelativeFilename", path), properties(property_list)],
        );
        self.connect_to_property(id, material, property);
        id
    }

    /// Adds a texture that uses the coordinate set with this name.
    pub(crate) fn texture_on_set(&mut self, material: i64, property: &str, uv_set: &str) {
        let set = record("P", ["UVSet", "KString", "", "", uv_set].map(text), []);
        let records = [
            string("RelativeFilename", &format!("{uv_set}.png")),
            record("Properties70", [], [set]),
        ];
        let id = self.object("Texture", "map", "", &records);
        self.connect_to_property(id, material, property);
    }

    fn connect_to_property(&mut self, child: i64, parent: i64, property: &str) {
        self.connections.push(record(
            "C",
            [
                text("OP"),
                Value::Id(child),
                Value::Id(parent),
                text(property),
            ],
            [],
        ));
    }

    /// Adds an object under `parent`.
    pub(crate) fn child_object(
        &mut self,
        parent: i64,
        class: &'static str,
        name: &'static str,
        kind: &str,
        children: &[Record],
    ) -> i64 {
        let id = self.object(class, name, kind, children);
        self.connect(id, parent);
        id
    }

    /// Adds a take, and returns its layer.
    pub(crate) fn take(&mut self, name: &'static str) -> i64 {
        let stack = self.object("AnimationStack", name, "", &[properties(&[])]);
        self.child_object(stack, "AnimationLayer", "base", "", &[properties(&[])])
    }

    /// Animates one component of a property linearly, from `values[0]` at 1 s to `values[1]` at 3 s.
    pub(crate) fn animate(
        &mut self,
        layer: i64,
        target: i64,
        property: &str,
        component: &str,
        values: [f32; 2],
    ) {
        const LINEAR: i32 = 4;
        let node = self.child_object(
            layer,
            "AnimationCurveNode",
            "driver",
            "",
            &[properties(&[])],
        );
        self.connect_to_property(node, target, property);
        let keys = [
            record(
                "KeyTime",
                [Value::Longs(vec![TICKS_IN_SECOND, 3 * TICKS_IN_SECOND])],
                [],
            ),
            record("KeyValueFloat", [Value::Floats(values.into())], []),
            ints("KeyAttrFlags", &[LINEAR]),
            record("KeyAttrDataFloat", [Value::Floats(vec![0.0; 4])], []),
            ints("KeyAttrRefCount", &[2]),
        ];
        let curve = self.object("AnimationCurve", "", "", &keys);
        self.connect_to_property(curve, node, component);
    }

    /// Gives every take the range from 0 to `seconds`, and makes every curve so far go on after
    /// its last key. `mode` is FBX's letter for how it does.
    pub(crate) fn extrapolate(&mut self, seconds: i64, mode: u8) {
        let time = |name: &str, seconds: i64| {
            let mut values = [name, "KTime", "Time", ""].map(text).to_vec();
            values.push(Value::Id(seconds * TICKS_IN_SECOND));
            record("P", values, [])
        };
        for object in &mut self.objects {
            if object.name == "AnimationStack" {
                let range = [time("LocalStart", 0), time("LocalStop", seconds)];
                object.children = vec![record("Properties70", [], range)];
            } else if object.name == "AnimationCurve" {
                let mode = record("Type", [Value::Int(mode.into())], []);
                object
                    .children
                    .push(record("Post-Extrapolation", [], [mode]));
            }
        }
    }

    /// A file with most of what the importer reads.
    pub(crate) fn rich() -> Self {
        let mut file = Self::default();
        let mesh = file.square_with_all_attributes();
        let wall = file.wall_material();
        let glass = file.glass_material();
        let first = file.node(
            "first",
            0,
            &[("GeometricTranslation", &[0.0, 0.0, 300.0])],
            &[mesh, wall, glass],
        );
        file.node(
            "second",
            first,
            &[("Lcl Translation", &[200.0, 0.0, 0.0])],
            &[mesh, glass, wall],
        );
        file.add_camera_and_light();
        file
    }

    fn square_with_all_attributes(&mut self) -> i64 {
        let uvs = [
            0.0, 0.0, 1.0, 0.0, 1.0, 0.75, 0.0, 0.0, 1.0, 0.75, 0.0, 0.75,
        ];
        self.square(&[
            layer(
                "LayerElementNormal",
                "ByPolygonVertex",
                doubles("Normals", &[0.0, 0.0, 1.0].repeat(6)),
            ),
            layer("LayerElementUV", "ByPolygonVertex", doubles("UV", &uvs)),
            layer(
                "LayerElementColor",
                "ByVertice",
                doubles("Colors", &[1.0, 0.5, 0.0, 0.25].repeat(4)),
            ),
            layer(
                "LayerElementMaterial",
                "ByPolygon",
                ints("Materials", &[1, 0]),
            ),
        ])
    }

    /// An opaque material with an external colour map and an embedded normal map.
    fn wall_material(&mut self) -> i64 {
        let wall = self.phong(
            "wall",
            &[
                ("DiffuseColor", &[0.1, 0.1, 0.1]),
                ("TransparencyFactor", &[1.0]),
                ("TransparentColor", &[0.0; 3]),
            ],
        );
        self.texture(
            wall,
            "DiffuseColor",
            "maps\\wall.png",
            &[("Scaling", &[2.0, 4.0, 1.0]), ("WrapModeV", &[1.0])],
        );
        let normals = self.texture(wall, "NormalMap", "maps\\bumps.png", &[]);
        let video = self.object(
            "Video",
            "bumps",
            "Clip",
            &[
                string("RelativeFilename", "maps\\bumps.png"),
                bytes("Content", b"pixels"),
            ],
        );
        self.connect(video, normals);
        wall
    }

    fn glass_material(&mut self) -> i64 {
        self.phong(
            "glass",
            &[
                ("DiffuseColor", &[0.5, 1.0, 0.5]),
                ("DiffuseFactor", &[0.5]),
                ("SpecularColor", &[0.5; 3]),
                ("ShininessExponent", &[30.0]),
                ("TransparencyFactor", &[0.75]),
                ("TransparentColor", &[1.0; 3]),
            ],
        )
    }

    fn add_camera_and_light(&mut self) {
        let camera_properties = properties(&[
            ("FieldOfView", &[90.0]),
            ("NearPlane", &[10.0]),
            ("FarPlane", &[5000.0]),
        ]);
        let camera = self.object("NodeAttribute", "", "Camera", &[camera_properties]);
        self.node("eye", 0, &[], &[camera]);
        let light_properties = properties(&[
            ("LightType", &[2.0]),
            ("OuterAngle", &[90.0]),
            ("Intensity", &[300.0]),
        ]);
        let light = self.object("NodeAttribute", "", "Light", &[light_properties]);
        self.node("lamp", 0, &[], &[light]);
    }

    fn records(&self) -> [Record; 4] {
        [
            record(
                "FBXHeaderExtension",
                [],
                [
                    record("FBXVersion", [Value::Int(7400)], []),
                    string("Creator", self.creator),
                ],
            ),
            record("GlobalSettings", [], [properties(&self.settings)]),
            record("Objects", [], self.objects.clone()),
            record("Connections", [], self.connections.clone()),
        ]
    }

    pub(crate) fn binary(&self) -> Vec<u8> {
        let mut writer = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4).unwrap();
        for record in self.records().iter() {
            record.write_binary(&mut writer);
        }
        writer.finalize(&FbxFooter::default()).unwrap().into_inner()
    }

    pub(crate) fn ascii(&self) -> Vec<u8> {
        format!(
            "; FBX 7.4.0 project file\n{}",
            self.records().map(|record| record.ascii()).concat()
        )
        .into_bytes()
    }

    pub(crate) fn import(&self) -> Result<Model, ImportError> {
        support::import(FBX, &self.binary(), &[])
    }
}

impl Record {
    fn write_binary(&self, writer: &mut Writer<Cursor<Vec<u8>>>) {
        let mut out = writer.new_node(self.name).unwrap();
        for value in &self.values {
            match value {
                Value::Int(value) => out.append_i32(*value),
                Value::Id(value) => out.append_i64(*value),
                Value::Double(value) => out.append_f64(*value),
                Value::Text(value) => out.append_string_direct(value),
                Value::Name(class, name) => {
                    out.append_string_direct(&format!("{name}\0\u{1}{class}"))
                }
                Value::Ints(values) => out
                    .append_arr_i32_from_iter(ArrayAttributeEncoding::Zlib, values.iter().copied()),
                Value::Doubles(values) => {
                    out.append_arr_f64_from_iter(None, values.iter().copied())
                }
                Value::Longs(values) => out.append_arr_i64_from_iter(None, values.iter().copied()),
                Value::Floats(values) => out.append_arr_f32_from_iter(None, values.iter().copied()),
                Value::Bytes(bytes) => out.append_binary_direct(bytes),
            }
            .unwrap();
        }
        for child in self.children.iter() {
            child.write_binary(writer);
        }
        writer.close_node().unwrap();
    }

    fn ascii(&self) -> String {
        let array = |items: Vec<String>| format!("*{} {{\na: {}\n}}", items.len(), items.join(","));
        let values = self.values.iter().map(|value| match value {
            Value::Int(value) => value.to_string(),
            Value::Id(value) => value.to_string(),
            Value::Double(value) => value.to_string(),
            Value::Text(value) => format!("\"{value}\""),
            Value::Name(class, name) => format!("\"{class}::{name}\""),
            Value::Ints(values) => array(values.iter().map(i32::to_string).collect()),
            Value::Doubles(values) => array(values.iter().map(f64::to_string).collect()),
            Value::Longs(values) => array(values.iter().map(i64::to_string).collect()),
            Value::Floats(values) => array(values.iter().map(f32::to_string).collect()),
            Value::Bytes(bytes) => format!(", \"{}\"", BASE64_STANDARD.encode(bytes)),
        });
        let children: String = self.children.iter().map(Self::ascii).collect();
        let block = if children.is_empty() && !self.values.is_empty() {
            children
        } else {
            format!(" {{\n{children}}}")
        };
        format!(
            "{}: {}{block}\n",
            self.name,
            values.collect::<Vec<_>>().join(", ")
        )
    }
}
