"""Pictures of tours and of puzzles."""
