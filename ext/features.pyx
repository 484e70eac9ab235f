# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: autotestdict=False
"""Log-mel and MFCC loops. uvplugin.acoustic.features and benchmarks.mfcc check the shapes."""

from libc.math cimport M_PI, cos, logf, sin

cdef extern from *:
    """
    /* A second copy for AVX2, chosen at load. It has no fused operations, so both agree exactly. */
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    #define WIDENED __attribute__((target_clones("avx2", "default"), flatten))
    #else
    #define WIDENED
    #endif
    """
    ctypedef void widened_void "WIDENED void"

cdef enum:
    HALF = 256  # a real FFT of 512 points is a complex one of 256
    LANES = 8  # frames transformed side by side, which compilers turn into vector code

cdef float COS[HALF + 1]
cdef float SIN[HALF + 1]
cdef int REVERSED[HALF]

cdef int index
for index in range(HALF + 1):
    COS[index] = cos(M_PI * index / HALF)
    SIN[index] = -sin(M_PI * index / HALF)
for index in range(HALF):
    REVERSED[index] = int(f"{index:08b}"[::-1], 2)

cdef struct Lanes:
    float of[LANES]

cdef struct Point:
    Lanes re
    Lanes im


cdef inline Lanes plus(Lanes a, Lanes b) noexcept nogil:
    cdef int lane
    for lane in range(LANES):
        a.of[lane] += b.of[lane]
    return a


cdef inline Lanes minus(Lanes a, Lanes b) noexcept nogil:
    cdef int lane
    for lane in range(LANES):
        a.of[lane] -= b.of[lane]
    return a


cdef inline Lanes times(Lanes a, Lanes b) noexcept nogil:
    cdef int lane
    for lane in range(LANES):
        a.of[lane] *= b.of[lane]
    return a


cdef inline Lanes each(float value) noexcept nogil:
    cdef Lanes a
    cdef int lane
    for lane in range(LANES):
        a.of[lane] = value
    return a


cdef inline Lanes windowed(
    const float** frames, const float[::1] window, Point* points
) noexcept nogil:
    """Even and odd samples become re and im, in bit-reversed order. Returns the energy."""
    cdef Py_ssize_t n_pairs = window.shape[0] // 2, k, lane
    cdef Lanes mean = each(0), energy = each(0)
    cdef Point* point
    for k in range(n_pairs):
        point = &points[REVERSED[k]]
        for lane in range(LANES):
            point.re.of[lane] = frames[lane][2 * k]
            point.im.of[lane] = frames[lane][2 * k + 1]
    for k in range(n_pairs):
        mean = plus(plus(mean, points[REVERSED[k]].re), points[REVERSED[k]].im)
    for lane in range(LANES):
        mean.of[lane] /= 2 * n_pairs
    for k in range(n_pairs):
        point = &points[REVERSED[k]]
        point.re = times(minus(point.re, mean), each(window[2 * k]))
        point.im = times(minus(point.im, mean), each(window[2 * k + 1]))
        energy = plus(plus(energy, times(point.re, point.re)), times(point.im, point.im))
    for k in range(n_pairs, HALF):
        points[REVERSED[k]].re = each(0)
        points[REVERSED[k]].im = each(0)
    return energy


