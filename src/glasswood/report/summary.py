"""The top of the page: what is predicted, and how well against the baseline."""

from collections.abc import Iterator

from glasswood.data.origin import counted
from glasswood.evaluate import wording
from glasswood.models.wording import label_text, listing, visible
from glasswood.report.subject import Section, Subject

_NO_SCORE = "This model has no recorded score, and the report was given no data to score it on."


def headline(subject: Subject) -> Iterator[Section]:
    model = subject.model
    target = model.schema.target
    size = (f"{model.size.number:,}", model.size.unit)
    used = f"using {len(model.used_columns):,} of {counted(len(model.schema.columns), 'column')}"
    tiles = [("Size", *size, used)]
    verdict, cautions, tone = _NO_SCORE, [], "caution"
    if subject.results:
        result = subject.results[0]
        score = result.evaluation.scores[0]
        value, baseline = (
            wording.figure_text(score.metric, figure) for figure in (score.value, score.baseline)
        )
        tiles[:0] = [
            (wording.METRIC_NAMES[score.metric], value, "", f"95% interval {wording.interval_text(score)}"),
            ("Baseline", baseline, "", wording.baseline_text(model, score.metric)),
        ]
        verdict = (
            f"{wording.verdict_sentence(score)} The score is from {wording.method_text(result.evaluation)}."
        )
        cautions = list(result.cautions)
        tone = "good" if score.beats_baseline and result.held_out else "caution"
    leaks = [
        visible(name) for found in model.training.findings if found.kind == "leak" for name in found.columns
    ]
    if leaks:
        tone = "caution"
        cautions.append(f"{listing(leaks, 'and', 5)} may give the answer away: see the data warnings.")
    answers = (
        listing(list(map(label_text, target.classes)), limit=4) if target.is_classification else "a number"
    )
    yield Section(
        "headline.html",
        {
            "target": visible(target.name),
            "answers": answers,
            "learned_from": model.training.n_rows and counted(model.training.n_rows, "row"),
            "tiles": tiles,
            "verdict": verdict,
            "cautions": cautions,
            "tone": tone,
        },
    )
