/* Parts of the host's buffers that are written over, or left out. */
#include "sim/prove/dataflow/arguments.h"
#include "sim/explain/notes.h"

#include <inttypes.h>

static const struct host_buffer *buffer_of(const struct story *story, size_t arg)
{
    return &story->machine->program->args.items[arg];
}

static const char *name_part(const struct story *story, size_t arg,
                             const struct argument_part *part)
{
    return slice_text(story->arena, story->machine->program, arg, part->bytes);
}

static const char *name_times(const struct story *story, uint32_t count)
{
    return count == 2 ? "twice" : name_count(story, count, "time");
}

static const char *describe_gap(const struct story *story, size_t arg,
                                const struct argument_account *account)
{
    const struct argument_part *gap = account->parts.items;
    while (!part_is_idle(gap))
        gap++;
    uint64_t size = MAX(buffer_of(story, arg)->element.bytes, 1);
    return TEXT(story, "%" PRIu64 " of the %" PRIu64 " elements of %s are never %s: %s%s",
                (account->bytes_idle + size - 1) / size, account->bytes / size,
                name_host_buffer(story, arg), account->bytes_written ? "written" : "read",
                name_part(story, arg, gap),
                grid_size(&gap->bytes) < account->bytes_idle ? " and more" : "");
}

void note_gap(const struct story *story, const struct dataflow *account, size_t arg)
{
    if (arg < story->machine->program->args.count && account->args[arg].bytes_idle)
        NOTE(story, NULL, "%s", describe_gap(story, arg, &account->args[arg]));
}

static void note_other(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    if (misuse->other && misuse->other->origin != misuse->blamed->origin)
        NOTE(story, misuse->other->origin, "%s %s them here too",
             name_briefly(story, &misuse->other->channel->actor),
             misuse->other->channel->sends ? "reads" : "writes");
}

static void note_unused_argument(const struct story *story, size_t arg)
{
    NOTE(story, buffer_of(story, arg)->origin, "nothing reads or writes %s",
         name_host_buffer(story, arg));
}

void tell_trace_over_results(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    HEADLINE(story, "this drain of trace data can write over the results in %s",
             name_part(story, misuse->arg, misuse->part));
    note_other(story);
    story->finding->hint = "let the trace begin after the results; check whether its offset counts "
                           "bytes or elements";
}

void tell_results_overwritten(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    HEADLINE(story, "results replace each other: %s is written %s, while other output never is",
             name_part(story, misuse->arg, misuse->part), name_times(story, misuse->part->writes));
    note_other(story);
    if (misuse->gap_arg == misuse->arg)
        NOTE(story, NULL, "%s", describe_gap(story, misuse->arg, misuse->account));
    else
        note_unused_argument(story, misuse->gap_arg);
    story->finding->hint = "check the argument, offset and strides of this drain";
}

void tell_part_left_out(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    const struct argument_part *part = misuse->part;
    HEADLINE(story, "%s", describe_gap(story, misuse->arg, misuse->account));
    if (part)
        NOTE(story, NULL, "%s is %s %s", name_part(story, misuse->arg, part),
             part->reads ? "read" : "written", name_times(story, part->reads + part->writes));
    note_other(story);
}

void tell_wrong_argument(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    HEADLINE(story, "%s is %s, while nothing touches %s",
             name_part(story, misuse->arg, misuse->part),
             misuse->part->writes ? "both read and written" : "read by two fills",
             name_host_buffer(story, misuse->gap_arg));
    if (misuse->other)
        NOTE(story, misuse->other->origin, "it is read here");
}
