/* Stands in for the importer's socket and its exit. A reader relies on that exit to free its memory, so every
 * block that is taken during a run is noted, and freed after it. */
#include "tests/fuzz/importer/harness.h"

#include <sanitizer/allocator_interface.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BLOCKS = 1 << 22, MAX_PIXELS = 512 * 512, MAX_SENT_BYTES = 64 << 20 };

static _Thread_local bool running;
static void *blocks[MAX_BLOCKS];
static size_t block_count, sent_bytes;
static jmp_buf ending;
static int exit_status;
static struct side_file {
    const uint8_t *data;
    uint64_t size;
    int steps_taken; /* its size is received first, and then its bytes */
} side_file;
static char last_sent[IMPORT_NAME_BYTES + 1];

/* A huge block is refused, as max_import_mib would refuse it. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=256:detect_leaks=0";
}

static void note_block(const volatile void *block, size_t size)
{
    (void)size;
    if (running && block_count < MAX_BLOCKS)
        blocks[block_count++] = (void *)block;
}

static void ignore_block(const volatile void *block)
{
    (void)block;
}

void leave(int status)
{
    exit_status = status;
    longjmp(ending, 1);
}

/* Copying the bytes has the sanitizer check them. */
void send_bytes(const void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done < IMPORT_NAME_BYTES ? size - done : IMPORT_NAME_BYTES;
        memcpy(last_sent, (const char *)bytes + done, part);
        last_sent[part] = '\0';
    }
    if ((sent_bytes += size) > MAX_SENT_BYTES)
        leave(EXIT_FAILURE);
}

/* One byte is the daemon's leave to decode an image, whose size was sent last. */
void receive(void *bytes, size_t size)
{
    struct image_size_record image;
    memcpy(&image, last_sent, sizeof image);
    if (size == 1 && !side_file.data &&
        (image.width > TEXTURE_MAX_SIDE || image.height > TEXTURE_MAX_SIDE ||
         image.width * image.height > MAX_PIXELS))
        leave(EXIT_FAILURE);
    memset(bytes, side_file.data ? 0 : -1, size);
    if (side_file.data && side_file.steps_taken == 0 && size == sizeof(int64_t))
        memcpy(bytes, &side_file.size, size);
    else if (side_file.data && side_file.steps_taken == 1 && size == side_file.size)
        memcpy(bytes, side_file.data, size);
    side_file.steps_taken++;
}

void fuzz_side_file(const uint8_t *data, size_t size)
{
    side_file = (struct side_file){data, size, 0};
}

void fuzz_reader(format_reader *reader, const uint8_t *data, size_t size)
{
    static int hooked;
    if (!hooked)
        hooked = __sanitizer_install_malloc_and_free_hooks(note_block, ignore_block);
    running = true;
    if (!setjmp(ending)) {
        reader((struct content){memcpy(allocate(size + 1, 1), data, size), size}, "file");
        finish();
    }
    running = false;
    for (size_t i = 0; i < block_count; i++)
        if (__sanitizer_get_ownership(blocks[i]))
            free(blocks[i]);
    block_count = sent_bytes = 0;
    channel_reset();
    fuzz_side_file(NULL, 0);
    if (exit_status != EXIT_SUCCESS && getenv("FUZZ_MUST_RENDER")) {
        fprintf(stderr, "a seed is refused: %s\n", last_sent);
        abort();
    }
}
