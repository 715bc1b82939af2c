//! The shaders that update the probes. Those that shade with them are in `shaders/wgsl/volumes`.

cookhouse_shaders::shaders! {
    /// Traces and lights the rays of probe volumes.
    volume_trace = "trace.wgsl" {
        local_modules: ["rays.wgsl"],
        switches: [IesProfiles, Sky, CloudShadows],
        buffers: [
            Parameters, Rays, TopNodes, ProxyNodes, ProxyTriangles, ProxyInstances, ProxyMaterials,
        ],
        kernels: [TraceRays],
    }

    /// Relocates the probes of probe volumes, and blends the traced rays into them.
    volume_blend = "blend.wgsl" {
        buffers: [Parameters, Rays, Probes],
        kernels: [RelocateProbes, BlendRays],
    }
}
