/* Parts of the host's buffers that are written over, or left out. */
#include "sim/explain/notes.h"
#include "sim/prove/dataflow/misuse.h"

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

/* Such as "A[0:8] is read twice". */
static const char *describe_uses(const struct story *story, size_t arg,
                                 const struct argument_part *part, bool reads)
{
    uint32_t count = reads ? part->reads : part->writes;
    const char *name = name_part(story, arg, part), *verb = reads ? "read" : "written";
    return count ? TEXT(story, "%s is %s %s", name, verb, times_text(story->arena, count))
                 : TEXT(story, "%s is never %s", name, verb);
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
    bool is_error = story->fact->severity == SEVERITY_ERROR;
    HEADLINE(story, "results replace each other: %s%s",
             describe_uses(story, misuse->arg, misuse->part, false),
             is_error ? ", while other output never is" : "");
    note_other(story);
    if (!is_error)
        return;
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
        NOTE(story, NULL, "%s", describe_uses(story, misuse->arg, part, part->reads));
    note_other(story);
}

void tell_wrong_argument(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    HEADLINE(story, "%s is %s, while nothing touches %s",
             name_part(story, misuse->arg, misuse->part),
             misuse->part->writes ? "both read and written" : "read by two fills",
             name_host_buffer(story, misuse->gap_arg));
    note_other(story);
}

void tell_wrong_part(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    bool reads = misuse->blamed->channel->sends;
    HEADLINE(story, "this transfer seems meant for %s: %s, while %s",
             name_host_buffer(story, misuse->gap_arg),
             describe_uses(story, misuse->arg, misuse->part, reads),
             describe_uses(story, misuse->gap_arg, misuse->gap, reads));
    note_other(story);
}

void tell_uneven_reads(const struct story *story)
{
    const struct misuse *misuse = story->detail->misuse;
    HEADLINE(story, "the fills have the length to cover %s evenly, but %s, while %s",
             name_host_buffer(story, misuse->arg),
             describe_uses(story, misuse->arg, misuse->part, true),
             describe_uses(story, misuse->arg, misuse->gap, true));
    note_other(story);
    if (story->fact->severity == SEVERITY_ERROR)
        story->finding->hint = "check the offset and strides of this fill";
}
