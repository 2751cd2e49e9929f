/* Makes the bytes that an init or expect key describes. */
#ifndef AIESIM_LOAD_SCENARIO_CONTENTS_H
#define AIESIM_LOAD_SCENARIO_CONTENTS_H

#include "load/scenario/npy.h"
#include "load/scenario/settings.h"

enum { MAX_DATA_BYTES = 256 << 20 }; /* of one host buffer whose bytes are asked for */

/* A buffer of unknown size takes the size of a file. A file may be shorter than its buffer. */
bool contents_make(const struct contents *contents, unsigned arg, struct host_buffer *buffer,
                   struct byte_span *bytes, struct findings *findings);

/* The buffer's elements where they are numbers, else i32. */
struct element_type buffer_element(const struct host_buffer *buffer);
/* "bf16". The type is not opaque. */
const char *element_name(struct arena *arena, struct element_type element);

#endif
