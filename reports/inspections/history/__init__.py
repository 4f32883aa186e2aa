"""Facts for the help report, from one owner's completed imports."""

from reports.inspections.history.business import business_history
from reports.inspections.history.related import related_cases
from reports.inspections.history.risk import risk_history

__all__ = ["business_history", "related_cases", "risk_history"]
