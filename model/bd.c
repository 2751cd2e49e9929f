#include "model/bd.h"

#define AS_NAME(id, name) name,
const char *const bd_field_names[BD_FIELD_COUNT] = {BD_FIELDS(AS_NAME)};
