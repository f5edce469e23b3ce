"""`knight generate`: a corpus of tours."""
