"""Other people's puzzles as the input of a job: from names to numbered rows."""
