#include "driver/report.h"

#include <string.h>

static const char *const columns[] = {"verdict", "cycles", "array_us", "host_us", "note"};

static char *cell_text(json_t *value)
{
    return json_is_real(value) ? g_strdup_printf("%.2f", json_real_value(value))
           : json_is_integer(value)
               ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
               : g_strdup(json_is_string(value) ? json_string_value(value) : "");
}

/* The heading, then each row, one cell after the other. */
static GPtrArray *list_cells(json_t *rows)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    const char *key;
    json_t *value, *row;
    size_t index;
    json_object_foreach (json_object_get(json_array_get(rows, 0), "values"), key, value)
        g_ptr_array_add(cells, g_strdup(key));
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_ptr_array_add(cells, g_strdup(columns[i]));
    json_array_foreach (rows, index, row) {
        json_object_foreach (json_object_get(row, "values"), key, value)
            g_ptr_array_add(cells, cell_text(value));
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            g_ptr_array_add(cells, cell_text(json_object_get(row, columns[i])));
    }
    return cells;
}

static void append_csv_cell(GString *out, const char *cell, bool first)
{
    g_autoptr(GString) quoted = g_string_new(cell);
    g_string_replace(quoted, "\"", "\"\"", 0);
    const char *quote = strpbrk(cell, ",\"\r\n") ? "\"" : "";
    g_string_append_printf(out, "%s%s%s%s", first ? "" : ",", quote, quoted->str, quote);
}

void sweep_append(GString *out, json_t *sweep, bool csv)
{
    json_t *rows = json_object_get(sweep, "sweep");
    g_autoptr(GPtrArray) cells = list_cells(rows);
    size_t count = cells->len / (json_array_size(rows) + 1);
    size_t *widths = g_new0(size_t, count);
    for (size_t i = 0; i < cells->len; i++)
        widths[i % count] = MAX(widths[i % count], strlen(cells->pdata[i]));
    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        size_t column = i % count;
        if (csv) {
            append_csv_cell(out, cell, column == 0);
        } else if (*cell || column + 1 < count) {
            size_t padding = column + 1 < count ? widths[column] - strlen(cell) : 0;
            g_string_append_printf(out, "%*s", (int)padding + (column ? 2 : 0), "");
            append_plain(out, cell, strlen(cell));
        }
        if (column + 1 == count)
            g_string_append_c(out, '\n');
    }
    g_free(widths);
}