cdef inline void transform(Point* points) noexcept nogil:
    """Radix-2 FFT in place, on input in bit-reversed order."""
    cdef Py_ssize_t span = 1, at, k
    cdef Lanes c, d, re, im
    cdef Point a, b
    while span < HALF:
        for k in range(span):
            c = each(COS[k * (HALF // span)])
            d = each(SIN[k * (HALF // span)])
            at = k
            while at < HALF:
                a = points[at]
                b = points[at + span]
                re = minus(times(b.re, c), times(b.im, d))
                im = plus(times(b.re, d), times(b.im, c))
                points[at].re = plus(a.re, re)
                points[at].im = plus(a.im, im)
                points[at + span].re = minus(a.re, re)
                points[at + span].im = minus(a.im, im)
                at += 2 * span
        span *= 2


cdef inline void unpack_power(const Point* points, Lanes* powers) noexcept nogil:
    """Power of the real signal whose even and odd samples were transformed as re and im."""
    cdef Py_ssize_t k
    cdef Lanes c, d, odd_re, odd_im, re, im
    cdef Point a, b
    for k in range(HALF + 1):
        a = points[k % HALF]
        b = points[(HALF - k) % HALF]
        c = each(COS[k])
        d = each(SIN[k])
        odd_re = plus(a.im, b.im)
        odd_im = minus(b.re, a.re)
        re = minus(plus(plus(a.re, b.re), times(odd_re, c)), times(odd_im, d))
        im = plus(plus(minus(a.im, b.im), times(odd_re, d)), times(odd_im, c))
        powers[k] = times(each(0.25), plus(times(re, re), times(im, im)))


cdef widened_void log_mel_lanes(
    const float** frames,
    const float[::1] window,
    const float[:, ::1] filters,
    const int[:, ::1] filter_spans,
    float floor,
    float** rows,
    int n_rows,
) noexcept nogil:
    cdef Py_ssize_t n_mels = filters.shape[0], mel, k, lane
    cdef Point points[HALF]
    cdef Lanes powers[HALF + 1]
    cdef Lanes total = windowed(frames, window, points)
    for lane in range(n_rows):
        rows[lane][n_mels] = logf(max(total.of[lane], floor))
    transform(points)
    unpack_power(points, powers)
    for mel in range(n_mels):
        total = each(0)
        for k in range(filter_spans[mel, 0], filter_spans[mel, 1]):
            total = plus(total, times(each(filters[mel, k]), powers[k]))
        for lane in range(LANES):
            rows[lane][mel] = total.of[lane]
    for lane in range(n_rows):
        for mel in range(n_mels):
            rows[lane][mel] = logf(max(rows[lane][mel], floor))


def log_mel(
    const float[::1] samples,
    int hop_samples,
    const float[::1] window,
    const float[:, ::1] filters,
    const int[:, ::1] filter_spans,
    float floor,
    float[:, ::1] out,
):
    """Fill out[frame] with the log of each filter's power, then the log of the frame's energy."""
    cdef Py_ssize_t n_frames = out.shape[0], group, frame, lane
    cdef const float* frames[LANES]
    cdef float* rows[LANES]
    with nogil:
        for group in range((n_frames + LANES - 1) // LANES):
            for lane in range(LANES):
                frame = min(group * LANES + lane, n_frames - 1)  # spare lanes repeat the last
                frames[lane] = &samples[frame * hop_samples]
                rows[lane] = &out[frame, 0]
            log_mel_lanes(
                frames, window, filters, filter_spans, floor, rows, frame - group * LANES + 1
            )


def cepstra(const float[:, ::1] log_mels, const float[:, ::1] dct, float[:, ::1] out):
    """Fill out[frame] with log_mels[frame] @ dct, then the log energy that ends each row."""
    cdef Py_ssize_t n_mels = dct.shape[0], n_cepstra = dct.shape[1], frame, mel, k
    with nogil:
        for frame in range(out.shape[0]):
            for k in range(n_cepstra):
                out[frame, k] = 0
            for mel in range(n_mels):
                for k in range(n_cepstra):
                    out[frame, k] += log_mels[frame, mel] * dct[mel, k]
            out[frame, n_cepstra] = log_mels[frame, n_mels]


def with_deltas(const float[:, ::1] x, float[:, ::1] out):
    """Fill out[frame] with x[frame + 2], then the regression slope over x[frame : frame + 5]."""
    cdef Py_ssize_t width = x.shape[1], frame, k
    with nogil:
        for frame in range(out.shape[0]):
            for k in range(width):
                out[frame, k] = x[frame + 2, k]
                out[frame, width + k] = (
                    x[frame + 3, k] - x[frame + 1, k] + 2 * (x[frame + 4, k] - x[frame, k])
                ) / 10
