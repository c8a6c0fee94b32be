from hypothesis import settings

# Seeded, and without a deadline because a first call compiles.
settings.register_profile("glasswood", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("glasswood")
