"""Many random tours of one board. Each is a function of the request, a seed and its id.

`sampler` picks one of three methods. `census` draws exactly from the tours of a narrow board,
`backbite` runs a Markov chain on a small one, and any other board goes to the joiner.
"""
