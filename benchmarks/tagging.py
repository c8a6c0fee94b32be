"""The tagger's accuracy, speed, memory and recovery, beside its peers. All on one thread, from raw text.

python benchmarks/tagging.py [accuracy] [speed] [stream] [peers] [models] [huge]

The first three are the default. `peers` trains every peer on every corpus, `models` tries each --model, and
`huge` trains on 500,000 generated documents with 30,000 tags. Each of those takes several minutes.
"""

import gzip
import json
import os
import resource
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from harness import TABLES, heading, print_setting, row
from tagging_peers import PEERS

import glasswood as gw
from glasswood.evaluate.tagging.drift import drift_of
from glasswood.learn.tagging.online import learned
from glasswood.learn.tagging.others import MODELS

TEXTS = Path(os.environ.get("GLASSWOOD_TEXTS", TABLES.parent / "text"))
CORPORA = {
    "Robotics": "stackexchange-robotics",
    "Cooking": "stackexchange-cooking",
    "Reuters": "reuters",
    "debtags": "debtags",
    "Fake.br": "fakebr",
}
EFFORTS = ("best", "fast")


@cache
def corpus(name, part):
    if not TEXTS.is_dir():
        sys.exit(f"{TEXTS} is absent. Set GLASSWOOD_TEXTS to the folder of the corpora.")
    with gzip.open(TEXTS / f"{CORPORA[name]}-{part}.jsonl.gz") as lines:
        documents = list(map(json.loads, lines))
    return [one["text"] for one in documents], [one["tags"] for one in documents]


