from tests.analytics.analysis.audit.conftest import client, notices

__all__ = ["client", "notices"]
