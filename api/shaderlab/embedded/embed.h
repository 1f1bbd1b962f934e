#pragma once

/* Defines `symbol` as the text of a file in this folder. embedded.mk has the dependencies. */
#define EMBED(symbol, path)                                                                                 \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"api/shaderlab/embedded/" path "\"\n"              \
            ".byte 0\n.popsection");                                                                        \
    extern const char symbol[] __attribute__((visibility("hidden"))); /* NOLINT(bugprone-macro-parentheses) \
                                                                       */
