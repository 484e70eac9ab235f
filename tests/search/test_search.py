"""The Viterbi search agrees with listing every path, and checks its arguments."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uvplugin.search.alignment import align
from uvplugin.search.graph import CALL, FINAL, RETURN, START, GraphBuilder
from uvplugin.search.viterbi import best_scores, search


def every_path(graph, loglik):
    """(meaning, score) for each way from the start to a final state."""

    def walk(state, frame, resume, meaning, score):
        column = graph.columns[state]
        meaning = (meaning + int(graph.meanings[state])) % 2**64
        score += float(graph.log_weights[state])
        after = list(graph.successors[slice(*graph.first_successor[state : state + 2])])
        if column >= 0:
            if frame == len(loglik):
                return
            score, frame, after = score + float(loglik[frame, column]), frame + 1, [state, *after]
        elif column == CALL:
            after, resume = after[:1], after[1]
        elif column == RETURN:
            after, resume = [resume], None
        elif column == FINAL and frame == len(loglik):
            yield meaning, score
        for successor in after:
            yield from walk(successor, frame, resume, meaning, score)

    return walk(START, 0, None, 0, 0.0)


def random_graph(rng):
    """A state's label is its share of the meaning, so that paths can be checked against it."""
    builder = GraphBuilder()
    shared = builder.silent()
    for value in (100, 200):
        builder.leave(builder.emitting(rng.integers(4), shared), label=value, meaning=value)
    states = [START]
    for _ in range(7):
        sources = [int(state) for state in set(rng.choice(states, 2))]
        kind, share = rng.integers(5), int(rng.integers(3))
        if kind == 0:
            states.append(builder.silent())
            builder.call(sources[0], shared, states[-1])
        elif kind == 1:
            states.append(builder.silent(*sources, label=share, meaning=share, log_weight=-share))
        else:
            states.append(builder.emitting(rng.integers(4), *sources))
    for index, state in enumerate(states[-3:]):
        builder.final(state, label=1000 * index, meaning=1000 * index)
    return builder.build()


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(1, 6))
def test_search_agrees_with_listing_every_path(seed, n_frames):
    rng = np.random.default_rng(seed)
    graph, loglik = random_graph(rng), rng.normal(-2, 2, (n_frames, 4)).astype(np.float32)
    scores = defaultdict(list)
    for meaning, score in every_path(graph, loglik):
        scores[meaning].append(score)

    found = search(graph, loglik, n_best=1000).paths
    assert len(found) == len(scores)
    for path in found:
        expected = scores[sum(label for label, _ in path.labels)]
        assert path.score == pytest.approx(max(expected))
        assert path.pooled_score == pytest.approx(np.logaddexp.reduce(expected))
        along = sum(loglik[start:end, column].sum() for column, start, end in path.segments)
        weights = -sum(label for label, _ in path.labels if label < 100)
        assert along + weights == pytest.approx(path.score, abs=1e-4)
    assert [p.pooled_score for p in found] == sorted((p.pooled_score for p in found), reverse=True)

    best_two = sorted(path.score for path in search(graph, loglik, n_best=2).paths)
    assert best_two == pytest.approx(sorted(map(max, scores.values()))[-2:])


def words(*spellings):
    builder = GraphBuilder()
    for index, columns in enumerate(spellings):
        state = START
        for column in columns:
            state = builder.emitting(column, state)
        builder.final(state, label=index, meaning=index)
    return builder.build()


def scores_of(columns, n_columns=4):
    return np.where(np.eye(n_columns)[columns], 0, -10).astype(np.float32)


def test_half_a_word_is_no_path():
    found = search(words([0, 1, 2]), scores_of([0, 1]))
    assert (found.paths, found.best_unfinished) == ([], 0)
    assert search(words([0, 1, 2]), scores_of([0, 1, 1])).paths[0].score == -10


def test_no_frames_and_impossible_frames_give_no_path():
    assert search(words([0]), np.zeros((0, 1), np.float32)).paths == []
    assert search(words([0]), np.array([[0], [-np.inf]], np.float32)).paths == []


def test_beam_and_token_limit_drop_the_worst():
    graph, loglik = words([0, 1], [2, 1], [2, 3]), scores_of([0, 1])
    assert [p.score for p in search(graph, loglik, 3).paths] == [0, -10, -20]
    assert [p.score for p in search(graph, loglik, 3, beam=15).paths] == [0, -10]
    assert [p.score for p in search(graph, loglik, 3, beam=30, max_tokens=1).paths] == [0]


def test_the_leader_survives_a_tie_larger_than_the_token_limit():
    loglik = np.array([[-0.01, 0]], np.float32)
    found = search(words(*[[0]] * 500, [1]), loglik, beam=30, max_tokens=10)
    assert found.paths[0].labels == [(500, 1)]


@given(st.integers(0, 10**6), st.lists(st.integers(0, 6), max_size=5))
def test_utterances_end_to_end_score_as_they_do_alone(seed, lengths):
    rng, ends = np.random.default_rng(seed), np.cumsum(lengths, dtype=int).tolist()
    graph, loglik = random_graph(rng), -rng.random((sum(lengths), 4), np.float32)
    alone = [search(graph, part).paths for part in np.split(loglik, ends)[:-1]]
    expected = [paths[0].score if paths else -np.inf for paths in alone]
    assert best_scores(graph, loglik, ends, 1000, 100).tolist() == expected


def test_a_path_that_falls_too_deep_is_given_up():
    loglik = scores_of([0, 1, 0, 2])
    assert best_scores(words([0, 1]), loglik, [2, 4], 11, 9).tolist() == [0, -10]
    assert best_scores(words([0, 1]), loglik, [2, 4], 9, 9).tolist() == [0, -np.inf]


def test_many_paths_outgrow_the_first_room_for_them():
    spellings = [[at % 4, at // 4 % 4, at // 16 % 4] for at in range(3000)]
    found = search(words(*spellings), scores_of([1, 2, 3]), n_best=5, max_tokens=10_000)
    assert [spellings[path.labels[0][0]] for path in found.paths] == [[1, 2, 3]] * 5


def test_alignment_finds_pronunciation_and_times():
    path = align(scores_of([0, 1, 1, 3, 0, 0, 2]), [[(1, 2), (1, 3)], [(2,)]])
    assert path.segments.tolist() == [[0, 0, 1], [1, 1, 3], [3, 3, 4], [0, 4, 6], [2, 6, 7]]
    assert path.labels == [(0, 4), (1, 7)]
    assert align(scores_of([1]), [[(1, 2)]]) is None


def test_misuse_is_refused():
    with pytest.raises(ValueError, match=r"shape \(1, 2\)"):
        search(words([3]), scores_of([0], 2))
    with pytest.raises(ValueError, match="NaN"):
        search(words([0]), np.full((1, 1), np.nan, np.float32))
    with pytest.raises(ValueError, match="positive"):
        search(words([0]), scores_of([0]), n_best=0)
    for ends in ([2], [1, 0], [-1]):
        with pytest.raises(ValueError, match="rising"):
            best_scores(words([0]), scores_of([0]), ends, 10, 10)
    builder = GraphBuilder()
    with pytest.raises(ValueError, match="column"):
        builder.emitting(-1)
    with pytest.raises(ValueError, match="log_weight"):
        builder.silent(log_weight=np.nan)
    with pytest.raises(ValueError, match="silent"):
        builder.call(START, builder.emitting(0), START)
    builder.connect(START, 99)
    with pytest.raises(ValueError, match="outside"):
        builder.build()
