/*
 * Reads Cookhouse packs. Generated from the crate in formats/c.
 *
 * A function that returns a `const` pointer to a struct returns a result. A result owns everything
 * that it points to, never changes, outlives the library that it came from, and may be used by any
 * number of threads at once. Pass it to `cookhouse_free` when you are done with it.
 *
 * After a failure, `cookhouse_error` says why. Strings are UTF-8, and an empty array is null.
 */

#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/**
 * Stands for an index that is absent, such as a root's parent.
 */
#define COOKHOUSE_NO_INDEX UINT32_MAX

/**
 * Stands for an asset's id that is absent.
 */
#define COOKHOUSE_NO_ASSET 0

/**
 * What a track animates.
 */
typedef enum CookhouseProperty {
  /**
   * The translation.
   */
  COOKHOUSE_PROPERTY_TRANSLATION,
  /**
   * The rotation, as a quaternion: x, y, z, w.
   */
  COOKHOUSE_PROPERTY_ROTATION,
  /**
   * The scale.
   */
  COOKHOUSE_PROPERTY_SCALE,
  /**
   * A range of the morph weights of the node's mesh.
   */
  COOKHOUSE_PROPERTY_WEIGHTS,
} CookhouseProperty;

/**
 * How a track moves from one key to the next, as glTF defines it.
 */
typedef enum CookhouseInterpolation {
  /**
   * Each value is held until the next key.
   */
  COOKHOUSE_INTERPOLATION_STEP,
  /**
   * Values are interpolated linearly, and rotations along the shorter arc.
   */
  COOKHOUSE_INTERPOLATION_LINEAR,
  /**
   * A Hermite spline. Each key is an incoming tangent, a value and an outgoing tangent.
   */
  COOKHOUSE_INTERPOLATION_CUBIC,
} CookhouseInterpolation;

/**
 * How a material's opacity is used.
 */
typedef enum CookhouseAlphaMode {
  /**
   * Opacity is ignored.
   */
  COOKHOUSE_ALPHA_MODE_OPAQUE,
  /**
   * The surface is cut away where opacity is below `alpha_cutoff`.
   */
  COOKHOUSE_ALPHA_MODE_MASK,
  /**
   * The surface is translucent.
   */
  COOKHOUSE_ALPHA_MODE_BLEND,
} CookhouseAlphaMode;

/**
 * The material input that a texture drives. A slot with one channel reads red.
 */
typedef enum CookhouseSlot {
  /**
   * sRGB colour, with opacity in alpha.
   */
  COOKHOUSE_SLOT_BASE_COLOR,
  /**
   * Tangent-space normals, with green pointing up the image.
   */
  COOKHOUSE_SLOT_NORMAL,
  /**
   * The roughness, in one channel.
   */
  COOKHOUSE_SLOT_ROUGHNESS,
  /**
   * The metallic factor, in one channel.
   */
  COOKHOUSE_SLOT_METALLIC,
  /**
   * One channel; it dims light from the environment.
   */
  COOKHOUSE_SLOT_OCCLUSION,
  /**
   * The emitted colour, in sRGB.
   */
  COOKHOUSE_SLOT_EMISSIVE,
  /**
   * One channel, for sources that keep opacity apart from colour.
   */
  COOKHOUSE_SLOT_OPACITY,
  /**
   * The specular strength, in one channel.
   */
  COOKHOUSE_SLOT_SPECULAR,
  /**
   * The specular colour, in sRGB.
   */
  COOKHOUSE_SLOT_SPECULAR_COLOR,
  /**
   * The transmission, in one channel.
   */
  COOKHOUSE_SLOT_TRANSMISSION,
  /**
   * One channel, for `thickness`.
   */
  COOKHOUSE_SLOT_THICKNESS,
  /**
   * The clear coat's strength, in one channel.
   */
  COOKHOUSE_SLOT_CLEARCOAT,
  /**
   * The clear coat's roughness, in one channel.
   */
  COOKHOUSE_SLOT_CLEARCOAT_ROUGHNESS,
  /**
   * The clear coat's normals, in tangent space.
   */
  COOKHOUSE_SLOT_CLEARCOAT_NORMAL,
  /**
   * The sheen's colour, in sRGB.
   */
  COOKHOUSE_SLOT_SHEEN_COLOR,
  /**
   * The sheen's roughness, in one channel.
   */
  COOKHOUSE_SLOT_SHEEN_ROUGHNESS,
  /**
   * One channel, for `anisotropy`.
   */
  COOKHOUSE_SLOT_ANISOTROPY,
  /**
   * A direction along the tangent and the bitangent, in red and green.
   */
  COOKHOUSE_SLOT_ANISOTROPY_DIRECTION,
  /**
   * The strength of iridescence, in one channel.
   */
  COOKHOUSE_SLOT_IRIDESCENCE,
  /**
   * One channel, which interpolates between the two values of `iridescence_thickness`.
   */
  COOKHOUSE_SLOT_IRIDESCENCE_THICKNESS,
  /**
   * One channel, for `scattering`.
   */
  COOKHOUSE_SLOT_SCATTERING,
  /**
   * sRGB colour, for `scattering_color`.
   */
  COOKHOUSE_SLOT_SCATTERING_COLOR,
} CookhouseSlot;

