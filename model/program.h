/* A Program: what the chip would be given, and what a person needs to read the result. */
#ifndef AIESIM_MODEL_PROGRAM_H
#define AIESIM_MODEL_PROGRAM_H

#include "model/actor.h"
#include "model/insn.h"
#include "model/ports.h"

struct core_program; /* model/core_program.h */
struct core_code;    /* model/core_code.h */

struct image_core {
    struct tile tile;
    const struct core_program *code; /* NULL: it runs, but what it does is unknown */
    const struct origin *origin;
    bool dormant;                         /* it starts only when a write enables it */
    const struct core_code *machine_code; /* runs in place of `code`, unless bytes are asked for */
};

/* One source and one destination of a flow that is not in the switch registers. */
struct direct_flow {
    struct flow_end from, to;
    bool is_packet, keeps_header;
    uint8_t packet_id;
    const struct origin *origin;
};

struct cascade_link {
    struct tile from, to;
};

/* Names are without the @. `fifo` is the objectFIFO that something was made for, or NULL. */
struct named_buffer {
    struct tile tile;
    uint32_t address, bytes;
    const char *name, *fifo;
    const struct origin *origin;
};

struct named_lock {
    lock_id lock;
    const char *name, *fifo;
    enum { COUNTS_UNKNOWN, COUNTS_FREE_OBJECTS, COUNTS_FULL_OBJECTS } counts;
    const struct origin *origin;
    bool is_declared; /* by an op of its own in the file, whatever its name suggests */
};

/* A use_lock on a declared lock, in a core or a static BD. */
struct lock_use {
    lock_id lock;
    bool releases, exact; /* exact: it waits for the value, and takes nothing */
    int32_t value;        /* 1 if it is computed */
    const struct origin *origin;
};

struct named_channel {
    actor_id channel;
    const char *name; /* its fifo, else its shim allocation */
    const struct origin *origin;
};

/* One configuration of the array: an aie.device, or a PDI. */
struct image {
    const char *name;
    uint32_t pdi_id;
    const struct origin *origin; /* of its aie.device */
    /* Sets up memories, locks, BDs, queues and switches. Each write has its op's origin. A listed
     * core starts when the image is loaded; an unlisted one that a write enables is unknown. */
    struct insn_list config;
    VEC(struct image_core) cores;
    VEC(struct direct_flow) flows;
    VEC(struct cascade_link) cascades;
    VEC(struct named_buffer) buffers;
    VEC(struct named_lock) locks;
    VEC(struct lock_use) lock_uses;
    VEC(struct named_channel) channels;
};

struct element_type {
    enum { ELEMENT_INTEGER, ELEMENT_UNSIGNED, ELEMENT_FLOAT, ELEMENT_BFLOAT, ELEMENT_OPAQUE } kind;
    uint16_t bytes;
};

/* A host buffer has no real address here. This stands for one, and says whose it is. */
enum { HOST_BUFFER_SHIFT = 40 };

static inline uint64_t host_address(uint32_t arg, uint64_t offset)
{
    return (uint64_t)(arg + 1) << HOST_BUFFER_SHIFT | offset;
}

struct host_buffer {
    uint64_t bytes; /* 0: not known, so no access is out of bounds */
    struct element_type element;
    unsigned rank; /* of `shape`; 0 where none is given */
    const int64_t *shape;
    bool is_untyped; /* nothing gives its type, so `element` is only a default */
    const char *name;
    const struct origin *origin;
    const uint8_t *contents; /* all its `bytes`, where the build supplies them: control packets */
};

/* What stands at the other end of a channel, in place of a route. It moves blocks of words. */
struct far_end {
    actor_id channel;
    double rate;    /* bytes a cycle; 0: as fast as the stream */
    uint64_t block; /* words; 0: one block of all the words */
    uint64_t words; /* it stops after this many; UINT64_MAX: never */
    uint64_t delay; /* cycles before the first block */
    uint64_t stall; /* cycles after each block */
    actor_id after; /* each block waits for one block of this channel's far end; or NO_ACTOR */
    uint64_t ahead; /* blocks that need not wait for `after` */
    const struct origin *origin;
};

/* Something that was read but cannot be simulated, and could matter. */
struct gap {
    const char *message;
    const struct origin *origin;
};

/* The allocator warned that it could not prove a BD idle where the sequence writes it again. */
struct unproven_reuse {
    struct finding *warning;
    size_t insn; /* the first instruction that rewrites the BD */
};

/* The runtime sequence of the MLIR, which instructions from elsewhere are held against. */
struct written_sequence {
    const struct origin *origin;   /* NULL if the MLIR has none */
    struct insn_list insns;        /* each start finds its task's BDs as the MLIR gives them */
    const struct finding *refusal; /* why it cannot be read, or NULL */
};

/* A call, as the machine code has it. */
struct kernel_time {
    uint64_t calls; /* that the sums are of; 0: the code does not show it */
    uint64_t least, most, stalls;
    bool is_unbounded;
};

/* The host writes a parameter's value into a word of the scratchpad, shifted left. */
struct named_parameter {
    const char *name;
    uint8_t word, shift;
    unsigned dispatch; /* in whose scratchpad */
};

/* One of the dispatches that the host makes in a row: its part of the instructions, and of the
 * host buffers. */
struct dispatch {
    const char *name;
    const struct origin *origin;
    size_t first, end;
    size_t first_arg, end_arg;
};

struct program {
    const struct device *device;
    VEC(struct image) images;
    const struct image *boot; /* loaded before the first dispatch. NULL: far ends are unknown */
    struct insn_list sequence;
    VEC(struct dispatch) dispatches; /* empty if the sequence is one dispatch */
    struct written_sequence written;
    unsigned argument_count; /* of the MLIR's sequence, with its scalars */
    bool is_placed_here;     /* the MLIR leaves tiles, channels or BDs to a compiler */
    VEC(struct host_buffer) args;
    VEC(const char *) kernels; /* external functions; core programs call them by index */
    const struct kernel_time *kernel_times; /* for each kernel; or NULL */
    VEC(struct named_parameter) parameters; /* those that the sequence may use */
    VEC(struct far_end) far_ends;
    VEC(struct gap) gaps;
    VEC(struct unproven_reuse) unproven_reuses; /* one warning may stand for several */
};

static inline unsigned program_dispatch_count(const struct program *program)
{
    return (unsigned)MAX(program->dispatches.count, 1);
}

/* Past the last, the list begins again. A lone dispatch has no name. */
struct dispatch program_dispatch(const struct program *program, unsigned index);
unsigned program_dispatch_of_arg(const struct program *program, size_t arg);

/* What a call costs unless the user says: the mean of the longest ways through the machine code,
 * else `guess`. */
uint64_t kernel_usual_cycles(const struct program *program, size_t kernel, double guess);

static inline bool kernel_is_timed(const struct program *program, size_t kernel)
{
    return program->kernel_times && program->kernel_times[kernel].calls;
}

/* Each returns NULL when there is none; `image` may be NULL. */
const struct image *program_image(const struct program *program, uint32_t pdi_id);
const struct named_buffer *image_buffer_at(const struct image *image, struct tile tile,
                                           uint32_t address);
const struct named_lock *image_lock(const struct image *image, lock_id lock);
const struct named_channel *image_channel(const struct image *image, actor_id channel);
/* The last plain or block write to the address among the first `end` instructions. */
struct insn *insn_last_write(const struct insn_list *insns, size_t end, uint32_t address);

#endif
