/* Which NPU a stream is for, and whether it belongs with its design. Nothing in the files says. */
#include "load/assembly.h"

bool refuse_impossible(const struct insn_summary *summary, struct findings *findings)
{
    return !summary->impossible || refuse_input(findings, summary->impossible->origin,
                                                "this instruction %s", summary->why_impossible);
}

uint32_t unjoined_channels(const struct insn_summary *stream, uint32_t joined)
{
    uint32_t pushed = 0;
    for (unsigned i = 0; i < SHIM_CHANNELS; i++)
        pushed |= (uint32_t)(stream->first_push[i] != NULL) << i;
    return pushed & ~joined & ~stream->joined;
}

/* The one that a header claims, unless its NPUs are too narrow and a later one shared that header.
 */
static const struct generation *generation_with(const struct generation *claimed, unsigned columns)
{
    FOR_EACH_GENERATION (later)
        if (later->quirks.early_streams_claim == claimed && !device_for(claimed, columns))
            return later;
    return claimed;
}

bool choose_device(struct assembly *assembly)
{
    const char *name = assembly->options.device;
    assembly->program->device = name ? device_find(name) : NULL;
    if (assembly->program->device)
        return assembly->program->device->is_npu ||
               refuse_input(assembly->findings, NULL, "%s is not an NPU", name);
    if (name && assembly->stream && !assembly->stream->kernel && !assembly->design)
        return refuse_input(assembly->findings, NULL,
                            "there is no device %s; try npu1, npu2, or a part such as npu2_4col",
                            name);
    const struct stream *stream = assembly->stream ? &assembly->stream->stream : NULL;
    unsigned used = MAX(assembly->summary->columns, assembly->configured_columns);
    unsigned offered = assembly->width ? assembly->width : stream ? stream->columns : 0;
    const struct generation *claimed = stream ? stream->generation : generations[0];
    const struct generation *generation = generation_with(claimed, MAX(used, offered));
    if (stream && generation != claimed)
        findings_assume(assembly->findings,
                        "the device is %s, since %s has no %u columns; the stream says %s, as all "
                        "did before March 2025",
                        generation->name, claimed->name, MAX(used, offered), claimed->name);
    offered = MIN(offered, device_find(generation->name)->columns);
    assembly->program->device = device_for(generation, MAX(used, offered));
    return true;
}

static bool check_generation(const struct assembly *assembly, const char *design)
{
    const struct stream *stream = &assembly->stream->stream;
    const struct device *device = assembly->program->device;
    const struct input_file *file = assembly->instructions->file;
    const struct origin *origin = file_origin(assembly->arena, file);
    if (stream->generation == device->generation)
        return true;
    if (stream->generation != device->generation->quirks.early_streams_claim ||
        stream->version == STREAM_LEGACY)
        return refuse_input(assembly->findings, origin,
                            "these instructions are for %s, and %s is for %s",
                            stream->generation->name, design, device->name);
    /* Version 0.1 came back as a binary file two days before npu2 got its own header. */
    if (stream->version == STREAM_0_1 && !file->words.lines && !assembly->options.device)
        findings_add(assembly->findings, FINDING_INPUT, SEVERITY_WARNING, origin,
                     "these instructions say %s, and %s is for %s; they may be from different "
                     "builds",
                     stream->generation->name, design, device->name);
    else
        findings_assume(assembly->findings,
                        "the stream is for %s; it says %s, as all did before March 2025",
                        device->name, stream->generation->name);
    return true;
}

/* Its bit, if the end is a shim's channel. */
static uint32_t shim_bit(struct flow_end end, enum direction direction)
{
    bool is_channel = end.tile.row == 0 && end.port.bundle == BUNDLE_DMA;
    return (uint32_t)is_channel << shim_channel_index(end.tile.col, direction, end.port.channel) %
                                       SHIM_CHANNELS;
}

static void warn_of_unjoined(const struct assembly *assembly)
{
    uint32_t joined = 0;
    VEC_FOR (image, assembly->program->images) {
        joined |= summarize_insns(assembly->program->device, &image->config).joined;
        VEC_FOR (flow, image->flows)
            joined |= shim_bit(flow->from, MM2S) | shim_bit(flow->to, S2MM);
    }
    uint32_t unjoined = unjoined_channels(assembly->summary, joined);
    if (!unjoined)
        return;
    unsigned first = (unsigned)__builtin_ctz(unjoined),
             more = (unsigned)__builtin_popcount(unjoined) - 1;
    struct finding *finding =
        findings_add(assembly->findings, FINDING_INPUT, SEVERITY_WARNING,
                     assembly->summary->first_push[first]->origin,
                     "this starts %s, which %s does not connect to anything",
                     actor_text(assembly->program->device, shim_channel_at(first)).text,
                     assembly->design->source.path);
    if (more)
        finding_note(assembly->findings, finding, NULL, "the same goes for %u more shim channel%s",
                     more, plural(more));
    finding->hint = "check that the instructions and the design come from the same build";
}

bool check_fit(struct assembly *assembly)
{
    const struct insn_summary *summary = assembly->summary;
    const struct device *device = assembly->program->device;
    const char *design = assembly->design ? assembly->design->source.path : "the chosen device";
    if (assembly->stream && !check_generation(assembly, design))
        return false;
    unsigned columns = assembly->width ? MIN(assembly->width, device->columns) : device->columns;
    if (summary->columns > columns)
        return refuse_input(assembly->findings, summary->widest->origin,
                            "this instruction uses column %u, and %s has only %u column%s%s",
                            summary->columns - 1, design, columns, plural(columns),
                            assembly->design ? "; they cannot be from the same build" : "");
    if (assembly->configured_columns > device->columns)
        return refuse_input(assembly->findings, NULL,
                            "%s configures %u columns, and %s has only %u", design,
                            assembly->configured_columns, device->name, device->columns);
    if (assembly->stream && assembly->design)
        warn_of_unjoined(assembly);
    return true;
}
