"""Tours of the boards that the king's path leaves out: strips, cylinders, tori and boxes."""