/**
 * How texture coordinates outside the range 0 to 1 are treated.
 */
typedef enum CookhouseWrap {
  /**
   * The image tiles.
   */
  COOKHOUSE_WRAP_REPEAT,
  /**
   * The edge pixel repeats.
   */
  COOKHOUSE_WRAP_CLAMP,
  /**
   * The image tiles, flipped each time.
   */
  COOKHOUSE_WRAP_MIRROR,
} CookhouseWrap;

/**
 * The shape of a light.
 */
typedef enum CookhouseLightKind {
  /**
   * Parallel rays. The intensity is in lux.
   */
  COOKHOUSE_LIGHT_KIND_DIRECTIONAL,
  /**
   * Equal in all directions. The intensity is in candela.
   */
  COOKHOUSE_LIGHT_KIND_POINT,
  /**
   * A cone. The intensity is in candela, on the axis.
   */
  COOKHOUSE_LIGHT_KIND_SPOT,
  /**
   * A rectangle in the node's XY plane. The intensity is in nits.
   */
  COOKHOUSE_LIGHT_KIND_RECT,
} CookhouseLightKind;

/**
 * What the library needs to sample a clip.
 */
typedef struct CookhouseClipState CookhouseClipState;

/**
 * Mounted packs, seen as one set of assets. A later pack's asset replaces an earlier one's of the
 * same name.
 *
 * Any number of threads may read through a `const` pointer at once. Mounting, unmounting and closing
 * need the handle to themselves, and do not affect the results that came from it.
 */
typedef struct CookhouseLibrary CookhouseLibrary;

/**
 * What the library needs to read a mesh's pages.
 */
typedef struct CookhouseMeshReader CookhouseMeshReader;

/**
 * An open pack. One thread at a time may use it.
 */
typedef struct CookhousePack CookhousePack;

/**
 * What the library needs to pose a scene, and to find its nodes.
 */
typedef struct CookhouseSceneState CookhouseSceneState;

/**
 * What the library needs to read a texture's mips.
 */
typedef struct CookhouseTextureReader CookhouseTextureReader;

/**
 * An asset, as its pack's table describes it.
 */
typedef struct CookhouseAsset {
  /**
   * The name, such as `art/crate.glb#Lid`.
   */
  const char *name;
  /**
   * What the source calls it, such as `Lid`.
   */
  const char *label;
  /**
   * The id, which derives from the name alone.
   */
  uint64_t id;
  /**
   * The kind, as `cook inspect` names it: `scene`, `model`, `mesh`, `texture` and so on.
   */
  const char *kind;
  /**
   * The size of its cooked data in bytes, without what it uses.
   */
  uint64_t bytes;
  /**
   * The ids of the assets that it refers to.
   */
  const uint64_t *uses;
  /**
   * The length of that array.
   */
  size_t use_count;
} CookhouseAsset;

/**
 * All the assets of a library.
 */
typedef struct CookhouseAssetList {
  /**
   * The assets, in the order of their names. A former name has the kind `alias`.
   */
  const struct CookhouseAsset *assets;
  /**
   * The length of that array.
   */
  size_t asset_count;
} CookhouseAssetList;

/**
 * One property of one node, over time.
 */
typedef struct CookhouseTrack {
  /**
   * The node, counted from the rig's first node. Skip the track if the rig has no such node.
   */
  uint32_t node;
  /**
   * What it animates.
   */
  enum CookhouseProperty property;
  /**
   * For weights, the first morph that it drives.
   */
  uint32_t first_morph;
  /**
   * How it moves between keys.
   */
  enum CookhouseInterpolation interpolation;
  /**
   * Each key's time in seconds.
   */
  const float *times;
  /**
   * The length of that array.
   */
  size_t key_count;
  /**
   * The keys, end to end.
   */
  const float *values;
  /**
   * The number of floats in one key.
   */
  size_t floats_per_key;
} CookhouseTrack;

/**
 * An animation clip.
 */
typedef struct CookhouseClip {
  /**
   * What the source calls it, such as `Walk`.
   */
  const char *name;
  /**
   * When it starts, in seconds on the source's timeline.
   */
  float start;
  /**
   * When it ends.
   */
  float end;
  /**
   * The tracks, for a program that samples them itself.
   */
  const struct CookhouseTrack *tracks;
  /**
   * The length of that array.
   */
  size_t track_count;
  /**
   * For the library's use.
   */
  struct CookhouseClipState *state;
} CookhouseClip;

/**
 * A vertex. What its mesh lacks has a default.
 */
typedef struct CookhouseVertex {
  /**
   * Metres, right-handed, with +Y up.
   */
  float position[3];
  /**
   * Of unit length.
   */
  float normal[3];
  /**
   * With the bitangent's sign.
   */
  float tangent[4];
  /**
   * Two sets, with the origin at an image's top left.
   */
  float uvs[2][2];
  /**
   * Linear, with opacity.
   */
  float color[4];
} CookhouseVertex;

