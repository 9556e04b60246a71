// Files that people write or look at: edit scripts, fields, material tables and images.
//
// Paths are UTF-8. Text may be UTF-8, UTF-16 or Windows-1252, with any kind of line end, and reads
// the same in every locale. A message about it starts with the file and the line. Any thread may
// call these functions, and a script or a table never changes once it has been read.
#ifndef KARST_FORMAT_H
#define KARST_FORMAT_H

#include <karst/edit.h>
#include <karst/field.h>
#include <karst/generate.h>

#define KARST_MAX_TEXT_BYTES (128 << 20) // Of a script.
#define KARST_MAX_TABLE_BYTES (32 << 20) // Of a material table.
#define KARST_MAX_SCRIPT_FIELDS 256      // Different files.
#define KARST_MAX_SCRIPT_PREFABS 1024    // Each frame of a file counts, and each set of mappings.
#define KARST_MAX_SCRIPT_OPS (1 << 20)   // In one script.

// Reads `size` bytes such as "-12.5" or "1e3" as a number of voxels. It rounds exactly to the
// nearest 1/256, and halves away from zero. KARST_ERROR_LIMIT from 10^12 voxels.
KARST_API karst_result karst_parse_fixed(const char *text, size_t size, karst_fixed *value);

// Receives a line of UTF-8 without its end, in which every blank is ' ' and every dash '-'. It may
// change the line. `number` counts from 1. Returns false to stop.
typedef bool (*karst_line_visitor)(void *user, char *line, uint32_t number);

// Decodes the text at `path`, or on the standard input if that is NULL, and visits its lines. For a
// game's own formats. It has the limit of a script, and `allocator` may be NULL.
KARST_API karst_result karst_read_lines(const char *path, const karst_allocator *allocator,
                                        karst_line_visitor visit, void *user);

// Edit scripts ------------------------------------------------------------------------------------

#define KARST_MAX_SCRIPT_TICKS 1000000 // On one line.

// A list of ops that have passed karst_op_check(), with their materials still as names.
typedef struct karst_script karst_script;

// Reads the script at `path`, or on the standard input if that is NULL. The caller owns it.
// `allocator` is copied, and may be NULL for the C library's.
KARST_API karst_result karst_script_load(const char *path, const karst_allocator *allocator,
                                         karst_script **script);

// The same for a script in memory, which messages call `name`. It cannot name field files.
KARST_API karst_result karst_script_parse(const void *bytes, size_t size, const char *name,
                                          const karst_allocator *allocator, karst_script **script);

// NULL is allowed.
KARST_API void karst_script_destroy(karst_script *script);

// The number of its lines that are ops or ticks. The functions below count them from 0.
KARST_API size_t karst_script_count(const karst_script *script);

// Fills an op, whose `size` must be set, with all but its material. The script owns its field.
KARST_API karst_result karst_script_op(const karst_script *script, size_t index, karst_op *op);

// The number of ticks, if that line is a `tick` and has no op. Otherwise 0.
KARST_API uint32_t karst_script_ticks(const karst_script *script, size_t index);

// The name of an op's material, for karst_world_find_material(). The script owns it. NULL for a
// mode that takes none, and past the last op.
KARST_API const char *karst_script_material(const karst_script *script, size_t index);

// The line that an op stands on, from 1. It is 0 past the last op.
KARST_API uint32_t karst_script_line(const karst_script *script, size_t index);

// Fields ------------------------------------------------------------------------------------------

#define KARST_MAX_FIELD_TEXT_BYTES (4 << 20) // Of a field's file.
#define KARST_MAX_FIELD_NESTING 200          // Of brackets, signs and powers.

// Reads the field at `path`, or on the standard input if that is NULL. The caller owns one
// reference. A message also gives the column. `allocator` is copied, and may be NULL.
KARST_API karst_result karst_field_load(const char *path, const karst_allocator *allocator,
                                        karst_field **field);

// The same for a field in memory, which messages call `name`.
KARST_API karst_result karst_field_parse(const void *bytes, size_t size, const char *name,
                                         const karst_allocator *allocator, karst_field **field);

// Material tables ---------------------------------------------------------------------------------

// Descriptions of materials, from a JSON file.
typedef struct karst_material_table karst_material_table;

// Reads the JSON table at `path`, or on the standard input if that is NULL. The caller owns it. An
// entry with the name of one of `generator`'s materials starts from that, and any other from the
// defaults. `generator` and `allocator` may be NULL. The JSON parser's own memory is malloc()'s.
KARST_API karst_result karst_material_table_load(const char *path, const karst_generator *generator,
                                                 const karst_allocator *allocator,
                                                 karst_material_table **table);

// NULL is allowed.
KARST_API void karst_material_table_destroy(karst_material_table *table);

// The entries in the file's order, in the form that karst_world_desc takes. The table owns them.
KARST_API const karst_material_desc *karst_material_table_entries(const karst_material_table *table,
                                                                  size_t *count);

// Images ------------------------------------------------------------------------------------------
//
// Pixels run from the top left, row by row, without padding. A file appears whole or not at all; a
// device or a pipe is written to directly.

// Four bytes a pixel: sRGB red, green and blue, and alpha.
KARST_API karst_result karst_png_save(const char *path, const uint8_t *rgba, uint32_t width,
                                      uint32_t height);

// One float a pixel, as a greyscale Portable Float Map.
KARST_API karst_result karst_pfm_save(const char *path, const float *values, uint32_t width,
                                      uint32_t height);

// The samples of a height map, for karst_relief_parameters().
typedef struct karst_relief karst_relief;

// Reads a grey PNG of 8 or 16 bits. The caller owns it. `allocator` may be NULL; libpng's own
// memory is malloc()'s.
KARST_API karst_result karst_relief_load(const char *path, const karst_allocator *allocator,
                                         karst_relief **relief);

// NULL is allowed.
KARST_API void karst_relief_destroy(karst_relief *relief);

// White is 65,535 at either depth. The relief owns them.
KARST_API const uint16_t *karst_relief_samples(const karst_relief *relief, uint32_t *width,
                                               uint32_t *depth);

// Fails if no file could be written at `path`, and changes nothing. Call it before long work.
KARST_API karst_result karst_check_output(const char *path);

#endif
