/* stopwatch OUTPUT COMMAND... prints the command's status, seconds, processor seconds and peak KiB.
 * A child's peak memory counts that of its parent, so the parent has to be this small. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PROCESSOR_SECONDS = 60, SIGNALLED = 128 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    int output = argc > 2 ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0644) : -1;
    if (output < 0)
        return 2;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    setrlimit(RLIMIT_CPU, &(struct rlimit){PROCESSOR_SECONDS, PROCESSOR_SECONDS});

    pid_t child;
    int status;
    struct rusage used;
    double start = now();
    if (posix_spawnp(&child, argv[2], &actions, NULL, argv + 2, environ) ||
        wait4(child, &status, 0, &used) < 0)
        return 2;
    double elapsed = now() - start;
    printf("%d %.6f %.6f %ld\n",
           WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status), elapsed,
           seconds_of(used.ru_utime) + seconds_of(used.ru_stime), used.ru_maxrss);
    return 0;
}
