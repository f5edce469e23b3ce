"""What `dedupe` and `augment` share: each derives a dataset from 9×9 puzzles of its input."""
