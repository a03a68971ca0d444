"""What logic can tell from the numbers on show. A flag is a player's opinion, and proves nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, permutations
from random import Random

from game.rules.minesweeper.field import Cell, Difficulty, deal, marked_cells, neighbours

Cells = int  # a set of cells: bit `y * width + x` for each
Clues = dict[Cells, int]  # so many mines among these cells

HINT_EFFORT = 300_000  # partial layouts to try before giving up: a fraction of a second


def safe_cells(rows: Sequence[str], mines: int, effort: int = HINT_EFFORT) -> list[Cell]:
    """Some of the unopened cells that cannot hold a mine, the evident ones for choice; none if stuck."""
    knowledge = Knowledge.of(rows, mines)
    return knowledge.listed(knowledge.deduce() or knowledge.search(effort))


def safe_cell(rows: Sequence[str], mines: int) -> Cell | None:
    """A hint: one cell that is provably safe, and without a flag if there is a choice."""
    return min(safe_cells(rows, mines), key=lambda cell: rows[cell[1]][cell[0]], default=None)


def best_guesses(rows: Sequence[str], mines: int) -> list[Cell]:
    """The unopened cells that look least likely to hold a mine, each judged by its worst clue."""
    knowledge = Knowledge.of(rows, mines)
    if safe := knowledge.deduce():
        return knowledge.listed(safe)
    by_risk: defaultdict[float, Cells] = defaultdict(int)
    for cell in each(knowledge.unknown):
        risks = (count / cells.bit_count() for cells, count in knowledge.clues.items() if cells & cell)
        by_risk[max(risks, default=knowledge.mines_left / knowledge.unknown.bit_count())] |= cell
    return knowledge.listed(by_risk[min(by_risk, default=0)])


def deal_without_guessing(difficulty: Difficulty, first: Cell, random: Random) -> frozenset[Cell]:
    """A Dealer whose boards can be cleared by looking at one or two numbers at a time."""
    while True:
        mines = deal(difficulty, first, random)
        if yields_to_logic(difficulty, mines, first):
            return mines


def yields_to_logic(difficulty: Difficulty, mines: frozenset[Cell], first: Cell) -> bool:
    knowledge = Knowledge(difficulty)
    mined = sum(map(knowledge.bit, mines))
    safe = knowledge.bit(first)
    while safe:
        for cell in each(safe):
            knowledge.see(cell, (knowledge.around[cell] & mined).bit_count())
        safe = knowledge.deduce()
    return not knowledge.unknown


class Knowledge:
    """The cells proved to be mines, the cells still in doubt, and the clues about those."""

    def __init__(self, difficulty: Difficulty) -> None:
        self.difficulty = difficulty
        self.around = surroundings(difficulty.width, difficulty.height)
        self.unknown: Cells = sum(self.around)
        self.mined: Cells = 0
        self.clues: Clues = {}

    @classmethod
    def of(cls, rows: Sequence[str], mines: int) -> "Knowledge":
        knowledge = cls(Difficulty(len(rows[0]), len(rows), mines))
        for cell, mark in marked_cells(rows):
            if mark.isdigit():
                knowledge.see(knowledge.bit(cell), int(mark))
        return knowledge

    @property
    def mines_left(self) -> int:
        return self.difficulty.mines - self.mined.bit_count()

    def bit(self, cell: Cell) -> Cells:
        return 1 << (cell[1] * self.difficulty.width + cell[0])

    def listed(self, cells: Cells) -> list[Cell]:
        places = (divmod(cell.bit_length() - 1, self.difficulty.width) for cell in each(cells))
        return [(x, y) for y, x in places]

    def see(self, cell: Cells, count: int) -> None:
        self.unknown &= ~cell
        self.clues[self.around[cell]] = count

    def deduce(self) -> Cells:
        """Safe cells, by one clue or by two, marking the mines that turn up on the way."""
        while True:
            self.clues = {
                doubtful: count - (cells & self.mined).bit_count()
                for cells, count in self.clues.items()
                if (doubtful := cells & self.unknown)
            }
            clues = self.clues | {self.unknown: self.mines_left}
            safe, mined = by_one_clue(clues)
            if not safe | mined:
                safe, mined = by_two_clues(clues)
            self.mined |= mined
            self.unknown &= ~mined
            if safe or not mined:
                return safe

    def search(self, effort: int) -> Cells:
        """After `deduce`: the cells that no layout of the mines uses, or none if `effort` runs out.

        Layouts grow a clue at a time. Two that have used as many mines, and agree on the cells
        that later clues touch, have the same future, so they go on as one.
        """
        layouts: dict[tuple[Cells, int], Cells] = {(0, 0): 0}  # (mines that still matter, total): all mines
        decided: Cells = 0
        for cells, count, later in along_the_edge(self.clues):
            fresh = list(each(cells & ~decided))
            decided |= cells
            grown: defaultdict[tuple[Cells, int], Cells] = defaultdict(int)
            for (kept, total), used in layouts.items():
                missing = count - (kept & cells).bit_count()
                for added in map(sum, combinations(fresh, missing) if missing >= 0 else ()):
                    grown[(kept | added) & later, total + missing] |= used | added
                    effort -= 1
                if effort < 0:
                    return 0
            layouts = grown
        inland = self.unknown & ~decided
        safe = self.unknown
        for (_, total), used in layouts.items():
            if 0 <= (rest := self.mines_left - total) <= inland.bit_count():
                safe &= ~(used | inland if rest else used)
        return safe


def by_one_clue(clues: Clues) -> tuple[Cells, Cells]:
    """The safe and the mined cells of the clues that have no mine, or nothing else."""
    safe = mined = 0
    for cells, count in clues.items():
        if count == 0:
            safe |= cells
        elif count == cells.bit_count():
            mined |= cells
    return safe, mined


def by_two_clues(clues: Clues) -> tuple[Cells, Cells]:
    """Where one clue's lead over another takes all its own cells, the other's own cells are safe."""
    safe = mined = 0
    for (cells, count), (others, other_count) in permutations(clues.items(), 2):
        if cells & others and count - other_count == (cells & ~others).bit_count():
            mined |= cells & ~others
            safe |= others & ~cells
    return safe, mined


def along_the_edge(clues: Clues) -> Iterator[tuple[Cells, int, Cells]]:
    """Each clue with the cells of those after it, in an order that keeps neighbours together."""
    waiting = list(clues)
    reached: Cells = 0
    while waiting:
        cells = min(waiting, key=lambda cells: (not cells & reached, (cells & ~reached).bit_count()))
        waiting.remove(cells)
        reached |= cells
        later = 0
        for others in waiting:
            later |= others
        yield cells, clues[cells], later


def each(cells: Cells) -> Iterator[Cells]:
    while cells:
        lowest = cells & -cells
        yield lowest
        cells ^= lowest


@cache
def surroundings(width: int, height: int) -> dict[Cells, Cells]:
    bits = {(x, y): 1 << (y * width + x) for y in range(height) for x in range(width)}
    return {bit: sum(bits[near] for near in neighbours(cell, width, height)) for cell, bit in bits.items()}
