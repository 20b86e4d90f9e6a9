# Why no peer could see each surviving mutant, as `ID: reason`.

# No change in what a Runner or an adapter sees.
activation:takes_work:ec345c: A package is offered work only once it is active, which is after `ready`.
events:_is_subscribed:4af0cc: The grant is tested again just before each event is sent.
events:emit:5df9d2: The queues of ended Runners stay in memory, unused.
voice:transcribe:76d661: Finished requests stay in memory, and cancelling one does nothing.
extension:__init__:bc2370: The thread is joined when the Host closes, so it need not be a daemon.
voice:_choose:ce4be1: Only the wording of a refusal changes.

# The reference Host's own library and files, which no adapter method reaches.
host:__exit__:0f199a: An adapter calls `close`, and does not use the Host in a `with` block.
extension:wait_until_started:c362d6: An adapter may not wait for a Runner, so none calls this.
voice:speak:9d5a2d: The adapter's `speak` always names the utterance.
events:emit:ad2d6c: The adapter's `emit` takes only the contract's topics.
dependencies:wheels_needed_by:81afbf: The draft leaves the source of dependencies open, so the suite gives no wheelhouse.
record:_read:34cf39: The record's format number is this Host's own. The draft has none.
record:__init__:239a7b: The draft speaks of a record that cannot be parsed. An absent one may mean a new installation.

# Visible, but the draft allows both ways, so a check would be a false alarm.
events:_send:7bde14: The first `seq` may be any number.
events:_deliver:683080: Events that were admitted before a drain may still be delivered during it.
activation:watch:484ec5: After a missed ping, a Runner that has sent something else may be pinged at once or after the next quiet.
activation:apply_plan:21d270: Nothing forbids a `config.changed` that repeats the values in force.
voice:transcribe:0b867c: The contract does not say what a second request after a segment's `final` does to it.
host:select_theme:22fcf0: Selecting a theme that is not there may be refused, or may fall back on a base palette.
