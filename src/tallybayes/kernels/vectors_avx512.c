#include "vectors.h"

#ifdef HAS_X86_LEVELS
#define LEVEL "avx512"
#define LOOPS avx512_loops
#define TARGET __attribute__((target("avx512f,avx512dq,avx512vl,fma")))
#define WIDTH 8
#include "vectors_loops.c"
#endif
