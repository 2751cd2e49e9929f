#include "load/scenario/keys.h"

#include "load/scenario/values.h"

#include <string.h>

/* clang-format off */
const struct section sections[SECTION_COUNT] = {
    [SECTION_SCENARIO]   = {"scenario",   "the file itself"},
    [SECTION_DESIGN]     = {"design",     "what to run; paths are relative to the scenario file"},
    [SECTION_COMPILE]    = {"compile",    "how a runtime sequence becomes instructions"},
    [SECTION_DEPTHS]     = {"depths",     "objectFIFO depths to try in place of the declared ones"},
    [SECTION_KERNELS]    = {"kernels",    "what external kernels cost"},
    [SECTION_KERNEL_LOCKS] = {"kernel_locks", "the locks that external kernels take themselves"},
    [SECTION_ARG]        = {"argN",       "argument N of the runtime sequence, from 0, and on through a list of dispatches"},
    [SECTION_SCRATCHPAD] = {"scratchpad", "run-time parameters that the host writes"},
    [SECTION_RUN]        = {"run",        "which runs are made"},
    [SECTION_TIMING]     = {"timing",     "the timing model, in array cycles unless a key says otherwise"},
    [SECTION_REPORT]     = {"report",     "what is made of the findings"},
    [SECTION_EXPECT]     = {"expect",     "makes the scenario a test: the status is 0 exactly when this holds"},
    [SECTION_SETUP]      = {"setup",      "steps and flows, one a line, that configure the array before the first dispatch"},
    [SECTION_SEQUENCE]   = {"sequence",   "steps, one a line, in place of compiled instructions"},
    [SECTION_FAR_END]    = {"CHANNEL",    "the far end of a channel, as in [shim 0,0 MM2S 0]"},
};

