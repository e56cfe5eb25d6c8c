"""Which inputs were late, missing or set aside, in words."""

from collections import defaultdict
from dataclasses import dataclass

from hazecast.reporting.bulletin.document import Fields, records
from hazecast.reporting.bulletin.outlook import counted
from hazecast.reporting.names import label
from hazecast.service.bulletin import Bulletin, Heading
from hazecast.service.monitors import RESTING
from hazecast.service.publishing.areas import place_names

VERDICTS = {"replaced": "Late, but another source stood in"}
NOT_DUE = {*RESTING, "passed over"}
MOST_NAMED = 3


@dataclass(frozen=True)
class InputGroup:
    """The sites at which one input was in one state."""

    subject: str
    state: str
    piece: str
    """What the input arrives in."""
    sites: list[str]
    ages: list[float]
    """Hours from each site's newest piece to the issue time."""

    @property
    def verdict(self) -> str:
        return VERDICTS.get(self.state, self.state.capitalize())

    @property
    def age(self) -> str:
        hours, unit = (24, "days") if min(self.ages) >= 72 else (1, "hours")
        ends = dict.fromkeys(str(int(age // hours)) for age in (min(self.ages), max(self.ages)))
        return f"{' to '.join(ends)} {unit}"

    @property
    def in_brief(self) -> str:
        where = ", ".join(self.sites) if len(self.sites) <= MOST_NAMED else counted(len(self.sites), "site")
        return f"{self.verdict}: {self.subject}{f' at {where}' if where else ''}."


def input_groups(issue: Bulletin) -> list[InputGroup]:
    names = place_names(issue.places).to_dict()
    groups: dict[tuple, list[Fields]] = defaultdict(list)
    for row in records(issue.inputs):
        groups[row["kind"], row["input"], row["state"]].append(row)
    return [
        InputGroup(
            subject=f"{label(name)} readings".strip() if kind == "readings" else name,
            state=state,
            piece="reading" if kind == "readings" else "whole run",
            sites=[names.get(row["site"], row["site"]) for row in rows if row["site"]],
            ages=[row["age_hours"] for row in rows if row["age_hours"] is not None],
        )
        for (kind, name, state), rows in groups.items()
    ]


def timeliness(groups: list[InputGroup], heading: Heading) -> str:
    """One line on the inputs. An issue can be degraded with nothing late, as by a file that cannot be read."""
    if faults := [group.in_brief for group in groups if group.state not in NOT_DUE]:
        return " ".join(faults)
    if heading.status == "whole":
        return "All inputs on time."
    return "The inputs are out of date." if heading.stale else "Not all inputs could be used."
