/* Edits of when the sequence starts tasks and waits for them. */
#include "alloc/edit/editor.h"

static bool is_wait(const struct ir_op *op)
{
    return op->kind == IR_AWAIT_TASK || op->kind == IR_DMA_WAIT || op->kind == IR_SYNC;
}

static struct op_list *users(struct editor *editor, const struct ir_op *task, enum ir_kind kind)
{
    return group(editor, "task's users", task, NULL, kind);
}

static void propose_start(struct editor *editor, const struct ir_op *task)
{
    struct edit *edit =
        users(editor, task, IR_START_TASK)->count ? NULL : propose(editor, task, UNLIKE_PEERS);
    if (!edit)
        return;
    add_change(editor, edit, task, task,
               (struct ir_change){CHANGE_ADD, .added = IR_START_TASK, .slot = 1, .after = true});
    set_operand(editor, edit, NULL, 0, task->results);
    edit->fault = "this task is never started";
    edit->cure = in_words_of(task->origin, "start it", "call dma_start_task on it", NULL);
}

static void propose_token(struct editor *editor, const struct ir_op *task)
{
    bool is_awaited = users(editor, task, IR_AWAIT_TASK)->count;
    if (ir_get_flag(task, KEY_issue_token) ||
        (!is_awaited && !users(editor, party_of(task), IR_DMA_WAIT)->count))
        return;
    struct edit *edit = propose(
        editor, task, is_awaited || ir_get(task, KEY_issue_token) ? UNLIKE_PEERS : OFF_BALANCE);
    if (!edit)
        return;
    set_attribute(editor, edit, task, KEY_issue_token, IR_INT(1));
    edit->origin = attribute_origin(editor, task, KEY_issue_token);
    edit->fault = "this task is waited for, but issues no token";
    edit->cure =
        in_words_of(task->origin, "set issue_token = true", "give it issue_token=True", NULL);
}

/* The last transfer of a drain needs a wait. */
static void propose_wait(struct editor *editor, const struct ir_op *task)
{
    const struct ir_op *channel = party_of(task), *last = task->block->last;
    const struct op_list *tasks = users(editor, channel, task->kind);
    if (!is_drain(channel) || tasks->items[tasks->count - 1] != task ||
        users(editor, task, IR_AWAIT_TASK)->count || users(editor, channel, IR_DMA_WAIT)->count ||
        ir_parent(task)->kind != IR_SEQUENCE)
        return;
    const struct ir_op *blamed = task->region_count ? ir_first(ir_body(task), IR_DMA_BD) : task;
    struct edit *edit = blamed && channel != task ? propose(editor, blamed, UNLIKE_PEERS) : NULL;
    if (!edit)
        return;
    const struct op_list *frees = users(editor, task, IR_FREE_TASK);
    set_attribute(editor, edit, task, KEY_issue_token, IR_INT(1));
    add_change(editor, edit, task, frees->count ? frees->items[0] : last,
               (struct ir_change){CHANGE_ADD,
                                  .added = task->result_count ? IR_AWAIT_TASK : IR_DMA_WAIT,
                                  .slot = task->result_count, .after = !frees->count});
    if (task->result_count)
        set_operand(editor, edit, NULL, 0, task->results);
    else
        set_attribute(editor, edit, NULL, KEY_symbol, *ir_get(channel, KEY_sym_name));
    edit->fault = "nothing waits for this drain";
    edit->cure =
        in_words_of(task->origin, "let it issue a token, and wait for it",
                    task->result_count ? "give it issue_token=True, and call dma_await_task on it"
                                       : "give it issue_token=True, and call dma_wait for it",
                    "give it wait=True");
}

/* Starts that follow a wait which the error names may be what that wait needs. */
static void propose_earlier_start(struct editor *editor, const struct ir_op *start)
{
    const struct ir_op *task = start->kind == IR_START_TASK ? ir_operand(start, 0)->op : NULL;
    const struct ir_op *wait = start->prev;
    while (wait && !(is_wait(wait) && site_of(wait)->is_named))
        wait = wait->prev;
    struct edit *edit =
        wait && site_of(start)->is_named ? propose(editor, start, UNLIKE_PEERS) : NULL;
    if (!edit)
        return;
    if (task && task->block == start->block && site_of(task)->number > site_of(wait)->number)
        add_change(editor, edit, task, wait, (struct ir_change){.kind = CHANGE_MOVE});
    add_change(editor, edit, start, wait, (struct ir_change){.kind = CHANGE_MOVE});
    edit->fault = "this task is started only after a wait that needs it";
    edit->cure = in_words_of(start->origin, "start it before that wait", NULL,
                             "move it before that finish()");
}

/* A task with a token that no wait takes is the one that was meant. */
static void propose_other_tasks(struct editor *editor, const struct ir_op *await)
{
    const struct ir_op *own = ir_operand(await, 0)->op;
    bool is_sound =
        own && ir_get_flag(own, KEY_issue_token) && users(editor, own, IR_AWAIT_TASK)->count == 1;
    for (const struct ir_op *task = await; !is_sound && (task = task->prev);) {
        if (!task->result_count || !ir_get_flag(task, KEY_issue_token) ||
            users(editor, task, IR_AWAIT_TASK)->count)
            continue;
        struct edit *edit = propose(editor, await, UNLIKE_PEERS);
        if (!edit)
            return;
        set_operand(editor, edit, await, 0, task->results);
        edit->fault =
            TEXT(editor, "this waits for %s in place of %s",
                 value_name(editor, ir_operand(await, 0)), value_name(editor, task->results));
        edit->cure = TEXT(editor, "%s %s",
                          in_words_of(await->origin, "await", "call dma_await_task on", NULL),
                          value_name(editor, task->results));
    }
}

void propose_task_edits(struct editor *editor)
{
    VEC_FOR (item, editor->ops) {
        struct ir_op *op = *item;
        bool names_task = op->kind >= IR_START_TASK && op->kind <= IR_FREE_TASK;
        if (op->kind >= IR_CONFIGURE_TASK && op->kind <= IR_DMA_WAIT)
            group_add(editor,
                      users(editor, names_task ? ir_operand(op, 0)->op : party_of(op), op->kind),
                      op);
    }
    VEC_FOR (item, editor->ops) {
        const struct ir_op *op = *item;
        bool configures = op->kind == IR_CONFIGURE_TASK || op->kind == IR_CONFIGURE_TASK_FOR;
        bool starts = op->kind == IR_START_TASK || op->kind == IR_MEMCPY_ND;
        if (starts || is_wait(op))
            propose_erasing_double(editor, op, starts ? "start" : "wait");
        if (configures)
            propose_start(editor, op);
        if (op->kind == IR_AWAIT_TASK && site_of(op)->is_named)
            propose_other_tasks(editor, op);
        if (configures || op->kind == IR_MEMCPY_ND) {
            propose_token(editor, op);
            propose_wait(editor, op);
        }
        if (starts && site_of(op)->is_named)
            propose_earlier_start(editor, op);
    }
}
