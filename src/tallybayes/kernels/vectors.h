/* The vector loops, as a table of functions for each instruction level.
 *
 * Arrays are in C order. A `matrix` has a row for each column or code and a number for each class.
 * It is padded, so that a whole vector can be loaded from any of its cells. */
#ifndef TALLYBAYES_VECTORS_H
#define TALLYBAYES_VECTORS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__) && defined(__x86_64__)
#define HAS_X86_LEVELS
#endif

/* `prefetch_far` stops at the second cache, which lets many more fetches be under way at once. */
#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
#define prefetch_far(address) __builtin_prefetch(address, 0, 2)
#else
#define prefetch(address) ((void)(address))
#define prefetch_far(address) ((void)(address))
#endif

typedef ptrdiff_t Size;

enum {
    TILE = 16, /* rows that are normalised together */
    DOUBLES_AHEAD = 1024, /* how far ahead a stream of rows is prefetched */
    CACHED_CELLS = 1 << 17, /* 1 MB: so small a matrix stays in the second cache */
};

/* Windows's own headers define INT64. */
typedef enum { OF_FLOAT64, OF_FLOAT32, OF_INT64 } NumberType;

/* A matrix of any layout. Its steps are in cells. */
typedef struct {
    const void *cells;
    NumberType type;
    Size n_columns, row_step, column_step;
} Matrix;

/* A run of a sparse matrix's rows. Its row i has the cells from starts[i] up to starts[i + 1]. */
typedef struct {
    const int64_t *starts;
    Size n_rows;
    const double *counts; /* of the run's own cells */
    const int32_t *columns; /* These, and the rest, are of the whole matrix. */
    const void *numbers;
    Size number_bytes, n_cells, n_columns;
    Size ahead; /* how many cells on from these are those to prefetch */
} SparseRun;

/* Sums of deviations from `shift`. The first four are [classes, columns], the rest [classes]. */
typedef struct {
    const double *shift;
    double *weight, *sum, *squares;
    double *complete_weight; /* of the rows that count in every column */
    const int64_t *unshifted; /* how many columns have no shift yet */
} MomentSums;

/* The same in twofold precision, where each is [classes, columns]. */
typedef struct {
    double *shift, *weight, *sum, *squares, *weight_low, *sum_low, *squares_low;
} TwofoldSums;

/* Where a loop returns an int, it says whether a number was missing or unusable. */
typedef struct {
    const char *level;
    void (*copy_rows)(const Matrix *matrix, Size first, Size n_rows, double *rows);
    int (*to_counts)(const double *numbers, Size size, double floor, int binary, double *counts);
    int (*any_outside)(const int32_t *indices, Size size, uint32_t limit);
    void (*add_sparse_rows)(const SparseRun *run, const int64_t *classes, const double *weights,
                            double *sums);
    int (*add_moments)(const double *rows, Size n_rows, Size n_columns, const int64_t *classes,
                       const double *weights, const MomentSums *sums);
    void (*add_twofold_row)(const double *row, Size n_columns, Size label, double weight,
                            const TwofoldSums *sums);
    int (*add_quadratic)(const double *rows, Size n_rows, Size n_columns, const double *mean,
                         const double *curvature, const double *peaks, Size n_classes,
                         double *scores);
    void (*add_product)(const double *rows, Size n_rows, Size n_columns, const double *matrix,
                        Size n_classes, double *scores);
    void (*add_sparse_product)(const SparseRun *run, const double *matrix, Size n_classes,
                               double *scores);
    void (*add_looked_up)(const int64_t *codes, Size n_rows, Size n_columns, const int64_t *starts,
                          const double *matrix, Size n_classes, double *scores);
    Size (*normalise)(double *scores, Size n_rows, Size n_classes, const double *fallback,
                      int only_shifts, double *tile);
    void (*smoothed_logs)(const double *counts, Size size, double added, double otherwise,
                          double *logs);
    void (*add_axis)(const int32_t *levels, Size size, int32_t n_levels, int32_t *cells);
    void (*add_scaled)(const double *numbers, Size size, double factor, double *sums);
    void (*add_scaled_float32)(const float *numbers, Size size, double factor, double *sums);
    double (*dot_float32)(const float *numbers, Size size, const double *factors);
    int64_t (*all_bits)(const int64_t *numbers, Size size);
} Loops;

/* The loops of a level: 0 is the baseline, 1 AVX2 and 2 AVX-512. NULL if the processor lacks it. */
const Loops *loops_of_level(int level);

#endif
