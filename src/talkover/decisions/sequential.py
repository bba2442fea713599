"""A gate that looks at a run while it is made: in which order to call, when to look, and when to stop."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from talkover.decisions.check import MET, Margin, check_margin, regression_seen, regressions, suspected
from talkover.decisions.differences import EARLY_RISK, Differences
from talkover.decisions.measures import NamedMetric, compared_measures
from talkover.decisions.suspects import gross_change
from talkover.suites.registry import measures_of, place_in_a_comparison
from talkover.suites.suite import Outcome

_FIRST_LOOK = 4  # calls


def most_informative_first(base: Sequence[Outcome], seconds: Sequence[float]) -> list[int]:
    """The places of the baseline's calls, so that each sort of call gathers moments at the same pace.

    It goes by how many moments were scored, and by the calls' planned lengths. Going by what the agent did
    would pick the calls where the baseline was lucky, and any new run would look worse.
    """
    parts = sorted({part for call, _ in base for part in measures_of(call.suite)}, key=place_in_a_comparison)
    measures = (measure for part in parts for measure in compared_measures(part))
    kinds = list(dict.fromkeys(m.metric.kind for m in measures if m.metric.gated and m.metric.kind))
    counts = [
        {kind: len(kind.scored(score["moments"])) if score else 0 for kind in kinds} for _, score in base
    ]
    # A call's sort is the most widespread of its kinds of moment.
    kinds.sort(key=lambda kind: -sum(bool(own[kind]) for own in counts))
    gathered, before = Counter[object](), dict[int, float]()
    for place in sorted(range(len(base)), key=lambda place: -sum(counts[place].values()) / seconds[place]):
        sort = next((kind for kind in kinds if counts[place][kind]), None)
        before[place] = gathered[sort] if sort else math.inf
        gathered[sort] += sum(counts[place].values())
    return sorted(before, key=before.__getitem__)


def early_looks(calls: int) -> Mapping[int, float]:
    """After how many calls to look (4, 6, 8, 12, 16, 24 and so on), and each look's share of the risk."""
    sizes = [
        n
        for k in range(calls.bit_length())
        for n in (_FIRST_LOOK << k, _FIRST_LOOK * 3 // 2 << k)
        if n < calls
    ]
    return {size: EARLY_RISK / len(sizes) for size in sizes}


def has_failed(differences: Differences, margins: Sequence[Margin]) -> bool:
    worse = set(regressions(differences, [check_margin(margin, differences) for margin in margins]))
    figures = differences["figures"]
    # More calls may yet show that such a regression is within its margin.
    may_pass = {
        margin.measure.name
        for margin in margins
        if margin.measure.name in worse
        and regression_seen(margin.measure, figures[margin.measure.name]) < margin.size
    }
    return bool(worse - may_pass)


def meets_margins(differences: Differences, margins: Sequence[Margin]) -> bool:
    return bool(margins) and all(check_margin(margin, differences)["status"] == MET for margin in margins)


def rules_out_gross_changes(
    differences: Differences, margins: Sequence[Margin], still_to_come: Iterable[NamedMetric]
) -> bool:
    """Whether `check` would pass, and the calls that are left could show nothing grossly worse."""
    checked = [check_margin(margin, differences) for margin in margins]
    if regressions(differences, checked) or suspected(differences, checked):
        return False
    for measure in set(still_to_come) - {margin.measure for margin in margins}:
        if (gross := gross_change(measure)) is None:
            continue
        figure = differences["figures"].get(measure.name)
        if not figure or figure["largest_regression"] is None or figure["largest_regression"] >= gross:
            return False
    return True
