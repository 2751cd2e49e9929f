/* aiesim view: hands over to aiesim-viz, so that aiesim itself links no graphics library. */
#include "cli/commands.h"
#include "driver/report.h"

#include <errno.h>
#include <unistd.h>

int view_command(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "");
    g_autofree char *viewer = g_build_filename(folder, "aiesim-viz", NULL);
    argv[0] = viewer;
    execv(viewer, argv);

    g_autofree char *message = g_strdup_printf(
        "cannot run the viewer, %s: %s; it is built only where SDL2 is installed (make deps)",
        viewer, g_strerror(errno));
    return refuse_usage(argv, message);
}
