/* Every vector loop. As it stands this is the baseline; each other level includes it. */
#include <math.h>

#include "twofold.h"
#include "vectors.h"

#ifndef LEVEL
#define IS_BASELINE
#define LEVEL "baseline"
#define LOOPS baseline_loops
#define TARGET
#endif

/* A loop over a few classes is too short for a compiler to vectorise, so those loops work on Lanes:
 * WIDTH doubles in one register. A compiler without vector types gets one lane. */
#ifdef __GNUC__
#ifndef WIDTH
#define WIDTH 2
#endif
typedef double Lanes __attribute__((vector_size(8 * WIDTH)));
#define INLINE static inline __attribute__((always_inline)) TARGET
#else
#define WIDTH 1
typedef double Lanes;
#define INLINE static inline
#define restrict __restrict
#endif

#define LOOP static TARGET
#define MAX_MAGNITUDE 1e150 /* as in _limits.py */
#define LINE 8 /* doubles in a cache line */
#define ROWS 4 /* that share each load from a matrix */
#define CELLS_AHEAD 256 /* of a sparse matrix, whose evidence lies scattered beyond the cache */

static const Lanes ZEROS = {0};

INLINE Size least(Size left, Size right) { return left < right ? left : right; }

INLINE Lanes load(const double *cells) {
    Lanes lanes;
    memcpy(&lanes, cells, sizeof lanes);
    return lanes;
}

/* Adds the lanes to the scores, of which `size` are left in the row. */
INLINE void add_lanes(double *scores, Size size, Lanes lanes) {
    if (size >= WIDTH) {
        lanes += load(scores);
        memcpy(scores, &lanes, sizeof lanes);
        return;
    }
    double each[WIDTH];
    memcpy(each, &lanes, sizeof lanes);
    for (int lane = 0; lane < WIDTH - 1; lane++)
        if (lane < size) scores[lane] += each[lane];
}

/* A prefetch past the end of an array is harmless, but C allows no pointer there. */
INLINE const void *past(const void *start, Size bytes) {
    return (const void *)((uintptr_t)start + bytes);
}

INLINE void prefetch_ahead(const void *stream, Size size) {
    for (Size at = 0; at < size; at += LINE) prefetch(past(stream, 8 * (DOUBLES_AHEAD + at)));
}

/* Asks for the rows that follow these, a little with each column, so that memory is never idle. */
INLINE void prefetch_rows(const double *rows, Size n_columns, Size column) {
    prefetch(past(rows, 8 * (ROWS * (n_columns + column) + DOUBLES_AHEAD)));
}

/* Asks for the cells that a later run will read, likewise. */
INLINE void prefetch_cells(const SparseRun *run, Size at) {
    prefetch_far(past(run->columns, 4 * (at + run->ahead)));
    prefetch_far(past(run->numbers, run->number_bytes * (at + run->ahead)));
}

INLINE uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

