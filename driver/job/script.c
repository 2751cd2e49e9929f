/* Runs an IRON script in a Python of its own, for the designs that it makes. */
#include "driver/job/stages.h"

#include "driver/text.h"

#include <string.h>
#include <sys/wait.h>

/* The program carries the Python that watches IRON, so nothing need be installed beside IRON. */
__asm__(".pushsection .rodata\n"
        "iron_watcher:\n"
        ".incbin \"python/aiesim/iron.py\"\n"
        ".byte 0\n"
        ".popsection");
extern const char iron_watcher[] __attribute__((visibility("hidden")));

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static const char *python_for(const struct request *request)
{
    const char *named = request->python ? request->python : g_getenv("AIESIM_PYTHON");
    return named && *named ? named : "python3";
}

static bool refuse_python(struct findings *findings, const char *python, const char *why)
{
    findings_add(findings, FINDING_INPUT, SEVERITY_ERROR, NULL, "cannot run the script with %s: %s",
                 python, why)
        ->hint = "activate IRON's environment, or name its Python in AIESIM_PYTHON";
    return false;
}

/* The watcher's answer, which python/aiesim/iron.py describes; or NULL after a refusal. */
static json_t *ask_watcher(const struct request *request, struct findings *findings)
{
    const char *python = python_for(request);
    const char **words = ARENA_ARRAY(findings->arena, const char *, request->script.count + 4);
    memcpy((void *)words, (const char *[]){python, "-c", iron_watcher}, 3 * sizeof *words);
    memcpy((void *)(words + 3), (void *)request->script.items,
           request->script.count * sizeof *words);
    g_autofree char *out = NULL, *err = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                      &status, &error)) {
        refuse_python(findings, python, error->message);
        return NULL;
    }
    json_t *answer = json_loads(out, 0, NULL);
    if (!answer) {
        const char *last = strrchr(g_strstrip(err), '\n');
        g_spawn_check_wait_status(status, &error);
        refuse_python(findings, python,
                      *err && WIFEXITED(status) ? (last ? last + 1 : err)
                      : error                   ? error->message
                                                : "it ended without an answer");
    }
    return answer;
}

/* False if the script failed for a reason of its own. */
static bool report_stop(struct job *job, json_t *stop)
{
    const char *message, *path;
    int line, lacks_results, is_check = false;
    if (json_unpack(stop, "{ss ss si sb s?b}", "message", &message, "file", &path, "line", &line,
                    "lacks_results", &lacks_results, "is_check", &is_check) != 0)
        return true;
    if (lacks_results && is_check) {
        findings_assume(
            &job->findings,
            "%s makes no design after line %d, where it stops for lack of an NPU's results", path,
            line);
        return true;
    }
    struct findings unheard = {.arena = &job->arena};
    const struct input_file *file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, NULL, &unheard) : NULL;
    struct source_file *source = ARENA_NEW(&job->arena, struct source_file);
    *source = (struct source_file){arena_strdup(&job->arena, path),
                                   file ? (const char *)file->bytes : NULL};
    struct origin *origin = ARENA_NEW(&job->arena, struct origin);
    *origin = (struct origin){source, .line = (uint32_t)line};
    if (!lacks_results)
        return refuse_input(&job->findings, origin, "the script fails: %s", message);
    findings_add(&job->findings, FINDING_INPUT, SEVERITY_WARNING, origin,
                 "the script stops here, with no NPU to build for or to give it results, so a "
                 "design that it would make later is not judged: %s",
                 message);
    return true;
}

bool run_script(struct job *job, const struct request *request)
{
    const char *script = *request->script.items;
    if (!file_read(script, NULL, &job->findings))
        return false;
    job_report_stage(job, "running the script");
    g_autoptr(json_t) answer = ask_watcher(request, &job->findings);
    if (!answer || !report_stop(job, json_object_get(answer, "stop")))
        return false;
    json_t *designs = json_object_get(answer, "designs");
    size_t count = json_array_size(designs);
    for (size_t i = 0; i < count; i++) {
        const json_t *text = json_array_get(designs, i);
        size_t size = json_string_length(text);
        *VEC_ADD(&job->arena, job->designs) = (struct given_text){
            count == 1 ? arena_printf(&job->arena, "%s (MLIR)", script)
                       : arena_printf(&job->arena, "%s (MLIR %zu of %zu)", script, i + 1, count),
            arena_strndup(&job->arena, size ? json_string_value(text) : "", size), size};
    }
    if (!count)
        return refuse_input(&job->findings, NULL,
                            "%s makes no design: it must resolve a Program, fill an mlir_mod_ctx "
                            "or call an @iron.jit function; its own arguments go after --",
                            script);
    return count == 1 || request->takes_several ||
           refuse_input(&job->findings, NULL, "%s makes %zu designs, and this command takes one",
                        script, count);
}

char *script_path(const char *mlir, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(mlir);
    g_autofree char *beside = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_canonicalize_filename(name, beside);
    return g_strdup(g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : name);
}
