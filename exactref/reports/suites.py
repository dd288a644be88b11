"""The report on a generated suite: its cases, its score, and the mistakes that survive."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import wrap

from exactref.files.json_text import json_text
from exactref.generation import GeneratedSuite
from exactref.generation.choosing import MOST_BY_DEFAULT
from exactref.generation.tags import ALL
from exactref.records import Answer, CaseResult, Mistake
from exactref.reports.document import Item, Report, Table, counted

LEGEND = "x: caught; /: caught in one run or variant only"
ASSUMED = "Assumed from the examples:"
WIDTH = 96  # Of a line of names.
MOST_LINES = 2  # Of names under one heading, unless verbose.
MOST_SOURCES = 6  # Surviving mutants under one heading, unless verbose.
MORE = "... (--verbose lists all)"
LONGEST_VALUE = 80  # Characters of an argument or an answer, unless verbose.


def suite_report(suite: GeneratedSuite, *, verbose: bool = False, narrow: bool = False) -> Report:
    """Fit one screen, unless `verbose`. If `narrow`, each case takes two short rows."""
    lines = wrap(
        "; ".join(each.replace(" ", "\0") for each in suite.assumed),
        WIDTH,
        break_long_words=False,
        break_on_hyphens=False,
    )
    assumed = Table(ASSUMED, (), [(line.replace("\0", " "),) for line in lines])
    tables = [assumed] * bool(lines) + [_case_table(suite, verbose, narrow)]
    tables += [_matrix(suite)] if verbose else []
    items = list(_survivor_items(suite, verbose))
    if suite.unshown and verbose:
        items.append(Item("behaviours", "warning", "no case shows these", suite.unshown))
    for name, times in suite.spared.items():
        headline = f"is given as right, but fails {times} fair cases, which were left out"
        items.append(Item(name, "warning", headline))
    names = (mistake.name for mistake in suite.mistakes)
    data: dict[str, object] = {
        "exercise": suite.file.exercise,
        "cases": [result.id for result in suite.results],
        "caught": dict(zip(names, suite.caught.sum(0).tolist(), strict=True)),
        "survivors": [mistake.mutation or mistake.name for mistake in suite.survivors],
        "unshown": suite.unshown,
    }
    scores = [counted(len(suite.results), "case")]
    caught, known = _score(suite, of_mutants=False)
    scores += [f"{caught} of {known} known mistakes caught"] * bool(known)
    caught, known = _score(suite, of_mutants=True)
    if known:
        scores.append(
            f"mutation score {100 * caught // known}%: {caught} of {known} mutants caught"
        )
    if not suite.exercise.hooks:
        data |= {"assumed": suite.assumed, "mutation_score": caught / known if known else None}
    return Report(suite.exercise.name, ", ".join(scores), items, tables, data)


def _score(suite: GeneratedSuite, *, of_mutants: bool) -> tuple[int, int]:
    known, missed = (
        sum(bool(mistake.mutation) == of_mutants for mistake in mistakes)
        for mistakes in (suite.mistakes, suite.survivors)
    )
    return known - missed, known


def _case_table(suite: GeneratedSuite, verbose: bool, narrow: bool) -> Table:
    def text(value: Answer) -> str:
        whole = _as_python(value)
        if verbose or len(whole) <= LONGEST_VALUE:
            return whole
        start = whole[:LONGEST_VALUE].rsplit(" ", 1)[0]
        return f"{start} ...{']' * (start.count('[') - start.count(']'))}"

    def row(number: int, result: CaseResult) -> tuple[str, str, str, str]:
        args = ", ".join(f"{name}={text(value)}" for name, value in result.case.args.items())
        purpose = str(result.case.notes.get("purpose", ""))
        purpose = f"{purpose} ({result.id})".strip() if verbose else purpose
        return str(number), f"{suite.exercise.name}({args})", text(result.expected), purpose

    rows = [row(*each) for each in enumerate(suite.results[:MOST_BY_DEFAULT], 1)]
    title = f"The first {len(rows)} cases" if len(suite.results) > len(rows) else ""
    if not narrow:
        return Table(title or "Cases", ("#", "call", "answer", "purpose"), rows)
    pairs = [((n, call), ("", f"-> {answer}  {purpose}")) for n, call, answer, purpose in rows]
    return Table(title, (), [line for pair in pairs for line in pair])


def _as_python(value: Answer) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_python, value))}]"
    return repr(value) if isinstance(value, bool | float | None) else json_text(value)


def _matrix(suite: GeneratedSuite) -> Table:
    caught, columns_of = suite.caught[:MOST_BY_DEFAULT], defaultdict(list)
    for column, mistake in enumerate(suite.mistakes):
        columns_of[mistake.kind].append(column)
    rows = [
        (kind, *("x" if hit[0] else "/" if hit.any() else "." for hit in caught[:, columns]))
        for kind, columns in columns_of.items()
    ]
    return Table(LEGEND, ("mistake", *map(str, range(1, len(caught) + 1))), rows)


def _survivor_items(suite: GeneratedSuite, verbose: bool) -> Iterator[Item]:
    """Give an item to each of the author's mistakes. Ours are many, so they share two."""
    hooks = suite.exercise.hooks
    ours = set(hooks.mistakes() if hooks else (m for m in suite.mistakes if m.mutation))
    for mistake in suite.survivors:
        if mistake not in ours:
            yield Item(mistake.name, "warning", "survives", mistake.sentence.splitlines())
    beyond = "no fair input was found on which they differ, so some may be right code"
    if hooks:
        has_all = ALL in suite.file.header["generated"]["with"]
        beyond = "no fair case was found" if has_all else "--with all adds extreme cases"
    noun = "mistake" if hooks else "mutant"
    catchable = dict(zip(suite.mistakes, suite.catchable, strict=True))
    for can_be_caught, advice in ((True, "a larger -n may catch them"), (False, beyond)):
        if group := [m for m in suite.survivors if m in ours and catchable[m] == can_be_caught]:
            name = counted(len(group), f"{noun} survives", f"{noun}s survive")
            lines = _name_lines(group, verbose) if hooks else _sources(group, verbose)
            yield Item(name, "warning", advice, lines)


def _sources(mutants: Sequence[Mistake], verbose: bool) -> list[str]:
    """Put lines of the form "file:line: source" in the order of the file."""
    shown = mutants if verbose else mutants[:MOST_SOURCES]  # The likeliest come first.
    lines = sorted((str(m.mutation) for m in shown), key=lambda text: int(text.split(":")[1]))
    return lines + [MORE] * (len(shown) < len(mutants))


def _name_lines(mistakes: Sequence[Mistake], verbose: bool) -> list[str]:
    """Leave out the variants of a mistake that is named itself."""
    whole = {mistake.name for mistake in mistakes}
    names = ", ".join(mistake.name for mistake in mistakes if mistake.variant_of not in whole)
    most = None if verbose else MOST_LINES
    return wrap(names, WIDTH, max_lines=most, placeholder=f" {MORE}")
