"""A run's dealings with its folder: taking it, and recording what is finished in it."""
