/* GLib ends the process when an allocation fails. This gives that end a report and a status. */
#include "driver/report.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define MESSAGE "out of memory, so nothing is decided"

/* No memory can be had here, so the reports are constants. */
static void end_if_exhausted(int descriptor, const char *report, size_t length)
{
    if (errno == ENOMEM)
        _exit(write(descriptor, report, length) < 0 ? VERDICT_REJECTED : VERDICT_UNDECIDED);
}

static void end_with_text(int signal G_GNUC_UNUSED)
{
    static const char report[] = "aiesim: undecided: limit: " MESSAGE "\n";
    end_if_exhausted(STDERR_FILENO, report, sizeof report - 1);
}

static void end_with_json(int signal G_GNUC_UNUSED)
{
    static const char report[] =
        "{\"verdict\": \"undecided\", \"findings\": [{\"kind\": \"limit\", \"severity\": "
        "\"undecided\", \"timing\": \"always\", \"nominal\": false, \"allowed\": false, "
        "\"message\": \"" MESSAGE "\", \"file\": null, \"line\": null, \"notes\": [], "
        "\"chain\": [], \"hint\": null, \"replay\": [], \"repeats\": 0, \"actor\": null, "
        "\"dispatch\": 0, \"cycle\": 0, \"follows\": null}], \"assumptions\": []}\n";
    end_if_exhausted(STDOUT_FILENO, report, sizeof report - 1);
}

static void log_fatal(const char *domain, GLogLevelFlags level, const char *message, void *context)
{
    if (errno != ENOMEM)
        g_log_default_handler(domain, level, message, context);
    abort();
}

void report_lack_of_memory(char **argv)
{
    bool json = g_strv_contains((const char *const *)argv, "--json");
    /* Where even its message cannot be made, GLib aborts without logging. */
    signal(SIGABRT, json ? end_with_json : end_with_text);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, log_fatal, NULL);
    g_log_set_handler(NULL, G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, log_fatal, NULL);
    /* Otherwise jansson would leave parts of a report out. */
    json_set_alloc_funcs(g_malloc, g_free);
}
