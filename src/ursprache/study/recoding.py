"""Choosing, merging, renaming and dropping states."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ursprache.core.arrays import Bools, Floats
from ursprache.core.data_options import DataOptions
from ursprache.core.errors import UrspracheError, suggest
from ursprache.core.limits import MAX_STATES
from ursprache.core.trait import Trait
from ursprache.core.words import listing
from ursprache.formats.text import tidy

_NOTHING = ("", "?", "missing")


def recode(traits: Sequence[Trait], options: DataOptions) -> tuple[Trait, ...]:
    """Apply ``recode``, ``ambiguous``, ``states`` and ``main_states``, in that order.

    A rule applies to each trait that has its state, and must apply to one. A state that is only a code
    may also be named by its meaning.
    """
    unused = dict.fromkeys((*options.recode, *options.states))
    done = []
    for trait in traits:
        rules: dict[frozenset[str], str] = {}
        for rule in options.recode:
            if changes := _read_rule(_for_trait(rule, trait), trait):
                rules |= changes
                unused.pop(rule, None)
            # A mark that already counts as missing may be told to.
            elif rule.casefold() in {f"{mark.casefold()}=?" for mark in trait.missing}:
                unused.pop(rule, None)
        if rules:
            trait = _apply(trait, rules)
        if options.ambiguous != "either":
            trait = _resolve_ambiguity(trait, options.ambiguous)
        named = {text: _states_in(_for_trait(text, trait), trait) for text in options.states}
        if wanted := [state for states in named.values() for state in states]:
            # Only a list with all the trait's states can declare others. In any other they are misspelt.
            may_declare = set(trait.states) <= set(wanted) and len(traits) == 1
            for text, states in named.items():
                if may_declare or (states and set(states) <= set(trait.states)):
                    unused.pop(text, None)
            if kept := [state for state in dict.fromkeys(wanted) if may_declare or state in trait.states]:
                trait = keep_states(trait, kept)
        done.append(main_states(trait, options.main_states) if options.main_states else trait)
    if unused:
        known = list(dict.fromkeys(state for trait in traits for state in trait.labels))
        text = next(iter(unused))
        raise UrspracheError(
            f"{'--recode' if text in options.recode else '--states'} {text!r} names no state of the data."
            f"{suggest(text.rpartition('=')[0] or text, known)} The states are: {listing(known, 12)}."
        )
    return tuple(done)


def keep_states(trait: Trait, states: Sequence[str]) -> Trait:
    """Keep the given states. A language that has none of them is left without a value."""
    into = np.array([[old == new for new in states] for old in trait.states], dtype=bool)
    into = into.reshape(-1, len(states))
    return _with(trait, states, trait.allowed @ into, trait.weights @ into if len(trait.weights) else None)


def main_states(trait: Trait, count: int = 2) -> Trait:
    """Keep the commonest states, in their own order."""
    largest = np.argsort(-trait.counts, kind="stable")[:count]
    return keep_states(trait, [trait.states[index] for index in sorted(largest)]) if trait.states else trait


def _with(trait: Trait, states: Sequence[str], allowed: Bools, weights: Floats | None) -> Trait:
    """Give a trait new states. Languages that had no value, or are left with no state, have no value."""
    if len(states) > MAX_STATES:
        raise UrspracheError(f"{trait.id} would have {len(states)} states, and the limit is {MAX_STATES}.")
    blank = ~trait.has_value | ~allowed.any(axis=1)
    meanings = {state: meaning for state, meaning in trait.meanings.items() if state in states}
    return replace(trait, states=tuple(states), meanings=meanings).with_values(
        allowed | blank[:, None], weights
    )


def _for_trait(text: str, trait: Trait) -> str:
    """Remove the trait's ID from the start of a rule. With another trait's ID, the rule names no state."""
    prefix = f"{trait.id}:"
    return text[len(prefix) :] if text.casefold().startswith(prefix.casefold()) else text


def _state(word: str, trait: Trait) -> str:
    """Return the state that a word means, or else the word."""
    word = tidy(word)
    spellings = {meaning.casefold(): state for state, meaning in trait.meanings.items()}
    spellings |= {state.casefold(): state for state in trait.states}
    return word if word in trait.states else spellings.get(word.casefold(), word)


def _states_in(text: str, trait: Trait, mark: str = ",") -> list[str]:
    """Split a list of states, unless the whole is one."""
    whole = _state(text, trait)
    parts = [whole] if whole in trait.states else text.split(mark)
    return [_state(part, trait) for part in parts if part.strip()]


def _read_rule(rule: str, trait: Trait) -> dict[frozenset[str], str]:
    """Return the new text for each set of states on the left of a rule, if the trait has them all."""
    if "=" not in rule:
        raise UrspracheError(f"--recode {rule!r} should read OLD=NEW, OLD=? or OLD=A|B.")
    # The name of a state may itself hold an equals sign.
    for position in (position for position, sign in enumerate(rule) if sign == "="):
        olds = _states_in(rule[:position], trait)
        sets = [frozenset(_states_in(old, trait, "|")) for old in olds]
        if sets and all(states and states <= set(trait.states) for states in sets):
            return dict.fromkeys(sets, rule[position + 1 :].strip())
    return {}


def _apply(trait: Trait, rules: Mapping[frozenset[str], str]) -> Trait:
    """Apply all rules at once, so that two states can swap their names."""
    untouched = tuple(state for state in trait.states if frozenset([state]) not in rules)
    # A code that a rule changes loses its meaning. So "1=present" renames, and "0=1" with "1=0" mislabels nothing.
    meanings = {state: meaning for state, meaning in trait.meanings.items() if state in untouched}
    remaining = replace(trait, states=untouched, meanings=meanings)
    spelling: dict[str, str] = {}

    def targets(text: str) -> list[str]:
        if text.casefold() in _NOTHING:
            return []
        news = _states_in(text, remaining, "|")
        return [new if new in untouched else spelling.setdefault(new.casefold(), new) for new in news]

    new_of = {old: [old] if old in untouched else targets(rules[frozenset([old])]) for old in trait.states}
    joint = {olds: targets(text) for olds, text in rules.items() if len(olds) > 1}
    singles = [news[0] for news in new_of.values() if len(news) == 1]
    states = list(
        dict.fromkeys((*singles, *(new for news in (*new_of.values(), *joint.values()) for new in news)))
    )
    into = np.array([[state in news for state in states] for news in new_of.values()], dtype=bool)
    allowed, weights = trait.allowed @ into, trait.shares * trait.is_weighted[:, None]
    # A share of a state that becomes either of two cannot be split, and the language keeps only its set of states.
    weights = (weights @ into) * (weights @ (into.sum(axis=1) > 1) == 0)[:, None]
    for olds, news in joint.items():
        rows = (trait.allowed == [state in olds for state in new_of]).all(axis=1)
        allowed[rows], weights[rows] = [state in news for state in states], 0
    return _with(replace(trait, meanings=meanings), states, allowed, weights)


def _resolve_ambiguity(trait: Trait, meaning: str) -> Trait:
    """Make each set of several states a state of its own, or no value."""
    several = trait.has_value & (trait.allowed.sum(axis=1) > 1)
    single = trait.allowed & ~several[:, None]
    if meaning == "missing":
        return _with(trait, trait.states, single, None)
    sets = np.unique(trait.allowed[several], axis=0)[::-1]
    names = ["/".join(np.array(trait.states)[members]) for members in sets]
    labels = ["/".join(np.array(trait.labels)[members]) for members in sets]
    meanings = {name: label for name, label in zip(names, labels, strict=True) if name != label}
    in_set = (trait.allowed[:, None] == sets).all(axis=2)
    trait = replace(trait, meanings={**trait.meanings, **meanings})
    return _with(trait, [*trait.states, *names], np.column_stack([single, in_set]), None)
