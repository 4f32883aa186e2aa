"""Facts for the help report, from one owner's completed imports."""

from reports.inspections.archive import Archive
from reports.inspections.history.business import business_history
from reports.inspections.history.related import related_cases
from reports.inspections.history.risk import risk_history

__all__ = ["business_history", "has_records", "related_cases", "risk_history"]


def has_records(owner_id: int) -> bool:
    return Archive.of(owner_id).records().exists()
