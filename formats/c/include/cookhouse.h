/* Reads Cookhouse packs. Generated from ../src/lib.rs. */

#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/**
 * An open pack. One thread at a time may use it.
 */
typedef struct CookhousePack CookhousePack;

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
 * One mip of a texture. It stays valid until the pack's next `cookhouse_read_mip`, or until that is closed.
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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Why this thread's last call has failed. It stays valid until its next failure.
 */
const char *cookhouse_error(void);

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
 *
 * # Safety
 * `out` can be written to.
 */
bool cookhouse_read_mip(struct CookhousePack *pack,
                        uint32_t texture,
                        uint32_t level,
                        struct CookhouseMip *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
