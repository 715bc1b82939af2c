//! Small artefacts, written without the cook.

use cookhouse_fixtures::noise::Random;
use cookhouse_formats::ContentHash;
use cookhouse_formats::mesh::{
    Cluster, Group, GroupId, HierarchyNode, Mesh, MeshContents, ROOT_ERROR, VertexFormat,
    encode_page,
};
use cookhouse_formats::pack::{
    ArtefactRef, AssetId, AssetKind, AssetRecord, PackContents, Prefab, write_material,
};
use cookhouse_formats::scene::{
    Camera, Channel, Environment, Light, LightKind, Material, MeshUse, Node, Projection, Slot,
    TextureUse, Transform,
};
use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use glam::{DVec3, Vec3};

/// A format with every attribute.
pub(crate) const FORMAT: VertexFormat = VertexFormat {
    origin: Vec3::splat(-1.0),
    step: 1.0 / 65_536.0,
    normal_bits: 10,
    uv_sets: 2,
    uv_step: 1.0 / 32_768.0,
    tangents: true,
    colors: true,
    wide: false,
};

/// Any triangles among `vertices` vertices: degenerate, repeated and non-manifold ones too.
pub(crate) fn soup(random: &mut Random, vertices: usize, triangles: usize) -> Cluster {
    let bits = random.below(33) as u32;
    let lane = |lane| {
        let is_position = lane % FORMAT.lanes() < 3;
        let width = if is_position { bits.min(21) } else { bits };
        (random.bits() & ((1 << width) - 1)) as i32
    };
    let lanes = (0..vertices * FORMAT.lanes()).map(lane).collect();
    let triangles = (0..triangles)
        .map(|_| [(); 3].map(|()| random.below(vertices) as u8))
        .collect();
    Cluster {
        part: 0,
        source: None,
        lanes,
        triangles,
    }
}

/// A root group's record for `clusters`.
pub(crate) fn root(clusters: &[Cluster]) -> Group {
    let used = |cluster: &Cluster| {
        (0..=255)
            .filter(|vertex| cluster.triangles.as_flattened().contains(vertex))
            .count() as u32
    };
    Group {
        radius: 1.0,
        error: ROOT_ERROR,
        clusters: clusters.len() as u32,
        triangles: clusters
            .iter()
            .map(|cluster| cluster.triangles.len() as u32)
            .sum(),
        vertices: clusters.iter().map(used).sum(),
        ..bytemuck::Zeroable::zeroed()
    }
}

/// A top node over a leaf for each group.
fn hierarchy(groups: u32) -> Vec<HierarchyNode> {
    let node = |first, children| HierarchyNode {
        first,
        children,
        ..bytemuck::Zeroable::zeroed()
    };
    [node(1, groups)]
        .into_iter()
        .chain((0..groups).map(|group| node(group, 0)))
        .collect()
}

/// A mesh of one group, whose page is `page`.
pub(crate) fn one_page(group: Group, page: Vec<u8>) -> Vec<u8> {
    Mesh::write(MeshContents {
        format: FORMAT,
        bounds: [Vec3::NEG_ONE, Vec3::ONE],
        parts: 100,
        metres_per_unit: Vec::new(),
        groups: vec![group],
        parent_table: Vec::new(),
        hierarchy: hierarchy(1),
        pages: vec![page],
    })
}

/// A mesh whose root group of 3 triangles is the simplification of a group of 6, with an error of
/// 0.5.
pub(crate) fn mesh() -> Vec<u8> {
    let mut random = Random(1);
    let pages = [
        [Cluster {
            source: Some(GroupId(1)),
            ..soup(&mut random, 4, 3)
        }],
        [soup(&mut random, 6, 6)],
    ];
    let fine = Group {
        error: 0.5,
        simplified_triangles: 3,
        parent_count: 1,
        ..root(&pages[1])
    };
    let groups = vec![
        Group {
            level: 1,
            ..root(&pages[0])
        },
        fine,
    ];
    let pages = pages
        .iter()
        .map(|page| encode_page(page, &FORMAT))
        .collect();
    Mesh::write(MeshContents {
        format: FORMAT,
        bounds: [Vec3::NEG_ONE, Vec3::ONE],
        parts: 1,
        metres_per_unit: Vec::new(),
        groups,
        parent_table: vec![GroupId(0)],
        hierarchy: hierarchy(2),
        pages,
    })
}

