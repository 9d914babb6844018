"""After "Predicting the strength of fiber reinforced polymer materials externally bonded to masonry ...".

Its 1099 tests are not public, so this runs its method on SIMULATED tests. They are made from CNR-DT 200 with its
short-bond reduction, which is therefore the most accurate by construction. Columns: study, substrate (clay brick, tuff or
calcarenite), fbm (MPa), b (mm), bf (mm), tf (mm), Ef (MPa), lb (mm), and the load last. It needs the boost extra.
"""

from functools import partial

import pandas as pd
from common import Example, baseline
from simulated import simulated_masonry

from symfrp.catalogue import find_equation
from symfrp.report.comparison_figures import plot_parities

CODES = ["cnr-dt200-masonry-mean", "cnr-dt200-masonry-characteristic", "cnr-dt200-masonry-mean-short-bond"]
UNTUNED = {
    "catboost": {"depth": 4, "iterations": 60},
    "extra-trees": {"max_features": 1.0, "min_samples_leaf": 1, "n_estimators": 20},
    "xgboost": {"max_depth": 4, "min_child_weight": 1, "n_estimators": 60},
}
example = Example(__doc__, "masonry_bond_boosting")


def main(table: pd.DataFrame, target: str) -> None:
    settings = {name: example.budget(own, {}, {}) for name, own in UNTUNED.items()}
    result = example.compare(
        [{"name": name, "settings": own} for name, own in settings.items()], codes=CODES, split="80/20"
    )
    (example.folder / "clauses.txt").write_text(
        "\n\n".join(f"{name}\n{find_equation(name)}" for name in CODES), encoding="utf-8"
    )

    # The clauses are not fitted, so they can be drawn on every test in their scope.
    measured, substrates = result.tests.target, result.tests.inputs["substrate"]
    for name in (each for each in CODES[:2] if each in result.rivals):
        predicted, scope = result.fits[result.headline][name][0], result.rivals[name].rows
        kind = name.rpartition("-")[2]
        example.figure(f"guide-{kind}", partial(plot_parities, measured[scope], {kind: predicted[scope]}))
        for substrate in substrates[scope].unique():
            rows = scope & (substrates == substrate).to_numpy()
            draw = partial(plot_parities, measured[rows], {f"{kind}, {substrate}": predicted[rows]})
            example.figure(f"substrate-{substrate.replace(' ', '-')}-{kind}", draw)

    for name in example.budget(["catboost"], settings, settings):
        example.explain(name, baseline(name, **settings[name]))


example.run(main, simulated=lambda: simulated_masonry(example.budget(200, 1099, 1099)))
