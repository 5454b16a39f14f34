"""The report: one HTML file that loads nothing and runs nothing."""

import warnings
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from io import BytesIO
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib import style as styles
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tallybayes._layout import escaped, percent
from tallybayes._types import Name
from tallybayes.columns import Batch
from tallybayes.evaluation import Evaluation, Fitted, Folds, evaluate, tables
from tallybayes.models import Model
from tallybayes.present.explanations.text import as_html
from tallybayes.present.plots import columns, dependence, errors, evidence
from tallybayes.present.plots.inputs import sample_of
from tallybayes.present.plots.style import label
from tallybayes.present.report.witness import Mistake, Witness
from tallybayes.scorecard.distributions import TellingWords

_KINDS = {"naive": "naive Bayes", "auto": "automatic naive Bayes"}
_FEW_CLASSES = 5
_MOST_PLOTS = 64
_MOST_LISTED = 1000
_WORDS_HEIGHT = 3.8
_EXCERPT = 320
# Text stays text, so the reader's browser finds a font for it even if this machine has none.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "tallybayes"}


class Picture(NamedTuple):
    title: str
    address: str


def render(fitted: Fitted, folds: Folds, target: str, data_name: str, n_jobs: int | None) -> str:
    """The metrics are of all the rows. The rest is of samples, so its cost is bounded."""
    model = fitted.model
    sample = sample_of(model, folds.source)
    witness = Witness(model, evidence.rows_to_explain(model, sample.table))
    result = evaluate(fitted, folds, n_jobs, witness)
    ranked = evidence.ranking(model, witness.explanations())
    with styles.context("default"), rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        content = _of_errors(result) | _of_columns(model, sample, ranked)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(percent=percent, escaped=escaped, label=partial(label, width=60))
    environment.filters.update(fixed=tables.fixed, amount=tables.amount)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.render(
        **content,
        result=result,
        model=model,
        kind=_KINDS.get(model.kind, model.kind.upper()),
        target=target,
        data_name=data_name,
        costs=[(label(a, 60), label(b, 60), f"{loss:g}") for a, b, loss in model.settings.costs],
        sample_rows=sample.table.n_rows,
        mistakes=[_card(model, mistake) for mistake in witness.mistakes()],
    )


def _of_errors(result: Evaluation) -> dict[str, Any]:
    is_large = len(result.classes) > _FEW_CLASSES
    return {
        "commonest": result.classes[result.confusion.sum(axis=1).argmax()],
        "by_class": tables.by_class(result)[1:],
        "has_many_classes": is_large,
        "mix_ups": tables.confusions(result)[1:] if is_large else [],
        "confusion": _picture(partial(errors.plot_confusion, result), 3.2 + is_large, is_large),
        "roc": _picture(partial(errors.plot_roc, result), 3.2, is_large),
        "calibration": _picture(partial(errors.plot_calibration, result), 3.2, is_large),
    }


def _of_columns(model: Model, sample: Batch, ranked: dict[Name, float]) -> dict[str, Any]:
    of_words = evidence.is_of_words(model)
    names = sorted(model.plan.used, key=lambda name: -ranked.get(name, 0))
    pairs = dependence.dependent_pairs(model, sample, ranked)
    bars = min(evidence.BARS, max(len(ranked), len(pairs), 4))
    listed = [(label(name, 60), f"{ranked[name]:.3f}") for name in list(ranked)[:_MOST_LISTED]]
    height = max(2.6, 1.2 + 0.3 * min(len(model.classes), columns.MOST_CLASSES))
    words = {
        name: dict(zip(model.classes, fitted.by_class, strict=True))
        for name in model.scorecard.text_columns
        if isinstance(fitted := model.scorecard.distribution(name), TellingWords)
    }
    is_wide = len(names) < 3
    return {
        "of_words": of_words,
        "ranking": _picture(
            partial(evidence.draw_ranking, ranked, of_words), 1 + 0.19 * bars, True
        ),
        "pairs": _picture(partial(dependence.draw_pairs, pairs), 1 + 0.19 * bars, True),
        "ranked": listed if len(listed) > evidence.BARS else [],
        "decisive": evidence.DECISIVE,
        "searched": dependence.MOST_SEARCHED,
        "classes_drawn": columns.MOST_CLASSES,
        "columns": [
            _picture(
                partial(columns.draw_column, model, sample, name),
                _WORDS_HEIGHT if name in words else height,
                is_wide,
            )
            for name in names[:_MOST_PLOTS]
        ],
        "words": words,
        "has_wide_columns": is_wide,
    }


def _card(model: Model, mistake: Mistake) -> dict[str, Any]:
    table = model.read(mistake.batch.table)
    names = model.scorecard.text_columns
    texts = (" ".join((table.column(name).strings()[0] or "").split()) for name in names)
    return {
        "row": mistake.row + 1,
        "truth": mistake.truth,
        "texts": [text[:_EXCERPT] + "…" * (len(text) > _EXCERPT) for text in texts if text],
        "table": Markup(as_html(mistake.explanation, most=7)),
    }


def _picture(draw: Callable[[Axes], Axes], height: float, is_wide: bool) -> Picture:
    """The page has two wide pictures in a row, or three narrow ones."""
    figure = Figure((4.9 if is_wide else 3.9, height), layout="constrained")
    title = draw(figure.add_subplot()).get_title()
    with BytesIO() as file:
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
        return Picture(title, f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}")
