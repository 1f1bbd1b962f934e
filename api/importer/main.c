/* rasterd-import: reads one model for the daemon, which starts it. It is confined before it sees the file. */
#include "api/importer/common/readers.h"
#include "api/importer/confine.h"
#include "api/importer/images/images.h"

#include <stdio.h>
#include <sys/stat.h>

static format_reader *const readers[] = {
    [FORMAT_OBJ] = obj_read,     [FORMAT_STL] = stl_read, [FORMAT_PLY] = ply_read,
    [FORMAT_OFF] = off_read,     [FORMAT_FBX] = fbx_read, [FORMAT_COLLADA] = collada_read,
    [FORMAT_3MF] = threemf_read,
};

int main(void)
{
    struct stat channel;
    if (fstat(IMPORT_CHANNEL, &channel) != 0 || !S_ISSOCK(channel.st_mode)) {
        fputs("rasterd-import is started by rasterd. To draw a model, run: rasterd render MODEL\n", stderr);
        return 2;
    }
    struct import_request request;
    receive(&request, sizeof request);
    if (request.version != IMPORT_VERSION)
        fail("rasterd-import is from another release than rasterd");
    if (!confine(request.memory_bytes, request.seconds))
        fail("the importer could not be confined; this system must allow seccomp filters");
    struct content file = receive_content(request.file_bytes);
    if (request.format < COUNT_OF(readers))
        readers[request.format](file, request.name);
    else
        image_read(request.format, file);
    finish();
}
