/* Instruction sets, and how plain code reaches kernels.
 *
 * A file named *.simd.c is compiled once for each level, with SIMD_SUFFIX and LANES set. Its external names
 * carry the suffix, so the copies link side by side. */
#pragma once

enum simd_level { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512, SIMD_LEVELS };

/* The best level that this CPU runs. */
enum simd_level simd_detect(void);
/* "baseline", "avx2" or "avx512". */
const char *simd_name(enum simd_level level);

#define SIMD_PASTE_(a, b) a##_##b
#define SIMD_PASTE(a, b) SIMD_PASTE_(a, b)
#define SIMD_QUOTE_(a) #a
#define SIMD_QUOTE(a) SIMD_QUOTE_(a)

/* In a kernel file: this level's copy of `name`. */
#define SIMD_NAME(name) SIMD_PASTE(name, SIMD_SUFFIX)
/* After a declaration shared by kernel files: lets them define and call it by its plain name. */
#define SIMD_SYMBOL(name) __asm__(SIMD_QUOTE(SIMD_NAME(name)))

/* In plain code: declares every copy of a function or constant (`type` is a typedef), and picks one. */
#ifdef __x86_64__
#define SIMD_DECLARE(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define SIMD_PICK(level, name) \
    ((level) == SIMD_AVX512 ? &name##_avx512 : (level) == SIMD_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define SIMD_DECLARE(type, name) extern type name##_baseline
#define SIMD_PICK(level, name) ((void)(level), &name##_baseline)
#endif
