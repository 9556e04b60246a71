// The fan's rays lie on a Fibonacci spiral, and its triangles are their convex hull.
#include "acoustics/fan.h"

#include <string.h>

static bool are_near(const karst_fan *fan, size_t a, size_t b) {
    return vector_dot(fan->directions[a], fan->directions[b]) > 0.8F;
}

static bool is_on_hull(const karst_fan *fan, size_t a, size_t b, size_t c) {
    const karst_vector *rays = fan->directions;
    karst_vector normal =
        vector_cross(vector_subtract(rays[b], rays[a]), vector_subtract(rays[c], rays[a]));
    normal = vector_scale(normal, vector_dot(normal, rays[a]) < 0 ? -1 : 1);
    for (size_t i = 0; i < FAN_RAYS; i++) {
        if (i != b && i != c && vector_dot(normal, vector_subtract(rays[i], rays[a])) > 0) {
            return false;
        }
    }
    return true;
}

void karst_fan_init(karst_fan *fan) {
    for (size_t i = 0; i < FAN_RAYS; i++) {
        double height = 1 - (2 * (double)i + 1) / FAN_RAYS, radius = sqrt(1 - height * height);
        double angle = (double)i * PI * (3 - sqrt(5));
        fan->directions[i] = (karst_vector){(float)(radius * cos(angle)), (float)height,
                                            (float)(radius * sin(angle))};
    }
    size_t count = 0;
    for (size_t a = 0; a < FAN_RAYS; a++) {
        for (size_t b = a + 1; b < FAN_RAYS; b++) {
            for (size_t c = b + 1; c < FAN_RAYS && are_near(fan, a, b); c++) {
                if (count < FAN_TRIANGLES && are_near(fan, a, c) && is_on_hull(fan, a, b, c)) {
                    memcpy(fan->triangles[count++], (uint8_t[]){(uint8_t)a, (uint8_t)b, (uint8_t)c},
                           sizeof fan->triangles[0]);
                }
            }
        }
    }
}

bool karst_fan_cast(karst_fan *fan, karst_store *store, karst_point origin, float reach) {
    fan->origin = origin;
    karst_read_lock(&store->view);
    bool is_in_air = karst_is_in_sight(store, origin, origin);
    for (size_t i = 0; i < FAN_RAYS && is_in_air; i++) {
        fan->ends[i] = karst_walk_line(store, origin, fan->directions[i], reach, NULL, NULL);
        memcpy(fan->absorption[i],
               material_entry(&store->materials, fan->ends[i].material)->desc.absorption,
               sizeof fan->absorption[i]);
    }
    karst_read_unlock(&store->view);
    return is_in_air;
}
