/* Keeps a run's facts, and folds the repeats of one cause into one. */
#include "sim/prove/check/checker.h"

#include "model/rng.h"

/* A reader takes in only a few of one kind; further ones are counted as repeats. */
enum { MOST_OF_A_KIND = 3, MOST_OTHER_LINES = 2, MOST_UNMODELLED = 16 };

/* Enough for what follows from an error to show in any design but the largest: a tenth of a second.
 */
enum { WORK_AFTER_ERROR = 1500000 };

static bool ends_run(const struct checker *checker, const struct fact *fact)
{
    if (fact->severity == SEVERITY_ERROR && !fact->avoidable)
        return true;
    /* A timed run calls a hazard a guess once anything is unknown. What only clocks show may yet
     * turn out to be no race, and then the rest of the run would be missed. */
    return fact->severity <= (checker->lazy ? SEVERITY_ERROR : SEVERITY_UNDECIDED) &&
           checker->ending.after >> fact_finding_kind(fact->kind) & 1 &&
           (!fact->replay.from_clocks || checker->ending.at_once);
}

static void stop_run_soon(struct checker *checker)
{
    uint64_t limit = checker->machine->work + (checker->ending.at_once ? 0 : WORK_AFTER_ERROR);
    if (checker->work_limit && limit < *checker->work_limit &&
        !checker->machine->options->runs_past_errors) {
        *checker->work_limit = limit;
        checker->stops_run = true;
    }
}

/* Lower is graver. */
static int gravity(const struct fact *fact)
{
    return 2 * (int)fact->severity + fact->avoidable;
}

static struct fact *find_same_cause(struct checker *checker, const struct fact *like)
{
    struct fact *first = NULL;
    unsigned count = 0;
    VEC_FOR (fact, checker->facts) {
        if (facts_alike(fact, like))
            return fact;
        if (fact_finding_kind(fact->kind) == fact_finding_kind(like->kind) && count++ == 0)
            first = fact;
    }
    return count >= MOST_OF_A_KIND ? first : NULL;
}

static void add_other_line(struct checker *checker, struct fact *fact, const struct actor *actor,
                           const struct origin *origin)
{
    if (origin && actor && actor->id != fact->actor && origin != fact->origin &&
        fact->other_lines < MOST_OTHER_LINES)
        fact->other_lines +=
            checker->narrator->tell_again(checker->arena, checker->machine, fact, actor, origin);
}

struct fact *checker_add(struct checker *checker, struct fact fact, struct fact_detail detail)
{
    const struct machine *machine = checker->machine;
    const struct actor *controller = &machine->controller.actor, *actor = detail.actor;
    if (fact.severity != SEVERITY_UNDECIDED && (checker->guessed || machine->halted))
        return NULL;
    if (checker->lazy && checker->lazy->deadlines.too_late) /* no run within the bounds gets here */
        return NULL;
    if (ends_run(checker, &fact))
        stop_run_soon(checker);
    fact.actor = actor ? actor->id : NO_ACTOR;
    struct fact *place = find_same_cause(checker, &fact);
    if (place) {
        fact.repeats = place->repeats += fact.severity == place->severity;
        if (gravity(&fact) >= gravity(place)) {
            if (fact.severity == place->severity)
                add_other_line(checker, place, actor, fact.origin);
            return NULL;
        }
    } else {
        place = VEC_ADD(machine->arena, checker->facts);
    }
    fact.dispatch = machine->controller.dispatch;
    fact.insn = machine->controller.pc;
    fact.cycle = to_cycles(MAX(controller->time * (!actor || controller->phase == PHASE_ACT),
                               actor ? actor->time : 0));
    if (finding_kind_is(fact_finding_kind(fact.kind), KIND_OF_HASTE))
        fact.wait = checker->stale;
    fact.words = checker->narrator->tell(checker->arena, machine, &fact, &detail);
    *place = fact;
    return place;
}

bool checker_has_error(const struct checker *checker)
{
    return VEC_ANY(fact, checker->facts, fact->severity == SEVERITY_ERROR);
}

bool checker_skipped_something(const struct checker *checker)
{
    return checker->unmodelled.count || checker->machine->program->gaps.count;
}

static uint64_t identity_of(const struct unmodelled *what)
{
    return hash_mix(what->kind, (uint64_t)what->value << 32 | (uint64_t)what->actor << 16 |
                                    tile_index(what->tile));
}

static void keep_unmodelled(struct checker *checker, const struct unmodelled *what)
{
    if (checker->unmodelled.count < MOST_UNMODELLED &&
        !VEC_ANY(known, checker->unmodelled, identity_of(known) == identity_of(what)))
        *VEC_ADD(checker->machine->arena, checker->unmodelled) = *what;
}

void checker_notice(void *context, const struct notice *notice)
{
    struct checker *checker = context;
    /* A lazy run has judged the controller's instruction before it began to carry it out. */
    bool is_judged = in_least_state(checker) && !checker->machine->configuring;
    switch (notice->kind) {
    case NOTICE_WRITE:
        if (!is_judged || notice->actor->kind != ACTOR_CONTROLLER)
            check_write(checker, notice->actor, notice->write);
        break;
    case NOTICE_PDI_LOAD:
        if (!is_judged)
            check_pdi_load(checker);
        break;
    case NOTICE_HOST_TRANSFER:
        host_log_add(&checker->host_log, checker->machine->arena, as_channel(notice->actor));
        break;
    case NOTICE_INTERFERENCE:
        checker->obstacle = notice->interference;
        break;
    case NOTICE_ASSUMPTION:
        assumptions_add(&checker->assumptions, notice->assumption);
        break;
    case NOTICE_UNMODELLED:
        keep_unmodelled(checker, &notice->unmodelled);
        break;
    default:
        check_error(checker, notice);
    }
}

void checker_finish(struct checker *checker)
{
    check_tokens_left(checker);
    VEC_FOR (what, checker->unmodelled)
        checker_add(checker,
                    FACT(UNMODELLED, SEVERITY_UNDECIDED, .origin = what->origin,
                         .identity = identity_of(what)),
                    DETAIL(NULL, .unmodelled = what));
}
