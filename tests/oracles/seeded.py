"""The seeded search of a sub-board, the slow way: sets of squares, and exits counted afresh."""

from tests.oracles.plans import is_move

WORD = 2**64
GAMMA = 0x9E3779B97F4A7C15


def mix(z):
    z %= WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


def words(seed, row, col):
    state = mix(mix(mix(seed + GAMMA) + col + GAMMA) ^ mix(row + GAMMA))
    while True:
        state += GAMMA
        yield mix(state)


def drawn_passes(passes, seed, corner, tries=1000):
    """Other passes over the same squares, with the same ends and lengths."""
    squares = sorted(square for one in passes for square in one)
    near = {one: [other for other in squares if is_move(one, other)] for one in squares}
    colours = ([at for at in squares if sum(at) % 2 == colour] for colour in (0, 1))
    bits = {square: bit for same in colours for bit, square in enumerate(same)}
    held = {square for one in passes for square in (one[0], one[-1])}
    stream = words(seed, *corner)

    def about_half(choices):
        word = next(stream)
        return [square for square in choices if word >> bits[square] & 1] or choices

    def walk(planned, unvisited):
        def exits(square):
            return len(unvisited.intersection(near[square]))

        path, rotations = [planned[0]], 8
        unvisited.remove(path[0])
        while len(path) < len(planned):
            targets = unvisited - held if len(path) < len(planned) - 1 else {planned[-1]}
            if choices := [square for square in near[path[-1]] if square in targets]:
                if len(path) <= 24:
                    unhidden = about_half(choices)
                    choices = [square for square in choices if exits(square) <= 1] or unhidden
                fewest = min(map(exits, choices))
                path.append(about_half([at for at in choices if exits(at) == fewest])[0])
                unvisited.remove(path[-1])
                continue
            cuts = [at + 1 for at, square in enumerate(path[:-2]) if square in near[path[-1]]]
            cuts = [cut for cut in cuts if targets.intersection(near[path[cut]])] or cuts
            if not rotations or not cuts:
                return None
            cut = cuts[(next(stream) >> 32) * len(cuts) >> 32]
            path[cut:], rotations = path[cut:][::-1], rotations - 1
        return tuple(path)

    for _ in range(tries):
        unvisited, drawn = set(squares), {}
        for one in sorted(passes, key=len):
            drawn[one] = walk(one, unvisited)
            if not drawn[one]:
                break
        else:
            return tuple(drawn[one] for one in passes)
    return passes
