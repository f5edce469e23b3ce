"""The holes of a board and the moves that a tour must use, as people write and draw them."""
