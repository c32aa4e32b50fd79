"""The best budget, price or settings that a model shows, with the gain that can be expected."""
