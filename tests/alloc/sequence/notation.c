#include "tests/alloc/sequence/notation.h"

#include "alloc/sequence/channel.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdlib.h>

/* Statement n is on line FIRST_LINE + n; what precedes the sequence is on one line. */
enum { FIRST_LINE = 1 };

struct statement {
    const char *verb, *name;
    struct dma_channel channel;
    bool token, loops, twin;
    int id;
    unsigned chain, repeat;
    uint32_t numbers[2];
};

static unsigned number(const char *text)
{
    return (unsigned)strtoul(text, NULL, 0);
}

static struct statement parse_statement(char **words)
{
    struct statement s = {.verb = words[0], .name = words[1], .id = -1, .chain = 1};
    unsigned numbers = 0;
    for (char **word = words + 1; *word; word++) {
        const char *w = *word;
        if ((w[0] == 'm' || w[0] == 's') && g_ascii_isdigit(w[1])) {
            s.channel.direction = w[0] == 'm' ? MM2S : S2MM;
            s.channel.index = (uint8_t)(w[1] - '0');
            if (w[2] == '@')
                s.channel.tile = (struct tile){(uint8_t)(w[3] - '0'), (uint8_t)(w[5] - '0')};
        }
        s.token |= !strcmp(w, "tok");
        s.loops |= !strcmp(w, "loop");
        s.twin |= !strcmp(w, "twin");
        s.id = w[0] == '#' ? (int)number(w + 1) : s.id;
        s.chain = w[0] == 'x' ? number(w + 1) : s.chain;
        s.repeat = w[0] == 'r' ? number(w + 1) : s.repeat;
        if (g_ascii_isdigit(w[0]) && numbers < 2)
            s.numbers[numbers++] = number(w);
    }
    return s;
}

static void write_task(GString *out, const struct statement *s, unsigned line)
{
    g_autofree char *name =
        strcmp(s->name, "_") != 0 ? g_strdup(s->name) : g_strdup_printf("unnamed%u", line);
    struct tile tile = s->channel.tile;
    g_string_append_printf(out, "%%%s = aiex.dma_configure_task(%%%s%u_%u, %s, %u) {", name,
                           s->twin ? "twin" : "t", tile.col, tile.row,
                           direction_name(s->channel.direction), s->channel.index);
    if (s->loops)
        g_string_append(out, " aie.next_bd ^b0 ^b0:");
    for (unsigned i = 1; i <= s->chain; i++) {
        g_string_append_printf(out, " aie.dma_bd(%s : memref<64xi32> offset = 0 len = 8)",
                               tile.row ? "%block" : "%host");
        if (s->id >= 0)
            g_string_append_printf(out, " {bd_id = %d : i32}", s->id);
        if (i < s->chain)
            g_string_append_printf(out, " aie.next_bd ^b%u ^b%u:", i, i);
    }
    g_string_append_printf(out, " %s } {issue_token = %s, repeat_count = %u : i32}",
                           s->loops ? "aie.next_bd ^b0" : "aie.end", s->token ? "true" : "false",
                           s->repeat);
    if (!strcmp(s->verb, "go"))
        g_string_append_printf(out, " aiex.dma_start_task(%%%s)", name);
}

static bool write_channel_op(GString *out, const struct statement *s, unsigned line)
{
    const struct device *device = device_find("npu2");
    struct dma_channel on = s->channel;
    const char *direction = direction_name(on.direction);
    const char *token = s->token ? "true" : "false";
    unsigned id = s->id >= 0 ? (unsigned)s->id : 15 - line % 8;
    if (!strcmp(s->verb, "copy"))
        g_string_append_printf(
            out,
            "aiex.npu.dma_memcpy_nd(%%host[0, 0, 0, 0][1, 1, 1, 8][0, 0, 0, 1]) "
            "{id = %u : i64, metadata = @%s%u, issue_token = %s} : memref<64xi32>",
            id, direction, on.index, token);
    else if (!strcmp(s->verb, "push"))
        g_string_append_printf(out,
                               "aiex.npu.push_queue(%u, %u, %s : %u) {bd_id = %u : i32, "
                               "issue_token = %s, repeat_count = 0 : i32}",
                               on.tile.col, on.tile.row, direction, on.index, id, token);
    else if (!strcmp(s->verb, "raw"))
        g_string_append_printf(out, "aiex.npu.write32 {address = %u : ui32, value = %u : ui32}",
                               channel_register(device, on, REG_QUEUE),
                               id | (s->token ? QUEUE_TOKEN : 0));
    else if (!strcmp(s->verb, "writebd"))
        g_string_append_printf(out,
                               "aiex.npu.writebd {column = %u, row = %u, bd_id = %u, "
                               "buffer_length = 8, valid_bd = 1}",
                               on.tile.col, on.tile.row, id);
    else if (!strcmp(s->verb, "sync") || !strcmp(s->verb, "wide"))
        g_string_append_printf(
            out,
            "aiex.npu.sync {column = %u, row = %u, direction = %u, channel = %u, "
            "column_num = %d, row_num = 1}",
            on.tile.col, on.tile.row, on.direction, on.index, s->verb[0] == 'w' ? 2 : 1);
    else if (!strcmp(s->verb, "wait"))
        g_string_append_printf(out, "aiex.npu.dma_wait {symbol = @%s%u}", direction, on.index);
    else if (!strcmp(s->verb, "poll"))
        g_string_append_printf(out,
                               "aiex.npu.maskpoll {address = %u : ui32, mask = %u : ui32, "
                               "value = %u : ui32}",
                               channel_register(device, on, REG_STATUS), s->numbers[0],
                               s->numbers[1]);
    else if (!strcmp(s->verb, "reset"))
        g_string_append_printf(out, "aiex.dma_channel_reset(%%t%u_%u, %s, %u)", on.tile.col,
                               on.tile.row, direction, on.index);
    else
        return false;
    return true;
}

