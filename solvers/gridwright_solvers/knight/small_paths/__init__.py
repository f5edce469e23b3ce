"""Hamiltonian paths of small graphs, from which the constructions make their pieces."""
