"""Draws one decision: its waveform, spectrogram, words, phone scores and rivals."""

import io
import textwrap
import warnings

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uvplugin.acoustic.features import N_MELS, log_mel
from uvplugin.audio import SAMPLE_RATE, Samples
from uvplugin.diagnostics.explanation import WEAK_SCORE, Explanation, Stretch
from uvplugin.result import Result

FORMATS = ("png", "svg", "pdf")
GOOD, WEAK, PLAIN = "#0072b2", "#d55e00", "#555555"
PLOT_MARGIN_S, LOWEST_SCORE, RANGE_NATS = 0.5, -8, 14
HERTZ = {"500": 13, "1000": 26, "2000": 44, "4000": 62}  # with their mel bands


@mpl.rc_context({"text.parse_math": False, "font.size": 9})
def picture(samples: Samples, result: Result, explanation: Explanation, kind: str = "png") -> bytes:
    figure = Figure((12, 8.5), layout="constrained")
    wave, spectrum, said, scores, rivals = figure.subplots(5, height_ratios=[2, 4, 1.6, 3, 2])
    lines = (textwrap.fill(line, 150) for line in explanation.lines)
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=10)
    length_s, shown = len(samples) / SAMPLE_RATE, explanation.words + explanation.heard
    start_s = max(min((one.start_s for one in shown), default=0) - PLOT_MARGIN_S, 0)
    end_s = min(max((one.end_s for one in shown), default=length_s) + PLOT_MARGIN_S, length_s)

    wave.plot(np.arange(len(samples)) / SAMPLE_RATE, samples, color=PLAIN, linewidth=0.4)
    wave.set(ylabel="Waveform")
    mels = log_mel(np.pad(samples, 200)).T
    extent, floor = (0, length_s, 0, N_MELS), mels.max() - RANGE_NATS
    spectrum.imshow(mels, "magma", aspect="auto", origin="lower", extent=extent, vmin=floor)
    spectrum.set(ylabel="Hz", yticks=list(HERTZ.values()), yticklabels=list(HERTZ))
    _words(said, explanation)
    _scores(scores, explanation.phones)
    for axis in (wave, spectrum, said, scores):
        axis.set_xlim(start_s, end_s)
        axis.tick_params(labelbottom=axis is scores)
    _rivals(rivals, result)
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        figure.savefig(file := io.BytesIO(), format=kind, dpi=110)
    return file.getvalue()


def _words(axis: Axes, explanation: Explanation) -> None:
    for text, start_s, end_s, _ in explanation.words:
        axis.barh(1, end_s - start_s, 0.9, start_s, color="#d6e9f5", edgecolor=GOOD)
        axis.text((start_s + end_s) / 2, 1, text, ha="center", va="center", clip_on=True)
    for at, (text, start_s, _, _) in enumerate(explanation.heard):
        axis.text(start_s, 0.2 - 0.4 * (at % 2), text, ha="center", va="center", fontsize=7)
    axis.set(ylim=(-0.6, 1.6), yticks=[0, 1], yticklabels=["Sounds heard", "Command"])


def _scores(axis: Axes, phones: list[Stretch]) -> None:
    for at, (text, start_s, end_s, score) in enumerate(phones):
        height = max(score or 0, LOWEST_SCORE + 0.3) - LOWEST_SCORE
        width, colour = end_s - start_s, WEAK if (score or 0) < WEAK_SCORE else GOOD
        axis.bar(start_s, height, width, LOWEST_SCORE, align="edge", color=colour, ec="white")
        axis.text((start_s + end_s) / 2, 2.2 + at % 2, text, ha="center", fontsize=7, color=colour)
    axis.axhline(0, color=PLAIN, linewidth=0.6, linestyle=":")
    axis.set(ylim=(LOWEST_SCORE, 4.4), ylabel="Phone score\n(0 is usual)", xlabel="Seconds")


def _rivals(axis: Axes, result: Result) -> None:
    rows = [(f"{c.text} ({c.intent})", c.confidence) for c in result.candidates]
    rows.append(("none of these", max(1 - sum(share for _, share in rows), 0)))
    for at, (text, share) in enumerate(rows):
        axis.barh(-at, share, color="#d6e9f5" if at < len(rows) - 1 else "#dddddd")
        axis.text(0.005, -at, f"{share:.0%}  {textwrap.shorten(text, 140)}", va="center")
    axis.set(xlim=(0, 1), ylim=(-4.6, 0.6), yticks=[], ylabel="Rivals", xlabel="Confidence")
