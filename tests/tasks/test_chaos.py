import pytest

from benchmarks.chaos.deployment import OneMachine
from benchmarks.chaos.storm import storm


@pytest.mark.timeout(300)
def test_a_short_storm_breaks_no_guarantee(tmp_path):
    verdict = storm(OneMachine(tmp_path), tasks=40, kills=4, retry_delays="0.1,0.2,0.4")
    assert not any(verdict.faults.values()), verdict.faults
    assert verdict.outcomes.total() == 40
    assert verdict.outcomes["completed"] >= 36, verdict.outcomes
