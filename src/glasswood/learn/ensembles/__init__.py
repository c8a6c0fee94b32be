"""Many models that answer as one: forests, boosting and stacking."""
