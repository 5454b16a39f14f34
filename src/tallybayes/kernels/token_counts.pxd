from libc.stdint cimport uint32_t
from libc.string cimport memchr

# A token's place among the lines, and how often it was added.
ctypedef struct Entry:
    uint32_t hash, start, length, count


cdef class TokenCounts:
    cdef unsigned char *_lines  # Each token, followed by a line break.
    cdef Entry *_entries
    cdef unsigned int *_slots  # A hash table of entries' numbers, from 1. It is at most half full.
    cdef Py_ssize_t _lines_length, _lines_room, _n_entries, _n_slots

    cdef Py_ssize_t _add(
        self, bytes prefix, const unsigned char *word, Py_ssize_t word_length
    ) except -1
    cdef inline void _make_room(self, Py_ssize_t length)
    cdef void _resize(self, Py_ssize_t n_slots)


cdef inline void *allocated(void *memory) except NULL:
    if memory == NULL:
        raise MemoryError
    return memory


cdef inline Py_ssize_t find_byte(
    unsigned char byte, const unsigned char *data, Py_ssize_t start, Py_ssize_t end
) noexcept:
    """The first place of a byte, or `end` if there is none."""
    found = <const unsigned char *> memchr(data + start, byte, end - start)
    return found - data if found else end
