//! The bindings that importable modules declare. Any shader may use them.

use crate::names::DeclaredBy;

crate::binding_enums! {
    buffers: [
        AirSlicing, BlockSums, Buildings, ChosenPatches, CloudLayer, CloudShade, Decals,
        DrawnClusters, Entries, Environment, Film, Froxels, Grid, Ground, GroundLayers, Groups,
        Instances, LastInstances, Lights, Material, Meshes, Nodes, Oit, OrderedItems, PagePool,
        PageTable, Parameters, Phase, Precipitation, PrefixSums, Probes, Profiles, Pyramid,
        ReflectionProbes, Rooms, RootTriangleTable, Sea, ShadowMaps, Skinned, Sky, Space, Terrain,
        TileSlots, Totals, Trochoids, View, Volumes, Weathering,
    ],
    textures: [
        Absorbances, AbsorbedMoments, AirTable, AmbientVisibility, AnisotropyDirectionMap,
        AnisotropyMap, BaseColorMap, BrdfTable, ClearcoatMap, ClearcoatNormalMap,
        ClearcoatRoughnessMap, CloudNoise, CloudShadows, DecalImages, DiffuseTransmissionColorMap,
        DiffuseTransmissionMap, EmissiveMap, EnvironmentMap, FoamMap, GbufferAlbedo, GbufferDepth,
        GbufferEmission, GbufferMaterial, GbufferNormals, GbufferTags, GroundMaps, GroundNormals,
        GroundTables, HalfGeometry, IridescenceMap, IridescenceThicknessMap, LocalLightMaps,
        LocalLightMoments, LocalLightTints, LtcTable, MetallicMap, MoonMap, MultiScatterTable,
        NearestDepths, NormalMap, OcclusionMap, OpacityMap, OpaqueScene, OpticalDepthTable,
        PageBumps, PageColors, ProbeMaps, RoughnessMap, SceneImages, ScreenBounce,
        ScreenReflections, SeaBed, SeaHits, SeaMaps, SheenCube, SheenMap, SheenRoughnessMap,
        ShelterMap, SkinTable, SkyPicture, SkyTable, SpecularColorMap, SpecularMap,
        SubsurfaceDiffuse, SunMaps, SunMoments, SunTints, ThicknessMap, TileHeights, TileSlopes,
        TileWeights, TransmissionMap, WeatherMap,
    ],
    samplers: [
        BaseColorSampler, ClampedSampler, EmissiveSampler, GroundSampler, LayerSampler,
        MetallicSampler, NormalSampler, OcclusionSampler, OpacitySampler, RoughnessSampler,
        SeaSampler, ShadowSampler, TileSampler, TilingSampler,
    ],
}

impl<S> DeclaredBy<S> for Buffer {}
impl<S> DeclaredBy<S> for Texture {}
impl<S> DeclaredBy<S> for Sampler {}