/**
 * The triangles of one material at one level of detail.
 */
typedef struct CookhousePart {
  /**
   * Where its indices start.
   */
  size_t first_index;
  /**
   * Three for each triangle, anticlockwise.
   */
  size_t index_count;
} CookhousePart;

/**
 * One level of detail of a deformable mesh. All levels share the vertices.
 */
typedef struct CookhouseLevel {
  /**
   * The greatest distance from the source's surface, in the mesh's space.
   */
  float error;
  /**
   * One entry for each of the mesh's parts.
   */
  const struct CookhousePart *parts;
} CookhouseLevel;

/**
 * A joint's weight on a vertex.
 */
typedef struct CookhouseInfluence {
  /**
   * An index into the skin's joints.
   */
  uint32_t joint;
  /**
   * A vertex's weights add up to 1.
   */
  float weight;
} CookhouseInfluence;

/**
 * The offset that a morph adds to one vertex.
 */
typedef struct CookhouseMorphDelta {
  /**
   * The vertex's index.
   */
  uint32_t vertex;
  /**
   * Is added to its position.
   */
  float position[3];
  /**
   * Is added to its normal.
   */
  float normal[3];
} CookhouseMorphDelta;

/**
 * The shape that a morph takes at one weight.
 */
typedef struct CookhouseMorphShape {
  /**
   * That weight, which is 1 except for an in-between.
   */
  float weight;
  /**
   * The vertices that move.
   */
  const struct CookhouseMorphDelta *deltas;
  /**
   * The length of that array.
   */
  size_t delta_count;
} CookhouseMorphShape;

/**
 * A morph target. It interpolates linearly between its shapes, and at weight 0 moves nothing.
 */
typedef struct CookhouseMorph {
  /**
   * What the source calls it, which may be empty.
   */
  const char *name;
  /**
   * The shapes.
   */
  const struct CookhouseMorphShape *shapes;
  /**
   * The length of that array.
   */
  size_t shape_count;
} CookhouseMorph;

/**
 * A skinned or morphed mesh in its bind pose. Morphs apply before the skin.
 */
typedef struct CookhouseDeformable {
  /**
   * The vertices.
   */
  const struct CookhouseVertex *vertices;
  /**
   * The length of that array.
   */
  size_t vertex_count;
  /**
   * Indices into `vertices`, level after level.
   */
  const uint32_t *indices;
  /**
   * The length of that array.
   */
  size_t index_count;
  /**
   * The number of parts, each of which takes one material.
   */
  size_t part_count;
  /**
   * The levels of detail, from the source to the coarsest.
   */
  const struct CookhouseLevel *levels;
  /**
   * The length of that array.
   */
  size_t level_count;
  /**
   * Vertex `v` has the influences from `influence_starts[v]` up to `influence_starts[v + 1]`,
   * which may be any number. It is null if the mesh has no skin.
   */
  const uint32_t *influence_starts;
  /**
   * The influences, vertex after vertex.
   */
  const struct CookhouseInfluence *influences;
  /**
   * The length of that array.
   */
  size_t influence_count;
  /**
   * Each vertex's blend from linear skinning (0) to dual quaternion skinning (1), or null.
   */
  const float *dual_quaternion_blends;
  /**
   * The morphs.
   */
  const struct CookhouseMorph *morphs;
  /**
   * The length of that array.
   */
  size_t morph_count;
} CookhouseDeformable;

/**
 * A file that was stored as it is.
 */
typedef struct CookhouseFile {
  /**
   * The bytes. A zero follows them, so text can be used as a string.
   */
  const uint8_t *bytes;
  /**
   * The number of bytes before that zero.
   */
  size_t byte_count;
} CookhouseFile;

/**
 * A pack's bytes, behind the caller's own I/O. The callbacks must not throw.
 */
typedef struct CookhouseSource {
  /**
   * Is passed to both callbacks.
   */
  void *context;
  /**
   * The pack's size in bytes.
   */
  uint64_t size;
  /**
   * Fills `buffer` with `count` bytes from `offset`, and returns whether it could. It runs on the
   * threads that read from the pack, so several calls may overlap.
   */
  bool (*read)(void *context, uint64_t offset, uint8_t *buffer, size_t count);
  /**
   * Is called exactly once: when the last thing that can read from the pack is freed, or at once
   * if opening or mounting fails. It may be null.
   */
  void (*release)(void *context);
} CookhouseSource;

/**
 * A texture in one of a material's slots.
 */
typedef struct CookhouseTextureUse {
  /**
   * The input whose factor the texture multiplies.
   */
  enum CookhouseSlot slot;
  /**
   * The id for `cookhouse_open_texture`.
   */
  uint64_t texture;
  /**
   * The set of texture coordinates, 0 or 1.
   */
  uint32_t uv_set;
  /**
   * The coordinates to look up are `u * uv_transform[0] + v * uv_transform[1] + uv_transform[2]`.
   */
  float uv_transform[3][2];
  /**
   * The wrap modes along U and V.
   */
  enum CookhouseWrap wrap[2];
  /**
   * Whether magnification uses nearest-neighbour filtering.
   */
  bool is_nearest;
} CookhouseTextureUse;