INLINE double of_bits(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* The top bit says whether a number is NaN or too large. Bits vectorise where comparisons don't. */
INLINE uint64_t excess(double number) {
    return bits_of(MAX_MAGNITUDE) - 1 - bits_of(fabs(number));
}

INLINE int any_unusual(const double *numbers, Size size) {
    uint64_t flags = 0;
    for (Size at = 0; at < size; at++) flags |= excess(numbers[at]);
    return (int)(flags >> 63);
}

/* Reading numbers */

#define COPY_ROWS(type)                                                                     \
    {                                                                                       \
        const type *cells = (const type *)matrix->cells + first * row_step;                 \
        if (row_step == n_columns && column_step == 1) {                                    \
            prefetch_ahead(cells, n_rows * n_columns * (Size)sizeof(type) / 8);             \
            for (Size at = 0; at < n_rows * n_columns; at++) rows[at] = (double)cells[at];  \
        } else                                                                              \
            for (Size column = 0; column < n_columns; column++, cells += column_step) {     \
                for (Size row = n_rows; row < 2 * n_rows; row += LINE)                      \
                    prefetch_far(past(cells, row * row_step * (Size)sizeof(type)));         \
                for (Size row = 0; row < n_rows; row++)                                     \
                    rows[row * n_columns + column] = (double)cells[row * row_step];         \
            }                                                                               \
    }

LOOP void copy_rows(const Matrix *matrix, Size first, Size n_rows, double *restrict rows) {
    Size n_columns = matrix->n_columns;
    Size row_step = matrix->row_step, column_step = matrix->column_step;
    if (matrix->type == OF_FLOAT64) COPY_ROWS(double)
    else if (matrix->type == OF_FLOAT32) COPY_ROWS(float)
    else COPY_ROWS(int64_t)
}

/* Whether all lie from +0 up to the largest magnitude. */
INLINE int are_counts(const double *numbers, Size size) {
    uint64_t flags = 0;
    for (Size at = 0; at < size; at++) {
        uint64_t bits = bits_of(numbers[at]);
        flags |= bits | (bits_of(MAX_MAGNITUDE) - 1 - bits);
    }
    return !(flags >> 63);
}

/* What each number counts as: 0 unless it is above the floor, and then 1 if `binary`.
 * Numbers that are all usual and not thresholded count as themselves, and need not be written. */
LOOP int to_counts(const double *numbers, Size size, double floor, int binary,
                   double *restrict counts) {
    if (!binary && are_counts(numbers, size)) return 0;
    uint64_t flags = 0;
    if (binary)
        for (Size at = 0; at < size; at++) {
            flags |= excess(numbers[at]);
            counts[at] = numbers[at] > floor ? 1.0 : 0.0;
        }
    else
        for (Size at = 0; at < size; at++) {
            /* Adding zero clears the sign of -0.0, which is no negative count. */
            flags |= excess(numbers[at]) | bits_of(numbers[at] + 0.0);
            counts[at] = numbers[at] > floor ? numbers[at] : 0.0;
        }
    return (int)(flags >> 63);
}

/* As unsigned, a negative index is too large. */
LOOP int any_outside(const int32_t *indices, Size size, uint32_t limit) {
    int outside = 0;
    for (Size at = 0; at < size; at++) outside |= (uint32_t)indices[at] >= limit;
    return outside;
}

/* Tallying */

INLINE void add_complete_row(const double *row, Size size, double weight, const double *shift,
                             double *restrict sum, double *restrict squares) {
    for (Size at = 0; at < size; at++) {
        double gap = row[at] - shift[at];
        sum[at] += weight * gap;
        squares[at] += weight * gap * gap;
    }
}

INLINE void add_partial_row(const double *row, Size size, double weight, const double *shift,
                            double *restrict counted, double *restrict sum,
                            double *restrict squares) {
    for (Size at = 0; at < size; at++) {
        double gap = row[at] - shift[at];
        counted[at] += gap == gap ? weight : 0.0;
        gap = gap == gap ? gap : 0.0;
        sum[at] += weight * gap;
        squares[at] += weight * gap * gap;
    }
}

LOOP int add_moments(const double *rows, Size n_rows, Size n_columns, const int64_t *classes,
                     const double *weights, const MomentSums *sums) {
    int unusual = any_unusual(rows, n_rows * n_columns);
    for (Size at = 0; at < n_rows; at++) {
        const double *row = rows + at * n_columns;
        Size label = classes[at], own = label * n_columns;
        prefetch_ahead(row, n_columns);
        if (sums->unshifted[label] || (unusual && any_unusual(row, n_columns))) {
            add_partial_row(row, n_columns, weights[at], sums->shift + own, sums->weight + own,
                            sums->sum + own, sums->squares + own);
        } else {
            sums->complete_weight[label] += weights[at];
            add_complete_row(row, n_columns, weights[at], sums->shift + own, sums->sum + own,
                             sums->squares + own);
        }
    }
    return unusual;
}

INLINE void add_twofold(double *high, double *low, Twofold added) {
    Twofold sum = plus((Twofold){*high, *low}, added);
    *high = sum.high;
    *low = sum.low;
}

/* Only as parameters do compilers believe that the arrays are apart. */
INLINE void add_twofold_cells(const double *row, Size size, double row_weight,
                              double *restrict shift, double *restrict weight, double *restrict sum,
                              double *restrict squares, double *restrict weight_low,
                              double *restrict sum_low, double *restrict squares_low) {
    for (Size at = 0; at < size; at++) {
        double number = row[at] == row[at] ? row[at] : shift[at];
        Twofold counted = {row[at] == row[at] ? row_weight : 0.0, 0};
        double origin = weight[at] == 0 ? number : shift[at];
        shift[at] = origin;
        Twofold gap = exact_sum(number, -origin), weighted = times(counted, gap);
        add_twofold(weight + at, weight_low + at, counted);
        add_twofold(sum + at, sum_low + at, weighted);
        add_twofold(squares + at, squares_low + at, times(weighted, gap));
    }
}

/* A class's first number in a column becomes its shift there. NaN is left out. */
LOOP void add_twofold_row(const double *row, Size n_columns, Size label, double weight,
                          const TwofoldSums *sums) {
    Size own = label * n_columns;
    add_twofold_cells(row, n_columns, weight, sums->shift + own, sums->weight + own,
                      sums->sum + own, sums->squares + own, sums->weight_low + own,
                      sums->sum_low + own, sums->squares_low + own);
}

/* Runs `body` for each cell `at` of a sparse row, counting from the start of the run. A whole
 * line's worth is unrolled, and prefetches the matrix once. `part` numbers the cells of a line. */
#define EACH_CELL(run, row, body)                                                   \
    {                                                                               \
        Size at = run.starts[row] - run.starts[0];                                  \
        const Size stop = run.starts[row + 1] - run.starts[0];                      \
        while (prefetch_cells(&run, run.starts[0] + at), at + LINE <= stop)         \
            for (int part = 0; part < LINE; part++, at++) { body; }                 \
        for (const int part = 0; at < stop; at++) { (void)part; body; }             \
    }

/* sums[classes[i]] += weights[i] * row i */
LOOP void add_sparse_rows(const SparseRun *given, const int64_t *classes, const double *weights,
                          double *restrict sums) {
    const SparseRun run = *given;
    const int32_t *columns = run.columns + run.starts[0];
    for (Size row = 0; row < run.n_rows; row++) {
        double *own = sums + classes[row] * run.n_columns;
        const double weight = weights[row];
        EACH_CELL(run, row, own[columns[at]] += weight * run.counts[at])
    }
}

/* Extends each cell's number by one more axis. A level of -1 makes the cell -1 for good. */
LOOP void add_axis(const int32_t *levels, Size size, int32_t n_levels, int32_t *restrict cells) {
    for (Size at = 0; at < size; at++)
        cells[at] = (cells[at] | levels[at]) < 0 ? -1 : cells[at] * n_levels + levels[at];
}

/* Scoring
 *
 * Each loop scores the classes in groups of a few vectors, whose sums stay in registers. That takes
 * a copy of the loop for each size of group, which these macros make. In `call`, `first` is the
 * group's first class and `n_vectors` its size. */

#define GROUP(size, call)                                  \
    if (n_classes - first > (size - 1) * WIDTH) {          \
        const int n_vectors = size;                        \
        call;                                              \
        first += size * WIDTH;                             \
        continue;                                          \
    }
#define IN_GROUPS_OF_2(call) \
    for (Size first = 0; first < n_classes;) { GROUP(2, call) GROUP(1, call) }
#define IN_GROUPS_OF_6(call)                                                          \
    for (Size first = 0; first < n_classes;) {                                        \
        GROUP(6, call) GROUP(5, call) GROUP(4, call) GROUP(3, call) GROUP(2, call)    \
        GROUP(1, call)                                                                \
    }
#define EACH_VECTOR for (int vector = 0; vector < n_vectors; vector++)
#define EACH_ROW for (int row = 0; row < ROWS; row++)

/* Up to ROWS rows. Where there are fewer, the last is scored again and not stored. */
INLINE void add_quadratic_group(const double *rows, Size n_rows, Size n_columns, const double *mean,
                                const double *curvature, const double *peaks, Size n_classes,
                                double *scores, Size first, int n_vectors, int has_gaps) {
    Lanes sums[ROWS][2];
    EACH_ROW EACH_VECTOR sums[row][vector] = load(peaks + first + vector * WIDTH);
    for (Size column = 0; column < n_columns; column++) EACH_VECTOR {
        if (vector == 0) prefetch_rows(rows, n_columns, column);
        Size cell = column * n_classes + first + vector * WIDTH;
        Lanes centre = load(mean + cell), bend = load(curvature + cell);
        EACH_ROW {
            double number = rows[least(row, n_rows - 1) * n_columns + column];
            Lanes gap = number - centre;
            Lanes square = has_gaps && number != number ? ZEROS : gap * gap;
            sums[row][vector] += square * bend;
        }
    }
    EACH_ROW EACH_VECTOR {
        Size label = first + vector * WIDTH;
        if (row < n_rows)
            add_lanes(scores + row * n_classes + label, n_classes - label, sums[row][vector]);
    }
}

/* scores += peaks + the sum over the columns of curvature (number - mean)^2, leaving out NaN. */
LOOP int add_quadratic(const double *rows, Size n_rows, Size n_columns, const double *mean,
                       const double *curvature, const double *peaks, Size n_classes,
                       double *scores) {
    int unusual = 0;
    for (; n_rows > 0; n_rows -= ROWS, rows += ROWS * n_columns, scores += ROWS * n_classes) {
        if (any_unusual(rows, least(n_rows, ROWS) * n_columns)) {
            unusual = 1;
            IN_GROUPS_OF_2(add_quadratic_group(rows, n_rows, n_columns, mean, curvature, peaks,
                                               n_classes, scores, first, n_vectors, 1))
        } else {
            IN_GROUPS_OF_2(add_quadratic_group(rows, n_rows, n_columns, mean, curvature, peaks,
                                               n_classes, scores, first, n_vectors, 0))
        }
    }
    return unusual;
}

INLINE void add_product_group(const double *rows, Size n_rows, Size n_columns, const double *matrix,
                              Size n_classes, double *scores, Size first, int n_vectors) {
    Lanes sums[ROWS][2];
    EACH_ROW EACH_VECTOR sums[row][vector] = ZEROS;
    for (Size column = 0; column < n_columns; column++) EACH_VECTOR {
        if (vector == 0) prefetch_rows(rows, n_columns, column);
        Lanes evidence = load(matrix + column * n_classes + first + vector * WIDTH);
        EACH_ROW sums[row][vector] += rows[least(row, n_rows - 1) * n_columns + column] * evidence;
    }
    EACH_ROW EACH_VECTOR {
        Size label = first + vector * WIDTH;
        if (row < n_rows)
            add_lanes(scores + row * n_classes + label, n_classes - label, sums[row][vector]);
    }
}

/* scores += rows @ matrix. */
LOOP void add_product(const double *rows, Size n_rows, Size n_columns, const double *matrix,
                      Size n_classes, double *scores) {
    for (; n_rows > 0; n_rows -= ROWS, rows += ROWS * n_columns, scores += ROWS * n_classes)
        IN_GROUPS_OF_2(
            add_product_group(rows, n_rows, n_columns, matrix, n_classes, scores, first, n_vectors))
}

INLINE void add_group(const Lanes *sums, Size n_classes, double *scores, Size first, int n_vectors) {
    EACH_VECTOR {
        Size label = first + vector * WIDTH;
        add_lanes(scores + label, n_classes - label, sums[vector]);
    }
}

/* These vectors and the group's last cell lie in all its cache lines, or very nearly. */
INLINE int begins_line(int vector, int n_vectors) {
    return vector == 0 || (vector * WIDTH % LINE == 0 && vector * WIDTH + LINE < n_vectors * WIDTH);
}

/* The matrix is too large for the cache. So the last vector ends with the row, overlapping the one
 * before, and touches no cache line of the next row. */
INLINE void add_sparse_group(SparseRun run, const double *matrix, Size n_classes, double *scores,
                             Size first, int n_vectors) {
    Size width = least(n_vectors * WIDTH, n_classes - first), offsets[6];
    Size ahead = least(CELLS_AHEAD, run.n_cells - run.starts[run.n_rows]);
    EACH_VECTOR
        offsets[vector] = vector > 0 && vector == n_vectors - 1 ? width - WIDTH : vector * WIDTH;
    const int32_t *columns = run.columns + run.starts[0], *coming = columns + ahead;
    matrix += first;
    /* A sum waits for its last addition, so one or two vectors take turns in two sums each. */
    const int n_turns = n_vectors <= 2 ? 2 : 1;
    for (Size row = 0; row < run.n_rows; row++, scores += n_classes) {
        Lanes sums[6];
        for (int vector = 0; vector < n_turns * n_vectors; vector++) sums[vector] = ZEROS;
        EACH_CELL(run, row, {
            Size later = 8 * n_classes * coming[at];
            EACH_VECTOR if (begins_line(vector, n_vectors))
                prefetch_far(past(matrix, later + 8 * WIDTH * vector));
            prefetch_far(past(matrix, later + 8 * (width - 1)));
            const double *evidence = matrix + n_classes * columns[at];
            Lanes *own = sums + part % n_turns * n_vectors;
            EACH_VECTOR own[vector] += run.counts[at] * load(evidence + offsets[vector]);
        })
        if (n_turns == 2) EACH_VECTOR sums[vector] += sums[n_vectors + vector];
        double each[6 * WIDTH];
        EACH_VECTOR memcpy(each + offsets[vector], &sums[vector], sizeof(Lanes));
        for (Size label = 0; label < width; label++) scores[first + label] += each[label];
    }
}

#ifdef __GNUC__
typedef double Pair __attribute__((vector_size(16), aligned(8)));

/* Two classes are the commonest case, and a wide vector would fetch lines that they do not need. */
INLINE void add_sparse_pairs(SparseRun run, const double *matrix, double *scores, int is_cached) {
    Size ahead = least(CELLS_AHEAD, run.n_cells - run.starts[run.n_rows]);
    const int32_t *columns = run.columns + run.starts[0], *coming = columns + ahead;
    for (Size row = 0; row < run.n_rows; row++, scores += 2) {
        Pair sums[4] = {0};
        EACH_CELL(run, row, {
            if (!is_cached) prefetch_far(past(matrix, 16 * (Size)coming[at]));
            sums[part % 4] += run.counts[at] * ((const Pair *)matrix)[columns[at]];
        })
        *(Pair *)scores += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}
#endif

/* scores += sparse rows @ matrix */
LOOP void add_sparse_product(const SparseRun *run, const double *matrix, Size n_classes,
                             double *scores) {
#ifdef __GNUC__
    if (n_classes == 2) {
        if (2 * run->n_columns <= CACHED_CELLS) add_sparse_pairs(*run, matrix, scores, 1);
        else add_sparse_pairs(*run, matrix, scores, 0);
        return;
    }
#endif
    IN_GROUPS_OF_6(add_sparse_group(*run, matrix, n_classes, scores, first, n_vectors))
}

INLINE void add_looked_up_group(const int64_t *codes, Size n_rows, Size n_columns,
                                const int64_t *starts, const double *matrix, Size n_classes,
                                double *scores, Size first, int n_vectors) {
    for (; n_rows > 0; n_rows--, codes += n_columns, scores += n_classes) {
        prefetch_ahead(codes, n_columns);
        Lanes sums[6];
        EACH_VECTOR sums[vector] = ZEROS;
        for (Size column = 0; column < n_columns; column++) {
            if (codes[column] < 0) continue;
            const double *evidence = matrix + (starts[column] + codes[column]) * n_classes + first;
            EACH_VECTOR sums[vector] += load(evidence + vector * WIDTH);
        }
        add_group(sums, n_classes, scores, first, n_vectors);
    }
}

/* scores[i] += matrix[starts[j] + codes[i, j]], for each column j whose code is not negative. */
LOOP void add_looked_up(const int64_t *codes, Size n_rows, Size n_columns, const int64_t *starts,
                        const double *matrix, Size n_classes, double *scores) {
    IN_GROUPS_OF_6(add_looked_up_group(codes, n_rows, n_columns, starts, matrix, n_classes, scores,
                                       first, n_vectors))
}

/* e^x for x <= 0, to within an ulp or two, in arithmetic that vectorises. */
INLINE double exponential(double x) {
    const double rounder = 0x1.8p52, lowest = -745.2;
    double bounded = x < lowest ? lowest : x;
    /* x = k ln 2 + r. Adding the rounder leaves k in the low bits. */
    double rounded = bounded * 0x1.71547652b82fep0 + rounder, k = rounded - rounder;
    double r = bounded - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
    double r2 = r * r;
    double odd = 1 / 6227020800.0, even = 1 / 479001600.0;
    odd = odd * r2 + 1 / 39916800.0, even = even * r2 + 1 / 3628800.0;
    odd = odd * r2 + 1 / 362880.0, even = even * r2 + 1 / 40320.0;
    odd = odd * r2 + 1 / 5040.0, even = even * r2 + 1 / 720.0;
    odd = odd * r2 + 1 / 120.0, even = even * r2 + 1 / 24.0;
    odd = odd * r2 + 1 / 6.0, even = even * r2 + 1 / 2.0;
    double series = 1 + (r + r2 * (even + r * odd));
    /* 2^k in two factors, since it may be subnormal. */
    double power = of_bits((bits_of(rounded) + 1023 + 64) << 52);
    return series * power * (x < lowest ? 0.0 : 0x1p-64);
}

/* Copies the rows into the tile, as [classes, rows], and finds the largest score of each. */
INLINE void fill_tile(const double *scores, Size n_rows, Size n_classes, double *restrict tile,
                      double *restrict largest) {
    for (Size row = 0; row < n_rows; row++) largest[row] = -INFINITY;
    for (Size label = 0; label < n_classes; label++, tile += n_rows)
        for (Size row = 0; row < n_rows; row++) {
            tile[row] = scores[row * n_classes + label];
            largest[row] = tile[row] > largest[row] ? tile[row] : largest[row];
        }
}

#define EACH_OF_TILE                                 \
    for (Size label = 0; label < n_classes; label++) \
        for (Size row = 0, at = label * n_rows; row < n_rows; row++, at++)

INLINE Size normalise_rows(double *restrict scores, Size n_rows, Size n_classes,
                           const double *fallback, int only_shifts, double *restrict tile) {
    double largest[TILE], scale[TILE];
    Size impossible = 0;
    fill_tile(scores, n_rows, n_classes, tile, largest);
    for (Size row = 0; row < n_rows; row++) impossible += largest[row] == -INFINITY;
    if (impossible) {
        for (Size row = 0; row < n_rows; row++)
            if (largest[row] == -INFINITY) memcpy(scores + row * n_classes, fallback, 8 * n_classes);
        fill_tile(scores, n_rows, n_classes, tile, largest);
    }
    if (only_shifts) {
        EACH_OF_TILE scores[row * n_classes + label] = tile[at] - largest[row];
        return impossible;
    }
    EACH_OF_TILE tile[at] -= largest[row];
    for (Size at = 0; at < n_rows * n_classes; at++) tile[at] = exponential(tile[at]);
    for (Size row = 0; row < n_rows; row++) scale[row] = 0;
    EACH_OF_TILE scale[row] += tile[at];
    for (Size row = 0; row < n_rows; row++) scale[row] = 1 / scale[row];
    EACH_OF_TILE scores[row * n_classes + label] = tile[at] * scale[row];
    return impossible;
}

/* Turns rows of log scores into probabilities, or only shifts each so that its best is 0. A row
 * that is impossible in every class takes the fallback, and is counted. Rows lie side by side in
 * the tile, so few classes fill a vector too. */
LOOP Size normalise(double *scores, Size n_rows, Size n_classes, const double *fallback,
                    int only_shifts, double *tile) {
    Size impossible = 0;
    for (; n_rows >= TILE; n_rows -= TILE, scores += TILE * n_classes)
        impossible += normalise_rows(scores, TILE, n_classes, fallback, only_shifts, tile);
    for (; n_rows > 0; n_rows--, scores += n_classes)
        impossible += normalise_rows(scores, 1, n_classes, fallback, only_shifts, tile);
    return impossible;
}

/* ln x for a finite x > 0, likewise. */
INLINE double logarithm(double x) {
    /* x = 2^k m, with m within a factor of sqrt 2 of 1. A subnormal x is first made normal. */
    const uint64_t least_m = bits_of(0x1.6a09e667f3bcdp-1), one = bits_of(1.0);
    uint64_t bits = bits_of(x * (x < 0x1p-1022 ? 0x1p64 : 1.0));
    uint64_t exponent = (bits + one - least_m) >> 52;
    double k = of_bits(bits_of(0x1p52) | exponent) - (0x1p52 + 1023) - (x < 0x1p-1022 ? 64.0 : 0.0);
    double f = of_bits(bits + one - (exponent << 52)) - 1;
    /* ln m = 2 atanh s = 2 s + s z series(z), and 2 s = f - s f, of which f is exact. */
    double s = f / (2 + f), z = s * s, z2 = z * z;
    double odd = 2 / 21.0, even = 2 / 19.0;
    odd = odd * z2 + 2 / 17.0, even = even * z2 + 2 / 15.0;
    odd = odd * z2 + 2 / 13.0, even = even * z2 + 2 / 11.0;
    odd = odd * z2 + 2 / 9.0, even = even * z2 + 2 / 7.0;
    odd = odd * z2 + 2 / 5.0, even = even * z2 + 2 / 3.0;
    double small = s * (z * (even + z * odd) - f) + k * 0x1.a39ef35793c76p-33;
    return k * 0x1.62e42feep-1 + (f + small);
}

/* logs = ln(counts + added), or ln(otherwise) where that sum is not above 0. */
LOOP void smoothed_logs(const double *counts, Size size, double added, double otherwise,
                        double *restrict logs) {
    for (Size at = 0; at < size; at++) {
        double smoothed = counts[at] + added;
        smoothed = smoothed <= 0 ? otherwise : smoothed;
        logs[at] = smoothed < INFINITY ? logarithm(smoothed) : smoothed;
    }
}

/* Plain loops over long arrays */

LOOP void add_scaled(const double *numbers, Size size, double factor, double *restrict sums) {
    prefetch_ahead(numbers, size);
    for (Size at = 0; at < size; at++) sums[at] += factor * numbers[at];
}

LOOP void add_scaled_float32(const float *numbers, Size size, double factor, double *restrict sums) {
    for (Size at = 0; at < size; at++) sums[at] += factor * numbers[at];
}

/* In several partial sums, since a compiler may not reorder a single one. */
LOOP double dot_float32(const float *numbers, Size size, const double *factors) {
    enum { PARTS = 32 };
    double parts[PARTS] = {0}, total = 0;
    Size at = 0;
    for (; at + PARTS <= size; at += PARTS)
        for (int part = 0; part < PARTS; part++)
            parts[part] += factors[at + part] * numbers[at + part];
    for (; at < size; at++) total += factors[at] * numbers[at];
    for (int part = 0; part < PARTS; part++) total += parts[part];
    return total;
}

LOOP int64_t all_bits(const int64_t *numbers, Size size) {
    int64_t bits = 0;
    for (Size first = 0; first < size; first += 128) {
        prefetch_ahead(numbers + first, 128);
        for (Size at = first; at < least(first + 128, size); at++) bits |= numbers[at];
    }
    return bits;
}

const Loops LOOPS = {
    .level = LEVEL,
    .copy_rows = copy_rows,
    .to_counts = to_counts,
    .any_outside = any_outside,
    .add_moments = add_moments,
    .add_twofold_row = add_twofold_row,
    .add_sparse_rows = add_sparse_rows,
    .add_quadratic = add_quadratic,
    .add_product = add_product,
    .add_sparse_product = add_sparse_product,
    .add_looked_up = add_looked_up,
    .normalise = normalise,
    .smoothed_logs = smoothed_logs,
    .add_axis = add_axis,
    .add_scaled = add_scaled,
    .add_scaled_float32 = add_scaled_float32,
    .dot_float32 = dot_float32,
    .all_bits = all_bits,
};

#ifdef IS_BASELINE
#ifdef HAS_X86_LEVELS
#include <cpuid.h>

/* The registers that the system must save for each level, as bits of XCR0. */
#define AVX2_REGISTERS 0x06u
#define AVX512_REGISTERS 0xE6u

/* Asks the processor itself, since with zig __builtin_cpu_supports finds nothing. */
static int supports(unsigned extensions, unsigned registers) {
    const unsigned basics = bit_OSXSAVE | bit_AVX | bit_FMA;
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & basics) != basics) return 0;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & registers) != registers) return 0;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & extensions) == extensions;
}
#endif

const Loops *loops_of_level(int level) {
#ifdef HAS_X86_LEVELS
    extern const Loops avx2_loops, avx512_loops;
    if (level == 1 && supports(bit_AVX2, AVX2_REGISTERS)) return &avx2_loops;
    if (level == 2 && supports(bit_AVX512F | bit_AVX512DQ | bit_AVX512VL, AVX512_REGISTERS))
        return &avx512_loops;
#endif
    return level == 0 ? &baseline_loops : NULL;
}
#endif
