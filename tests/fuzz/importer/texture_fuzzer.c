/* The input is an image in a format that the importer decodes. Its first byte tells which. */
#include "api/importer/images/images.h"
#include "tests/fuzz/importer/harness.h"

static void read_texture(struct content file, const char *name)
{
    (void)name;
    static const uint32_t formats[256] = {['B'] = IMAGE_BMP,  ['G'] = IMAGE_GIF, ['I'] = IMAGE_TIFF,
                                          ['M'] = IMAGE_TIFF, ['D'] = IMAGE_DDS, ['8'] = IMAGE_PSD};
    uint32_t format = formats[(uint8_t)*file.data];
    image_read(format ? format : IMAGE_TGA, file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(read_texture, data, size);
    return 0;
}