/**
 * A metallic-roughness material, with the layers of glTF's extensions. Colours are linear.
 */
typedef struct CookhouseMaterial {
  /**
   * What the source calls it, which may be empty.
   */
  const char *name;
  /**
   * The albedo of a dielectric or the reflectance of a metal, and the opacity.
   */
  float base_color[4];
  /**
   * 0 for a dielectric, and 1 for a metal.
   */
  float metallic;
  /**
   * The perceptual roughness, from 0 to 1.
   */
  float roughness;
  /**
   * The roughness where the roughness map is 0. `roughness` applies where it is 1.
   */
  float min_roughness;
  /**
   * The emitted radiance in nits.
   */
  float emissive[3];
  /**
   * Scales the slopes in the normal map.
   */
  float normal_scale;
  /**
   * How much of the occlusion map applies, from 0 to 1.
   */
  float occlusion_strength;
  /**
   * How the opacity is used.
   */
  enum CookhouseAlphaMode alpha_mode;
  /**
   * A mask's threshold.
   */
  float alpha_cutoff;
  /**
   * Scales a dielectric's specular reflection.
   */
  float specular;
  /**
   * Tints a dielectric's reflectance at normal incidence.
   */
  float specular_color[3];
  /**
   * The index of refraction. 0 stands for infinity.
   */
  float ior;
  /**
   * The fraction of the unreflected light that passes through.
   */
  float transmission;
  /**
   * The thickness in the mesh's units, where 0 is a thin wall.
   */
  float thickness;
  /**
   * The metres after which white light has become `attenuation_color`. It may be infinite.
   */
  float attenuation_distance;
  /**
   * The colour that the medium leaves.
   */
  float attenuation_color[3];
  /**
   * The strength of the clear coat.
   */
  float clearcoat;
  /**
   * The clear coat's perceptual roughness.
   */
  float clearcoat_roughness;
  /**
   * Scales the slopes in the clear coat's normal map.
   */
  float clearcoat_normal_scale;
  /**
   * The colour of the sheen. Black turns it off.
   */
  float sheen_color[3];
  /**
   * The sheen's perceptual roughness.
   */
  float sheen_roughness;
  /**
   * The strength of the anisotropy.
   */
  float anisotropy;
  /**
   * The anisotropy's direction, in radians from the tangent towards the bitangent.
   */
  float anisotropy_rotation;
  /**
   * The strength of the thin film.
   */
  float iridescence;
  /**
   * The film's index of refraction.
   */
  float iridescence_ior;
  /**
   * The film's thickness in nanometres where its map is 0 and 1. Without a map it is the second.
   */
  float iridescence_thickness[2];
  /**
   * The fraction of the diffuse light that leaves by the far side.
   */
  float scattering;
  /**
   * The three components of that light's colour, or null if it has the base colour.
   */
  const float *scattering_color;
  /**
   * Whether back faces are drawn.
   */
  bool is_double_sided;
  /**
   * Whether the base colour is shown without any lighting.
   */
  bool is_unlit;
  /**
   * Whether each triangle is lit by the normal of its plane.
   */
  bool is_flat_shaded;
  /**
   * Whether the mesh's vertex colours are ignored.
   */
  bool ignores_vertex_colors;
  /**
   * The textures, in the order of their slots.
   */
  const struct CookhouseTextureUse *textures;
  /**
   * The length of that array.
   */
  size_t texture_count;
} CookhouseMaterial;

/**
 * Clusters that were simplified together, and that are read as one page.
 */
typedef struct CookhouseGroup {
  /**
   * The centre of a sphere around the group and all the groups below it.
   */
  float center[3];
  /**
   * That sphere's radius.
   */
  float radius;
  /**
   * How far the group's simplification lies from the source. Draw the group if that is too far. A
   * root has `FLT_MAX`.
   */
  float error;
  /**
   * The round of simplification that formed it. Level 0 has the source's triangles.
   */
  uint32_t level;
  /**
   * The number of clusters in its page.
   */
  uint32_t cluster_count;
  /**
   * The number of triangles in its page.
   */
  uint32_t triangle_count;
  /**
   * Its page has at most this many vertices.
   */
  uint32_t vertex_count;
  /**
   * The earlier groups that hold its simplification. They must be drawn whenever it is.
   */
  const uint32_t *parents;
  /**
   * The length of that array, which is 0 for a root.
   */
  size_t parent_count;
} CookhouseGroup;

/**
 * A mesh's header.
 */
typedef struct CookhouseMesh {
  /**
   * The asset's name.
   */
  const char *name;
  /**
   * The minimum and the maximum corner of the box around it.
   */
  float bounds[2][3];
  /**
   * The number of parts, each of which takes one material.
   */
  uint32_t part_count;
  /**
   * The number of triangles at full detail.
   */
  uint64_t triangle_count;
  /**
   * The groups, in order of decreasing error.
   */
  const struct CookhouseGroup *groups;
  /**
   * The length of that array.
   */
  size_t group_count;
  /**
   * For the library's use.
   */
  struct CookhouseMeshReader *reader;
} CookhouseMesh;

