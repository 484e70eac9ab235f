# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: autotestdict=False, auto_pickle=False
"""Token-passing beam search. uvplugin.search defines the graph and proves its indices."""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memset

cdef enum:
    # Kinds of silent state, as in uvplugin.search.graph.
    CALL = -2
    RETURN = -3
    FINAL = -4
    N_BINS = 128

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
    int frame  # plus one; a bucket of another frame is free
    int token


@cython.internal
cdef class Search:
    """The scratch memory of one search."""

    cdef const int[::1] columns, first_successor, successors, labels
    cdef const uint64_t[::1] meanings
    cdef const float[::1] log_weights
    cdef const float* row  # the current frame's scores; NULL after the last
    cdef Token* live
    cdef Token* fresh
    cdef Step* steps
    cdef Bucket* buckets
    cdef int n_live, n_fresh, n_steps, token_room, step_room, mask, frame, n_best
    cdef double beam, width, best, floor
    cdef bint out_of_memory

    def __dealloc__(self):
        free(self.live)
        free(self.fresh)
        free(self.steps)
        free(self.buckets)

    cdef int record(self, int state, int frame, int previous) noexcept nogil:
        cdef void* grown
        if self.n_steps == self.step_room:
            grown = NULL
            if self.step_room < 1 << 29:
                grown = realloc(self.steps, (2 * self.step_room + 4096) * sizeof(Step))
            if grown == NULL:
                self.out_of_memory = True
                return previous
            self.steps = <Step*>grown
            self.step_room = 2 * self.step_room + 4096
        self.steps[self.n_steps] = Step(state, frame, previous)
        self.n_steps += 1
        return self.n_steps - 1

    cdef inline Bucket* bucket(self, int state, int resume) noexcept nogil:
        cdef unsigned int at = (<unsigned int>state * 2654435761U + <unsigned int>resume * 40503U)
        cdef Bucket* found
        at ^= at >> 15
        while True:
            found = &self.buckets[at & self.mask]
            if found.frame != self.frame + 1 or (
                self.fresh[found.token].state == state and self.fresh[found.token].resume == resume
            ):
                return found
            at += 1

    cdef bint grow(self) noexcept nogil:
        """Double the room for fresh tokens, and index them again."""
        cdef int room = 2 * self.token_room, at
        cdef void* tokens = realloc(self.fresh, room * sizeof(Token))
        cdef Bucket* found
        if tokens != NULL:
            self.fresh = <Token*>tokens
            free(self.buckets)
            self.buckets = <Bucket*>calloc(2 * room, sizeof(Bucket))
        if tokens == NULL or self.buckets == NULL:
            self.out_of_memory = True
            return False
        self.token_room = room
        self.mask = 2 * room - 1
        for at in range(self.n_fresh):
            # A state's tokens are chained from the newest, which comes last here.
            found = self.bucket(self.fresh[at].state, self.fresh[at].resume)
            found[0] = Bucket(self.frame + 1, at)
        return True

    cdef bint keep(self, Token token) noexcept nogil:
        """Offer a token to its state, which holds n_best meanings. True if its path is kept."""
        cdef Token* rival
        cdef Token* worst = NULL
        cdef int n_rivals = 0, at, newest = -1
        if self.out_of_memory or (self.n_fresh == self.token_room and not self.grow()):
            return False
        cdef Bucket* found = self.bucket(token.state, token.resume)
        if token.score > self.best:
            self.best = token.score
        if found.frame == self.frame + 1:
            newest = found.token
        at = newest
        while at >= 0:
            rival = &self.fresh[at]
            if rival.meaning == token.meaning:
                if token.score <= rival.score:
                    rival.mass += token.mass * exp(token.score - rival.score)
                    return False
                token.mass += rival.mass * exp(rival.score - token.score)
                token.sibling = rival.sibling
                rival[0] = token
                return True
            if worst == NULL or rival.score < worst.score:
                worst = rival
            n_rivals += 1
            at = rival.sibling
        if n_rivals == self.n_best:
            if token.score <= worst.score:
                return False
            token.sibling = worst.sibling
            worst[0] = token
            return True
        token.sibling = newest
        self.fresh[self.n_fresh] = token
        found[0] = Bucket(self.frame + 1, self.n_fresh)
        self.n_fresh += 1
        return True

    cdef inline bint emit(self, const Token* source, int state, bint entered) noexcept nogil:
        if self.row == NULL:
            return False
        cdef double score = source.score + self.row[self.columns[state]]
        if not (score > self.best - self.width and score > self.floor):
            return False
        cdef Token token = source[0]
        token.score = score
        token.state = state
        token.entered = entered
        return self.keep(token)

    cdef bint leave(self, const Token* token, int state) noexcept nogil:
        cdef int arc, successor
        cdef bint kept = False
        for arc in range(self.first_successor[state], self.first_successor[state + 1]):
            successor = self.successors[arc]
            if self.columns[successor] >= 0:
                kept |= self.emit(token, successor, True)
            else:
                kept |= self.cross(token[0], successor)
        return kept

    cdef bint cross(self, Token token, int state) noexcept nogil:
        """Pass through a silent state. True if the path is kept somewhere beyond it."""
        cdef int kind = self.columns[state], n_steps = self.n_steps, resume = token.resume
        cdef bint kept
        token.meaning += self.meanings[state]
        token.score += self.log_weights[state]
        if self.labels[state] >= 0:
            token.step = self.record(state, self.frame, token.step)
        if kind == CALL:
            token.resume = self.successors[self.first_successor[state] + 1]
            kept = self.cross(token, self.successors[self.first_successor[state]])
        elif kind == RETURN:
            token.resume = -1
            kept = resume >= 0 and self.cross(token, resume)
        elif kind == FINAL:
            token.state = -1  # all final states share one list of meanings
            kept = self.row == NULL and self.keep(token)
        else:
            kept = self.leave(&token, state)
        if not kept:
            self.n_steps = n_steps
        return kept

    cdef void advance(self) noexcept nogil:
        cdef int at
        self.n_fresh = 0
        self.best = -INFINITY
        for at in range(self.n_live):
            self.emit(&self.live[at], self.live[at].state, False)
            self.leave(&self.live[at], self.live[at].state)

    cdef void prune(self, int max_tokens) noexcept nogil:
        """Make the best fresh tokens live, and set the next frame's beam from how many fitted."""
        cdef int counts[N_BINS]
        cdef int at, n_bins = 0, n_kept = 0
        cdef double behind, cut = self.beam
        cdef Token token
        if self.n_fresh > max_tokens:
            memset(counts, 0, sizeof(counts))
            for at in range(self.n_fresh):
                behind = self.best - self.fresh[at].score
                if behind < self.beam:
                    counts[min(<int>(behind / self.beam * N_BINS), N_BINS - 1)] += 1
            while n_bins < N_BINS and n_kept + counts[n_bins] <= max_tokens:
                n_kept += counts[n_bins]
                n_bins += 1
            cut = self.beam * max(n_bins, 1) / N_BINS
        self.width = min(self.beam, cut + self.beam / 16)
        self.n_live = 0
        for at in range(self.n_fresh):
            token = self.fresh[at]
            if self.best - token.score >= cut:
                continue
            if self.n_live == max_tokens:  # a tie too large for the histogram
                if token.score < self.best:
                    continue
                self.n_live -= 1
            if token.entered:
                token.step = self.record(token.state, self.frame, token.step)
            self.live[self.n_live] = token
            self.n_live += 1
            if token.score == self.best:  # the leader goes first, so that the beam bites at once
                self.live[self.n_live - 1] = self.live[0]
                self.live[0] = token

    cdef list path(self, int step):
        cdef list steps = []
        while step >= 0:
            steps.append((self.steps[step].state, self.steps[step].frame))
            step = self.steps[step].previous
        return steps[::-1]


