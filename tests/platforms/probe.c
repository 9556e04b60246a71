// Says how it was compiled and which kernels it gets, so that a table of platforms tells what ran.
#include <karst/base.h>

#include <stdio.h>

int main(void) {
#if defined(__clang__)
    printf("clang %d", __clang_major__);
#elif defined(__GNUC__)
    printf("gcc %d", __GNUC__);
#else
    printf("other 0");
#endif
#ifdef __OPTIMIZE__
    printf(" optimised");
#else
    printf(" plain");
#endif
    printf(" %s\n", karst_simd_name());
    return 0;
}
