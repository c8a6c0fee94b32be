"""Each kind of model as it stands in the model file: by name and real value, not by position and key."""
