#include "load/scenario/setup.h"

#include "load/assembly.h"
#include "load/listing.h"
#include "load/load.h"
#include "load/scenario/keys.h"
#include "load/scenario/values.h"

#include <string.h>

struct setup_reader {
    const struct device *device;
    struct image *image;
    struct findings *findings;
    const struct origin *origin;
};

static const struct device *find_device(const struct text_setting *name, struct findings *findings)
{
    const struct device *device = device_find(name->text ? name->text : "npu2");
    if (device && device->is_npu)
        return device;
    struct guess guess = {.typed = name->text};
    FOR_EACH_DEVICE (known)
        if (known->is_npu)
            guess_consider(findings->arena, &guess, known->name);
    refuse_input(findings, name->origin, "'%s' is not an NPU%s", name->text,
                 guess_text(findings->arena, &guess));
    return NULL;
}

static bool check_tile(const struct device *device, struct tile tile, const struct origin *origin,
                       struct findings *findings)
{
    return device_has_tile(device, tile) ||
           refuse_input(findings, origin, "%s has no tile %u,%u", device->name, tile.col, tile.row);
}

const char *take_channel(const char *text, const struct device *device, actor_id *channel,
                         const struct origin *origin, struct findings *findings)
{
    const char *rest = actor_parse(text, channel);
    if (!rest || actor_kind(*channel) != ACTOR_CHANNEL) {
        refuse_input(findings, origin, "expected a channel, like 'shim 0,0 MM2S 0', at '%s'",
                     text + strspn(text, " \t"));
        return NULL;
    }
    return check_tile(device, actor_tile(*channel), origin, findings) ? rest : NULL;
}

/* As the compiler does: the row's packet id on every channel, and a packet flow to the firmware. */
static void route_tokens(struct setup_reader *builder, struct tile tile)
{
    struct arena *arena = builder->findings->arena;
    unsigned id = default_controller_id(builder->device, tile.row);
    uint32_t id_field = device_tile(builder->device, tile.row)->control_controller_id;
    for (enum direction direction = S2MM; direction <= MM2S; direction++)
        for (unsigned i = 0; i < device_tile(builder->device, tile.row)->channels; i++)
            *VEC_ADD(arena, builder->image->config) = (struct insn){
                .op = OP_MASK_WRITE,
                .address =
                    reg_address(builder->device, tile, (struct reg){REG_CONTROL, direction, i, 0}),
                .value = field_put(id_field, id),
                .mask = id_field,
                .origin = builder->origin,
            };
    *VEC_ADD(arena, builder->image->flows) = (struct direct_flow){
        .from = {tile, {BUNDLE_CONTROL, 0}},
        .to = {{tile.col, 0}, {BUNDLE_SOUTH, TOKEN_SOUTH_PORT}},
        .is_packet = true,
        .keeps_header = true,
        .packet_id = (uint8_t)id,
        .origin = builder->origin,
    };
}

/* tokens = "tokens" TILE */
static bool read_tokens(struct setup_reader *builder, const char *text)
{
    actor_id channel;
    const char *rest =
        actor_parse(arena_printf(builder->findings->arena, "%s S2MM 0", text), &channel);
    if (!rest || *rest || actor_kind(channel) != ACTOR_CHANNEL)
        return refuse_input(builder->findings, builder->origin,
                            "expected a tile, as in 'tokens mem 0,1'");
    struct tile tile = actor_tile(channel);
    if (tile.row > 0)
        route_tokens(builder, tile);
    return check_tile(builder->device, tile, builder->origin, builder->findings);
}

static struct flow_end flow_end_of(actor_id channel)
{
    return (struct flow_end){actor_tile(channel), {BUNDLE_DMA, actor_channel(channel)}};
}

static bool is_end(struct flow_end end, actor_id channel)
{
    return tile_equal(end.tile, actor_tile(channel)) && end.port.bundle == BUNDLE_DMA &&
           end.port.channel == actor_channel(channel);
}

static const struct direct_flow *flow_at(const struct image *image, actor_id channel)
{
    return VEC_FIND(flow, image->flows,
                    is_end(actor_direction(channel) == MM2S ? flow->from : flow->to, channel));
}

static bool read_flow_options(struct setup_reader *builder, const char *text,
                              struct direct_flow *flow)
{
    for (const char **word = split_words(builder->findings->arena, text, "="); *word; word++) {
        int64_t id;
        if (same_name(*word, "packet") && word[1] && parse_whole(word[1], &id) && id >= 0 &&
            id <= HEADER_ID) {
            flow->is_packet = true;
            flow->packet_id = (uint8_t)id;
            word++;
        } else if (same_name(*word, "keep_header")) {
            flow->keeps_header = true;
        } else {
            return refuse_input(builder->findings, builder->origin,
                                "a flow may end with packet=ID (0 to 31) and keep_header, not '%s'",
                                text + strspn(text, " \t"));
        }
    }
    return true;
}

