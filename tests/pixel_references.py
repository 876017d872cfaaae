"""Each pattern written for one pixel at a time, straight from its definition."""

from itertools import permutations
from math import hypot
from statistics import median

import numpy as np

RING = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
SOBEL = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]
SCHARR = [[-3, 0, 3], [-10, 0, 10], [-3, 0, 3]]


def each(image, rule):
    """`rule(at)` at every pixel, where `at(dy, dx)` repeats the edge."""
    height, width = len(image), len(image[0])

    def around(y, x):
        return lambda dy, dx: image[min(max(y + dy, 0), height - 1)][min(max(x + dx, 0), width - 1)]

    return [[rule(around(y, x)) for x in range(width)] for y in range(height)]


def code(bits):
    return sum(2**i for i, bit in enumerate(bits) if bit)


def ring(at):
    return [at(*offset) for offset in RING]


def steps(at):
    return [value - at(0, 0) for value in ring(at)]


def filtered(image, kernel):
    return each(image, lambda at: sum(kernel[y][x] * at(y - 1, x - 1) for y in range(3) for x in range(3)))


def gradients(image, kernel):
    return filtered(image, kernel), filtered(image, list(zip(*kernel, strict=True)))


def magnitude(image, kernel):
    across, down = map(np.array, gradients(image, kernel))
    return np.sqrt(across**2 + down**2).tolist()


def lbp(image):
    return [each(image, lambda at: code(d >= 0 for d in steps(at)))]


def against(image, level):
    return [each(image, lambda at: code(n >= level([*ring(at), at(0, 0)]) for n in ring(at)))]


def gltp(image, kernel, t=10):
    g = magnitude(image, kernel)
    return [each(g, lambda at, s=s: code(s * d > t for d in steps(at))) for s in (1, -1)]


def arlbp(image, m=2, n=2):
    def span(direction, reach):
        return [direction * k for k in range(1, reach + 1)] if direction else [0]

    def rule(at):
        regions = ([at(y, x) for y in span(dy, n) for x in span(dx, m)] for dy, dx in RING)
        return code(sum(region) >= at(0, 0) * len(region) for region in regions)

    return [each(image, rule)]


def laid(image):
    def rule(at, sign):
        return code(sign * d > 0 and abs(d) >= median(map(abs, steps(at))) for d in steps(at))

    return [each(image, lambda at, s=s: rule(at, s)) for s in (1, -1)]


def ldsmp(image, dynamic=False):
    def levels(at):
        sizes = [abs(d) for d in steps(at)]
        bounds = (min(sizes), median(sizes), max(sizes)) if dynamic else (1, 6, 15)
        return [np.sign(d) * sum(abs(d) >= bound for bound in bounds) for d in steps(at)]

    return [each(image, lambda at, k=k: code(v == k for v in levels(at))) for k in (3, 2, 1, -1, -2, -3)]


def ranked(values):
    return sorted(range(8), key=lambda i: -values[i])


def ldp(image):
    def rule(at):
        n = ring(at)
        responses = [abs(sum((5 if (j - i) % 8 in (7, 0, 1) else -3) * n[j] for j in range(8))) for i in range(8)]
        return sum(2**i for i in ranked(responses)[:3])

    codes = [c for c in range(256) if c.bit_count() == 3]
    return [each(image, lambda at: codes.index(rule(at)))]


def nine(image, rules):
    return [each(each(image, rule), lambda at: code([*ring(at), at(0, 0)])) for rule in rules]


def lmebp(image):
    def sign(at, k):
        edges = [-d for d in steps(at)]
        return edges[ranked([abs(e) for e in edges])[k]] >= 0

    return nine(image, [lambda at, k=k: sign(at, k) for k in range(8)])


def octal(image, strength):
    def rule(at):
        first, second, third = ranked([strength(d) for d in steps(at)])[:3]
        return 64 * first + 8 * second + third

    return [each(image, rule)]


def uniform_bin(value, points=8):
    def transitions(c):
        return sum((c >> i & 1) != (c >> (i + 1) % points & 1) for i in range(points))

    return sum(transitions(c) <= 2 for c in range(value if transitions(value) <= 2 else 2**points))


