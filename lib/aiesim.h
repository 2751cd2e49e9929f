/* libaiesim: judges a design for AMD's NPUs, as the aiesim command does.
 *
 * Make a job, give it inputs, judge it once, and read its report. No function prints or ends the
 * process on bad input: the job is then rejected, and its report says why. Jobs share nothing, so
 * each thread may have its own. Strings are copied. */
#ifndef AIESIM_H
#define AIESIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct aiesim_job;

enum aiesim_verdict { AIESIM_OK, AIESIM_FAULT, AIESIM_REJECTED, AIESIM_UNDECIDED, AIESIM_RACE };

const char *aiesim_version(void);
struct aiesim_job *aiesim_new(void);
void aiesim_free(struct aiesim_job *job);

/* A file, a build folder or a scenario. It is only read, never run. */
void aiesim_add_path(struct aiesim_job *job, const char *path);
/* The contents of such a file, which are copied. Findings call it `name`. */
void aiesim_add_bytes(struct aiesim_job *job, const char *name, const void *bytes, size_t size);
/* Runs an IRON script, and judges each design that it makes. `words` are its path and arguments,
 * and end in NULL. With NULL for `python`, that is $AIESIM_PYTHON or python3. */
void aiesim_add_script(struct aiesim_job *job, const char *python, const char *const *words);
/* `name` is a scenario key such as "run.dispatches", or a command's option such as "strict". */
void aiesim_set(struct aiesim_job *job, const char *name, const char *value);
/* For a key that takes several, such as "allow" or "sequence". The values end in NULL. */
void aiesim_set_list(struct aiesim_job *job, const char *name, const char *const *values);

/* The next host buffer of the runtime sequence. It gives the first contents, and takes the result.
 * `kind` is 'i', 'u', 'f', or 'V' for bfloat16 and others. The bytes are not copied.
 * A list of dispatches takes the arrays of each in turn, and they may share memory. */
void aiesim_add_array(struct aiesim_job *job, void *bytes, size_t size, char kind,
                      unsigned element_bytes, bool is_writable);

/* An argument or the result of a kernel. */
struct aiesim_value {
    void *data;
    size_t size; /* bytes from `data` to the end of the last element */
    char kind;   /* 'i', 'u', 'f', 'B' for bfloat16, or 'V' for plain bytes */
    bool is_memref;
    unsigned element_bytes;
    unsigned rank;                  /* 0 also where the type leaves a size or a stride open */
    const int64_t *shape, *strides; /* in elements */
};

/* `result` has a size of 0 if the kernel returns nothing. All of it lasts only for the call. */
typedef void aiesim_kernel(void *context, const struct aiesim_value *arguments, size_t count,
                           const struct aiesim_value *result);

/* Stand-ins for external kernels: a callback, or the C functions of a shared library. Once one is
 * given, every kernel needs one. */
void aiesim_add_kernel(struct aiesim_job *job, const char *name, aiesim_kernel *kernel,
                       void *context);
void aiesim_use_kernel_library(struct aiesim_job *job, const char *path);

/* Called now and then during aiesim_judge, with a few words and a share from 0 to 1. */
void aiesim_on_progress(struct aiesim_job *job,
                        void (*progress)(void *context, const char *stage, double done),
                        void *context);

/* Returns the command's exit status: the verdict, or under [expect] 0 if that holds. */
int aiesim_judge(struct aiesim_job *job);
/* Ends the simulation soon, as undecided and with no further output written. It may be called
 * from any thread, a callback or a signal handler. */
void aiesim_cancel(struct aiesim_job *job);

/* These judge the job if that is still to do. A text lasts until aiesim_free. */
enum aiesim_verdict aiesim_verdict(struct aiesim_job *job);
const char *aiesim_text(struct aiesim_job *job, bool colour);
const char *aiesim_json(struct aiesim_job *job);

#ifdef __cplusplus
}
#endif

#endif