static void write_statement(GString *out, const char *text, unsigned line)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    struct statement s = parse_statement(words);
    if (!strcmp(s.verb, "cfg") || !strcmp(s.verb, "go"))
        write_task(out, &s, line);
    else if (!strcmp(s.verb, "start") || !strcmp(s.verb, "await") || !strcmp(s.verb, "free"))
        g_string_append_printf(out, "aiex.dma_%s_task(%%%s)%s", s.verb, s.name,
                               text + strlen(s.verb) + 1 + strlen(s.name));
    else if (!strcmp(s.verb, "load") && s.name[0] == '?')
        g_string_append(out, "aiex.npu.load_pdi {id = 9 : i32}");
    else if (!strcmp(s.verb, "load"))
        g_string_append_printf(out, "aiex.npu.load_pdi {device_ref = %s}", s.name);
    else if (g_str_has_prefix(text, "for"))
        g_string_append_printf(out, "scf.for %%i%u = %%c0 to %s step %%c1 {", line,
                               text[3] == '0' ? "%c0" : "%n");
    else if (!write_channel_op(out, &s, line))
        g_string_append(out, !strcmp(text, "if{") ? "scf.if %flag {" : text);
    g_string_append_c(out, '\n');
}

char *sequence_case_mlir(const struct sequence_case *c)
{
    GString *out = g_string_new(NULL);
    g_string_printf(
        out,
        "module { aie.device(%s) { %%t0_0 = aie.tile(0, 0) %%t1_0 = aie.tile(1, 0) "
        "%%t0_1 = aie.tile(0, 1) %%t0_2 = aie.tile(0, 2) "
        "%%block = aie.buffer(%%t0_1) {sym_name = \"block\", address = 0 : i32} : memref<64xi32> "
        "aie.shim_dma_allocation @MM2S0(%%t0_0, MM2S, 0) "
        "aie.shim_dma_allocation @MM2S1(%%t0_0, MM2S, 1) "
        "aie.shim_dma_allocation @S2MM0(%%t0_0, S2MM, 0) %s "
        "aie.runtime_sequence(%%n: index, %%host: memref<64xi32>, %%flag: i1, %%word: i32, "
        "%%big: memref<16777216xi32>, %%bytes: memref<64x64xi8>) { "
        "%%c0 = arith.constant 0 : index %%c1 = arith.constant 1 : index ",
        c->device ? c->device : "npu2", c->in_device ? c->in_device : "");
    g_strdelimit(out->str, "\n", ' ');
    g_string_append_c(out, '\n');
    g_auto(GStrv) statements = g_strsplit(c->statements, "; ", 0);
    unsigned line = 0;
    for (char **statement = statements; *statement; statement++) {
        char *rest;
        unsigned long times = strtoul(*statement, &rest, 10);
        for (unsigned long i = 0; i < MAX(times, 1); i++)
            write_statement(out, rest + (times > 0), ++line);
    }
    g_string_append_printf(out, "} } %s }", c->outside ? c->outside : "");
    return g_string_free(out, false);
}

static void add_part(GString *out, const char *part)
{
    g_string_append_printf(out, "%s%s", out->len && *part ? "; " : "", part);
}

static void describe_insn(GString *out, const struct insn *insn)
{
    static const char *const names[] = {"write", "block", "mask",       "poll",   "sync",   "merge",
                                        "patch", "load",  "scratchpad", "update", "preempt"};
    add_part(out, names[insn->op]);
    if (insn->address)
        g_string_append_printf(out, " %X", insn->address);
    if (insn->op == OP_BLOCK_WRITE)
        for (uint32_t i = 0; i < insn->block.count; i++)
            g_string_append_printf(out, " %X", insn->block.words[i]);
    else if (insn->op == OP_PATCH)
        g_string_append_printf(out, " arg%u+%" PRIu64, insn->patch.arg, insn->patch.offset);
    else if (insn->op == OP_UPDATE)
        g_string_append_printf(out, " entry%u %s %X", insn->update.index,
                               insn->update.function == UPDATE_MULTIPLY ? "*" : "+",
                               insn->update.operand);
    else if (insn->op == OP_SYNC)
        g_string_append_printf(out, " %u,%u %s %u", insn->sync.first.col, insn->sync.first.row,
                               direction_name(insn->sync.direction), insn->sync.channel);
    else
        g_string_append_printf(out, insn->mask ? " %X/%X" : " %X", insn->value, insn->mask);
}

