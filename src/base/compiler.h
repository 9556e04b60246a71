// The few things that compilers spell differently.
#ifndef KARST_BASE_COMPILER_H
#define KARST_BASE_COMPILER_H

#if defined(_MSC_VER) && !defined(__clang__)
#define KARST_MSVC 1
#define THREAD_LOCAL __declspec(thread)
#define ALWAYS_INLINE __forceinline
#define NEVER_INLINE __declspec(noinline)
#define PRINTF_LIKE(index)
#define PREFETCH(address) ((void)(address))
#define UNROLLED
#else
#define THREAD_LOCAL _Thread_local
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define PRINTF_LIKE(index) __attribute__((format(PRINTF_DIALECT, index, (index) + 1)))
#define PREFETCH(address) __builtin_prefetch(address)
#define UNROLLED _Pragma("GCC unroll 16") // Before a short loop of a fixed length.
#endif

#if defined(__x86_64__) || defined(_M_X64)
#define KARST_X86_64 1
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b))) // As qsort() wants it.

// Divisions that round down are written as shifts throughout.
_Static_assert(-3 >> 1 == -2, "Karst needs arithmetic shifts");

// The build asks for MinGW's own printf, which is C99's. To its GCC, plain `printf` is Microsoft's.
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_DIALECT gnu_printf
#else
#define PRINTF_DIALECT printf
#endif

#endif
