"""Orders sentences by how much they would teach, by feature decay (Biçici and Yuret 2011).

A word or pair of words is worth how often the rest of the project has it, and less for each time
that the model has met it already. A sentence is worth its words and pairs, for each word that a
volunteer has to correct. Choosing one lowers the worth of the others that are like it.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

Gram = str | tuple[str, str]


def grams(tokens: Sequence[str]) -> list[Gram]:
    return list(dict.fromkeys([*tokens, *pairwise(tokens)]))


def count_known(known: Iterable[Sequence[str]], pool: Iterable[Sequence[str]]) -> Counter[Gram]:
    """Count the known sentences that have each of the pool's words and word pairs."""
    wanted = {gram for tokens in pool for gram in grams(tokens)}
    return Counter(gram for tokens in known for gram in wanted.intersection(grams(tokens)))


def order(pool: Sequence[Sequence[str]], known: Mapping[Gram, int]) -> Iterator[int]:
    """Yield indexes into the pool, the most useful sentence first."""
    own = [grams(tokens) for tokens in pool]
    demand = Counter(gram for each in own for gram in each)
    met = Counter(known)

    def worth(index: int) -> float:
        gains = ((demand[gram] - 1) / (1 + met[gram]) ** 2 for gram in own[index])
        return sum(gains) / (len(pool[index]) or 1)

    # Worth only falls, so a sentence that is still best when looked at again is the best.
    queue = sorted((-worth(index), index) for index in range(len(pool)))
    while queue:
        _, index = heapq.heappop(queue)
        now = -worth(index), index
        if queue and now > queue[0]:
            heapq.heappush(queue, now)
        else:
            met.update(own[index])
            yield index