static void describe_sequence(GString *out, const struct program *program, unsigned flags)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    g_autoptr(GString) polls = g_string_new(NULL);
    g_autoptr(GString) pushes = g_string_new(NULL);
    VEC_FOR (insn, program->sequence) {
        struct channel_write write = {0};
        next_write(program->device, insn, &write);
        g_autofree char *poll = g_strdup_printf("poll@%u %X/%X", insn->origin->line - FIRST_LINE,
                                                insn->address, insn->mask);
        if (flags & SHOW_WORDS)
            describe_insn(out, insn);
        else if (insn->op == OP_BLOCK_WRITE)
            g_string_append_printf(ids, "%s %u", ids->len ? "" : "ids", write.reg.index);
        else if (insn->insertion && !strstr(polls->str, poll))
            add_part(polls, poll);
        else if (write.reg.kind == REG_QUEUE && flags & SHOW_PUSHES)
            g_string_append_printf(pushes, "%s %u%s", pushes->len ? "" : "push",
                                   field_get(QUEUE_REPEAT, write.value),
                                   write.value & QUEUE_TOKEN ? "t" : "");
    }
    add_part(out, ids->str);
    add_part(out, polls->str);
    add_part(out, pushes->str);
}

static void describe_place(GString *out, const struct origin *origin, unsigned statements)
{
    if (!origin || origin->line <= FIRST_LINE || origin->line > FIRST_LINE + statements) {
        g_string_append(out, origin ? "@design" : "");
        return;
    }
    g_string_append_printf(out, "@%u", origin->line - FIRST_LINE);
    g_auto(GStrv) lines = g_strsplit(origin->file->text, "\n", 0);
    const char *op = lines[origin->line - 1] + origin->column - 1;
    if (g_str_has_prefix(op, "aie.dma_bd"))
        g_string_append(out, " bd");
    else if (g_str_has_prefix(op, "aiex.dma_start_task") && origin->column > 1)
        g_string_append(out, " start");
}

static void describe_findings(GString *out, GString *words, const struct findings *findings,
                              unsigned statements)
{
    VEC_FOR (entry, findings->list) {
        const struct finding *finding = *entry;
        add_part(out, severity_name(finding->severity));
        describe_place(out, finding->origin, statements);
        g_string_append_printf(words, "%s\n%s\n", finding->message,
                               finding->hint ? finding->hint : "");
        VEC_FOR (note, finding->notes) {
            g_string_append(out, ", note");
            describe_place(out, note->origin, statements);
            g_string_append_printf(words, "%s\n", note->message);
        }
        if (finding->repeats)
            g_string_append_printf(out, " +%u", finding->repeats);
    }
}

static struct compile_options options_for(struct arena *arena, unsigned flags)
{
    struct compile_options options = {
        .allocator = flags & SAFE ? ALLOCATOR_SAFE : ALLOCATOR_UPSTREAM,
        .enforce_queue_depth = !(flags & UNENFORCED),
        .for_output = flags & FOR_OUTPUT,
        .reclaim_bds = flags & RECLAIM,
        .quiet_bd_reuse = flags & QUIET,
        .redispatched = flags & TWICE,
        .explain = flags & EXPLAINED,
    };
    if (!(flags & NO_VALUES)) {
        *VEC_ADD(arena, options.scalars) = (struct named_value){"arg0", 3};
        *VEC_ADD(arena, options.scalars) = (struct named_value){"arg2", !(flags & FLAG_FALSE)};
        *VEC_ADD(arena, options.scalars) = (struct named_value){"arg3", 0};
    }
    return options;
}

static bool case_holds(const struct sequence_case *c)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct program program = {0};
    struct compile_options options = options_for(&arena, c->flags);
    g_autofree char *text = sequence_case_mlir(c);
    g_autoptr(GString) outcome = g_string_new(NULL);
    g_autoptr(GString) words = g_string_new(NULL);
    const struct source_file source = {"case.mlir", text};
    if (compile_mlir(&source, &options, &program, &findings))
        describe_sequence(outcome, &program, c->flags);
    unsigned statements = 0;
    for (const char *at = text; at < strstr(text, "\n} } "); at++)
        statements += *at == '\n';
    describe_findings(outcome, words, &findings, statements);
    VEC_FOR (gap, program.gaps) {
        add_part(outcome, "gap");
        describe_place(outcome, gap->origin, statements);
    }
    bool holds = !strcmp(outcome->str, c->outcome) && (!c->says || strstr(words->str, c->says));
    if (!holds)
        print_error("%s: wanted \"%s\"\n  got \"%s\"\n%s", c->name, c->outcome, outcome->str,
                    words->str);
    arena_free(&arena);
    return holds;
}

void check_sequence_cases(const struct sequence_case *cases, size_t count)
{
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += !case_holds(&cases[i]);
    assert_int_equal(failures, 0);
}
