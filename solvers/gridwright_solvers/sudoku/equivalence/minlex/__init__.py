"""The search for a 9×9 puzzle's least form. Callers use `equivalence.canonical`."""
