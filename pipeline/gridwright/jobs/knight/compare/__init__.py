"""`knight compare`: the searches side by side, over many boards and starts."""
