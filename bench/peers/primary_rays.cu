// Three walks of the primary rays in CUDA, each of which writes only depth: one voxel a step,
// NanoVDB's HDDA, and a sparse tree of 4³ bit masks. The level's bedrock stops every ray.
#include "core/primary_rays.h"

#include <nanovdb/util/CudaDeviceBuffer.h>
#include <nanovdb/util/GridBuilder.h>
#include <nanovdb/util/HDDA.h>
#include <nanovdb/util/Ray.h>

#include <algorithm>
#include <vector>

namespace {

constexpr int PIXELS = POSE_WIDTH * POSE_HEIGHT;
constexpr int GROUP = 8;
constexpr float TAN_HALF_FOV = 0.70020754F;

struct Camera {
    float3 eye, forward, right;
};

struct alignas(16) Node {
    uint64_t children;
    uint32_t first;
};

struct Level {
    uint64_t *blocks, *leaves;
    Node *tops, *middles;
    float *depth;
    nanovdb::GridHandle<nanovdb::CudaDeviceBuffer> grid;
};

__host__ __device__ int bit_of(int x, int y, int z) {
    return (x & 3) | (y & 3) << 2 | (z & 3) << 4;
}

// The index of a voxel's cube of 2^shift in an array over the level.
__host__ __device__ int cube_of(int x, int y, int z, int shift) {
    return ((z >> shift) * (LEVEL_HEIGHT >> shift) + (y >> shift)) * (LEVEL_WIDTH >> shift) +
           (x >> shift);
}

__device__ float3 pixel_ray(Camera camera, int &pixel) {
    int x = blockIdx.x * GROUP + threadIdx.x;
    int y = blockIdx.y * GROUP + threadIdx.y;
    pixel = y * POSE_WIDTH + x;
    float u = (2 * (x + 0.5F) / POSE_WIDTH - 1) * TAN_HALF_FOV * POSE_WIDTH / POSE_HEIGHT;
    float v = (1 - 2 * (y + 0.5F) / POSE_HEIGHT) * TAN_HALF_FOV;
    float3 d = {camera.forward.x + u * camera.right.x, v, camera.forward.z + u * camera.right.z};
    float scale = rnorm3df(d.x, d.y, d.z);
    return {d.x * scale, d.y * scale, d.z * scale};
}

__global__ void walk_voxels(const uint64_t *blocks, Camera camera, float *depth) {
    int pixel;
    float3 d = pixel_ray(camera, pixel), o = camera.eye, pace = {1 / d.x, 1 / d.y, 1 / d.z};
    int x = o.x, y = o.y, z = o.z;
    float t = 0;
    while (!(blocks[cube_of(x, y, z, 2)] >> bit_of(x, y, z) & 1)) {
        float tx = (x + (d.x > 0) - o.x) * pace.x;
        float ty = (y + (d.y > 0) - o.y) * pace.y;
        float tz = (z + (d.z > 0) - o.z) * pace.z;
        t = fminf(tx, fminf(ty, tz));
        if (t == tx) {
            x += d.x > 0 ? 1 : -1;
        } else if (t == ty) {
            y += d.y > 0 ? 1 : -1;
        } else {
            z += d.z > 0 ? 1 : -1;
        }
    }
    depth[pixel] = t;
}

__device__ uint32_t child_of(Node node, int bit) {
    return node.first + __popcll(node.children & ((1ULL << bit) - 1));
}

// A coordinate after a step out of the cube [low, low + span], whether or not along this axis.
__device__ int advance(bool crossed, int low, int span, float origin, float direction, float t) {
    return crossed ? (direction > 0 ? low + span + 1 : low - 1)
                   : min(max((int)(origin + t * direction), low), low + span);
}

__global__ void walk_tree(const Node *tops, const Node *middles, const uint64_t *leaves,
                          Camera camera, float *depth) {
    int pixel;
    float3 d = pixel_ray(camera, pixel), o = camera.eye, pace = {1 / d.x, 1 / d.y, 1 / d.z};
    int x = o.x, y = o.y, z = o.z, moved = ~0;
    float t = 0;
    Node top{}, middle{};
    uint64_t leaf = 0;
    for (int step = 0; step < 4096; step++) {
        if (moved >> 6) {
            top = tops[cube_of(x, y, z, 6)];
        }
        int shift = 4, bit = bit_of(x >> 4, y >> 4, z >> 4);
        uint64_t mask = top.children;
        if (mask >> bit & 1) {
            if (moved >> 4) {
                middle = middles[child_of(top, bit)];
            }
            shift = 2;
            bit = bit_of(x >> 2, y >> 2, z >> 2);
            mask = middle.children;
            if (mask >> bit & 1) {
                if (moved >> 2) {
                    leaf = leaves[child_of(middle, bit)];
                }
                shift = 0;
                bit = bit_of(x, y, z);
                mask = leaf;
                if (mask >> bit & 1) {
                    break;
                }
            }
        }
        shift += !(mask >> (bit & 42) & 0x330033); // The whole block of 2³ is empty.
        int span = (1 << shift) - 1, lx = x & ~span, ly = y & ~span, lz = z & ~span;
        float tx = (lx + (d.x > 0 ? span + 1 : 0) - o.x) * pace.x;
        float ty = (ly + (d.y > 0 ? span + 1 : 0) - o.y) * pace.y;
        float tz = (lz + (d.z > 0 ? span + 1 : 0) - o.z) * pace.z;
        t = fminf(tx, fminf(ty, tz));
        int nx = advance(t == tx, lx, span, o.x, d.x, t);
        int ny = advance(t == ty, ly, span, o.y, d.y, t);
        int nz = advance(t == tz, lz, span, o.z, d.z, t);
        moved = (nx ^ x) | (ny ^ y) | (nz ^ z);
        x = nx;
        y = ny;
        z = nz;
    }
    depth[pixel] = t;
}

__global__ void walk_nanovdb(const nanovdb::FloatGrid *grid, Camera camera, float *depth) {
    int pixel;
    float3 d = pixel_ray(camera, pixel);
    nanovdb::Ray<float> ray({camera.eye.x, camera.eye.y, camera.eye.z}, {d.x, d.y, d.z});
    auto accessor = grid->getAccessor();
    nanovdb::Coord voxel;
    float t = 0;
    nanovdb::firstActive(ray, accessor, voxel, t);
    depth[pixel] = t;
}

template <class T> T *upload(const T *items, size_t count) {
    T *copy = nullptr;
    cudaMalloc(&copy, count * sizeof(T));
    cudaMemcpy(copy, items, count * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

// The node over the 16³ voxels from a corner. Its blocks that are not empty join the leaves.
Node build_middle(const uint64_t *blocks, int x, int y, int z, std::vector<uint64_t> &leaves) {
    Node node{0, (uint32_t)leaves.size()};
    for (int i = 0; i < 64; i++) {
        if (uint64_t leaf = blocks[cube_of(x + i % 4 * 4, y + i / 4 % 4 * 4, z + i / 16 * 4, 2)]) {
            node.children |= 1ULL << i;
            leaves.push_back(leaf);
        }
    }
    return node;
}

void build_tree(const uint64_t *blocks, Level &level) {
    constexpr int across = LEVEL_WIDTH / 64, high = LEVEL_HEIGHT / 64;
    std::vector<Node> tops, middles;
    std::vector<uint64_t> leaves;
    for (int cube = 0; cube < across * high * across; cube++) {
        int x = cube % across * 64, y = cube / across % high * 64, z = cube / across / high * 64;
        Node top{0, (uint32_t)middles.size()};
        for (int i = 0; i < 64; i++) {
            Node middle =
                build_middle(blocks, x + i % 4 * 16, y + i / 4 % 4 * 16, z + i / 16 * 16, leaves);
            if (middle.children) {
                top.children |= 1ULL << i;
                middles.push_back(middle);
            }
        }
        tops.push_back(top);
    }
    level.tops = upload(tops.data(), tops.size());
    level.middles = upload(middles.data(), middles.size());
    level.leaves = upload(leaves.data(), leaves.size());
}

void build_nanovdb(const uint64_t *blocks, Level &level) {
    nanovdb::GridBuilder<float> builder(0.0F);
    builder(
        [&](const nanovdb::Coord &at) {
            return float(blocks[cube_of(at[0], at[1], at[2], 2)] >> bit_of(at[0], at[1], at[2]) &
                         1);
        },
        nanovdb::CoordBBox({0, 0, 0}, {LEVEL_WIDTH - 1, LEVEL_HEIGHT - 1, LEVEL_WIDTH - 1}));
    level.grid = builder.getHandle<nanovdb::AbsDiff, nanovdb::CudaDeviceBuffer>();
    level.grid.deviceUpload();
}

void *create(const uint64_t *blocks) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        return nullptr;
    }
    auto *level = new Level{};
    level->blocks = upload(blocks, cube_of(0, 0, LEVEL_WIDTH, 2));
    cudaMalloc(&level->depth, PIXELS * sizeof(float));
    build_tree(blocks, *level);
    build_nanovdb(blocks, *level);
    return level;
}

void launch(Level &level, ray_walk walk, Camera camera) {
    dim3 groups(POSE_WIDTH / GROUP, POSE_HEIGHT / GROUP), group(GROUP, GROUP);
    if (walk == WALK_VOXELS) {
        walk_voxels<<<groups, group>>>(level.blocks, camera, level.depth);
    } else if (walk == WALK_NANOVDB) {
        walk_nanovdb<<<groups, group>>>(level.grid.deviceGrid<float>(), camera, level.depth);
    } else {
        walk_tree<<<groups, group>>>(level.tops, level.middles, level.leaves, camera, level.depth);
    }
}

double draw(void *context, ray_walk walk, int index, int frames, float *depth) {
    Level &level = *static_cast<Level *>(context);
    reference_pose pose = pose_at(index);
    float yaw = pose.yaw * 0.017453293F;
    Camera camera{{pose.x + 0.5F, POSE_Y + 0.5F, pose.z + 0.5F},
                  {sinf(yaw), 0, -cosf(yaw)},
                  {cosf(yaw), 0, sinf(yaw)}};
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    std::vector<float> times(frames);
    for (float &time : times) {
        cudaEventRecord(start);
        launch(level, walk, camera);
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&time, start, end);
    }
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    cudaMemcpy(depth, level.depth, PIXELS * sizeof(float), cudaMemcpyDeviceToHost);
    std::sort(times.begin(), times.end());
    return cudaGetLastError() == cudaSuccess ? times[frames / 2] : 0;
}

void destroy(void *context) {
    auto *level = static_cast<Level *>(context);
    cudaFree(level->blocks);
    cudaFree(level->leaves);
    cudaFree(level->tops);
    cudaFree(level->middles);
    cudaFree(level->depth);
    delete level;
}

} // namespace

extern "C" const rays_peer primary_rays_peer = {create, draw, destroy};
