/* list_locks COUNT COLUMN ROW CONFIGURATION [STREAM]: a core's stack, then its first lock
 * operations, each with the bundles and stalls since the last. For builds.py. */
#include "load/binary/product.h"
#include "load/cores/loaded.h"
#include "sim/chip/core/code/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void list_locks(const struct code_plan *plan, unsigned long count)
{
    struct plan_walk walk;
    struct code_time time = {0};
    plan_seek(plan, &walk, 0);
    printf("%u\n", plan->stack.end - plan->stack.first);
    while (count) {
        const struct code_action *action = plan_next(plan, &walk);
        time = (struct code_time){time.least + action->time.least, time.most + action->time.most,
                                  time.stalls + action->time.stalls,
                                  time.is_unbounded | action->time.is_unbounded};
        if (action->op > PLAN_RELEASE && action->op != PLAN_END)
            continue;
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " ", time.least, time.most,
               time.stalls, time.is_unbounded);
        if (action->op == PLAN_END) {
            puts(plan_is_whole(plan) ? "done" : "stuck");
            return;
        }
        printf("%s,%u,%d\n", action->op == PLAN_ACQUIRE ? "acq" : "rel", action->lock,
               action->value);
        time = (struct code_time){0};
        count--;
    }
}

int main(int argc, char **argv)
{
    static struct arena arena;
    struct findings findings = {.arena = &arena};
    struct loaded_array *array = loaded_array_create(&arena, device_find(aie2p.name));
    if (argc < 5)
        return 2;
    struct tile tile =
        tile_in((unsigned)strtoul(argv[2], NULL, 10), (unsigned)strtoul(argv[3], NULL, 10));
    for (int i = 4; i < argc; i++) {
        const struct input_file *file = file_read(argv[i], NULL, &findings);
        const struct product *product = file ? product_read(file, &findings) : NULL;
        if (!product)
            return 2;
        VEC_FOR (configuration, product->configurations)
            if (!core_binary_has_code(array->binaries.of[tile_index(tile)]))
                VEC_FOR (write, configuration->writes)
                    loaded_array_write(array, write, false);
        if (product->streams.count)
            VEC_FOR (write, product->streams.items->stream.insns)
                loaded_array_write(array, write, true);
    }
    if (!core_binary_has_code(array->binaries.of[tile_index(tile)]))
        return 2;
    struct parameter_values values;
    struct code_setting *setting = setting_of(array, tile, true, &values);
    setting->isa = core_binary_generation(setting->binary)->isa;
    list_locks(plan_code(&arena, &(struct plan_request){setting, tile, &values, 1,
                                                        .most_bundles = MAX_PLAN_BUNDLES}),
               strtoul(argv[1], NULL, 10));
    return 0;
}