/**
 * Up to 128 triangles of one material.
 */
typedef struct CookhouseCluster {
  /**
   * Where its indices start.
   */
  size_t first_index;
  /**
   * Three for each triangle, anticlockwise.
   */
  size_t index_count;
  /**
   * The index among a node's materials of the one that it is drawn with.
   */
  uint32_t part;
} CookhouseCluster;

/**
 * The clusters of one page of a mesh, or of a whole cut.
 */
typedef struct CookhouseGeometry {
  /**
   * The vertices, cluster after cluster.
   */
  const struct CookhouseVertex *vertices;
  /**
   * The length of that array.
   */
  size_t vertex_count;
  /**
   * Indices into `vertices`.
   */
  const uint32_t *indices;
  /**
   * The length of that array.
   */
  size_t index_count;
  /**
   * The clusters.
   */
  const struct CookhouseCluster *clusters;
  /**
   * For each cluster, the group that was simplified into it, or `COOKHOUSE_NO_INDEX` at full
   * detail. Leave a cluster out whenever you draw that group.
   */
  const uint32_t *finer_groups;
  /**
   * The length of both arrays.
   */
  size_t cluster_count;
} CookhouseGeometry;

/**
 * A mesh at one level of detail. It stays valid until the pack's next `cookhouse_read_cut`, or until that is closed.
 */
typedef struct CookhouseCut {
  /**
   * The mesh's name, in UTF-8.
   */
  const char *name;
  /**
   * The vertices, cluster after cluster.
   */
  const struct CookhouseVertex *vertices;
  /**
   * The length of that array.
   */
  size_t vertex_count;
  /**
   * Indices into `vertices`.
   */
  const uint32_t *indices;
  /**
   * The length of that array.
   */
  size_t index_count;
  /**
   * The clusters, which meet without cracks.
   */
  const struct CookhouseCluster *clusters;
  /**
   * The length of that array.
   */
  size_t cluster_count;
} CookhouseCut;

/**
 * One mip of a texture.
 */
typedef struct CookhouseMip {
  /**
   * The texture's name, in UTF-8.
   */
  const char *name;
  /**
   * The format, as `cook inspect` names it.
   */
  const char *format;
  /**
   * The width in pixels.
   */
  uint32_t width;
  /**
   * The height in pixels.
   */
  uint32_t height;
  /**
   * 1, or 6 for a cube.
   */
  uint32_t faces;
  /**
   * The texture's number of mips.
   */
  uint32_t levels;
  /**
   * Rows of blocks, face after face.
   */
  const uint8_t *bytes;
  /**
   * The length of that array.
   */
  size_t byte_count;
} CookhouseMip;

/**
 * An affine transform as a 4 by 4 matrix.
 */
typedef struct CookhouseMatrix {
  /**
   * The columns, of which the last is the translation. Vectors are multiplied on the right.
   */
  double columns[4][4];
} CookhouseMatrix;

/**
 * One node at one moment of a clip.
 */
typedef struct CookhousePosedNode {
  /**
   * The transform from the node's space to its parent's.
   */
  struct CookhouseMatrix local;
  /**
   * The transform from the node's space to the scene's.
   */
  struct CookhouseMatrix world;
  /**
   * The weight of each morph of the node's mesh.
   */
  const float *morph_weights;
  /**
   * The length of that array.
   */
  size_t morph_weight_count;
} CookhousePosedNode;

/**
 * A rig at one moment of a clip.
 */
typedef struct CookhousePose {
  /**
   * The index in the scene of the first of `nodes`.
   */
  uint32_t first_node;
  /**
   * The rig's nodes.
   */
  const struct CookhousePosedNode *nodes;
  /**
   * The length of that array.
   */
  size_t node_count;
} CookhousePose;

/**
 * A mesh, and the materials that it has at one node.
 */
typedef struct CookhouseMeshUse {
  /**
   * The id for `cookhouse_open_mesh`. For a mesh that deforms, this is its default pose.
   */
  uint64_t mesh;
  /**
   * For each of the mesh's parts, an index into the scene's materials.
   */
  const uint32_t *materials;
  /**
   * The length of that array.
   */
  size_t material_count;
  /**
   * Multiplies the base colour, and is linear.
   */
  float tint[3];
  /**
   * The id for `cookhouse_read_deformable`, or `COOKHOUSE_NO_ASSET` if the mesh is rigid.
   */
  uint64_t deformable;
  /**
   * The index of the skin, or `COOKHOUSE_NO_INDEX`. With a skin, the joints alone place the
   * deformable mesh, and not its node.
   */
  uint32_t skin;
  /**
   * The weight of each morph when no clip drives it.
   */
  const float *morph_weights;
  /**
   * The length of that array.
   */
  size_t morph_weight_count;
  /**
   * The mesh is drawn while the eye's distance from `lod_center` lies between these, in metres.
   * They are 0 and infinity, unless it is one of several authored levels of detail.
   */
  float lod_distances[2];
  /**
   * The point in the mesh's space that the distance is measured from.
   */
  float lod_center[3];
} CookhouseMeshUse;

