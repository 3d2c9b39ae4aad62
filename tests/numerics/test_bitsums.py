import random

from trec_eval.numerics.resampling.bitsums import Sums


def test_bit_sliced_sums():
    rng = random.Random(0)
    for _ in range(100):
        masks = [rng.getrandbits(20) for _ in range(9)]
        a, b = ([rng.randint(-limit, limit) for _ in masks] for limit in (rng.choice([0, 3, 10**12]), 50))
        sums = Sums.weighted(a, masks, 2**20 - 1) + Sums.weighted(b, masks, 2**20 - 1).negated()
        plain = [sum(x - y for x, y, mask in zip(a, b, masks) if mask >> j & 1) for j in range(20)]
        for bound in (*plain[:3], plain[0] - 1, -(10**15), 10**15):
            assert sums.above(bound) == sum((value > bound) << j for j, value in enumerate(plain))


def test_twos_complement():
    weights, masks = [5, -9, 2], [0b0011, 0b0101, 0b1110]
    places = Sums.weighted(weights, masks, 0b1111).twos_complement(8)
    found = [sum((place >> j & 1) << at for at, place in enumerate(places)) for j in range(4)]
    assert found == [256 - 4, 7, 256 - 7, 2]
