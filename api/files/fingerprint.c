#include "api/files/fingerprint.h"

#include "api/files/load_state.h"

#include <nettle/base16.h>
#include <nettle/memxor.h>
#include <nettle/sha2.h>
#include <search.h>

static void hash_text(struct sha256_ctx *hash, const char *text)
{
    sha256_update(hash, strlen(text) + 1, (const uint8_t *)text);
}

static void hash_source(const void *node, VISIT visit, void *hash)
{
    const struct file *file = &(*(struct file_source *const *)node)->file;
    if (visit != postorder && visit != leaf)
        return;
    hash_text(hash, file->name);
    sha256_update(hash, sizeof file->identity, file->identity);
}

void load_fingerprint(const struct load *load, char hex[FINGERPRINT_DIGITS + 1])
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE], options[SHA256_DIGEST_SIZE] = {0};
    sha256_init(&hash);
    for (size_t i = 0; i < load->request->option_count; i++) { /* none is given twice */
        hash_text(&hash, load->request->options[i].name);
        hash_text(&hash, load->request->options[i].value);
        sha256_digest(&hash, sizeof digest, digest);
        memxor(options, digest, sizeof digest);
    }
    hash_text(&hash, RASTERD_VERSION);
    sha256_update(&hash, sizeof options, options);
    twalk_r(load->state->found, hash_source, &hash);
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(hex, FINGERPRINT_DIGITS / 2, digest);
    hex[FINGERPRINT_DIGITS] = '\0';
}

bool load_used_library(const struct load *load)
{
    return load->state->used_library;
}
