//! Structs that Rust writes and WGSL reads.

/// Declares a plain struct, and a test that it agrees with the WGSL struct of the same name in a
/// shader.
///
/// In `struct Step in sea_maps as step_matches_its_shader { .. }`, `sea_maps` is the module that
/// `cookhouse_shaders::shaders!` makes for the shader, and `step_matches_its_shader` is the name
/// that the test gets. Look for the fields' descriptions in the WGSL struct.
///
/// Fields that start with `_` are padding, which WGSL leaves implicit.
macro_rules! shared_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident in $($shader:ident)::+ as $test:ident { $($field_vis:vis $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $vis struct $name {
            $($field_vis $field: $type,)+
        }

        #[test]
        fn $test() {
            // The shader is in the catalogue, or else it is an effect's and the import goes unused.
            #[allow(unused_imports)]
            use cookhouse_shaders::*;

            let shader = $($shader)::+::SHADER;
            let composed = shader.compose(shader.switches).unwrap();
            let mut fields = vec![$((stringify!($field), std::mem::offset_of!($name, $field)),)+];
            fields.retain(|(name, _)| !name.starts_with('_'));
            assert_eq!(composed.layout(stringify!($name)), Some((size_of::<$name>(), fields)));
        }
    };
}
