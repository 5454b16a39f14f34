# Moving and comparing short strings, 16 bytes at a time. Every buffer is padded to allow that.

from libc.stdint cimport uint8_t
from libc.string cimport memcpy


cdef inline void copy_span(const uint8_t *text, Py_ssize_t size, uint8_t *target) noexcept nogil:
    """Copy `size` bytes, and up to 16 more."""
    cdef Py_ssize_t done = 16
    memcpy(target, text, 16)
    while done < size:
        memcpy(target + done, text + done, 16)
        done += 16