pub(crate) const SHAPE: TextureShape = TextureShape {
    format: TextureFormat::Bc5,
    width: 12,
    height: 4,
    faces: 1,
};

pub(crate) fn mips() -> Vec<Vec<u8>> {
    // These are the sizes in bytes of the mips of `SHAPE`, which have 3, 2, 1 and 1 blocks of 16
    // bytes. Each mip is filled with a run of consecutive values.
    [48, 32, 16, 16]
        .into_iter()
        .map(|bytes| (bytes..2 * bytes).collect())
        .collect()
}

pub(crate) fn texture() -> Vec<u8> {
    Texture::write(SHAPE, mips())
}

/// The use indices of [`scene`] in [`contents`].
const MESH_USE: u32 = 0;
const MATERIAL_USE: u32 = 1;

/// A scene with one of everything.
pub(crate) fn scene() -> Prefab {
    let mut node = Node::new(
        "Käse",
        Some(0),
        Transform::looking_to(DVec3::new(1e9, 0.1, 3.0), DVec3::X),
    );
    node.mesh = Some(MeshUse::new(MESH_USE, vec![MATERIAL_USE]));
    node.camera = Some(Camera::new(
        Projection::Orthographic { height: 2.0 },
        -1.0,
        Some(9.0),
    ));
    node.light = Some(Light::new(
        LightKind::Spot {
            inner: 0.1,
            outer: 0.2,
        },
        50.0,
    ));

    let mut prefab = Prefab::default();
    prefab.scene.nodes = vec![Node::default(), node];
    prefab.scene.environment = Environment::Uniform([1.0, 2.0, 3.0]);
    prefab.scene.settings = vec![("lod.error_px".into(), "2".into())];
    prefab
}

pub(crate) fn reference(artefact: &[u8]) -> ArtefactRef {
    ArtefactRef::new(ContentHash::of(artefact), artefact).unwrap()
}

/// Adds an asset, which uses the assets with these names.
pub(crate) fn add(
    contents: &mut PackContents,
    name: &str,
    kind: AssetKind,
    uses: &[&str],
    artefact: ArtefactRef,
) {
    let record = AssetRecord {
        kind,
        label: String::new(),
        uses: uses.iter().map(|name| AssetId::of(name)).collect(),
        artefact,
    };
    contents.assets.insert(name.into(), record);
}

/// A pack that plays `scene` over [`mesh`] and [`texture`]. It has the texture under two names.
pub(crate) fn contents(scene: &Prefab) -> PackContents {
    let mut material = Material::default();
    material
        .textures
        .insert(Slot::Normal, TextureUse::new(0, Channel::Red));
    let mut contents = PackContents::default();
    let material = contents.embed(write_material(&material));
    let scene = contents.embed(scene.write());
    add(
        &mut contents,
        "rock",
        AssetKind::Mesh,
        &[],
        reference(&mesh()),
    );
    for name in ["bumps", "the same bumps"] {
        add(
            &mut contents,
            name,
            AssetKind::Texture,
            &[],
            reference(&texture()),
        );
    }
    add(
        &mut contents,
        "stone",
        AssetKind::Material,
        &["bumps"],
        material,
    );
    add(
        &mut contents,
        "scene",
        AssetKind::Scene,
        &["rock", "stone"],
        scene,
    );
    contents.inputs = ["scene", "the same bumps"].map(AssetId::of).into();
    contents
}

/// The bytes of a `.pack`, or of a `.cooked` file if `cache` is given.
pub(crate) fn file(contents: &PackContents, cache: Option<&str>) -> Vec<u8> {
    let mut read = |wanted: &ArtefactRef| {
        let mut artefacts = [mesh(), texture()].into_iter();
        Ok(artefacts.find(|bytes| reference(bytes) == *wanted).unwrap())
    };
    let mut bytes = Vec::new();
    contents.write(cache, &mut read, &mut bytes).unwrap();
    bytes
}
