# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: autotestdict=False, auto_pickle=False
"""Token-passing beam search. uvplugin.search defines the graph and proves its indices."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, expf, log
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memset

cdef enum:
    # Kinds of silent state, as in uvplugin.search.graph.
    CALL = -2
    RETURN = -3
    FINAL = -4
    N_BINS = 128
    NEGLIGIBLE_NATS = 17  # a path this far behind adds nothing to a float32 sum

cdef struct Token:
    double score  # of its best path
    double mass  # all its paths' probability over the best path's
    uint64_t meaning
    int state
    int resume  # where the current sub-graph returns to, or -1
    int step  # the last step of its best path, or -1
    int sibling  # the next token in the same state, or -1
    bint entered  # it has just come into its state, and that step is not yet recorded

cdef struct Step:
    int state
    int frame
    int previous

cdef struct Bucket:
    uint64_t place  # a state and where it resumes
    int frame  # plus one; a bucket of another frame is free
    int token


cdef inline uint64_t place_of(int state, int resume) noexcept nogil:
    return <unsigned int>state | <uint64_t><unsigned int>resume << 32


cdef inline double share(double behind) noexcept nogil:
    return expf(-behind) if behind < NEGLIGIBLE_NATS else 0


@cython.final
@cython.internal
cdef class Search:
    """The scratch memory for searching one graph, on one thread."""

    cdef const int[::1] columns, first_successor, successors, labels
    cdef const uint64_t[::1] meanings
    cdef const float[::1] log_weights
    cdef const float* row  # the current frame's scores; NULL after the last
    cdef Token* live
    cdef Token* fresh
    cdef Step* steps
    cdef Bucket* buckets
    cdef int n_live, n_fresh, n_steps, token_room, step_room, mask, frame, n_best, max_tokens
    cdef double beam, width, best, floor
    cdef double bar  # what a token must beat: the floor, or the best less the width
    cdef bint out_of_memory

    def __cinit__(self, graph, int n_best, double beam, int max_tokens, double floor):
        self.columns = graph.columns
        self.first_successor = graph.first_successor
        self.successors = graph.successors
        self.labels = graph.labels
        self.meanings = graph.meanings
        self.log_weights = graph.log_weights
        self.n_best = n_best
        self.beam = beam
        self.max_tokens = max_tokens
        self.floor = floor
        self.token_room = 32
        self.live = <Token*>realloc(NULL, max_tokens * sizeof(Token))
        if self.live == NULL or not self.grow():
            raise MemoryError

    def __dealloc__(self):
        free(self.live)
        free(self.fresh)
        free(self.steps)
        free(self.buckets)

    cdef bint grow_steps(self) noexcept nogil:
        cdef void* grown = NULL
        if self.step_room < 1 << 29:
            grown = realloc(self.steps, (2 * self.step_room + 4096) * sizeof(Step))
        if grown == NULL:
            self.out_of_memory = True
            return False
        self.steps = <Step*>grown
        self.step_room = 2 * self.step_room + 4096
        return True

    cdef inline int record(self, int state, int previous) noexcept nogil:
        if self.n_steps == self.step_room and not self.grow_steps():
            return previous
        self.steps[self.n_steps] = Step(state, self.frame, previous)
        self.n_steps += 1
        return self.n_steps - 1

    cdef inline Bucket* bucket(self, uint64_t place) noexcept nogil:
        cdef uint64_t at = place * 0x9E3779B97F4A7C15ULL >> 36
        cdef Bucket* found
        while True:
            found = &self.buckets[at & self.mask]
            if (found.frame != self.frame + 1) | (found.place == place):
                return found
            at += 1

    cdef bint grow(self) noexcept nogil:
        """Double the room for fresh tokens, and index them again."""
        cdef int room = 2 * self.token_room, at
        cdef uint64_t place
        cdef void* tokens = realloc(self.fresh, room * sizeof(Token))
        cdef void* buckets = calloc(4 * room, sizeof(Bucket))
        if tokens != NULL:
            self.fresh = <Token*>tokens
        if tokens == NULL or buckets == NULL:
            free(buckets)
            self.out_of_memory = True
            return False
        free(self.buckets)
        self.buckets = <Bucket*>buckets
        self.token_room = room
        self.mask = 4 * room - 1
        for at in range(self.n_fresh):
            # A state's tokens are chained from the newest, which comes last here.
            place = place_of(self.fresh[at].state, self.fresh[at].resume)
            self.bucket(place)[0] = Bucket(place, self.frame + 1, at)
        return True

    cdef inline bint keep(
        self, const Token* source, int state, double score, bint entered
    ) noexcept nogil:
        """Offer a path to a state, which holds n_best meanings. True if it is kept."""
        if self.n_fresh == self.token_room and (self.out_of_memory or not self.grow()):
            return False
        cdef uint64_t place = place_of(state, source.resume)
        cdef Bucket* found = self.bucket(place)
        cdef Token* kept = NULL
        cdef Token* rival
        cdef int newest = found.token if found.frame == self.frame + 1 else -1
        cdef int at = newest, n_rivals = 0
        cdef double mass = source.mass
        if score > self.best:
            self.best = score
            self.bar = max(score - self.width, self.floor)
        while at >= 0:
            rival = &self.fresh[at]
            if rival.meaning == source.meaning:
                if score <= rival.score:
                    rival.mass += mass * share(rival.score - score)
                    return False
                mass += rival.mass * share(score - rival.score)
                kept = rival
                break
            if kept == NULL or rival.score < kept.score:
                kept = rival
            n_rivals += 1
            at = rival.sibling
        else:
            if n_rivals < self.n_best:
                kept = &self.fresh[self.n_fresh]
                kept.sibling = newest
                found[0] = Bucket(place, self.frame + 1, self.n_fresh)
                self.n_fresh += 1
            elif score <= kept.score:
                return False
        kept[0] = Token(
            score, mass, source.meaning, state, source.resume, source.step, kept.sibling, entered
        )
        return True

    cdef inline bint leave(self, const Token* token, int state) noexcept nogil:
        cdef const int* successors = &self.successors[0]
        cdef const int* columns = &self.columns[0]
        cdef const float* row = self.row
        cdef int arc, successor, column
        cdef double score
        cdef bint kept = False
        for arc in range(self.first_successor[state], self.first_successor[state + 1]):
            successor = successors[arc]
            column = columns[successor]
            if column < 0:
                kept |= self.cross(token, successor)
            elif row != NULL:
                score = token.score + row[column]
                if score > self.bar:
                    kept |= self.keep(token, successor, score, True)
        return kept

    cdef bint cross(self, const Token* source, int state) noexcept nogil:
        """Pass through a silent state. True if the path is kept somewhere beyond it."""
        cdef Token token = source[0]
        cdef int kind = self.columns[state], n_steps = self.n_steps
        cdef bint kept
        token.meaning += self.meanings[state]
        token.score += self.log_weights[state]
        if self.labels[state] >= 0:
            token.step = self.record(state, token.step)
        if kind == CALL:
            token.resume = self.successors[self.first_successor[state] + 1]
            kept = self.cross(&token, self.successors[self.first_successor[state]])
        elif kind == RETURN:
            token.resume = -1
            kept = source.resume >= 0 and self.cross(&token, source.resume)
        elif kind == FINAL:  # all final states share one list of meanings
            kept = self.row == NULL and self.keep(&token, -1, token.score, False)
        else:
            kept = self.leave(&token, state)
        if not kept:
            self.n_steps = n_steps
        return kept

    cdef void advance(self, const float* row) noexcept nogil:
        cdef Token start = Token(0.0, 1.0, 0, 0, -1, -1, -1, False)
        cdef const Token* token
        cdef double score
        cdef int at
        self.row = row
        self.n_fresh = 0
        self.best = -INFINITY
        self.bar = self.floor
        if self.frame == 0 and row != NULL:
            self.cross(&start, 0)
        for at in range(self.n_live):
            token = &self.live[at]
            if row != NULL:
                score = token.score + row[self.columns[token.state]]
                if score > self.bar:
                    self.keep(token, token.state, score, False)
            self.leave(token, token.state)

    cdef double cut(self) noexcept nogil:
        """How far behind the best a fresh token may lie, for no more than max_tokens to be left."""
        cdef int counts[N_BINS + 1]
        cdef int at, n_bins = 0, n_kept = 0
        cdef double bins_a_nat = N_BINS / self.beam
        if self.n_fresh <= self.max_tokens:
            return self.beam
        memset(counts, 0, sizeof(counts))
        for at in range(self.n_fresh):
            counts[<int>min((self.best - self.fresh[at].score) * bins_a_nat, <double>N_BINS)] += 1
        while n_bins < N_BINS and n_kept + counts[n_bins] <= self.max_tokens:
            n_kept += counts[n_bins]
            n_bins += 1
        return self.beam * max(n_bins, 1) / N_BINS

    cdef void prune(self) noexcept nogil:
        """Make the best fresh tokens live, and set the next frame's beam from how many fitted."""
        cdef double cut = self.cut()
        cdef int at, n_live = 0
        cdef Token* token
        self.width = min(self.beam, cut + self.beam / 16)
        for at in range(self.n_fresh):
            token = &self.fresh[at]
            if self.best - token.score >= cut:
                continue
            if n_live == self.max_tokens:  # a tie too large for the histogram
                if token.score < self.best:
                    continue
                n_live -= 1
            if token.entered:
                token.step = self.record(token.state, token.step)
            self.live[n_live] = token[0]
            if token.score == self.best:  # the leader goes first, so that the beam bites at once
                self.live[n_live] = self.live[0]
                self.live[0] = token[0]
            n_live += 1
        self.n_live = n_live

    cdef double run(self, const float[:, ::1] loglik, int start, int end) noexcept nogil:
        """Leaves the finished paths as the fresh tokens. Returns the best score in any state."""
        cdef double best_anywhere = -INFINITY
        cdef int frame
        memset(self.buckets, 0, (self.mask + 1) * sizeof(Bucket))
        self.frame = self.n_live = self.n_steps = 0
        self.width = self.beam
        for frame in range(start, end):
            self.advance(&loglik[frame, 0])
            self.prune()
            best_anywhere = self.best
            self.frame += 1
            if not self.n_live:
                break
        self.advance(NULL)
        return best_anywhere

    cdef tuple path(self, const Token* token):
        cdef list labels = []
        cdef int at = token.step, end = self.frame, n_segments = 0
        cdef Step step
        while at >= 0:
            n_segments += self.columns[self.steps[at].state] >= 0
            at = self.steps[at].previous
        array = np.empty((n_segments, 3), np.int32)
        cdef int[:, ::1] segments = array
        at = token.step
        while at >= 0:
            step = self.steps[at]
            if self.columns[step.state] >= 0:
                n_segments -= 1
                segments[n_segments, 0] = self.columns[step.state]
                segments[n_segments, 1] = step.frame
                segments[n_segments, 2] = end
                end = step.frame
            else:
                labels.append((self.labels[step.state], step.frame))
            at = step.previous
        return token.score, token.score + log(token.mass), array, labels[::-1]


def search(graph, const float[:, ::1] loglik, int n_best, double beam, int max_tokens):
    """Return the best score in any state, and the fields of a Path for each meaning."""
    cdef Search s = Search(graph, n_best, beam, max_tokens, -INFINITY)
    cdef double best_anywhere
    with nogil:
        best_anywhere = s.run(loglik, 0, loglik.shape[0])
    if s.out_of_memory:
        raise MemoryError
    return best_anywhere, [s.path(&s.fresh[at]) for at in range(s.n_fresh)]


def best_scores(
    graph,
    const float[:, ::1] loglik,
    const int[::1] bounds,
    double depth,
    int max_tokens,
    double[::1] out,
):
    """Fill out[i] with the best score of the frames from bounds[i] to bounds[i + 1]."""
    cdef Search s = Search(graph, 1, depth, max_tokens, -depth)
    cdef Py_ssize_t at
    with nogil:
        for at in range(out.shape[0]):
            s.run(loglik, bounds[at], bounds[at + 1])
            out[at] = s.fresh[0].score if s.n_fresh else -INFINITY
    if s.out_of_memory:
        raise MemoryError
