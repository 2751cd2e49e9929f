#include "model/bd.h"

#define AS_SPEC(id, name, shim, mem, core) {name, {shim, mem, core}},
const struct bd_field_spec bd_fields[BD_FIELD_COUNT] = {BD_FIELDS(AS_SPEC)};
