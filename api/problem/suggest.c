#include "api/problem/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 63 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped, changed or swapped with a neighbour, in any letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char edits[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t count = i + j;
            if (i && j)
                count = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                              edits[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                count = least(count, edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)count;
        }
    }
    return edits[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
    size_t wrong_length = strnlen(suggestion->wrong, LONGEST), known_length = strnlen(known, LONGEST);
    size_t distance = edit_distance(suggestion->wrong, wrong_length, known, known_length);
    size_t shorter = least(wrong_length, known_length);
    int abbreviated = shorter && strncasecmp(suggestion->wrong, known, shorter) == 0;
    if ((abbreviated || distance <= 1 + shorter / 4) &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
