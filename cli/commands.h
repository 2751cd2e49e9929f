/* The commands. Each is given the words from its own name on, and returns the exit status. */
#ifndef AIESIM_CLI_COMMANDS_H
#define AIESIM_CLI_COMMANDS_H

/* Plain `aiesim INPUT...`. `epilogue` ends its help. */
int judge_command(int argc, char **argv, const char *epilogue);

int compile_command(int argc, char **argv);
int dump_command(int argc, char **argv);
int fuzz_command(int argc, char **argv);
int init_command(int argc, char **argv);
int keys_command(int argc, char **argv);
int view_command(int argc, char **argv);

#endif
