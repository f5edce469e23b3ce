"""`knight count`: how many tours a board has, or the list of them."""
