// The eight views of level:1 that tests and benchmarks share. They are level, with a vertical field
// of view of 70°, from the centre of the voxel (x, 256, z).
#ifndef KARST_TESTS_POSES_H
#define KARST_TESTS_POSES_H

enum { POSES = 8, POSE_Y = 256, POSE_FOV = 70, POSE_WIDTH = 1920, POSE_HEIGHT = 1080 };

#define POSE_DEPTH_TOLERANCE 0.05

typedef struct reference_pose {
    int x, z;
    float yaw;
    double mean_depth; // In voxels, from a walk of one voxel a step.
} reference_pose;

static inline reference_pose pose_at(int index) {
    static const reference_pose poses[POSES] = {
        {436, 1080, 0, 136.47},  {378, 960, 45, 58.69},   {440, 840, 90, 151.09},
        {699, 720, 135, 70.61},  {680, 600, 180, 144.90}, {1194, 480, 225, 105.67},
        {1142, 360, 270, 34.23}, {640, 640, 315, 93.43},
    };
    return poses[index];
}

#endif
