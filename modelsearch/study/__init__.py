"""The data of one analysis, with how its rows depend on each other, decided once."""
