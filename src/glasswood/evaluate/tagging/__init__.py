"""How good a tagger is on a corpus, beside two baselines, and whether new documents have drifted."""
