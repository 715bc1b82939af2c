// Loads a model by its name, and prints its nodes, textures and motion: load_model FILE NAME

#include <array>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "cookhouse.h"

using Point = std::array<double, 3>;

// One function frees every kind of result.
template <typename T>
using Result = std::unique_ptr<const T, decltype(&cookhouse_free)>;

// Takes over a result, or throws the error of the call that has returned null.
template <typename T>
static Result<T> checked(const T *result) {
    if (result == nullptr) {
        throw std::runtime_error(cookhouse_error());
    }
    return Result<T>(result, cookhouse_free);
}

static Result<CookhouseScene> load(const char *path, const char *name) {
    CookhouseLibrary *library = cookhouse_library_open(path, nullptr, 0);
    if (library == nullptr) {
        throw std::runtime_error(cookhouse_error());
    }
    const CookhouseScene *model = cookhouse_load_scene(library, name);
    // The model keeps the packs open, as `model->library`.
    cookhouse_library_close(library);
    return checked(model);
}

static void print_nodes(const CookhouseScene &model) {
    for (size_t index = 0; index < model.node_count; index++) {
        const CookhouseNode &node = model.nodes[index];
        const double *position = node.world.columns[3];
        std::printf("node \"%s\" at (%.2f, %.2f, %.2f)", node.name, position[0], position[1], position[2]);
        if (node.parent != COOKHOUSE_NO_INDEX) {
            std::printf(" under \"%s\"", model.nodes[node.parent].name);
        }
        std::printf("\n");
    }
}

static void print_textures(const CookhouseScene &model, const CookhouseMaterial &material) {
    for (size_t index = 0; index < material.texture_count; index++) {
        const CookhouseTextureUse &use = material.textures[index];
        if (use.slot != COOKHOUSE_SLOT_BASE_COLOR) {
            continue;
        }
        auto texture = checked(cookhouse_open_texture(model.library, use.texture));
        // A mip's bytes can be uploaded to a GPU as they are.
        auto mip = checked(cookhouse_read_texture_mip(texture.get(), 0));
        std::printf("material \"%s\": base colour %ux%u %s, %zu bytes\n",
                    material.name, texture->width, texture->height, texture->format, mip->byte_count);
    }
}

static Point transformed(const CookhouseMatrix &matrix, const Point &point) {
    const auto &columns = matrix.columns;
    Point result;
    for (size_t row = 0; row < 3; row++) {
        result[row] = columns[0][row] * point[0] + columns[1][row] * point[1] + columns[2][row] * point[2] +
                      columns[3][row];
    }
    return result;
}

// Linear blend skinning, as a vertex shader would do it.
static Point skinned(const CookhouseDeformable &mesh, size_t vertex, const CookhouseSkin &skin,
                     const CookhousePose &pose) {
    const float *position = mesh.vertices[vertex].position;
    const Point in_bind_pose = {position[0], position[1], position[2]};
    Point result = {};
    for (uint32_t index = mesh.influence_starts[vertex]; index < mesh.influence_starts[vertex + 1]; index++) {
        const CookhouseInfluence &influence = mesh.influences[index];
        const CookhouseJoint &joint = skin.joints[influence.joint];
        const CookhousePosedNode &node = pose.nodes[joint.node - pose.first_node];
        const Point moved = transformed(node.world, transformed(joint.inverse_bind, in_bind_pose));
        for (size_t axis = 0; axis < 3; axis++) {
            result[axis] += influence.weight * moved[axis];
        }
    }
    return result;
}

static size_t highest_vertex(const CookhouseDeformable &mesh) {
    size_t highest = 0;
    for (size_t vertex = 1; vertex < mesh.vertex_count; vertex++) {
        if (mesh.vertices[vertex].position[1] > mesh.vertices[highest].position[1]) {
            highest = vertex;
        }
    }
    return highest;
}

// Follows the highest vertex of a skinned node's mesh to the start and the middle of each clip.
static void print_motion(const CookhouseScene &model, const CookhouseNode &node) {
    auto mesh = checked(cookhouse_read_deformable(model.library, node.mesh->deformable));
    if (mesh->influence_starts == nullptr) {
        return;
    }
    const size_t vertex = highest_vertex(*mesh);
    const CookhouseSkin &skin = model.skins[node.mesh->skin];
    const CookhouseRig &rig = model.rigs[node.rig];
    for (size_t index = 0; index < rig.clip_count; index++) {
        auto clip = checked(cookhouse_read_clip(model.library, rig.clips[index]));
        for (double seconds : {clip->start, (clip->start + clip->end) / 2}) {
            auto pose = checked(cookhouse_sample_pose(&model, node.rig, clip.get(), seconds));
            const Point point = skinned(*mesh, vertex, skin, *pose);
            std::printf("clip \"%s\" at %.2f s: the top of \"%s\" is at (%.2f, %.2f, %.2f)\n",
                        clip->name, seconds, node.name, point[0], point[1], point[2]);
        }
    }
}

static void print_model(const CookhouseScene &model) {
    print_nodes(model);
    for (size_t index = 0; index < model.material_count; index++) {
        print_textures(model, model.materials[index]);
    }
    for (size_t index = 0; index < model.node_count; index++) {
        const CookhouseNode &node = model.nodes[index];
        if (node.mesh != nullptr && node.mesh->skin != COOKHOUSE_NO_INDEX) {
            print_motion(model, node);
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        std::fputs("usage: load_model FILE NAME\n", stderr);
        return 2;
    }
    try {
        print_model(*load(argv[1], argv[2]));
    } catch (const std::runtime_error &error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
    return 0;
}
