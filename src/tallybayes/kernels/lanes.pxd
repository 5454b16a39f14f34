cdef class ClassTable:
    cdef readonly object shape, rows
    cdef const double *cells