/**
 * A light that shines along its node's -Z.
 */
typedef struct CookhouseLight {
  /**
   * The shape.
   */
  enum CookhouseLightKind kind;
  /**
   * The linear colour, which multiplies the intensity.
   */
  float color[3];
  /**
   * In the unit of the light's kind.
   */
  float intensity;
  /**
   * The distance in metres at which it has faded out. It may be infinite.
   */
  float range;
  /**
   * For a spot, the radians from the axis at which it starts to fade and at which it ends.
   */
  float cone[2];
  /**
   * For a rectangle, its size along X and Y.
   */
  float size[2];
  /**
   * Whether it casts shadows.
   */
  bool casts_shadows;
} CookhouseLight;

/**
 * A camera that looks along its node's -Z, with +Y up.
 */
typedef struct CookhouseCamera {
  /**
   * The vertical field of view in radians, or 0 if the camera is orthographic.
   */
  float fov_y;
  /**
   * The height of an orthographic camera's picture in metres, or else 0.
   */
  float height;
  /**
   * The distance to the near plane in metres.
   */
  float near_distance;
  /**
   * The distance to the far plane in metres. It may be infinite.
   */
  float far_distance;
  /**
   * Whether the scene starts with this camera.
   */
  bool is_main;
} CookhouseCamera;

/**
 * A rigid body. It takes its node's position and rotation, as the scale is cooked into the shape.
 */
typedef struct CookhouseBody {
  /**
   * The id for `cookhouse_read_shape`.
   */
  uint64_t shape;
  /**
   * Enlarges the shape, so that placements of similar size share one.
   */
  float shape_scale;
  /**
   * Whether it falls and can be pushed.
   */
  bool is_dynamic;
  /**
   * The mass in kilograms, or 0 if the body has the density of water.
   */
  float mass;
  /**
   * The coefficient of friction.
   */
  float friction;
  /**
   * The fraction of its speed that it keeps in a bounce.
   */
  float restitution;
  /**
   * The initial velocity in the world, in metres per second.
   */
  float velocity[3];
} CookhouseBody;

/**
 * A place in a scene.
 */
typedef struct CookhouseNode {
  /**
   * The name, which need not be unique and may be empty.
   */
  const char *name;
  /**
   * The index of an earlier node, or `COOKHOUSE_NO_INDEX`.
   */
  uint32_t parent;
  /**
   * The index of the rig that the node belongs to, or `COOKHOUSE_NO_INDEX`.
   */
  uint32_t rig;
  /**
   * The transform from the node's space to its parent's.
   */
  struct CookhouseMatrix local;
  /**
   * The transform from the node's space to the scene's.
   */
  struct CookhouseMatrix world;
  /**
   * The mesh that is drawn here, or null.
   */
  const struct CookhouseMeshUse *mesh;
  /**
   * The light, or null.
   */
  const struct CookhouseLight *light;
  /**
   * The camera, or null.
   */
  const struct CookhouseCamera *camera;
  /**
   * The rigid body, or null.
   */
  const struct CookhouseBody *body;
} CookhouseNode;

/**
 * One joint of a skin. Its skinning matrix is its node's world transform times `inverse_bind`.
 */
typedef struct CookhouseJoint {
  /**
   * The index of its node in the scene.
   */
  uint32_t node;
  /**
   * The transform from the deformable mesh's space to the joint's.
   */
  struct CookhouseMatrix inverse_bind;
} CookhouseJoint;

/**
 * The joints that deform a mesh.
 */
typedef struct CookhouseSkin {
  /**
   * The joints, which the mesh's influences index.
   */
  const struct CookhouseJoint *joints;
  /**
   * The length of that array.
   */
  size_t joint_count;
} CookhouseSkin;

/**
 * One placement of a model that has skins or clips.
 */
typedef struct CookhouseRig {
  /**
   * The index of its first node. The others follow it.
   */
  uint32_t first_node;
  /**
   * The number of its nodes.
   */
  uint32_t node_count;
  /**
   * The ids of its clips, for `cookhouse_read_clip`.
   */
  const uint64_t *clips;
  /**
   * The length of that array.
   */
  size_t clip_count;
} CookhouseRig;

/**
 * A model, or a scene with everything that it places. Every index in it is in range, and its meshes
 * fit their materials and skins.
 */
typedef struct CookhouseScene {
  /**
   * The packs as they were mounted when it was loaded. Read the assets that it names from these.
   */
  const struct CookhouseLibrary *library;
  /**
   * The nodes. A parent comes before its children.
   */
  const struct CookhouseNode *nodes;
  /**
   * The length of that array.
   */
  size_t node_count;
  /**
   * The materials.
   */
  const struct CookhouseMaterial *materials;
  /**
   * The length of that array.
   */
  size_t material_count;
  /**
   * The skins.
   */
  const struct CookhouseSkin *skins;
  /**
   * The length of that array.
   */
  size_t skin_count;
  /**
   * The rigs.
   */
  const struct CookhouseRig *rigs;
  /**
   * The length of that array.
   */
  size_t rig_count;
  /**
   * For the library's use.
   */
  struct CookhouseSceneState *state;
} CookhouseScene;