def timed(work, *arguments, runs=1):
    """The least processor time of so many runs, and the result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


@cache
def trained(name, effort, model="linear"):
    tagger = gw.Tagger(effort, model=model, n_jobs=1)
    return timed(tagger.fit, *corpus(name, "train"), runs=3 if (name, effort) == ("debtags", "fast") else 1)


def pairs(lists):
    return [[(one.tag, one.score) for one in own] for own in lists]


def first_right(rankings, tags):
    return 100 * np.mean(
        [bool(ranking) and ranking[0][0] in own for ranking, own in zip(rankings, tags, strict=True)]
    )


def best_f1(rankings, tags):
    """At the threshold that is best for these very documents, which flatters a peer."""
    scored = [
        (score, tag in own) for ranking, own in zip(rankings, tags, strict=True) for tag, score in ranking
    ]
    hits = np.cumsum([hit for _, hit in sorted(scored, key=lambda pair: -pair[0])])
    return 100 * (2 * hits / (np.arange(len(hits)) + 1 + sum(map(len, tags)))).max()


def figures(measures):
    return f"{100 * measures['precision_at_1']:.1f} / {100 * measures['micro_f1']:.1f}"


def accuracy():
    columns = (
        "best",
        "fast",
        "Most popular",
        "Name in text",
        "Calibration error",
        "Precision when 0.9 is asked",
    )
    heading("P@1 / micro F1 on the test files, at the fitted threshold", "Corpus", *columns)
    for name in CORPORA:
        test, best = corpus(name, "test"), trained(name, "best")[1]
        own, fast = best.evaluate(*test), trained(name, "fast")[1].evaluate(*test)
        bins = [one for one in own.calibration if one.mean_score >= 0.1]
        gaps = [abs(one.mean_score - one.share_right) for one in bins]
        error = np.average(gaps, weights=[one.suggestions for one in bins])
        chosen = best.model_.choosing(precision=0.9).predict(test[0], 1)
        held = np.mean([tag in true for tags, true in zip(chosen, test[1], strict=True) for tag in tags])
        every = own.measures, fast.measures, *own.baselines.values()
        row(name, *map(figures, every), f"{error:.3f}", f"{held:.3f}")


def peers():
    heading("Peers: P@1 / micro F1 at the threshold best for the test file", "Corpus", *PEERS)
    for name in CORPORA:
        (texts, tags), results = corpus(name, "test"), []
        for train in PEERS.values():
            rankings = train(*corpus(name, "train"))(texts)
            results.append(f"{first_right(rankings, tags):.1f} / {best_f1(rankings, tags):.1f}")
        row(name, *results)


def speed():
    texts, tags = corpus("debtags", "test")
    heading("debtags: processor time", "Tagger", "Training, s", "Ten suggestions, µs a text", "P@1")
    for effort in EFFORTS:
        seconds, tagger = trained("debtags", effort)
        each, lists = timed(tagger.suggest, texts, runs=5)
        right = first_right(pairs(lists), tags)
        row(f"Glasswood, {effort}", f"{seconds:.1f}", f"{1e6 * each / len(texts):.0f}", f"{right:.1f}")
    for name, train in PEERS.items():
        if "epochs" not in name or "peers" in sys.argv:
            seconds, suggest = timed(train, *corpus("debtags", "train"))
            each, rankings = timed(suggest, texts, runs=5 if "fastText" in name else 1)
            row(
                name, f"{seconds:.1f}", f"{1e6 * each / len(texts):.0f}", f"{first_right(rankings, tags):.1f}"
            )
    model = trained("debtags", "best")[1].model_
    heading("debtags, best: one text a call", "Work", "ms")
    calls = {
        "suggest": lambda place: model.suggest([texts[place]]),
        "suggest with reasons": lambda place: model.suggest([texts[place]], reasons=True),
        "learn": lambda place: learned(model, [texts[place]], [tags[place]]),
    }
    for name, call in calls.items():
        row(name, f"{1000 * np.median([timed(call, place)[0] for place in range(100)]):.2f}")


def stream():
    """Half-way through, each of the twenty commonest tags takes on the meaning of the next."""
    texts, tags = corpus("Cooking", "train")
    order = np.random.default_rng(0).permutation(len(texts))[:12_000]
    texts, tags = [texts[place] for place in order], [tags[place] for place in order]
    common = [tag for tag, _ in Counter(tag for own in tags for tag in own).most_common(20)]
    moved = dict(zip(common, common[1:] + common[:1], strict=True))
    tags[6000:] = [[moved.get(tag, tag) for tag in own] for own in tags[6000:]]
    start = gw.Tagger(n_jobs=1).fit(texts[:3000], tags[:3000]).model_
    models = {"Never learns": start, "Learns": start, "Learns, forget=2000": start}
    heading(
        "Cooking as a stream: P@1 on each 1,000 before learning from them",
        "Documents",
        *models,
        "Drift reported",
    )
    for first in range(3000, 12_000, 1000):
        some, cells = (texts[first : first + 1000], tags[first : first + 1000]), []
        for name, forget in zip(models, (None, None, 2000), strict=True):
            cells.append(f"{first_right(pairs(models[name].suggest(some[0], 1)), some[1]):.1f}")
            if name != "Never learns":
                models[name] = learned(models[name], *some, forget=forget)
        drift = drift_of(models["Learns, forget=2000"])
        kinds = {
            "frequency": drift.frequency,
            "co-occurrence": drift.cooccurrence,
            "accuracy": drift.accuracy.drifted,
        }
        row(
            f"{first + 1:,} to {first + 1000:,}",
            *cells,
            ", ".join(kind for kind in kinds if kinds[kind]) or "none",
        )


def models():
    heading("Each --model: P@1 / micro F1, and training time", "Corpus", *MODELS)
    for name in ("Robotics", "Cooking", "Reuters"):
        runs = (trained(name, "best", model) for model in MODELS)
        row(
            name,
            *(
                f"{figures(one.evaluate(*corpus(name, 'test')).measures)}, {seconds:.0f} s"
                for seconds, one in runs
            ),
        )


def generated(n_documents, n_tags, n_words=100, seed=0):
    """Tags and words follow Zipf's law. A tenth of the words come from twelve that belong to a tag."""
    random = np.random.default_rng(seed)
    letters = random.integers(ord("a"), ord("z") + 1, (200_000, 9))
    words = np.array(
        ["".join(map(chr, own[: 3 + min(6, place // 40)])) for place, own in enumerate(letters)], object
    )
    topics = random.integers(2000, len(words), (n_tags, 12))

    def zipf(size, shape):
        chances = np.cumsum(1 / (np.arange(size) + 10))
        return np.searchsorted(chances / chances[-1], random.random(shape))

    texts, tags = [], []
    for start in range(0, n_documents, 10_000):
        own = zipf(n_tags, (10_000, 3))
        own[:, 0] = np.arange(start, start + 10_000) % n_tags
        chosen, n_topical = zipf(len(words), (10_000, n_words)), n_words // 10
        sources = np.take_along_axis(own, random.integers(3, size=(10_000, n_topical)), 1)
        chosen[:, :n_topical] = topics[sources, random.integers(12, size=sources.shape)]
        texts += [
            " ".join(one[:8]) + "\n\n" + " ".join(one[8:]) for one in words[random.permuted(chosen, axis=1)]
        ]
        tags += [[f"tag{tag}" for tag in set(three)] for three in own.tolist()]
    return texts, tags


def huge():
    texts, tags = generated(510_000, 30_000)
    heading(
        "500,000 documents of 100 words, 30,000 tags",
        "Effort",
        "Training, s",
        "Peak of the run, GB",
        "P@1 / micro F1",
    )
    for effort in EFFORTS:
        seconds, tagger = timed(gw.Tagger(effort, n_jobs=1).fit, texts[:500_000], tags[:500_000])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        row(
            effort,
            f"{seconds:.0f}",
            f"{peak:.1f}",
            figures(tagger.evaluate(texts[500_000:], tags[500_000:]).measures),
        )


if __name__ == "__main__":
    print_setting("scikit-learn", "napkinxc", "omikuji", "fasttext-wheel")
    # Compiling is done once for a machine, and is not timed.
    gw.Tagger().fit(*(part[:300] for part in corpus("Robotics", "train"))).suggest(["a robot"], reasons=True)
    parts = {part.__name__: part for part in (accuracy, speed, stream, peers, models, huge)}
    for name in sys.argv[1:] or list(parts)[:3]:
        parts[name]()