/* flow = "flow" CHANNEL "->" CHANNEL ["packet=" ID] ["keep_header"] */
static bool read_flow(struct setup_reader *builder, const char *text)
{
    struct findings *findings = builder->findings;
    actor_id from, to;
    if (!(text = take_channel(text, builder->device, &from, builder->origin, findings)))
        return false;
    if (!(text = after_word(text, "->")))
        return refuse_input(findings, builder->origin, "expected -> between a flow's channels");
    if (!(text = take_channel(text, builder->device, &to, builder->origin, findings)))
        return false;
    if (actor_direction(from) != MM2S || actor_direction(to) != S2MM)
        return refuse_input(findings, builder->origin,
                            "a flow goes from an MM2S channel to an S2MM channel");
    struct direct_flow flow = {flow_end_of(from), flow_end_of(to), .origin = builder->origin};
    if (!read_flow_options(builder, text, &flow))
        return false;
    const struct direct_flow *rival = flow_at(builder->image, to);
    if (rival && !(rival->is_packet && flow.is_packet))
        return refuse_input(findings, builder->origin,
                            "%s is already fed at line %u; only packet flows can merge",
                            actor_text(builder->device, to).text, rival->origin->line);
    *VEC_ADD(findings->arena, builder->image->flows) = flow;
    return true;
}

static bool read_setup_line(struct setup_reader *builder, const char *line)
{
    const char *rest;
    if ((rest = after_word(line, "flow")))
        return read_flow(builder, rest);
    if ((rest = after_word(line, "tokens")))
        return read_tokens(builder, rest);
    struct insn_list *config = &builder->image->config;
    if (!listing_parse(builder->device, line, builder->origin, config, builder->findings))
        return false;
    enum opcode op = config->items[config->count - 1].op;
    return op == OP_WRITE || op == OP_BLOCK_WRITE || op == OP_MASK_WRITE ||
           refuse_input(builder->findings, builder->origin,
                        "[setup] only writes registers; this step belongs in [sequence]");
}

bool setup_begin(const struct settings *settings, struct program *program,
                 struct findings *findings)
{
    if (!(program->device = find_device(&settings->device, findings)))
        return false;
    struct image *image = VEC_ADD(findings->arena, program->images);
    *image = (struct image){.name = "setup"};
    program->boot = image;
    struct setup_reader builder = {program->device, image, findings, NULL};
    for (uint8_t column = 0; column < program->device->columns; column++)
        route_tokens(&builder, (struct tile){column, 0});
    VEC_FOR (line, settings->setup) {
        builder.origin = line->origin;
        if (!read_setup_line(&builder, line->text))
            return false;
    }
    return true;
}

static bool check_steps(struct program *program, const struct insn_list *insns,
                        struct findings *findings)
{
    VEC_FOR (insn, *insns) {
        struct tile tile = insn->op == OP_SYNC ? insn->sync.first : address_tile(insn->address);
        if ((insn->op <= OP_PATCH || insn->op == OP_ASSERT) &&
            !check_tile(program->device, tile, insn->origin, findings))
            return false;
        if (insn->op != OP_PATCH)
            continue;
        if (insn->patch.arg >= MAX_ARGUMENTS)
            return refuse_input(findings, insn->origin, "a scenario has at most %d arguments",
                                MAX_ARGUMENTS);
        add_unsized_buffers(findings->arena, program, insn->patch.arg + 1);
    }
    return true;
}

static void add_willing_far_ends(struct program *program, struct arena *arena)
{
    const struct insn_summary *setup = summary_of(arena, program->device, &program->boot->config),
                              *steps = summary_of(arena, program->device, &program->sequence);
    for (unsigned i = 0; i < SHIM_CHANNELS; i++)
        if ((setup->first_push[i] || steps->first_push[i]) &&
            !((setup->joined | steps->joined) >> i & 1) &&
            !flow_at(program->boot, shim_channel_at(i)))
            *VEC_ADD(arena, program->far_ends) = willing_far_end(shim_channel_at(i), NULL);
}

bool setup_finish(const struct settings *settings, struct program *program,
                  struct findings *findings)
{
    if (!check_steps(program, &program->boot->config, findings) ||
        !check_steps(program, &program->sequence, findings))
        return false;
    VEC_FOR (end, settings->far_ends) {
        const struct direct_flow *flow = flow_at(program->boot, end->channel);
        if (flow)
            return refuse_input(findings, end->origin,
                                "%s has a flow at line %u, so it cannot have a far end too",
                                actor_text(program->device, end->channel).text, flow->origin->line);
    }
    add_willing_far_ends(program, findings->arena);
    attach_machine_code(&(struct assembly){&(struct inputs){0}, settings->compile, program,
                                           findings, .arena = findings->arena});
    return true;
}
