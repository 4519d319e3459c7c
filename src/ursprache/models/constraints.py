"""Which rates are equal and which are zero, as a matrix that numbers the free rates, with -1 for zero."""

from collections.abc import Sequence

import numpy as np

from ursprache.core.arrays import Bools, Ints
from ursprache.core.errors import UrspracheError
from ursprache.core.trait import Trait

CONSTRAINTS = {
    "different": "all rates different",
    "symmetric": "the same rate in both directions",
    "equal": "all rates equal",
    "ordered": "changes between neighbouring states only",
    "target": "rates that depend on the target state alone",
    "independent": "two traits that change independently",
    "dependent": "two traits whose rates depend on each other's state",
}
PAIRED = ("independent", "dependent")
MOST_STATES_WITH_FREE_RATES = 8


def number_rates(trait: Trait, constraint: str, ties: Sequence[str], zeros: Sequence[str]) -> Ints:
    """Apply a named constraint, then the user's ties, then the user's zeros."""
    size = len(trait.states)
    source, target = np.indices((size, size))
    entry = source * size + target
    # In a pair of binary traits, bit 1 of the state is the first trait, and bit 0 the second.
    changed = source ^ target
    index = {
        "different": entry,
        "symmetric": np.minimum(entry, entry.T),
        "equal": 0 * entry,
        "ordered": np.where(abs(source - target) == 1, entry, -1),
        "target": target,
        "independent": np.where(changed == 3, -1, changed * 4 + (target & changed)),
        "dependent": np.where(changed == 3, -1, entry),
    }[constraint].copy()
    np.fill_diagonal(index, -1)

    for tie in ties:
        tied = np.any([_changes(part, trait) for part in _split_changes(tie, "=", trait)], axis=0)
        numbers = np.unique(index[tied])
        if len(numbers) and numbers[0] < 0:
            raise UrspracheError(f"--tie {tie} names a change that the {constraint} model does not have.")
        index[np.isin(index, numbers)] = numbers[:1]
    for zero in zeros:
        for part in _split_changes(zero, ",", trait):
            index[_changes(part, trait)] = -1
    if index.max() < 0:
        raise UrspracheError("--zero leaves no change at all.")
    return np.asarray(np.unique(index, return_inverse=True)[1].reshape(size, size) - 1)


def _split_changes(text: str, separator: str, trait: Trait) -> list[str]:
    """Split a list of changes, but not inside a state's name."""
    masked = text
    for state in (*trait.states, *trait.labels):
        masked = masked.replace(state, state.replace(separator, "\0"))
    return [part.replace("\0", separator) for part in masked.split(separator)]


def _changes(text: str, trait: Trait) -> Bools:
    """Return the entries of the rate matrix that ``SOURCE>TARGET`` names."""
    states = trait.states
    arrow = next((arrow for arrow in ("→", "->") if arrow in text and "-" not in states), ">")
    ends = _split_changes(text, arrow, trait)
    if len(ends) != 2:
        example = f"{states[0]}>{states[1]}"
        raise UrspracheError(f'Cannot read the change {text!r}. Write it as "{example}", in quotes.')
    source, target = (
        np.full(len(states), True) if end.strip() == "*" else np.array(states) == trait.state(end)
        for end in ends
    )
    entries = np.outer(source, target) & ~np.eye(len(states), dtype=bool)
    if not entries.any():
        raise UrspracheError(f"{text!r} is no change: it ends in the state in which it starts.")
    return np.asarray(entries)
