# Lets the judge run code items. Docker's default profiles forbid the namespaces and mounts that bubblewrap makes.
services:
  judge:
    security_opt: ["seccomp=unconfined", "apparmor=unconfined"]
