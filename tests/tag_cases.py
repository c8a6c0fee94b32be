"""Made-up tagged documents, whose right tags are known."""

import numpy as np

TOPICS = {
    "bread": "dough yeast flour crust knead loaf oven rise",
    "eggs": "yolk omelette scramble poach shell whisk custard hen",
    "fish": "salmon fillet trout scales grill tuna cod bones",
    "tea": "kettle leaves steep green teapot oolong brew cup",
    "knives": "blade sharpen steel handle whetstone edge cleaver chop",
    "wine": "grape cork vintage merlot cellar tannin bottle glass",
}
FILLER = "how do the a with my is it best way to make can when why should use for in and not good very after"


def documents(count, seed=0, topics=TOPICS, most_tags=2):
    """Each has three words for each of its tags, among words that say nothing."""
    random, texts, tags = np.random.default_rng(seed), [], []
    for _ in range(count):
        own = sorted(random.choice(list(topics), random.integers(1, most_tags + 1), replace=False).tolist())
        words = [word for tag in own for word in random.choice(topics[tag].split(), 3)]
        texts.append(" ".join(random.permutation([*words, *random.choice(FILLER.split(), 8)])))
        tags.append(own)
    return texts, tags


def share_exact(model, texts, tags):
    return np.mean([set(given) == set(own) for given, own in zip(model.predict(texts), tags, strict=True)])


def score_of(model, text, tag):
    return next((one.score for one in model.suggest([text], 50)[0] if one.tag == tag), 0.0)
