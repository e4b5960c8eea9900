"""Figures and tables on standard output."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

Row = TypeVar("Row")


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(values: Iterable[float]) -> str:
    """The median, and the range if there is one."""
    ordered = sorted(values)
    low, middle, high = number(ordered[0]), number(statistics.median(ordered)), number(ordered[-1])
    return middle if low == high else f"{middle} ({low}-{high})"


def ratio(above: Iterable[float], below: Iterable[float]) -> str:
    """Pairs the runs repeat by repeat, so that a drift in the machine's speed cancels."""
    return spread(a / b for a, b in zip(above, below, strict=True))


def percent(ratios: Iterable[float]) -> str:
    """The median and the range of how far the ratios are above 1."""
    values = [100 * (r - 1) for r in ratios]
    return f"{statistics.median(values):+.1f} ({min(values):+.1f} to {max(values):+.1f})"


def paragraph(text: str) -> None:
    print(text, end="\n\n", flush=True)


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rule = ["---"] + ["--:"] * (len(head) - 1)
    paragraph("\n".join("| " + " | ".join(map(str, row)) + " |" for row in [head, rule, *rows]))


def by_columns(first: str, rows: Mapping[str, Row], *columns: tuple[str, Callable[[Row], object]]) -> None:
    """A table whose first column names the rows. Each other is a heading, and what gives a row's cell."""
    head, cells = zip(*columns, strict=True)
    table([first, *head], ([name, *(cell(row) for cell in cells)] for name, row in rows.items()))
