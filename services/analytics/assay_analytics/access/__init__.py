"""Who may call the API, and for how much."""

from assay_analytics.access.listen_address import Listener, listener
from assay_analytics.access.roles import Role, authorize

__all__ = ["Listener", "Role", "authorize", "listener"]
