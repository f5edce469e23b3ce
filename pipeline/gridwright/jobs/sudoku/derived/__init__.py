"""What `dedupe` and `augment` share: each derives a dataset from puzzles of one size."""
