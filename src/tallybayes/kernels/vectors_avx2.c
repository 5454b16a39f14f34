#include "vectors.h"

#ifdef HAS_X86_LEVELS
#define LEVEL "avx2"
#define LOOPS avx2_loops
#define TARGET __attribute__((target("avx2,fma")))
#define WIDTH 4
#include "vectors_loops.c"
#endif
