# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: autotestdict=False
"""Log-mel and MFCC loops. uvplugin.acoustic.features owns the tables and checks the shapes."""

from libc.math cimport M_PI, cos, logf, sin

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

cdef struct Spectrum:
    float re[HALF][LANES]
    float im[HALF][LANES]
    float power[HALF + 1][LANES]


cdef void transform(Spectrum* s) noexcept nogil:
    """Radix-2 FFT in place, on input in bit-reversed order."""
    cdef int span = 1, block, k, a, b, lane
    cdef float c, d
    cdef float re[LANES]
    cdef float im[LANES]
    while span < HALF:
        for block in range(HALF // (2 * span)):
            for k in range(span):
                a = 2 * span * block + k
                b = a + span
                c = COS[k * (HALF // span)]
                d = SIN[k * (HALF // span)]
                for lane in range(LANES):
                    re[lane] = s.re[b][lane] * c - s.im[b][lane] * d
                    im[lane] = s.re[b][lane] * d + s.im[b][lane] * c
                for lane in range(LANES):
                    s.re[b][lane] = s.re[a][lane] - re[lane]
                    s.im[b][lane] = s.im[a][lane] - im[lane]
                for lane in range(LANES):
                    s.re[a][lane] += re[lane]
                    s.im[a][lane] += im[lane]
        span *= 2


cdef void unpack_power(Spectrum* s) noexcept nogil:
    """Power of the real signal whose even and odd samples were transformed as re and im."""
    cdef int k, a, b, lane
    cdef float odd_re, odd_im, re, im
    for k in range(HALF + 1):
        a = k % HALF
        b = (HALF - k) % HALF
        for lane in range(LANES):
            odd_re = s.im[a][lane] + s.im[b][lane]
            odd_im = s.re[b][lane] - s.re[a][lane]
            re = s.re[a][lane] + s.re[b][lane] + odd_re * COS[k] - odd_im * SIN[k]
            im = s.im[a][lane] - s.im[b][lane] + odd_re * SIN[k] + odd_im * COS[k]
            s.power[k][lane] = <float>0.25 * (re * re + im * im)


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
    cdef Py_ssize_t n_frames = out.shape[0], n_mels = filters.shape[0], group, first, mel
    cdef int n_pairs = window.shape[0] // 2, n_lanes, lane, k
    cdef Spectrum s
    cdef float total[LANES]
    cdef float mean[LANES]
    cdef const float* frames[LANES]
    with nogil:
        for group in range((n_frames + LANES - 1) // LANES):
            first = group * LANES
            n_lanes = min(LANES, n_frames - first)
            for lane in range(LANES):
                frames[lane] = &samples[(first + min(lane, n_lanes - 1)) * hop_samples]
                total[lane] = mean[lane] = 0
            for k in range(2 * n_pairs):
                for lane in range(LANES):
                    mean[lane] += frames[lane][k]
            for lane in range(LANES):
                mean[lane] /= 2 * n_pairs
            for k in range(n_pairs):
                for lane in range(LANES):
                    s.re[REVERSED[k]][lane] = (frames[lane][2 * k] - mean[lane]) * window[2 * k]
                    s.im[REVERSED[k]][lane] = (
                        frames[lane][2 * k + 1] - mean[lane]
                    ) * window[2 * k + 1]
                for lane in range(LANES):
                    total[lane] += s.re[REVERSED[k]][lane] * s.re[REVERSED[k]][lane]
                    total[lane] += s.im[REVERSED[k]][lane] * s.im[REVERSED[k]][lane]
            for k in range(n_pairs, HALF):
                for lane in range(LANES):
                    s.re[REVERSED[k]][lane] = 0
                    s.im[REVERSED[k]][lane] = 0
            for lane in range(n_lanes):
                out[first + lane, n_mels] = logf(max(total[lane], floor))
            transform(&s)
            unpack_power(&s)
            for mel in range(n_mels):
                for lane in range(LANES):
                    total[lane] = 0
                for k in range(filter_spans[mel, 0], filter_spans[mel, 1]):
                    for lane in range(LANES):
                        total[lane] += filters[mel, k] * s.power[k][lane]
                for lane in range(n_lanes):
                    out[first + lane, mel] = logf(max(total[lane], floor))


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
