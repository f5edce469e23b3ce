"""`knight tour`: one tour of a board of any size."""
