# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: autotestdict=False
"""Each phone against its anti-phones. uvplugin.acoustic.phone_ratios proves the indices."""

from libc.math cimport INFINITY


def phone_scores(const float[:, ::1] loglik, const int[:, ::1] segments, double[:, ::1] out):
    """For each (column, start, end), the score a frame of: itself, its best and its mean rival."""
    cdef Py_ssize_t n_columns = loglik.shape[1], at, column, frame
    cdef double score
    with nogil:
        for at in range(segments.shape[0]):
            out[at, 1] = -INFINITY
            out[at, 2] = 0
            for column in range(n_columns):
                score = 0
                for frame in range(segments[at, 1], segments[at, 2]):
                    score += loglik[frame, column]
                score /= segments[at, 2] - segments[at, 1]
                if column == segments[at, 0]:
                    out[at, 0] = score
                else:
                    out[at, 1] = max(out[at, 1], score)
                    out[at, 2] += score / (n_columns - 1)
