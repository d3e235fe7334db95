from tests.analytics.analysis.audit.conftest import client, each_database, notices

__all__ = ["client", "each_database", "notices"]
