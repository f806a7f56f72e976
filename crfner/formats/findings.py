"""What is wrong with a corpus, counted by kind."""

from collections import Counter
from typing import Literal, NamedTuple

from crfner.errors import CrfnerError
from crfner.progress import log

EXAMPLES_KEPT = 3


class Problem(NamedTuple):
    """A kind of finding. A failure refuses the corpus; a note is shown by `crfner check` alone."""

    grade: Literal["failure", "warning", "note"]
    title: str
    remedy: str


class Example(NamedTuple):
    place: str
    quote: str  # patients' text: shown only on request


class Findings:
    """How often each problem occurs, and its first few places."""

    def __init__(self) -> None:
        self.counts: Counter[Problem] = Counter()
        self.examples: dict[Problem, list[Example]] = {}

    def add(self, problem: Problem, place: str, quote: str = "", count: int = 1) -> None:
        self.counts[problem] += count
        examples = self.examples.setdefault(problem, [])
        if len(examples) < EXAMPLES_KEPT:
            examples.append(Example(place, quote))

    def graded(self, grade: str) -> list[Problem]:
        return [problem for problem in self.counts if problem.grade == grade]

    def describe(self, problem: Problem) -> str:
        place = self.examples[problem][0].place
        if problem.grade == "failure":
            return f"{problem.title}: {place}. {problem.remedy}"
        return f"{problem.title}: {self.counts[problem]:,} (first: {place}). {problem.remedy}"

    def enforce(self) -> None:
        """Raise if there is a failure; otherwise log the warnings."""
        warnings = [self.describe(problem) for problem in self.graded("warning")]
        if failures := [self.describe(problem) for problem in self.graded("failure")]:
            raise CrfnerError("\n".join(failures + warnings))
        for warning in warnings:
            log.warning(warning)
