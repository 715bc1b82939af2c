//! Material graphs are stored as steps, and only known names reach a shader.

use std::collections::BTreeMap;

use cookhouse_fixtures::expected::in_repository;
use cookhouse_formats::ContentHash;
use cookhouse_formats::graph::{Graph, Output, Step};
use cookhouse_formats::pack::{AssetKind, Pack};
use serde::Serialize;

fn graph_of(steps: Vec<Step<u32>>) -> Graph<u32> {
    let outputs = BTreeMap::from([(Output::Roughness, steps.len() - 1)]);
    Graph::new(steps, outputs, None)
}

#[test]
fn a_stored_graph_can_call_every_function_of_the_shader_and_nothing_else() {
    let shader = std::fs::read_to_string(in_repository("shaders/wgsl/graph/nodes.wgsl")).unwrap();
    let call = |name: &str, arguments: Vec<usize>| {
        let step = Step::Call(name.to_owned().into(), arguments);
        Graph::open(&graph_of(vec![Step::Builtin("uv".into()), step]).write())
    };
    let mut function_count = 0;
    for signature in shader
        .lines()
        .filter_map(|line| line.strip_prefix("fn node_"))
    {
        let (name, parameters) = signature.split_once('(').unwrap();
        // These two have steps of their own.
        if !matches!(name, "constant" | "texture") {
            let count = parameters.matches(':').count();
            assert!(call(name, vec![0; count]).is_ok(), "{name}");
            assert!(call(name, vec![0; count + 1]).is_err(), "{name}");
            function_count += 1;
        }
    }
    assert!(function_count > 20);
    assert!(call("abs(s0_value); loop {} //", vec![0]).is_err());
    assert!(call("abs", vec![1]).is_err());
    let injected = graph_of(vec![Step::Builtin("uv; loop {}".into())]);
    assert!(Graph::open(&injected.write()).is_err());
}

/// The fields of a version 1 pack that has only a graph.
#[derive(Serialize)]
struct OldHeader {
    manifest: BTreeMap<&'static str, BTreeMap<&'static str, Vec<String>>>,
    cache: Option<String>,
}

#[test]
fn the_shader_text_in_an_old_pack_becomes_the_graph_that_it_was_compiled_from() {
    let graph = graph_of(vec![
        Step::Builtin("second_uv".into()),
        Step::Constant([-0.1, 3e-30, 7.0, f32::MAX]),
        Step::Lanes([(0, 1), (1, 3), (0, 0), (1, 2)]),
        Step::Call("mix".into(), vec![0, 2, 1]),
    ]);
    let scene = BTreeMap::from([("graphs", vec![graph.compile()])]);
    let header = OldHeader {
        manifest: BTreeMap::from([("scene", scene)]),
        cache: None,
    };
    let header = rmp_serde::to_vec_named(&header).unwrap();
    let mut bytes = b"CKPK\x01\0\0\0".to_vec();
    bytes.extend((header.len() as u64).to_le_bytes());
    bytes.extend(0u64.to_le_bytes());
    bytes.extend(&ContentHash::of(&header).0[..16]);
    bytes.extend(header);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();

    let pack = Pack::open(file.path(), |cache, _| cache.into()).unwrap();
    let library = pack.library();
    let assets = library.assets();
    let asset = assets
        .iter()
        .find(|asset| asset.kind == AssetKind::Graph)
        .unwrap();
    assert_eq!(library.read(asset, Graph::open).unwrap().0, graph);
}
