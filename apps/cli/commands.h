// The commands of `karst`. Each has a file of its own, and a line in main.c's table.
#ifndef KARST_CLI_COMMANDS_H
#define KARST_CLI_COMMANDS_H

#include "common/arguments.h"

typedef struct command {
    usage about; // Its name is "karst " and the command's.
    status (*run)(const usage *about, int argc, char **argv);
} command;

extern const command air_command;
extern const command check_command;
extern const command compact_command;
extern const command convert_command;
extern const command edit_command;
extern const command info_command;
extern const command join_command;
extern const command listen_command;
extern const command log_command;
extern const command mesh_command;
extern const command new_command;
extern const command redo_command;
extern const command render_command;
extern const command replay_command;
extern const command serve_command;
extern const command undo_command;
extern const command weather_command;

#endif
