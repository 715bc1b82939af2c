/* Lists a pack's meshes and textures: read_pack FILE */

#include <stdio.h>

#include "cookhouse.h"

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: read_pack FILE\n", stderr);
        return 2;
    }
    CookhousePack *pack = cookhouse_open(arguments[1]);
    bool is_read = pack != NULL;
    for (uint32_t mesh = 0; is_read && mesh < cookhouse_mesh_count(pack); mesh++) {
        CookhouseCut cut;
        if ((is_read = cookhouse_read_cut(pack, mesh, 0.01, &cut))) {
            printf("mesh \"%s\": within 1 cm, %zu triangles in %zu clusters\n", cut.name, cut.index_count / 3, cut.cluster_count);
        }
    }
    for (uint32_t texture = 0; is_read && texture < cookhouse_texture_count(pack); texture++) {
        CookhouseMip mip;
        if ((is_read = cookhouse_read_mip(pack, texture, 0, &mip))) {
            printf("texture \"%s\": %ux%u %s, %zu bytes\n", mip.name, mip.width, mip.height, mip.format, mip.byte_count);
        }
    }
    if (!is_read) {
        fprintf(stderr, "error: %s\n", cookhouse_error());
    }
    cookhouse_close(pack);
    return !is_read;
}
