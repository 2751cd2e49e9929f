/* Where the model, or what is known of the design, gives out. */
#include "sim/explain/explain.h"
#include "sim/explain/story.h"

#include <inttypes.h>

static const char *describe_source(struct arena *arena, const struct core_stop *stop)
{
    switch (stop->source) {
    case FROM_LOAD:
        return stop->name ? arena_printf(arena, "what it loads from @%s", stop->name)
                          : "what it loads from memory";
    case FROM_STREAM:
        return "what it takes from a stream";
    case FROM_NAMED_OP:
        return stop->name;
    case FROM_UNDEFINED_RESULT:
        return "a calculation with no defined result";
    case FROM_ANYWHERE:
        break;
    }
    return "a value";
}

static const char *describe_unknown(struct arena *arena, const struct core_stop *stop,
                                    const char *use)
{
    const char *line =
        stop->source_origin ? arena_printf(arena, " at line %u", stop->source_origin->line) : "";
    return arena_printf(arena, "%s %s%s, which is not known", use, describe_source(arena, stop),
                        line);
}

const char *explain_core_stop(struct arena *arena, const struct core_stop *stop)
{
    switch (stop->reason) {
    case CORE_STOP_STEP_LIMIT:
        return arena_printf(arena,
                            "takes more than %" PRId64
                            " steps between two lock or stream operations, which is the limit",
                            stop->bytes);
    case CORE_STOP_TRIP_COUNT:
        return describe_unknown(arena, stop, "takes a trip count from");
    case CORE_STOP_BRANCH:
        return describe_unknown(arena, stop, "branches on");
    case CORE_STOP_OPERAND:
        return describe_unknown(arena, stop, "takes an operand from");
    case CORE_STOP_READ:
    case CORE_STOP_WRITE:
        return arena_printf(arena, "%s bytes %" PRId64 " to %" PRId64 " of %s%s, which has only %u",
                            stop->reason == CORE_STOP_READ ? "reads" : "writes", stop->first,
                            stop->first + stop->bytes - 1, stop->name ? "@" : "a buffer",
                            stop->name ? stop->name : "", stop->buffer_bytes);
    case CORE_STOP_CODE:
        return explain_plan_ending(arena, stop->plan);
    case CORE_STOP_COMPILED:
        break;
    }
    return stop->name;
}

static const char *describe_write(const struct story *story, uint32_t address, const char *what)
{
    struct tile at = address_tile(address);
    return TEXT(story, "the write to offset 0x%05X of tile %u,%u %s", address_offset(address),
                at.col, at.row, what);
}

static const char *describe(const struct story *story, const struct unmodelled *what)
{
    struct actor_text actor = actor_text(story->machine->program->device, what->actor);
    struct tile tile = what->tile;
    switch (what->kind) {
    case UNMODELLED_CORE:
        return TEXT(story, "%s %s", actor.text, explain_core_stop(story->arena, what->stop));
    case UNMODELLED_INSTRUCTION:
        return TEXT(story, "instruction code %u is not modelled", what->value);
    case UNMODELLED_PDI:
        return TEXT(story, "this loads PDI %u, which is not among the inputs", what->value);
    case UNMODELLED_PATCH:
        return "this patch gives something other than a host address to a shim BD";
    case UNMODELLED_PARAMETER:
        return TEXT(story,
                    "this needs the host's value of scratchpad word %u; give it in [scratchpad]",
                    what->value);
    case UNMODELLED_POLL:
        return TEXT(story, "this poll reads a %s whose value is not known",
                    reg_kind_name(what->value));
    case UNMODELLED_CONFIGURATION:
        return "the configuration holds more than register writes";
    case UNMODELLED_CONTROL_PACKET:
        return TEXT(story,
                    "this task sends control packets to tile %u,%u, and their contents are not "
                    "known; give its buffer an init",
                    tile.col, tile.row);
    case UNMODELLED_COMPRESSION:
        return TEXT(story, "%s compresses its data, so the length of its stream is not known",
                    actor.text);
    case UNMODELLED_MISSING_HEADER:
        return TEXT(story,
                    "%s is in out-of-order mode and meets a word that is not a packet header; "
                    "its route must keep headers, and each packet must be as long as its BD",
                    actor.text);
    case UNMODELLED_UNKNOWN_HEADER:
        return TEXT(story,
                    "%s sends into a packet flow from a BD that adds no header, so its first word "
                    "picks the route, and that word is not known",
                    actor.text);
    case UNMODELLED_UNPATCHED_BD:
        return TEXT(story,
                    "BD %u of shim %u,0 runs with no address patch, so its buffer is not known",
                    what->value, tile.col);
    case UNMODELLED_UNWRITTEN_BD:
        return TEXT(story, "%s runs BD %u, which none of the inputs writes", actor.text,
                    what->value);
    case UNMODELLED_TWO_CIRCUITS:
        return TEXT(story, "two circuits lead to one port of tile %u,%u", tile.col, tile.row);
    case UNMODELLED_FLOW_PORT:
        return "this flow starts at a port that is not modelled";
    case UNMODELLED_PACKET_FLOW_PORT:
        return "this packet flow names a port that is not modelled";
    case UNMODELLED_WRITE_OUTSIDE:
        return describe_write(story, what->value, "is outside the device");
    case UNMODELLED_WRITE_PROGRAM:
        return describe_write(story, what->value, "replaces the core's program");
    case UNMODELLED_WRITE_MERGE:
        return describe_write(story, what->value,
                              "turns on deterministic merging, which is not modelled");
    case UNMODELLED_WRITE_ISOLATES:
        return describe_write(story, what->value,
                              "isolates or resets tiles, which is not modelled");
    case UNMODELLED_WRITE_UNKNOWN:
        break;
    }
    return describe_write(story, what->value, "goes to a register that is not modelled");
}

void tell_unmodelled(const struct story *story)
{
    story->finding->message = describe(story, story->detail->unmodelled);
}

void tell_step_limit(const struct story *story)
{
    HEADLINE(story, "the design is still moving after %" PRIu64 " steps", story->detail->limit);
    story->finding->hint = "if it is meant to run that long, raise run.max_steps";
}

void tell_memory_limit(const struct story *story)
{
    HEADLINE(story, "the run needs more than %u MiB of memory",
             memory_limit_mib(story->machine->options));
    story->finding->hint = "if there is more to be had, raise run.max_mib";
}

void tell_time_limit(const struct story *story)
{
    HEADLINE(story,
             "the dispatch is not over after %" PRIu64
             " cycles: a core computes or spins without end",
             story->detail->limit);
}
