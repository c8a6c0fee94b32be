"""What `--json` adds for a linear model or a kernel machine."""

from typing import Any

from glasswood.models.baselines.linear import LinearModel
from glasswood.models.baselines.linear_wording import formula
from glasswood.models.baselines.svm import SVMModel
from glasswood.models.model import Model


def as_data(model: Model) -> dict[str, Any]:
    if isinstance(model, SVMModel):
        return {"kernel": vars(model.machine.kernel), "support_rows": (model.support.positions + 1).tolist()}
    if not isinstance(model, LinearModel):
        return {}
    names = model.equation.names
    if model.has_one_equation:
        terms = [term._asdict() for term in model.terms()]
    else:
        labels = [str(model.schema.target.classes[at]) for at in model.present]
        terms = [
            {"name": name, "coefficients": dict(zip(labels, own, strict=True))}
            for name, own in zip(names, model.coefficients.tolist(), strict=True)
        ]
    return {
        "equation": formula(model, None).replace("\n   ", "") or None,
        "terms": terms,
        "training_r2": model.residuals and model.residuals.r2,
        "residual_standard_error": model.uncertainty.sigma
        if model.uncertainty and model.has_intervals
        else None,
        "collinear": model.collinear,
        "variance_inflation": {names[at]: factor for at, factor in model.inflated.items()},
    }
