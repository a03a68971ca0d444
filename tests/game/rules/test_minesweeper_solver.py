from itertools import combinations
from random import Random

import pytest
from hypothesis import given, settings

from game.rules.minesweeper.field import DIFFICULTIES, HARD, Difficulty, Minefield
from game.rules.minesweeper.solver import (
    Knowledge,
    best_guesses,
    deal_without_guessing,
    safe_cell,
    safe_cells,
)
from tests.game.rules.minefields import NO_LUCK, cells_marked, open_cells, touching, unfinished_fields


def safe_in_every_layout(rows, mines):
    """The slow and obvious way: try every way to lay the mines."""
    unopened = cells_marked(rows, "#F")
    clues = [({cell for cell in unopened if touching(cell, (x, y))}, rows[y][x]) for x, y in open_cells(rows)]
    layouts = combinations(unopened, mines)
    return unopened.difference(
        *(laid for laid in layouts if all(len(near.intersection(laid)) == int(n) for near, n in clues))
    )


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(unfinished_fields(Difficulty(5, 4, 4)))
def test_the_solver_finds_a_safe_cell_exactly_when_there_is_one(field):
    truly_safe = safe_in_every_layout(field.rows, 4)
    found = set(safe_cells(field.rows, 4))
    assert found <= truly_safe
    assert bool(found) == bool(truly_safe)


def test_a_coin_toss_has_no_hint():
    assert safe_cell(["01#", "01#"], 1) is None


def test_a_flag_proves_nothing():
    assert safe_cell(["01F", "01#"], 1) is None


def test_a_hint_prefers_a_cell_with_no_flag_but_names_a_wrong_flag_if_it_must():
    assert safe_cell(["1#F#"], 1) == (3, 0)
    assert safe_cell(["1#F"], 1) == (2, 0)


def test_two_numbers_together_prove_what_neither_does_alone():
    assert set(safe_cells(["#####", "11211"], 2)) == {(0, 0), (2, 0), (4, 0)}


def test_the_search_proves_what_two_numbers_cannot_unless_its_effort_runs_out():
    rows = ["1##1##", "######"]  # each number takes one of the two mines
    assert not Knowledge.of(rows, 2).deduce()
    assert safe_cells(rows, 2) == [(5, 0), (5, 1)]
    assert safe_cells(rows, 2, effort=1) == []


def test_a_guess_keeps_away_from_a_high_number():
    assert best_guesses(["2###", "####"], 3) == [(2, 0), (3, 0), (2, 1), (3, 1)]


@pytest.mark.parametrize("name", DIFFICULTIES)
@pytest.mark.parametrize("seed", range(3))
def test_hints_alone_clear_a_no_guess_board(name, seed):
    difficulty = DIFFICULTIES[name]
    field = Minefield.closed(difficulty).open(seed * 4, 0, Random(seed), deal_without_guessing)
    assert len(field.mines) == difficulty.mines
    while not field.is_over:
        safe = safe_cells(field.rows, difficulty.mines)
        assert safe, "\n".join(field.rows)
        for x, y in safe:
            field = field.open(x, y, NO_LUCK) if field.rows[y][x] == "#" else field
    assert field.is_cleared


def test_a_no_guess_board_repeats_with_the_seed():
    deals = [deal_without_guessing(HARD, (3, 3), Random(seed)) for seed in (1, 1, 2)]
    assert deals[0] == deals[1] != deals[2]
