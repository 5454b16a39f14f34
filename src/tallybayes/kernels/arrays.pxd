# The types of the kernels' arguments. Every array is C-contiguous. A digit gives the number of
# dimensions where there are several, and only an array whose type begins with Out is written to.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

ctypedef Py_ssize_t Size

ctypedef const double[::1] Floats
ctypedef const double[:, ::1] Floats2
ctypedef double[::1] OutFloats
ctypedef double[:, ::1] OutFloats2
ctypedef double[:, :, ::1] OutFloats3

ctypedef const float[:, ::1] Float32s2
ctypedef const float[:, :, ::1] Float32s3
ctypedef float[:, :, ::1] OutFloat32s3

ctypedef const int64_t[::1] Integers
ctypedef const int64_t[:, ::1] Integers2
ctypedef int64_t[::1] OutIntegers
ctypedef int64_t[:, ::1] OutIntegers2

ctypedef const int32_t[::1] Int32s
ctypedef const int32_t[:, ::1] Int32s2
ctypedef int32_t[::1] OutInt32s
ctypedef int32_t[:, ::1] OutInt32s2

ctypedef const uint8_t[::1] Bytes
ctypedef uint8_t[::1] OutBytes

ctypedef const uint32_t[::1] Uint32s
ctypedef uint32_t[::1] OutUint32s

ctypedef const uint64_t[::1] Uint64s
ctypedef const uint64_t[:, ::1] Uint64s2
ctypedef uint64_t[::1] OutUint64s
