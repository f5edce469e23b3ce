"""The classic searches (backtracking, pruning and Warnsdorff's rule), alone or compared."""
