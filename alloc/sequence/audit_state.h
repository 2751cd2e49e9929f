/* The audit's state, shared by its files: audit_channels.c, audit_bds.c and audit.c. */
#ifndef AIESIM_ALLOC_SEQUENCE_AUDIT_STATE_H
#define AIESIM_ALLOC_SEQUENCE_AUDIT_STATE_H

#include "alloc/sequence/audit.h"

struct audit_token {
    uint32_t push;
    struct step *step;
};

/* Pushes are numbered from 1, and run in that order. */
struct audit_channel {
    uint32_t pushed, finished;
    uint32_t maybe_dropped; /* the last push that may have met a full queue */
    uint32_t static_pushes; /* made by the image, and not known to be over */
    uint32_t waits_at_push; /* the audit's count of waits at its last push */
    uint32_t *last_use;     /* for each BD, the last push that runs it */
    const struct origin *last_push;

    VEC(struct audit_token) tokens;
    size_t tokens_taken;
    uint32_t sure_tokens;         /* the others may have been lost with their tasks */
    const struct origin *lost_at; /* the reset or load that put them in doubt */
    bool waited_on, doubt_reported;

    bool out_of_order, drains_trace;
    bool caught_up; /* whatever the last dispatch left on it is over */
    bd_ids endless;
    const struct origin *endless_origin;
};

struct audit_bd {
    uint32_t task;    /* who wrote it, or NO_TASK */
    uint16_t users;   /* a bit for each channel slot that may be running it */
    bool raw_pushed;  /* since it was written */
    bool raw_written; /* at some time, as a whole */
    bool has_header;
    const struct origin *origin;
};

struct audit_tile {
    struct tile tile;
    const struct tile_spec *spec;
    bd_ids static_bds;
    uint32_t words[MAX_BDS][BD_WORDS];
    struct audit_bd bds[MAX_BDS];
    struct audit_channel channels[TILE_CHANNELS];
};

/* Work that a dispatch may leave unfinished on a channel. */
struct leftover {
    bd_ids bds;
    bool endless;
    const struct origin *origin;
};

/* What earlier walks have found out about a tile. */
struct tile_constraints {
    bd_ids reserved; /* raw pushes expect them to hold what raw writes put there */
    struct leftover leftovers[TILE_CHANNELS];
};

struct audit {
    struct lowering *lowering;
    unsigned walks;
    struct tile_constraints **constraints; /* by tile_slot; NULL where there are none */
    bd_ids *avoided;                       /* by task: ids that raw writes take while it is alive */
    VEC(struct step *) silenced;           /* pushes whose tokens no wait would take */
    const struct insn *last_load;          /* of the whole sequence */

    /* The rest starts afresh with each walk. */
    struct audit_tile **tiles;
    bool *freed; /* by task */
    const struct image *image;
    const struct insn *load; /* the latest so far */
    bool array_was_reset;
    uint32_t waits;
    bd_ids passed_over;         /* for the task being configured, and explained already */
    const struct origin *clash; /* a raw instruction that met a task's BD */
};

void adopt_static_programs(struct audit *audit, struct audit_tile *tile);
struct audit_tile *audit_tile(struct audit *audit, struct tile at);
struct tile_constraints *audit_constraints(struct audit *audit, struct tile tile);

/* audit_bds.c */
bool audit_bd_write(struct audit *audit, struct audit_tile *tile, const struct insn *insn,
                    const struct channel_write *write);

/* audit_channels.c */
bool audit_push(struct audit *audit, struct audit_tile *tile, unsigned slot, uint32_t command,
                const struct origin *origin);
bool audit_wait(struct audit *audit, struct dma_channel on, const struct origin *origin);
void audit_poll(struct audit *audit, struct dma_channel on, const struct insn *poll);
void doubt_tokens(struct audit_channel *channel, const struct origin *lost_at);
void stop_channel(struct audit_channel *channel, const struct origin *lost_at);
/* Waits for what the last dispatch may have left on a channel, if that is not over yet. */
bool catch_up(struct audit *audit, struct audit_tile *tile, unsigned slot, enum reg_kind written,
              const struct origin *origin);

#endif
