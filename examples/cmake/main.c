/* Lists a pack's meshes and textures: read_pack FILE */

#include <stdio.h>

#include "cookhouse.h"

/* The meshes are read at the coarsest level of detail that is within this many metres of the source. */
#define MAX_ERROR 0.01

static bool print_meshes(CookhousePack *pack) {
    for (uint32_t mesh = 0; mesh < cookhouse_mesh_count(pack); mesh++) {
        CookhouseCut cut;
        if (!cookhouse_read_cut(pack, mesh, MAX_ERROR, &cut)) {
            return false;
        }
        printf("mesh \"%s\": within 1 cm, %zu triangles in %zu clusters\n",
               cut.name, cut.index_count / 3, cut.cluster_count);
    }
    return true;
}

static bool print_textures(CookhousePack *pack) {
    for (uint32_t texture = 0; texture < cookhouse_texture_count(pack); texture++) {
        CookhouseMip mip;
        if (!cookhouse_read_mip(pack, texture, 0, &mip)) {
            return false;
        }
        printf("texture \"%s\": %ux%u %s, %zu bytes\n",
               mip.name, mip.width, mip.height, mip.format, mip.byte_count);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: read_pack FILE\n", stderr);
        return 2;
    }
    CookhousePack *pack = cookhouse_open(argv[1]);
    bool succeeded = pack != NULL && print_meshes(pack) && print_textures(pack);
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", cookhouse_error());
    }
    cookhouse_close(pack);
    return succeeded ? 0 : 1;
}
