"""What a forecast had to do without."""

import enum
from collections.abc import Sequence

import numpy as np


class Gap(enum.IntFlag):
    GUIDANCE = 1
    OBSERVATIONS = 2
    OBSERVATIONS_ONLY = 4
    UNUSUAL = 8


NOTES = {
    Gap.GUIDANCE: "guidance incomplete",
    Gap.OBSERVATIONS: "recent observations missing",
    Gap.OBSERVATIONS_ONLY: "from observations only",
    Gap.UNUSUAL: "inputs outside the range of training",
}


def gaps_by_lead(
    no_guidance: np.ndarray, hours: range, no_observations: np.ndarray, leads: Sequence[int]
) -> np.ndarray:
    """(..., issue, lead) flags, from the hours that lack guidance and the issues that lack observations."""
    days = np.array(hours) // 24
    masked = np.stack([no_guidance[..., days == lead].any(axis=-1) for lead in leads], -1)
    return (masked * Gap.GUIDANCE.value | no_observations[..., None] * Gap.OBSERVATIONS.value).astype(np.int8)