/**
 * A collision shape.
 */
typedef struct CookhouseShape {
  /**
   * `mesh`, `convex`, `compound`, `box`, `sphere` or `capsule`.
   */
  const char *kind;
  /**
   * Where Jolt's origin lies in the body's space.
   */
  double origin[3];
  /**
   * The number of convex hulls, or 0 for a mesh.
   */
  uint32_t piece_count;
  /**
   * The total volume of the hulls in cubic metres, or 0 for a mesh.
   */
  float volume;
  /**
   * The number of triangles in a mesh, or 0 for other kinds.
   */
  uint32_t triangle_count;
  /**
   * The state that Jolt has saved. Only the same build of Jolt can restore it.
   */
  const uint8_t *bytes;
  /**
   * The length of that array.
   */
  size_t byte_count;
} CookhouseShape;

/**
 * A texture's header.
 */
typedef struct CookhouseTexture {
  /**
   * The asset's name.
   */
  const char *name;
  /**
   * The format, as `cook inspect` names it.
   */
  const char *format;
  /**
   * The width of the largest mip in pixels.
   */
  uint32_t width;
  /**
   * The height of the largest mip in pixels.
   */
  uint32_t height;
  /**
   * 1, or 6 for a cube.
   */
  uint32_t faces;
  /**
   * The number of mips.
   */
  uint32_t levels;
  /**
   * A block's side in pixels, which is 1 if the format is not compressed.
   */
  uint32_t block_side;
  /**
   * A block's size in bytes.
   */
  uint32_t block_bytes;
  /**
   * For the library's use.
   */
  struct CookhouseTextureReader *reader;
} CookhouseTexture;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Returns the id that an asset of this name has in any pack, or `COOKHOUSE_NO_ASSET` on failure.
 *
 * # Safety
 * `name` is UTF-8 that ends in a zero.
 */
uint64_t cookhouse_asset_id(const char *name);

/**
 * Returns the number of assets that `cookhouse_list_assets` lists. It visits them all.
 */
size_t cookhouse_asset_count(const struct CookhouseLibrary *library);

/**
 * Lists every asset that no later pack replaces. Returns a result, or null.
 */
const struct CookhouseAssetList *cookhouse_list_assets(const struct CookhouseLibrary *library);

/**
 * Finds the asset with exactly this name or former name. Returns a result, or null.
 *
 * # Safety
 * `name` is UTF-8 that ends in a zero.
 */
const struct CookhouseAsset *cookhouse_find_asset(const struct CookhouseLibrary *library,
                                                  const char *name);

/**
 * Finds the asset with this id or former id. Returns a result, or null.
 */
const struct CookhouseAsset *cookhouse_get_asset(const struct CookhouseLibrary *library,
                                                 uint64_t id);

/**
 * Reads and verifies a clip. Returns a result, or null.
 */
const struct CookhouseClip *cookhouse_read_clip(const struct CookhouseLibrary *library,
                                                uint64_t id);

/**
 * Reads and verifies a deformable mesh. Returns a result, or null.
 */
const struct CookhouseDeformable *cookhouse_read_deformable(const struct CookhouseLibrary *library,
                                                            uint64_t id);

/**
 * Why this thread's last call has failed. It stays valid until its next failure.
 */
const char *cookhouse_error(void);

/**
 * Reads and verifies a raw file or a script. Returns a result, or null.
 */
const struct CookhouseFile *cookhouse_read_file(const struct CookhouseLibrary *library,
                                                uint64_t id);

/**
 * Opens a `.pack` or a `.cooked` file, and mounts `mounts` after it in order. Each base is mounted
 * before the packs that need it, and is looked for beside them. Returns null on failure.
 *
 * # Safety
 * `path` and the `mount_count` strings in `mounts` are UTF-8 that ends in a zero.
 */
struct CookhouseLibrary *cookhouse_library_open(const char *path,
                                                const char *const *mounts,
                                                size_t mount_count);

/**
 * Opens a pack through the caller's own I/O, or returns null. `name` stands for its path. The pack
 * must not need a base: open the base, and mount the rest on it.
 *
 * # Safety
 * `name` is UTF-8 that ends in a zero. The callbacks do what `CookhouseSource` describes.
 */
struct CookhouseLibrary *cookhouse_library_open_source(const char *name,
                                                       const struct CookhouseSource *source);

/**
 * Returns another handle that shares the open packs, or null. Mounting on one does not change the
 * other, so a thread can go on reading from its copy.
 */
struct CookhouseLibrary *cookhouse_library_copy(const struct CookhouseLibrary *library);

/**
 * Closes a library, which may be null. The results that came from it stay valid.
 */
void cookhouse_library_close(struct CookhouseLibrary *library);

/**
 * Mounts a pack after all the others, and returns whether it could. Its bases must be mounted
 * already.
 *
 * # Safety
 * `path` is UTF-8 that ends in a zero.
 */
