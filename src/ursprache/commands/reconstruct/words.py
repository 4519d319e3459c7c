"""Saying a trait's state in words. Many databases name their traits by questions."""

import re

_YES, _NO = ("present", "yes", "true", "1", "+"), ("absent", "no", "false", "0", "-")
_EXISTENCE = re.compile(r"(?:Is|Are) there (?:any )?(.+)\?")
_ABILITY = re.compile(r"Can (.+?) ((?:be|agree|occur|alter|follow|precede|carry) .+)\?")
_QUALITY = re.compile(
    r"(Is|Are) (.+?) ((?:different|the same|available|a regular|a productive|verb-(?:initial|medial|final)|based"
    r"|(?:regularly )?marked|expressed|formed|used|neutralized|reduplicated|fixed)\b.*)\?"
)
_PAST = {"have": "had", "show": "showed", "act": "acted", "occur": "occurred", "differ": "differed"}
_PAST |= {"classify": "classified", "require": "required"}
_HABIT = re.compile(
    rf"Do(?:es)? (.+?) ((?:commonly |usually |normally or frequently )?)({'|'.join(_PAST)}) (.+)\?"
)
_WHICH = re.compile(r"What is the (.+)\?")


def statement(name: str, meaning: str) -> str:
    """Turn a trait's name and the meaning of a state into a phrase about an ancestor."""
    meaning = meaning.removesuffix(".")
    is_yes = meaning.casefold() in _YES
    if which := _WHICH.fullmatch(name):
        return f"{_capital(which[1])}: {meaning}"
    if not name.endswith("?"):
        return f"{name}: {meaning}"
    if not is_yes and meaning.casefold() not in _NO:
        return f"{name} {meaning}"
    if existence := _EXISTENCE.fullmatch(name):
        return f"{'Had' if is_yes else 'Lacked'} {existence[1]}"
    if ability := _ABILITY.fullmatch(name):
        return f"{_capital(ability[1])} {'could' if is_yes else 'could not'} {ability[2]}"
    if quality := _QUALITY.fullmatch(name):
        verb = "was" if quality[1] == "Is" else "were"
        return f"{_capital(quality[2])} {verb}{'' if is_yes else ' not'} {quality[3]}"
    if habit := _HABIT.fullmatch(name):
        subject, adverb, verb, rest = habit.groups()
        predicate = f"{adverb}{_PAST[verb]}" if is_yes else f"did not {adverb}{verb}"
        return f"{_capital(subject)} {predicate} {rest}"
    return f"{name} {'Yes' if is_yes else 'No'}"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
