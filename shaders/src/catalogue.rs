//! The shaders in `wgsl/`, each with its switches and with the bindings and kernels that its file
//! declares. An effect's shaders are declared in its folder of the renderer.
//!
//! A name here is the WGSL name in camel case, so `GradeTable` is `grade_table`. The test
//! `the_declared_interfaces_equal_those_in_the_wgsl` keeps the two sides equal.

crate::shaders! {
    in "../wgsl/";

    /// Culls instances and walks down their hierarchies.
    traverse = "geometry/traverse.wgsl" {
        buffers: [Slots, Items, NextEntries, NextDispatch],
        kernels: [CullInstances, TestNodes, SumNodes, WriteNodes],
    }

    /// Culls clusters, picks their levels of detail, and writes the index buffer and the indirect
    /// draws.
    select = "geometry/select.wgsl" {
        buffers: [
            Batches, PageAddresses, Requests, Dispatches, DrawnClusters, Indices, Draws, RootDraws,
            Overflows, RootTriangleTable,
        ],
        kernels: [
            TestClusters, SumClusters, WriteClusters, WriteIndices, WriteDraws, MarkOverflows,
            KeepOverflows,
        ],
    }

    /// Morphs and skins the vertices of posed meshes.
    skin = "geometry/skin.wgsl" {
        buffers: [BindVertices, Influences, MorphDeltas, Joints, MorphWeights, Jobs, Skinned],
        kernels: [Skin],
    }

    /// Builds the depth pyramid.
    pyramid = "occlusion/build.wgsl" {
        buffers: [Parameters, Pyramid],
        textures: [Depth],
        kernels: [Build],
    }

    /// Draws the selected clusters into the G-buffer.
    gbuffer = "gbuffer/write.wgsl" {
        switches: [
            Textured, Overlays, Parallax, Graph, AlphaTest, DepthOnly, ThinGbuffer, Motion,
            Interiors, Decals, Ssr, ShelterPass,
        ],
    }

    /// Copies the G-buffer's depth.
    copy_depth = "gbuffer/copy_depth.wgsl" {}

    /// Lights the G-buffer and fills the background.
    lighting = "lighting/deferred.wgsl" {
        switches: [
            Ground, Lights, AreaLights, IesProfiles, Shadows, Pcss, Interiors, Ao, Sky,
            CloudShadows, Air, Wet, Shelter, Sea, SeaMaps, MomentShadows, ColoredShadows,
            ContactShadows, ProbeVolumes, ReflectionProbes, Ssr, Ssgi,
        ],
    }

    /// Draws and lights the selected clusters.
    forward = "lighting/forward.wgsl" {
        switches: [
            Textured, Overlays, AlphaTest, Blend, Msaa, LayerMaps, Specular, Clearcoat, Sheen,
            Anisotropy, Iridescence, Transmission, Lights, AreaLights, IesProfiles, Shadows, Pcss,
            Interiors, Ao, Sky, CloudShadows, Air, Wet, Shelter, Sea, SeaMaps, MomentShadows,
            ColoredShadows, ContactShadows, ProbeVolumes, ReflectionProbes, Ssr, Ssgi, Decals,
            Parallax, Graph, Hair, Subsurface, SubsurfaceDiffuse, SubsurfaceResolve, Oit,
            DiffuseTransmission, Tail, Underwater,
        ],
    }

    /// Draws the light that transparent materials absorb, for the camera or for a shadow map.
    absorb = "transparency/absorb.wgsl" {
        switches: [Textured, Parallax, Graph, LayerMaps, Transmission, ColoredShadowPass],
    }

    /// Composites the order-independent transparent surfaces over the image.
    composite = "transparency/composite.wgsl" {
        textures: [Source],
    }

    /// Builds the pyramid of the diffuse light on skin.
    subsurface_pyramid = "shading/subsurface_pyramid.wgsl" {
        switches: [First],
        textures: [Source],
    }

    /// Counts the layers of transparent surfaces in each pixel, or peels off one of them.
    peel = "transparency/peel.wgsl" {
        switches: [Textured, Parallax, Graph, AlphaTest, Peel, BehindLayer],
        textures: [NearerDepth],
    }

    /// Finds the greatest number of transparent layers in any pixel.
    layer_peak = "transparency/peak.wgsl" {
        buffers: [Peak],
        textures: [LayerCounts],
        kernels: [FindPeak],
    }

    /// Writes the motion and the flags of transparent surfaces into the G-buffer.
    transparent_tags = "transparency/tags.wgsl" {
        switches: [Textured, Parallax, Graph, LayerMaps, Transmission, Motion],
    }

    /// Blurs a shadow map's moments.
    shadow_moments = "shadow/moments.wgsl" {
        switches: [Vertical],
        buffers: [Parameters],
        textures: [Source],
    }

    /// Copies one rendered face into a reflection probe's octahedral map.
    probe_face = "reflections/face.wgsl" {
        buffers: [Parameters],
        textures: [Radiance],
        samplers: [ClampedSampler],
    }

    /// Prefilters a reflection probe for one roughness.
    probe_prefilter = "reflections/prefilter.wgsl" {
        buffers: [Parameters],
        textures: [Source],
    }

    /// Builds the pyramid of nearest depths.
    nearest = "traced/nearest.wgsl" {
        switches: [First],
        textures: [Source],
    }

    /// Traces screen-space reflections or bounce light.
    screen_rays = "traced/rays.wgsl" {
        switches: [Diffuse],
        buffers: [Parameters],
        textures: [LastLight],
    }

    /// Accumulates the screen-space rays over frames.
    accumulate = "traced/accumulate.wgsl" {
        buffers: [Parameters],
        textures: [Source, History, HistoryMetadata],
        samplers: [ClampedSampler],
    }

    /// Denoises the screen-space rays with an edge-avoiding filter.
    denoise = "traced/denoise.wgsl" {
        switches: [Diffuse],
        buffers: [Parameters],
        textures: [Source],
    }

    /// Saves the opaque image for the next frame's screen-space rays.
    save_lighting = "traced/save_lighting.wgsl" {
        textures: [Radiance],
    }

    /// Finds the largest motion or circle of confusion around each tile.
    lens_tiles = "lens/tiles.wgsl" {
        switches: [Coc],
        buffers: [Parameters],
        textures: [Source],
    }

    /// Picks the terrain's patches, and writes their draw.
    terrain_select = "terrain/select.wgsl" {
        buffers: [TilePatches, TestedPatches, PatchCounts, ChosenPatches, PatchDraw],
        kernels: [TestPatches, WritePatches],
    }

    /// Draws the depth of the terrain's patches.
    terrain_depth = "terrain/depth.wgsl" {
        switches: [DepthOnly],
    }

    /// Fills the G-buffer where the terrain is visible.
    terrain_gbuffer = "terrain/gbuffer.wgsl" {
        switches: [Cached, ThinGbuffer, Motion, Interiors, Decals],
        textures: [GroundDepth],
    }

    /// Draws and lights the terrain's patches.
    terrain_forward = "terrain/forward.wgsl" {
        switches: [
            Cached, Lights, AreaLights, IesProfiles, Shadows, Pcss, Interiors, Ao, Sky,
            CloudShadows, Air, Wet, Shelter, Sea, SeaMaps, MomentShadows, ColoredShadows,
            ContactShadows, ProbeVolumes, ReflectionProbes, Ssr, Ssgi, Decals,
        ],
    }

    /// Draws the edges of the terrain's triangles and patches.
    terrain_lines = "terrain/lines.wgsl" {
        switches: [Wireframe, Borders],
    }

    /// Blends the terrain's layers into pages of its virtual texture.
    terrain_page = "terrain/page.wgsl" {
        buffers: [PageJobs],
    }

    /// Records which pages of the terrain's virtual texture are needed.
    terrain_feedback = "terrain/feedback.wgsl" {
        buffers: [PageRequests],
        kernels: [RequestPages],
    }

    /// Fills the background on the forward path. The deferred path does so in its lighting shader.
    backdrop = "lighting/backdrop.wgsl" {
        switches: [
            Ground, Lights, AreaLights, IesProfiles, Shadows, Pcss, Interiors, Ao, Sky,
            CloudShadows, Air, Sea, SeaMaps, MomentShadows, ColoredShadows,
        ],
    }

    /// Marks the lights, interiors, reflection probes and decals that reach each froxel.
    froxels = "lighting/froxels.wgsl" {
        buffers: [Spheres, FroxelBits],
        kernels: [MarkSpheres],
    }

    /// Fills the atmosphere's table of optical depths.
    sky_depths = "sky/depths.wgsl" {}

    /// Fills the atmosphere's table of multiple scattering.
    sky_multiple = "sky/multiple.wgsl" {}

    /// Fills the table of the sky's radiance.
    sky_table = "sky/table.wgsl" {
        switches: [Skybox],
    }

    /// Draws the sky in the background.
    sky_background = "sky/background.wgsl" {
        switches: [NoDepthTest, Stars, Nebula, Aurora, Clouds, Bolt],
        textures: [CloudPicture],
    }

    /// Draws the sky into a panorama.
    sky_capture = "sky/capture.wgsl" {
        switches: [Stars, Nebula, Aurora, Clouds, LowClouds, Dome, Skybox],
    }

    /// Prefilters the sky's panorama into a cube map for image-based lighting.
    sky_prefilter = "sky/prefilter.wgsl" {
        switches: [Exhaustive],
        buffers: [Parameters],
        textures: [Panorama],
        samplers: [PanoramaSampler],
    }

    /// Cross-fades the two latest versions of the sky's image-based lighting.
    sky_fade = "sky/fade.wgsl" {
        buffers: [Parameters],
        textures: [Older, Newer],
    }

    /// Draws the clouds of the background.
    cloud_background = "clouds/background.wgsl" {
        switches: [LowClouds, Dome, Skybox],
        buffers: [Parameters],
    }

    /// Draws the clouds that lie in front of surfaces.
    cloud_front = "clouds/front.wgsl" {
        switches: [Air],
    }

    /// Fills the map of the clouds' transmittance towards the sun or the moon.
    cloud_shadows = "clouds/shadow_map.wgsl" {}

    /// Fills the air's froxels with aerial perspective.
    aerial = "air/aerial.wgsl" {
        switches: [CloudShadows],
        buffers: [Parameters],
        textures: [OutputTable],
        kernels: [Fill],
    }

    /// Fills the air's froxels with fog.
    fog = "air/fog.wgsl" {
        switches: [Lights, IesProfiles, Shadows, Interiors, Sky, CloudShadows, Air],
        buffers: [Parameters, Volumes],
        textures: [OutputTable],
        kernels: [Fill],
    }

    /// Fills each of the sea's cascades (bands of wavelengths) with its spectrum, or with the sum
    /// of its Gerstner waves.
    sea_spectrum = "ocean/spectrum.wgsl" {
        buffers: [Spectrum, Table, Amplitudes, Field, Parameters],
        kernels: [InitialSpectrum, Evolve, SumTrochoids],
    }

    /// Transforms the sea's spectra into displacements.
    sea_fft = "ocean/fft.wgsl" {
        buffers: [Source, Result],
        kernels: [RowsFirstPass, RowsSecondPass, ColumnsFirstPass, ColumnsSecondPass],
    }

    /// Derives the slopes, foam, caustics and mips of the sea's cascades.
    sea_maps = "ocean/maps.wgsl" {
        buffers: [Parameters, Mip, Field, Foam, Staging, Photons, Breaking],
        kernels: [
            DeriveSlopes, ChooseThreshold, BreakCrests, ScatterPhotons, ResolveCaustics, Downsample,
        ],
    }

    /// Displaces the vertices of the sea's projected grid.
    sea_vertices = "ocean/vertices.wgsl" {
        switches: [Gerstner, Motion],
        buffers: [Parameters, Rows, DisplacedVertices],
        textures: [LastMaps],
        kernels: [Displace],
    }

    /// Draws the sea's projected grid.
    sea_grid = "ocean/grid.wgsl" {
        switches: [Motion],
        buffers: [Parameters, DisplacedVertices],
    }

    /// Fills the water's froxels.
    sea_medium = "ocean/medium.wgsl" {
        switches: [Lights, IesProfiles, Shadows, Interiors, Sky, CloudShadows],
        buffers: [Parameters],
        textures: [OutputTable],
        kernels: [Fill],
    }

    /// Shades the sea over the opaque image.
    sea_shade = "ocean/shade.wgsl" {
        switches: [
            Underwater, Msaa, Lights, IesProfiles, Shadows, Pcss, Interiors, Sky, CloudShadows, Air,
            Sea, SeaMaps,
        ],
        buffers: [Parameters, WaterSlicing],
        textures: [Opaque, WaterTable],
    }

    /// Writes the depth of the sea's surface.
    sea_surface_depth = "ocean/surface_depth.wgsl" {
        switches: [Interiors],
    }

    /// Applies the water that lies behind a layer of submerged transparent surfaces.
    sea_between_layers = "ocean/between_layers.wgsl" {
        switches: [Lights, IesProfiles, Shadows, Interiors, Sky, CloudShadows, Air, Sea],
        textures: [Picture, PictureDepth, LayerDepth],
    }

    /// Adds the sea to the G-buffer.
    sea_merge = "ocean/merge.wgsl" {
        switches: [ThinGbuffer, Interiors],
    }

    /// Moves rain and snow.
    drop_fall = "weather/fall.wgsl" {
        switches: [Shelter],
        buffers: [Drops],
        kernels: [Advance],
    }

    /// Draws rain and snow.
    drop_draw = "weather/draw.wgsl" {
        switches: [Lights, IesProfiles, Shadows, Interiors, Sky, CloudShadows, Air],
        buffers: [Drops],
    }

    /// Moves an emitter's particles.
    particle_simulate = "particles/simulate.wgsl" {
        buffers: [Parameters, Particles, Steps, Modules, TerrainHeights],
        kernels: [Replay],
    }

    /// Draws an emitter's particles.
    particle_draw = "particles/draw.wgsl" {
        switches: [
            Lights, IesProfiles, Shadows, Interiors, Sky, CloudShadows, Air, Sea, Underwater,
        ],
        buffers: [Parameters, Particles, Life],
        textures: [SolidDepth],
    }

    /// Draws a triangle over the whole target, for every shader without a vertex stage.
    screen = "common/screen.wgsl" {}

    /// Halves the depth, the normals and the emission.
    halve = "ao/halve.wgsl" {}

    /// Estimates ambient occlusion at half size.
    ao_search = "ao/search.wgsl" {
        switches: [Ssao, Hbao],
        buffers: [Parameters],
    }

    /// Smooths the ambient occlusion and brings it to full size.
    ao_upsample = "ao/upsample.wgsl" {
        buffers: [Parameters],
        textures: [HalfVisibility],
    }

    /// Applies temporal antialiasing and upscaling.
    taa = "antialias/temporal.wgsl" {
        buffers: [Parameters],
        textures: [Radiance, History, HistoryMetadata],
        samplers: [ClampedSampler],
    }

    /// Applies FXAA to the tone-mapped image.
    fxaa = "antialias/fxaa.wgsl" {
        textures: [Picture],
        samplers: [ClampedSampler],
    }

    /// Copies a texture to another size.
    resample = "antialias/resample.wgsl" {
        buffers: [Parameters],
        textures: [Source],
    }

    /// Meters the image for automatic exposure.
    histogram = "tone/histogram.wgsl" {
        buffers: [Parameters, Reading],
        textures: [Radiance],
        kernels: [Meter],
    }

    /// Outlines the marked meshes.
    outline = "tone/outline.wgsl" {
        switches: [Taa],
        buffers: [Parameters],
        textures: [HistoryMetadata],
    }

    /// Scales one effect's glare, to add it to the others'.
    glare_sum = "tone/glare_sum.wgsl" {
        buffers: [Parameters],
        textures: [Source],
        samplers: [ClampedSampler],
    }

    /// Maps exposed light to display colour.
    tone = "tone/tone.wgsl" {
        switches: [Neutral, Aces, Agx, Grade, Purkinje, FirstGlare, SecondGlare, CameraEffects],
        buffers: [Parameters, GradeTable],
        textures: [Radiance, FirstGlare, SecondGlare],
        samplers: [ClampedSampler],
    }

    /// Shows the G-buffer instead of the lit image.
    debug_view = "debug/view.wgsl" {}

    /// Colours each pixel by how often it was shaded.
    overdraw = "debug/overdraw.wgsl" {
        textures: [Overdraw],
    }

    /// Draws the selected triangles' edges.
    wireframe = "debug/wireframe.wgsl" {
        buffers: [DrawnClusters, Indices],
    }

    /// Draws the boxes and glyphs of an interface.
    quads = "interface/quads.wgsl" {
        buffers: [Quads, DistanceFields],
    }

    /// Draws the world's lines, such as the colliders' edges.
    lines = "debug/lines.wgsl" {
        buffers: [Ends],
    }
}
