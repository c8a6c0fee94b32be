"""Ways of cutting a grown tree back."""
