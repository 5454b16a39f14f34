"""Evaluations as tables for a reader, and as plain data for a script."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np

from tallybayes._layout import aligned, shortened
from tallybayes.evaluation.result import Evaluation

Rows = list[Sequence[str]]

MATRIX_CLASSES = 12  # With more, the matrix is wider than a screen.
_MIX_UPS = 12
_METRICS = {
    "accuracy": "accuracy",
    "accuracy_interval": "  95% interval",
    "baseline": "majority-class baseline",
    "error": "held-out error",
    "training_error": "training error",
    "log_loss": "log-loss",
    "brier": "Brier score",
    "auc": "AUC",
    "mean_cost": "mean cost",
    "baseline_cost": "  of always deciding one class",
}


def as_text(results: Sequence[Evaluation]) -> str:
    """The metrics of models on the same folds side by side, and then each one's classes."""
    first = results[0]
    metrics = [["", *(result.model for result in results)]]
    for name, title in _METRICS.items():
        metrics.append([title, *(fixed(getattr(result, name)) for result in results)])
    parts = [[f"{first.rows:,} rows scored, by {first.method}"], aligned(metrics, "<>")]
    for result in results:
        prefix = f"{result.model}: " * (len(results) > 1)
        parts.append(
            aligned([(f"{prefix}class", "rows", "precision", "recall"), *by_class(result)], "<>")
        )
        if len(result.classes) <= MATRIX_CLASSES:
            parts.append(aligned(_matrix(result), "<>"))
        elif pairs := mix_ups(result):
            parts.append(aligned([("true", "most often decided as", "rows"), *pairs], "<<>"))
    return "\n\n".join("\n".join(lines) for lines in parts)


def as_data(result: Evaluation) -> dict[str, Any]:
    """What JSON can hold: a metric that is not defined is None."""

    def defined(number: Any) -> Any:
        return None if isinstance(number, float) and isnan(number) else number

    return {
        **{name: getattr(result, name) for name in ("model", "method", "rows")},
        **{name: defined(getattr(result, name)) for name in _METRICS},
        "classes": result.classes.tolist(),
        "precision": {str(label): defined(share) for label, share in result.precision.items()},
        "recall": {str(label): defined(share) for label, share in result.recall.items()},
        "confusion": result.confusion.tolist(),
    }


def by_class(result: Evaluation) -> Rows:
    """Each class, with its rows, precision and recall."""
    rows = result.confusion.sum(axis=1)
    return [
        (shortened(label, 60), amount(count), fixed(result.precision[label]), fixed(recall))
        for (label, recall), count in zip(result.recall.items(), rows, strict=True)
    ]


def mix_ups(result: Evaluation) -> Rows:
    """The largest cells off the diagonal: the true class, the decided one, and their rows."""
    true, decided = np.nonzero(result.confusion)
    counts = result.confusion[true, decided] * (true != decided)
    names = [shortened(label, 40) for label in result.classes]
    largest = np.argsort(-counts, kind="stable")[:_MIX_UPS]
    return [
        (names[true[at]], names[decided[at]], amount(counts[at])) for at in largest if counts[at]
    ]


def fixed(number: float | tuple[float, float] | None) -> str:
    if isinstance(number, tuple):
        return "-".join(map(fixed, number))
    return "-" if number is None or isnan(number) else f"{number:.4f}"


def amount(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 1000 or weight == int(weight) else f"{weight:.4g}"


def _matrix(result: Evaluation) -> Rows:
    names = [shortened(label, 40) for label in result.classes]
    headings = [shortened(label, max(9, 80 // len(names))) for label in result.classes]
    rows = zip(names, result.confusion, strict=True)
    return [("true \\ decided", *headings), *((name, *map(amount, row)) for name, row in rows)]