def search(
    graph, const float[:, ::1] loglik, int n_best, double beam, int max_tokens, double floor
):
    """Return the best score in any state, and (score, pooled score, steps) for each meaning."""
    cdef Search s = Search()
    cdef double best_anywhere = -INFINITY
    cdef int frame
    s.columns = graph.columns
    s.first_successor = graph.first_successor
    s.successors = graph.successors
    s.labels = graph.labels
    s.meanings = graph.meanings
    s.log_weights = graph.log_weights
    s.n_best = n_best
    s.beam = s.width = beam
    s.floor = floor
    s.best = -INFINITY
    s.token_room = 4
    s.live = <Token*>calloc(max_tokens, sizeof(Token))
    if s.live == NULL or not s.grow():
        raise MemoryError
    with nogil:
        for frame in range(loglik.shape[0]):
            s.row = &loglik[frame, 0]
            if frame == 0:
                s.cross(Token(0.0, 1.0, 0, 0, -1, -1, -1, False), 0)
            else:
                s.advance()
            s.prune(max_tokens)
            best_anywhere = s.best
            s.frame += 1
        s.row = NULL
        s.advance()
    if s.out_of_memory:
        raise MemoryError
    return best_anywhere, [
        (s.fresh[at].score, s.fresh[at].score + log(s.fresh[at].mass), s.path(s.fresh[at].step))
        for at in range(s.n_fresh)
    ]
