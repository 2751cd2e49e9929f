/* Which channels and cores a configuration joins, whichever way through the switches it takes. */
#ifndef AIESIM_LOAD_COMPARE_ROUTES_H
#define AIESIM_LOAD_COMPARE_ROUTES_H

#include "model/program.h"

struct traced_route {
    struct flow_end from, to; /* each a DMA or core port */
    uint32_t ids;             /* a bit for each packet id that arrives; all, on a circuit */
    const struct origin *origin;
};

NAMED_VEC(traced_routes, struct traced_route);

/* Those in the image's switch registers, and its direct flows; each pair of ends once. */
struct traced_routes trace_routes(struct arena *arena, const struct device *device,
                                  const struct image *image);
/* NULL if there is none between the ends of `like`. */
struct traced_route *route_like(const struct traced_routes *routes,
                                const struct traced_route *like);

#endif