#define AT(member) offsetof(struct settings, member)
#define ARG(member) offsetof(struct arg_settings, member)
#define FAR(member) offsetof(struct far_end, member)
#define KEY(section_, name_, type_, offset_, form_, ...) \
    {.section = SECTION_##section_, .name = name_, .type = KEY_##type_, .offset = offset_, .form = form_, .help = __VA_ARGS__}
#define FLAG(section, name, member, ...) KEY(section, name, FLAG, AT(member), "true|false", __VA_ARGS__)
#define TIMING_KEY(name, clock, npu1, npu2, meaning) KEY(TIMING, #name, TIMING, offsetof(struct timing, name), "N", meaning),

#define CYCLES_LIMIT 1e12
#define HOST_BYTES_LIMIT 0x1p48
#define CONTENTS_FORM "iota [FIRST [STEP]] | fill N | random [SEED] | file PATH"

const struct key setting_keys[] = {
    KEY(SCENARIO, "format", FORMAT, 0, "N", "the version of this file format; 1 if left out", .least = 1, .most = 1e6),

    KEY(DESIGN, "mlir",     PATH, AT(mlir),     "PATH", "the design, at any stage of lowering"),
    KEY(DESIGN, "insts",    PATH, AT(insts),    "PATH", "compiled instructions, or an ELF that holds them"),
    KEY(DESIGN, "config",   PATH, AT(config),   "PATH", "an xclbin, PDI or config.bin"),
    KEY(DESIGN, "folder",   PATH, AT(folder),   "PATH", "a build folder to pick those files from"),
    KEY(DESIGN, "file",     PATHS, AT(files),   "PATH", "a further input, such as another PDI or control packets"),
    KEY(DESIGN, "device",   TEXT, AT(device),   "NAME", "which aie.device of several; without MLIR, the NPU, such as npu2", .option = "device"),
    KEY(DESIGN, "sequence", TEXT, AT(sequence), "NAME,...", "which runtime sequence or device; several are dispatched in turn. DEVICE:NAME gives both", .option = "sequence"),
    FLAG(DESIGN, "ignore_code", compile.ignores_machine_code, "leave the cores' machine code aside: they run their MLIR, or are unknown"),

    KEY(COMPILE, "allocator", CHOICE, AT(compile.allocator), "upstream|safe", "mlir-aie's BD allocator, or the one without its known hazards (the default for compile)", .option = "allocator"),
    FLAG(COMPILE, "enforce_queue_depth", compile.enforce_queue_depth, "poll before a push that may meet a full queue", .option = "no-enforce-queue-depth"),
    FLAG(COMPILE, "reclaim_bds",   compile.reclaim_bds, "when BD ids run out, poll for an old task and take its ids", .option = "reclaim-bds"),
    FLAG(COMPILE, "minimal_polls", minimal_polls,       "leave out the inserted polls that are proved needless", .option = "minimal-polls"),
    FLAG(COMPILE, "explain",       compile.explain,     "note each task's BD ids, each poll and each release", .option = "explain"),
    FLAG(COMPILE, "warn_bd_reuse", warn_bd_reuse,       "warn where a freed task is not proved finished (the default)"),
    FLAG(COMPILE, "whole_bds",     compile.whole_bds,   "refuse a task's BD that is too large for one, instead of splitting it"),
    KEY(COMPILE, "max_pushes", UNSIGNED, AT(compile.max_pushes), "N", "the most pushes that one start with a long repeat count may take", .least = 1, .most = MAX_PUSHES_PER_START),
    FLAG(COMPILE, "sequential_addresses", compile.sequential_addresses, "as aiecc --alloc-scheme=basic-sequential"),
    FLAG(COMPILE, "packet_fifos",         compile.packet_fifos,         "as aiecc --packet-sw-objFifos"),
    FLAG(COMPILE, "skip_fifo_checks",     compile.skip_fifo_checks,     "as aiecc --skip-objectFifo-verify"),
    FLAG(COMPILE, "control_overlay",      compile.control_overlay,      "as aiecc --generate-ctrl-pkt-overlay"),
    FLAG(COMPILE, "expand_loads",         compile.expand_loads,         "as aiecc --expand-load-pdis; for runs only"),
    KEY(COMPILE, "cores_per_column", UNSIGNED, AT(compile.cores_per_column), "N", "as aiecc --cores-per-col; 0 for no limit", .most = 8),

    KEY(DEPTHS,  "FIFO",   NAMED, AT(depths),  "N",      "objects in that objectFIFO, as if listed for each of its ends; * matches any text", .least = 1, .most = LOCK_MAX),
    KEY(KERNELS, "KERNEL", NAMED, AT(kernels), "CYCLES", "cycles a call; the key 'default' covers the kernels not named", .most = CYCLES_LIMIT),
    KEY(KERNEL_LOCKS, "KERNEL", LOCK_STEPS, 0, "STEP, ...", "what one call does, in order; a step is 'acquire LOCK [N]', 'release LOCK [N]' or 'call'"),

    KEY(ARG, "size",   COUNT,    ARG(size),   "BYTES",       "what the host allocates, where the memref type says otherwise", .least = 1, .most = HOST_BYTES_LIMIT),
    KEY(ARG, "type",   CHOICE,   ARG(type),   "i8|i16|i32|i64|u8|u16|u32|u64|f16|f32|f64|bf16", "the elements of iota, fill and random; by default the memref's, else i32", .least = 1),
    KEY(ARG, "init",   CONTENTS, ARG(init),   CONTENTS_FORM, "the bytes before the first dispatch; a file is raw or .npy"),
    KEY(ARG, "expect", CONTENTS, ARG(expect), CONTENTS_FORM, "the bytes that must be there after it"),
    KEY(ARG, "tolerance", REAL, ARG(tolerance), "X", "how far an element may be from the expected one", .most = 1e38),
    KEY(ARG, "relative_tolerance", REAL, ARG(relative_tolerance), "X", "and further, as a share of the expected one", .most = 1),
    KEY(ARG, "save",   PATH,     ARG(save),   "PATH",        "where to write those bytes, raw or as .npy"),
    KEY(ARG, "same_as", TEXT,    ARG(same_as), "argN",       "it is that buffer of an earlier dispatch, with what has been written to it"),
    KEY(ARG, "value",  SCALAR,   0,           "N",           "the value of a scalar argument", .least = -0x1p63, .most = 0x1p63),

    KEY(SCRATCHPAD, "WORD", SCRATCHPAD, 0, "N,...", "the value of that word, 0 to 31; or of the parameter of that name, which is shifted as the host does. One for all dispatches, or one for each", .least = INT32_MIN, .most = UINT32_MAX),

    FLAG(RUN, "nominal", run.nominal, "one dispatch at the nominal timing, and no more", .option = "nominal"),
    FLAG(RUN, "strict", strict, "let any channel or core stall for any time, even with nothing to wait for", .option = "strict"),
    KEY(RUN, "dispatches", UNSIGNED, AT(run.dispatches), "N", "N dispatches, or rounds of a list, must work; by default one must, and more are tried", .least = 1, .most = 100000, .option = "dispatches"),
    KEY(RUN, "lose_state", STRING, AT(compile.loses_state), "all|N,...", "before those dispatches the array loses its state, as after 5 s idle, and is configured again", .option = "lose-state"),
    FLAG(RUN, "races", run.races, "look for data races even in a nominal run"),
    KEY(RUN, "host_slowdown", REAL, AT(run.host_slowdown), "FACTOR", "make host memory so many times slower", .least = 1, .most = 1000),
    KEY(RUN, "jitter",    COUNT,  AT(run.jitter),    "SEED",  "give every actor a random speed; 0 for none", .most = 0x1p64),
    KEY(RUN, "hold",      HOLD,   0,                 "ACTOR at STEP until ACTOR at STEP", "keep one actor back, as a replay does"),
    KEY(RUN, "order",     STRING, AT(run.order),     "ORDER", "who goes first at each choice, as a replay gives it"),
    KEY(RUN, "max_steps", COUNT,  AT(run.max_steps), "N",     "give up after this many steps; 0 for the default", .most = 0x1p63),
    KEY(RUN, "max_mib",   UNSIGNED, AT(run.max_mib), "N",     "give up when a run has taken this much memory; by default 4096", .least = 1, .most = 1e9),
    KEY(RUN, "slack", UNSIGNED, AT(run.slack), "N", "prove for stream FIFOs of up to N times their size; by default 2", .least = 1, .most = 64),
    KEY(RUN, "threads", UNSIGNED, AT(run.threads), "N", "make up to N runs of a verdict at once; the results are the same. By default one for each processor", .least = 1, .most = 256),
    FLAG(RUN, "every_step", run.every_step, "skip nothing where the run repeats itself; the results are the same"),
    FLAG(RUN, "ignore_lost_data", run.ignores_loss, "report no data as lost or left over: it only exercises the channels"),
    FLAG(RUN, "terse", run.terse, "skip replays and margins, which cost further runs"),

    KEY(TIMING, "power_mode", CHOICE, AT(power_mode), "performance|turbo|balanced|powersaver", "sets the clock, as xrt-smi's mode of that name does"),
    TIMING_PARAMETERS(TIMING_KEY)

    KEY(REPORT, "allow", ALLOW, 0, "KIND[@FILE:LINE]|[KIND]@FIFO", "report such findings, but pass", .option = "allow"),
    KEY(REPORT, "deny", CHOICE, AT(denied), "warnings", "let a warning fail the run", .least = 1, .option = "deny"),
    FLAG(REPORT, "mends", mends, "rerun with small edits to find one that mends the first error", .option = "no-mends"),
    FLAG(REPORT, "state", run.keeps_state, "print channel status words and lock values at the end, or at the hang", .option = "state"),
    FLAG(REPORT, "profile", profile, "say where the time goes, and what bounds it", .option = "profile"),
    FLAG(REPORT, "dataflow", run.lists_calls, "say where the data goes", .option = "dataflow"),
    KEY(REPORT, "call", STRING, AT(run.call), "COL,ROW:N", "say what that call of that core takes and makes", .option = "call"),
    KEY(REPORT, "trace", PATH, AT(trace), "FILE.json|FILE.vcd", "write the first timed run for Perfetto or a waveform viewer", .option = "trace"),

    KEY(EXPECT, "verdict",  CHOICE, AT(expect.verdict),  "ok|fault|rejected|undecided|race", "the verdict; ok if this section says nothing of findings", .least = 1),
    KEY(EXPECT, "findings", KINDS,  AT(expect.findings), "KIND...|none", "kinds that must be among the findings"),
    KEY(EXPECT, "warnings", KINDS,  AT(expect.warnings), "KIND...|none", "kinds that must be among the warnings"),
    KEY(EXPECT, "coverage", CHOICE, AT(expect.coverage), "nominal|sampled|proved|partial", "how many timings the verdict covers", .least = 1),
    KEY(EXPECT, "mentions", TEXTS,  AT(expect.mention),  "TEXT", "words that the findings must contain"),

    KEY(FAR_END, "rate",  REAL,    FAR(rate),  "BYTES",   "bytes a cycle; by default as fast as the stream", .least = 1e-6, .most = 1e6),
    KEY(FAR_END, "words", COUNT,   FAR(words), "N",       "it stops after this many words; by default never", .most = HOST_BYTES_LIMIT),
    KEY(FAR_END, "block", COUNT,   FAR(block), "WORDS",   "it moves words in blocks of this size", .least = 1, .most = HOST_BYTES_LIMIT),
    KEY(FAR_END, "delay", COUNT,   FAR(delay), "CYCLES",  "a pause before the first block", .most = CYCLES_LIMIT),
    KEY(FAR_END, "stall", COUNT,   FAR(stall), "CYCLES",  "a pause after each block", .most = CYCLES_LIMIT),
    KEY(FAR_END, "after", CHANNEL, FAR(after), "CHANNEL", "each block waits for one block at that channel's far end"),
    KEY(FAR_END, "ahead", COUNT,   FAR(ahead), "BLOCKS",  "blocks that need not wait for 'after'", .most = HOST_BYTES_LIMIT),
    {0},
};
/* clang-format on */

struct element_type element_type_at(int choice)
{
    static const struct element_type types[] = {
        {ELEMENT_INTEGER, 1},  {ELEMENT_INTEGER, 2},  {ELEMENT_INTEGER, 4},  {ELEMENT_INTEGER, 8},
        {ELEMENT_UNSIGNED, 1}, {ELEMENT_UNSIGNED, 2}, {ELEMENT_UNSIGNED, 4}, {ELEMENT_UNSIGNED, 8},
        {ELEMENT_FLOAT, 2},    {ELEMENT_FLOAT, 4},    {ELEMENT_FLOAT, 8},    {ELEMENT_BFLOAT, 2},
    };
    return types[choice - 1];
}

/* A parameter's range follows from its unit, which ends its name. Rates are divided by. */
static void give_timing_range(struct key *key)
{
    static const struct {
        const char *ending;
        double least, most;
    } ranges[] = {
        {"aliased_rows_bytes", 0, 1e6},
        {"_bytes", 1e-3, 1e6},
        {"_runs", 1, 1e6},
        {"_mhz", 1e-3, 1e6},
        {"_rate", 1e-3, 1},
        {"_efficiency", 1e-3, 1},
        {"_decay", 0, 1},
        {"_lookahead", 0, 1},
        {"_words", 0, 65536},
        {"_depth", 0, 65536},
        {"watchdog_us", 0, 1e12},
        {"", 0, 1e9},
    };
    size_t unit = 0;
    while (!g_str_has_suffix(key->name, ranges[unit].ending))
        unit++;
    key->least = ranges[unit].least;
    key->most = ranges[unit].most;
}

bool names_far_end(const char *name, unsigned *index)
{
    actor_id actor = NO_ACTOR;
    const char *rest = actor_parse(name, &actor);
    *index = actor &= (actor_id)~FAR_END_BIT;
    return rest && !*rest && actor_kind(actor) == ACTOR_CHANNEL;
}

bool names_argument(const char *name, unsigned *index)
{
    guint64 number = 0;
    bool found = g_ascii_strncasecmp(name, "arg", 3) == 0 &&
                 g_ascii_string_to_unsigned(name + 3, 10, 0, MAX_ARGUMENTS - 1, &number, NULL);
    *index = (unsigned)number;
    return found;
}

bool section_find(const char *name, struct section_name *section, const struct origin *origin,
                  struct findings *findings)
{
    for (section->id = 0; section->id < SECTION_COUNT; section->id++) {
        section->index = 0;
        if (section->id == SECTION_ARG       ? names_argument(name, &section->index)
            : section->id == SECTION_FAR_END ? names_far_end(name, &section->index)
                                             : same_name(name, sections[section->id].name))
            return true;
    }
    if (strchr(name, ','))
        return refuse_input(findings, origin,
                            "[%s] is not a channel of an NPU; write it as [shim 0,0 MM2S 0]", name);
    struct guess guess = {.typed = name};
    for (enum section_id id = 0; id < SECTION_FAR_END; id++)
        guess_consider(findings->arena, &guess, id == SECTION_ARG ? "arg0" : sections[id].name);
    return refuse_input(findings, origin, "there is no section [%s]%s", name,
                        guess_text(findings->arena, &guess));
}

static bool refuse_key(enum section_id section, const char *name, const struct origin *origin,
                       struct findings *findings)
{
    struct guess guess = {.typed = name};
    const char *elsewhere = NULL;
    FOR_EACH_KEY (key)
        if (key->section == section)
            guess_consider(findings->arena, &guess, key->name);
        else if (same_name(key->name, name))
            elsewhere = sections[key->section].name;
    return refuse_input(findings, origin, "[%s] has no key '%s'%s", sections[section].name, name,
                        elsewhere && !guess.best
                            ? arena_printf(findings->arena, "; it belongs in [%s]", elsewhere)
                            : guess_text(findings->arena, &guess));
}

bool key_find(enum section_id section, const char *name, struct key *key,
              const struct origin *origin, struct findings *findings)
{
    FOR_EACH_KEY (known)
        if (known->section == section && (key_is_pattern(known) || same_name(known->name, name))) {
            *key = *known;
            if (key->type == KEY_TIMING)
                give_timing_range(key);
            return true;
        }
    return refuse_key(section, name, origin, findings);
}
