#include "cli/run_output.h"

#include "cli/console.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "os/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* These two return 0 or an errno value. */
static int write_stream(FILE *file, const struct run_writing *writing)
{
    writing->write(file, writing->runs, writing->count);
    return fflush(file) != 0 || ferror(file) ? errno : 0;
}

static int write_staged(const struct staging *staging, const char *name, const struct run_writing *writing)
{
    char *path = string_format("%s/%s", staging->folder, name);
    FILE *file = fopen(path, "we");
    int failure = file ? write_stream(file, writing) : errno;
    if (file && fclose(file) != 0 && !failure)
        failure = errno;
    free(path);
    return failure;
}

int output_runs(const struct arguments *arguments, const struct run_writing *writing, char *const *inputs,
                size_t input_count)
{
    const char *path = option_text(arguments, "output");
    if (strcmp(path, "-") == 0) {
        progress_step(NULL);
        int failure = write_stream(stdout, writing);
        return failure ? refuse_output(failure) : STATUS_OK;
    }
    if (!*path_base(path) || path_is_folder(path))
        return refuse("%s: -o needs the name of a file, not a folder", path);
    struct staging staging = {0};
    int status = output_begin_beside(&staging, path);
    if (status == STATUS_OK) {
        progress_step("Writing");
        int failure = write_staged(&staging, path_base(path), writing);
        progress_step(NULL);
        status = failure ? refuse("%s: cannot write it: %s", path, strerror(failure))
                         : output_publish(&staging, arguments, inputs, input_count);
    }
    staging_end(&staging);
    return status;
}
