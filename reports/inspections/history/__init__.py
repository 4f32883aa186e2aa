"""Facts for the help report, from one owner's completed imports."""

from reports.inspections.history.business import business_history, find_echoes
from reports.inspections.history.echoes import Failure
from reports.inspections.history.related import related_cases
from reports.inspections.history.risk import risk_history

__all__ = ["Failure", "business_history", "find_echoes", "related_cases", "risk_history"]
