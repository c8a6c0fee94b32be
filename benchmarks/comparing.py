"""`glasswood compare` on every real table: python benchmarks/comparing.py [SECONDS OF BUDGET]"""

import sys
import warnings

from harness import LEAKS, heading, print_setting, row, table_paths

import glasswood as gw
from glasswood.evaluate.wording import figure_text

if __name__ == "__main__":
    warnings.simplefilter("ignore", gw.DataWarning)
    print_setting("scikit-learn")
    heading(
        "The price", "Table", "Tree", "Leaves", "Best of the rest", "Beyond noise", "Scored", "Out of time"
    )
    for name, path in table_paths().items():
        target = gw.read_table(path).columns[-1]
        found = gw.compare(path, target, ignore=LEAKS.get(name, ()), budget=float([*sys.argv, 60][1]))
        late = [one.learner for one in found.entries if one.trouble and "budget" in one.trouble]
        for one in found.entries:
            if one.trouble and one.learner not in late:
                print(f"{name}, {one.learner}: {one.trouble}", file=sys.stderr)
        if found.price is None:
            row(name, "", "", "", "", len(found.scored), len(late))
            continue
        own, rival = found[found.price.readable], found[found.price.rival]
        tree, best = (figure_text(one.score.metric, one.score.value) for one in (own, rival))
        is_real = "yes" if found.price.exceeds_noise else "no"
        row(name, tree, own.size.number, f"{best} ({rival.learner})", is_real, len(found.scored), len(late))
