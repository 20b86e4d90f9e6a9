# Why no peer could see each surviving mutant, as `ID: reason`.
storage:module:81afbf: The number of its database's format is on no wire. A test of the first release's workspace holds it.
storage:transaction:b84cb7: A damaged database gives 500 in place of 503. Either reports the damage, and no status is promised.
plan:refusals:022a64: >-
  An install is refused for what would refuse an update: an override with a lower version, or a runbook that names no
  workflow. Validation says so first, and no page decides either case, so both hosts are right.
api.guard:_is_address:dc7aa1: No page asks a host to refuse a foreign Host header, so the suite sends none. The host's own tests do.
plan:_dangling_runbooks:de9f66: A refusal has the status 423 in place of 422. Any 4xx is a refusal.
api.capabilities:_switch:7404d7: An unknown skill is refused with 405 in place of 404, on a route that is optional. Any 4xx is a refusal.
api.capabilities:_store_draft:760988: A draft's audit event loses the file's name, a further field that no host need give.
judge:_part:1c559f: >-
  A file's issue takes the package's other parts out of use, and not that file. A part that does not parse or lacks a
  permission is out of use anyway, and no page says what becomes of the other parts of a degraded package.
api.extensions:configure:44a420: Every configure of a high-risk package pauses. A host may ask for more approvals than Seraph does.
catalog:_loose_files:e406bb: Loose skills are read from subfolders too. No page says whether they are.
serve:_listen:81afbf: A socket option is switched on by 2 as well as by 1.
api.views:_connector:e8e608: An observer or adapter is listed without its source type or transport, a further field that no host need give.
