// How the programs print values: JSON for scripts, and counts for people.
#include "common/printing.h"

#include "common/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate_bytes(size_t size) {
    return allocate(size, 1);
}

void json_start(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_bytes, free});
}

void json_add_count(cJSON *object, const char *key, uint64_t count) {
    char digits[21];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, count);
    cJSON_AddRawToObject(object, key, digits);
}

void json_add_hash(cJSON *object, const char *key, uint64_t hash) {
    char digits[17];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    cJSON_AddStringToObject(object, key, digits);
}

void json_add_box(cJSON *object, const char *key, karst_box box) {
    const int corners[2][3] = {{box.min.x, box.min.y, box.min.z},
                               {box.max.x, box.max.y, box.max.z}};
    cJSON *array = cJSON_AddArrayToObject(object, key);
    cJSON_AddItemToArray(array, cJSON_CreateIntArray(corners[0], 3));
    cJSON_AddItemToArray(array, cJSON_CreateIntArray(corners[1], 3));
}

void json_print(cJSON *object) {
    char *text = cJSON_PrintUnformatted(object);
    printf("%s\n", text);
    cJSON_free(text);
    cJSON_Delete(object);
}

grouped_count grouped(uint64_t count) {
    char digits[21];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    grouped_count result = {{0}};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return result;
}

bool is_plain_text(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] < ' ' || bytes[i] > '~') {
            return false;
        }
    }
    return size != 0;
}
