/* loc(...): the place in the user's own source that an op was made from. */
#include "alloc/mlir/text/parser.h"

/* Aliases may be defined after their use, so a location is only noted here. */
void parse_location(struct mlir_parser *p, struct origin *origin)
{
    if (!ACCEPT(p, "loc"))
        return;
    if (peek(p) != '(')
        fail_expecting(p, "'('");
    if (origin)
        PUSH(p, located, ((struct located){origin, p->cursor}));
    skip_token(p);
}

/* The user's script is better than a library's, and that is better than an earlier MLIR file. */
static int merit(const struct origin *origin)
{
    if (!origin)
        return 0;
    const char *path = origin->file->path;
    if (!g_str_has_suffix(path, ".py"))
        return 1;
    return strstr(path, "-packages/") || strstr(path, "/python/aie/") ? 2 : 3;
}

static const struct origin *parse_place(struct mlir_parser *p)
{
    const char *path = scan_string(p);
    if (!accept(p, ':'))
        return NULL;
    int64_t line = scan_integer(p), column = accept(p, ':') ? scan_integer(p) : 0;
    if (!strchr(path, '.') || line <= 0 || line > INT32_MAX || column < 0 || column > INT32_MAX)
        return NULL;
    struct name *name = names_intern(&p->scratch, &p->files, path, strlen(path));
    if (!name->meaning)
        name->meaning = arena_copy(p->ir->arena, &(struct source_file){.path = path},
                                   sizeof(struct source_file));
    struct origin place = {name->meaning, (uint32_t)line, (uint32_t)column, NULL};
    return arena_copy(p->ir->arena, &place, sizeof place);
}

static const struct origin *best_place(struct mlir_parser *p);

static const struct origin *aliased_place(struct mlir_parser *p)
{
    struct alias *alias = (struct alias *)find_alias(p);
    if (!alias) {
        scan_name(p);
        return NULL;
    }
    if (!alias->is_located) {
        struct cursor resume = p->cursor;
        alias->is_located = true;
        p->cursor = alias->definition;
        alias->location = ACCEPT(p, "loc") && peek(p) == '(' ? best_place(p) : NULL;
        p->cursor = resume;
    }
    return alias->location;
}

/* Looks through names, call sites and fused locations alike. */
static const struct origin *best_place(struct mlir_parser *p)
{
    const struct origin *best = NULL;
    enter_nesting(p);
    for (advance(p, 1); !accept(p, ')');) {
        const struct origin *place = NULL;
        if (peek(p) == '"')
            place = parse_place(p);
        else if (peek(p) == '#')
            place = aliased_place(p);
        else if (peek(p) == '(')
            place = best_place(p);
        else if (!accept(p, '['))
            skip_token(p);
        if (merit(place) > merit(best))
            best = place;
    }
    p->depth--;
    return best;
}

void resolve_locations(struct mlir_parser *p)
{
    VEC_FOR (located, p->located) {
        p->cursor = located->where;
        located->origin->user = best_place(p);
    }
}
