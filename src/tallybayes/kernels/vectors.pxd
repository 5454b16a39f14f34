# What other kernels use of the vector loops, which vectors.h describes.

from libc.stdint cimport int32_t, int64_t, uint32_t

ctypedef ptrdiff_t N
ctypedef const double *In

cdef extern from "vectors.h" nogil:
    ctypedef enum NumberType:
        OF_FLOAT64
        OF_FLOAT32
        OF_INT64

    ctypedef struct Matrix:
        const void *cells
        NumberType type
        ptrdiff_t n_columns, row_step, column_step

    enum: TILE, DOUBLES_AHEAD, CACHED_CELLS

    ctypedef struct SparseRun:
        const int64_t *starts
        ptrdiff_t n_rows
        const double *counts
        const int32_t *columns
        const void *numbers
        ptrdiff_t number_bytes, n_cells, n_columns, ahead

    ctypedef struct MomentSums:
        const double *shift
        double *weight
        double *sum
        double *squares
        double *complete_weight
        const int64_t *unshifted

    ctypedef struct TwofoldSums:
        double *shift
        double *weight
        double *sum
        double *squares
        double *weight_low
        double *sum_low
        double *squares_low

    ctypedef struct Loops:
        const char *level
        void copy_rows(const Matrix *, N, N, double *) nogil
        bint to_counts(In, N, double, bint, double *) nogil
        bint any_outside(const int32_t *, N, uint32_t) nogil
        void add_sparse_rows(const SparseRun *, const int64_t *, In, double *) nogil
        bint add_moments(In, N, N, const int64_t *, In, const MomentSums *) nogil
        void add_twofold_row(In, N, N, double, const TwofoldSums *) nogil
        bint add_quadratic(In, N, N, In, In, In, N, double *) nogil
        void add_product(In, N, N, In, N, double *) nogil
        void add_sparse_product(const SparseRun *, In, N, double *) nogil
        void add_looked_up(const int64_t *, N, N, const int64_t *, In, N, double *) nogil
        N normalise(double *, N, N, In, bint, double *) nogil
        void smoothed_logs(In, N, double, double, double *) nogil
        void add_axis(const int32_t *, N, int32_t, int32_t *) nogil
        void add_scaled(In, N, double, double *) nogil
        void add_scaled_float32(const float *, N, double, double *) nogil
        double dot_float32(const float *, N, In) nogil
        int64_t all_bits(const int64_t *, N) nogil

    const Loops *loops_of_level(int level)
    void prefetch(const void *address)
    void prefetch_far(const void *address)

cdef const Loops *loops

cdef double *cells_of(object array) except? NULL

cdef class RowReader:
    cdef Py_buffer _buffer
    cdef Matrix _matrix
    cdef bint _is_in_place
    cdef double *_copied
    cdef double *_counts
    cdef readonly Py_ssize_t n_rows, n_columns, step
    cdef readonly bint met_unusual

    cdef const double *read(self, Py_ssize_t first, Py_ssize_t n_rows) noexcept nogil
    cdef const double *counts(
        self, Py_ssize_t first, Py_ssize_t n_rows, double floor, bint binary
    ) noexcept nogil