UNIFORM = [uniform_bin(value) for value in range(256)]


def ltrp(image):
    def direction(at):
        h, v = at(0, 1) - at(0, 0), at(-1, 0) - at(0, 0)
        return (1 if h >= 0 else 2) if v >= 0 else (3 if h < 0 else 4)

    directions = each(image, direction)
    maps = [
        each(directions, lambda at, a=a, b=b: code(n == b for n in ring(at)) * (at(0, 0) == a))
        for a, b in permutations((1, 2, 3, 4), 2)
    ]
    maps += lbp(each(image, lambda at: round(hypot(at(0, 1) - at(0, 0), at(-1, 0) - at(0, 0)), 9)))
    return [[[UNIFORM[c] for c in row] for row in one] for one in maps]


def ulbp(image):
    def sample(at, dy, dx):
        if not (dy and dx):
            return at(dy, dx)
        f = 0.70711
        return (1 - f) ** 2 * at(0, 0) + f * (1 - f) * (at(dy, 0) + at(0, dx)) + f * f * at(dy, dx)

    return [each(image, lambda at: UNIFORM[code(sample(at, *o) >= at(0, 0) - 1e-4 for o in RING)])]


SMALL_G = dict(enumerate([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)], 1))
LARGE_G = dict(enumerate([(-2, -2), (-2, 2), (-1, -1), (-1, 1), (1, -1), (1, 1), (2, -2), (2, 2)], 1))
LARGE_G |= dict(enumerate([(-2, 0), (-1, 0), (1, 0), (2, 0), (0, -2), (0, -1), (0, 1), (0, 2)], 9))


def pairs(g, text):
    listed = [[g[int(number)] for number in pair.split("-")] for pair in text.split()]
    return lambda image: [each(image, lambda at: code(at(*a) >= at(*b) for a, b in reversed(listed)))]


REFERENCES = {
    "lbp": lbp,
    "ulbp": ulbp,
    "mean_lbp": lambda image: against(image, lambda values: sum(values) / 9),
    "median_lbp": lambda image: against(image, median),
    "gradient_lbp": lambda image: lbp(magnitude(image, SOBEL)),
    "laplacian_lbp": lambda image: lbp(filtered(image, [[0, 1, 0], [1, -4, 1], [0, 1, 0]])),
    "sobel_lbp": lambda image: [lbp(gradient)[0] for gradient in gradients(image, SOBEL)],
    "arlbp": arlbp,
    "cslbp": lambda image: [each(image, lambda at: code(ring(at)[i] - ring(at)[i + 4] > 2.55 for i in range(4)))],
    "ltp": lambda image: [each(image, lambda at, s=s: code(s * d >= 5 for d in steps(at))) for s in (1, -1)],
    "laid": laid,
    "gltp": lambda image: gltp(image, SOBEL),
    "igltp": lambda image: gltp(image, SCHARR),
    "ldp": ldp,
    "lgc": pairs(SMALL_G, "1-3 4-5 6-8 1-6 2-7 3-8 1-8 3-6"),
    "lgc_hd": pairs(SMALL_G, "1-3 4-5 6-8 1-8 3-6"),
    "lgc_fn": pairs(LARGE_G, "1-2 3-4 5-6 7-8 1-8 3-6 2-7 4-5"),
    "lgc_ad": pairs(LARGE_G, "1-2 3-4 5-6 7-8 1-7 3-5 4-6 2-8 1-8 3-6 2-7 4-5"),
    "cslgc": pairs(LARGE_G, "13-16 14-15 9-12 10-11 1-8 3-6 2-7 4-5"),
    "ldsmp": ldsmp,
    "dbc": lambda image: nine(image, [lambda at, u=RING[i]: at(0, 0) > at(*u) for i in (4, 1, 2, 3)]),
    "dlep": lambda image: nine(image, [lambda at, i=i: steps(at)[i] * steps(at)[i + 4] >= 0 for i in range(4)]),
    "lmebp": lmebp,
    "ltrp": ltrp,
    "smepop": lambda image: octal(image, int),
    "mmepop": lambda image: octal(image, abs),
}
