title: Get started
summary: One click that starts what this package is for.
# Exactly one of `workflow`, `starter_pack` and `command`. The first two take a name, not a file.
$runbook_target
