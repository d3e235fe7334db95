"""`assay.Client`."""

from assay.client.archiving import Archiving
from assay.client.auditing import Auditing
from assay.client.comparing import Comparing
from assay.client.exporting import Exporting
from assay.client.granting import Granting
from assay.client.overriding import Overriding
from assay.client.probing import Probing
from assay.client.profiling import Profiling
from assay.client.reading import Reading
from assay.client.replaying import Replaying
from assay.client.reporting import Reporting
from assay.client.reviewing import Reviewing
from assay.client.running import Running
from assay.client.subscribing import Subscribing
from assay.client.swapping import Swapping


class Client(
    Granting,
    Subscribing,
    Archiving,
    Swapping,
    Probing,
    Auditing,
    Overriding,
    Profiling,
    Comparing,
    Replaying,
    Reviewing,
    Exporting,
    Reporting,
    Reading,
    Running,
):
    """Does what the `assay` command does, on a shared server or in this process.

    Arguments left out come from ASSAY_SERVER, ASSAY_HOME and ASSAY_CONFIG. `on_notice` gets what a user
    should know before a run spends anything. Results are protobuf messages; `assay.to_plain` makes dicts of
    them. Without a server, runs go on only while the client is open.
    """