bool cookhouse_mount(struct CookhouseLibrary *library, const char *path);

/**
 * Like `cookhouse_mount`, through the caller's own I/O. `name` stands for the pack's path.
 *
 * # Safety
 * `name` is UTF-8 that ends in a zero. The callbacks do what `CookhouseSource` describes.
 */
bool cookhouse_mount_source(struct CookhouseLibrary *library,
                            const char *name,
                            const struct CookhouseSource *source);

/**
 * Unmounts the pack that was mounted by this path or name, and returns whether it could. The pack
 * that the library was opened with stays.
 *
 * # Safety
 * `path` is UTF-8 that ends in a zero.
 */
bool cookhouse_unmount(struct CookhouseLibrary *library, const char *path);

/**
 * Reads and verifies a material by itself. Returns a result, or null.
 */
const struct CookhouseMaterial *cookhouse_read_material(const struct CookhouseLibrary *library,
                                                        uint64_t id);

/**
 * Reads a mesh's header, and none of its pages. Returns a result, or null.
 */
const struct CookhouseMesh *cookhouse_open_mesh(const struct CookhouseLibrary *library,
                                                uint64_t id);

/**
 * Reads and verifies the page of one of a mesh's groups. Returns a result, or null.
 */
const struct CookhouseGeometry *cookhouse_read_mesh_page(const struct CookhouseMesh *mesh,
                                                         uint32_t group);

/**
 * Reads and verifies the coarsest cut of a mesh that is within `metres` of its source, or with a
 * negative number that source. Its clusters meet without cracks. Returns a result, or null.
 */
const struct CookhouseGeometry *cookhouse_read_mesh_cut(const struct CookhouseMesh *mesh,
                                                        double metres);

/**
 * Opens a `.pack` or a `.cooked` file, or returns null.
 *
 * # Safety
 * `path` is UTF-8 that ends in a zero.
 */
struct CookhousePack *cookhouse_open(const char *path);

/**
 * Closes a pack, which may be null.
 */
void cookhouse_close(struct CookhousePack *pack);

/**
 * Returns the number of meshes.
 */
uint32_t cookhouse_mesh_count(const struct CookhousePack *pack);

/**
 * Returns the number of textures.
 */
uint32_t cookhouse_texture_count(const struct CookhousePack *pack);

/**
 * Reads and verifies the coarsest cut of a mesh that is within `metres` of its source, or with a negative number
 * that source. Returns whether it has filled `out`.
 *
 * # Safety
 * `out` can be written to.
 */
bool cookhouse_read_cut(struct CookhousePack *pack,
                        uint32_t mesh,
                        double metres,
                        struct CookhouseCut *out);

/**
 * Reads and verifies a mip, of which level 0 is the largest. Returns whether it has filled `out`.
 * That stays valid until the pack's next `cookhouse_read_mip`, or until the pack is closed.
 *
 * # Safety
 * `out` can be written to.
 */
bool cookhouse_read_mip(struct CookhousePack *pack,
                        uint32_t texture,
                        uint32_t level,
                        struct CookhouseMip *out);

/**
 * Poses one of a scene's rigs at `seconds` on a clip's timeline. The clip does not loop: before its
 * first key and after its last, it holds them. The scene does not change. Returns a result, or null.
 */
const struct CookhousePose *cookhouse_sample_pose(const struct CookhouseScene *scene,
                                                  uint32_t rig,
                                                  const struct CookhouseClip *clip,
                                                  double seconds);

/**
 * Frees a result and everything that it points to. Any thread may free it, and null is ignored.
 *
 * # Safety
 * `result` is a `const` pointer to a struct, exactly as a function has returned it, and nothing uses
 * it any more.
 */
void cookhouse_free(const void *result);

/**
 * Loads the model or the scene with this name. It reads no mesh's pages and no texture. Returns a
 * result, or null.
 *
 * # Safety
 * `name` is UTF-8 that ends in a zero.
 */
const struct CookhouseScene *cookhouse_load_scene(const struct CookhouseLibrary *library,
                                                  const char *name);

/**
 * Returns the index of the first node with this name, or else of the one that it leads to as a path
 * such as `hall/table/Top`. Returns `COOKHOUSE_NO_INDEX` if there is none.
 *
 * # Safety
 * `path` is UTF-8 that ends in a zero.
 */
uint32_t cookhouse_find_node(const struct CookhouseScene *scene, const char *path);

/**
 * Reads and verifies a collision shape. Returns a result, or null.
 */
const struct CookhouseShape *cookhouse_read_shape(const struct CookhouseLibrary *library,
                                                  uint64_t id);

/**
 * Reads a texture's header, and none of its mips. Returns a result, or null.
 */
const struct CookhouseTexture *cookhouse_open_texture(const struct CookhouseLibrary *library,
                                                      uint64_t id);

/**
 * Reads and verifies a mip, of which level 0 is the largest. Returns a result, or null.
 */
const struct CookhouseMip *cookhouse_read_texture_mip(const struct CookhouseTexture *texture,
                                                      uint32_t level);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
