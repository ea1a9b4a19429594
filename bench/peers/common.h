/* What the one-thread peers share. Each prints the seconds a step takes, and then the values to compare. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The body whose displacement is compared. */
enum { PROBE = 10 };

/* Zeros for bodies 1 to count, with walls on both sides. Body 1 starts a cache line, and each array starts at another
 * offset within a page, so that loads do not wait for unrelated stores. */
static inline double *array(long count) {
    static long made;
    long offset = 72 * ++made % 512, bytes = ((offset + count + 8) / 512 + 1) * 4096;
    return (double *)memset(aligned_alloc(4096, bytes), 0, bytes) + offset - 1;
}

static inline double displaced(long body) { return 0.5 * cos(0.7 * body); }

static inline double cubic(double d) { return d + d * d * d; }

static inline void swap(double **a, double **b) {
    double *first = *a;
    *a = *b;
    *b = first;
}
