/* --state: status words and lock values, to compare with a chip's. */
#include "driver/report/printer.h"

#include "model/registers.h"

static void paint_status(struct report_printer *printer, const struct tile_spec *spec,
                         uint32_t word)
{
    static const char *const states[] = {"idle", "starting", "running", "running"};
    static const struct {
        enum status_flag flag;
        const char *meaning;
    } flags[] = {
        {FLAG_STALLED_ACQUIRE, "waits to acquire"},
        {FLAG_STALLED_RELEASE, "waits to release"},
        {FLAG_STALLED_STREAM, "waits for its stream"},
        {FLAG_STALLED_TOKEN, "token FIFO full"},
        {FLAG_ERROR_LOCK, "lock error"},
        {FLAG_ERROR_MEMORY, "memory error"},
        {FLAG_ERROR_BD_UNAVAILABLE, "BD unavailable"},
        {FLAG_ERROR_BD_INVALID, "BD invalid"},
        {FLAG_ERROR_LENGTH, "length error"},
        {FLAG_OVERFLOW, "queue overflow"},
    };
    uint32_t state = field_get(spec->status_state, word),
             queued = field_get(spec->status_queue_size, word);
    paint(printer, NULL, "0x%08X  %s", word, states[state]);
    if (state != STATUS_IS_IDLE)
        paint(printer, NULL, " BD %u", field_get(spec->status_bd, word));
    if (queued)
        paint(printer, NULL, ", %u queued", queued);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (word & spec->status_flags[flags[i].flag])
            paint(printer, NULL, ", %s", flags[i].meaning);
}

static struct actor_text owner_text(const struct job *job, const struct final_register *reg)
{
    const struct device *device = job->program.device;
    if (reg->channel != NO_ACTOR)
        return actor_text(device, reg->channel);
    struct actor_text owner;
    g_snprintf(owner.text, sizeof owner.text, "%s lock %u",
               tile_text(device, lock_tile(reg->lock)).text, lock_index(reg->lock));
    return owner;
}

void paint_state(struct report_printer *printer, const struct job *job)
{
    paint(printer, NULL, "registers where the nominal run ends:\n");
    VEC_FOR (reg, job->result.state) {
        paint(printer, NULL, "  0x%08X  %-17s ", reg->address, owner_text(job, reg).text);
        if (reg->channel != NO_ACTOR)
            paint_status(printer, address_spec(job->program.device, reg->address), reg->value);
        else
            paint(printer, NULL, "%10u", reg->value);
        if (reg->name)
            paint(printer, faint, "  @%s", reg->name);
        paint(printer, NULL, "\n");
    }
}

json_t *state_json(const struct job *job)
{
    return JSON_LIST(reg, job->result.state,
                     json_pack("{ss so so so}", "register", owner_text(job, reg).text, "name",
                               json_text(reg->name), "address", json_count(reg->address), "value",
                               json_count(reg->value)));
}
