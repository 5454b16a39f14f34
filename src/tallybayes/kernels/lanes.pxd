cdef class ClassArray:
    cdef readonly object shape, rows
    cdef const double *cells
