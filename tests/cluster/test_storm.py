import pytest

from benchmarks.chaos.cluster import Cluster
from benchmarks.chaos.storm import storm


@pytest.mark.timeout(400)
def test_killing_workers_redis_postgresql_and_the_store_breaks_no_guarantee(provide, tmp_path):
    verdict = storm(provide(Cluster, tmp_path), tasks=40, kills=5, retry_delays="0.1,0.2,0.4")
    assert not any(verdict.faults.values()), verdict.faults
    assert verdict.outcomes.total() == 40
    assert verdict.outcomes["completed"] >= 36, verdict.outcomes
    assert "internal_error" not in verdict.outcomes
