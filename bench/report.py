"""Times cases beside their baselines, and keeps every ratio for a last table, sorted by its gap.

The cases of a table take turns, and each keeps its best round, so that a busy moment on the
machine does not fall on one of them alone.
"""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

Measure = Callable[[], float]  # gives a rate: more is better


class Finding(NamedTuple):
    work: str
    baseline: str
    ratio: float
    target: float | None


FINDINGS: list[Finding] = []


def timed(amount: float, work: Callable[..., object], *arguments: object) -> Measure:
    def measure() -> float:
        start = time.perf_counter()
        work(*arguments)
        return amount / (time.perf_counter() - start)

    return measure


def print_table(title: str, unit: str, figures: Mapping[str, float]) -> None:
    """The first figure is the baseline."""
    baseline = next(iter(figures.values()))
    print(f"\n{title:<60}{unit:>10}{'ratio':>8}")
    for name, figure in figures.items():
        print(f"  {name:<58}{figure:10.2f}{figure / baseline:8.2f}", flush=True)


def compare(
    title: str, unit: str, cases: Mapping[str, Measure], rounds: int = 7
) -> dict[str, float]:
    best = dict.fromkeys(cases, 0.0)
    for _ in range(rounds):
        for name, measure in cases.items():
            best[name] = max(best[name], measure())
    print_table(title, unit, best)
    return best


def judge(figures: Mapping[str, float], work: str, baseline: str, target: float | None) -> None:
    FINDINGS.append(Finding(work, baseline, figures[work] / figures[baseline], target))


def contest(
    title: str,
    unit: str,
    baselines: Mapping[str, tuple[Measure, float | None]],
    ours: Mapping[str, Measure],
    rounds: int = 5,
) -> None:
    """Judges each of ours against each baseline, which comes with the ratio to reach, if any."""
    cases = {name: measure for name, (measure, _) in baselines.items()}
    figures = compare(title, unit, {**cases, **ours}, rounds)
    for work in ours:
        for name, (_, target) in baselines.items():
            judge(figures, work, name, target)


def print_gaps() -> None:
    """Work that has no target comes after the rest, and is held against its baseline."""
    print(f"\n{'By the gap, the worst first':<56}{'Baseline':<40}{'ratio':>8}{'target':>8}")
    for each in sorted(
        FINDINGS, key=lambda each: (not each.target, each.ratio / (each.target or 1))
    ):
        target = f"{each.target:8.2f}" if each.target else ""
        mark = "  short" if each.ratio < (each.target or 0) else ""
        print(f"  {each.work:<54}{each.baseline:<40}{each.ratio:8.2f}{target}{mark}")
