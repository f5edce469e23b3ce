"""The king's-path method: cut the board, route a king over the sub-boards, and follow him."""
