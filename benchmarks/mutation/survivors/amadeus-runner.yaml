# Why no peer could see each surviving mutant, as `ID: reason`.

# The draft allows both behaviours.
"runner:on_notification:70e761": A Host sends no event after `shutdown`, and an event has no answer that would show its fate.
"runner:_begin:01a85a": The limits on open requests bind the Host. A Runner may serve more than that.
"protocol:module:66b61e": The limit on open requests binds the Host. A Runner may serve a 17th.
"runner:_report_failure:de8199": The draft asks only that `retryable` is a boolean. Which failures may be retried is the Runner's choice.

# Only input that no Host may send reaches the change, and the draft gives no answer to it.
"runner:on_notification:ec1bf2": It differs only for a `$/cancel` whose id is an array, an object or a boolean.
"channel:lines:ef6581": It differs only for a last line that has no newline, or an oversized line.
"channel:lines:5db464": It differs only when stdin ends in the middle of a line of over 8 MiB.
"runner:main:358f2b": A Host always passes `--entry`.
"channel:conceal:fa7683": It differs only for an empty secret, which a Host treats as unset and does not send.

# The change is in a service to the package's code, and the measured package does not use that service.
"authoring:cancel:bc2370": It differs only for an `on_cancel` callback that is still running at exit, and `os._exit` ends that too.
"authoring:cancel:2c5a79": Callbacks of `on_cancel` free the package's own resources. The cancel is answered without them.
"channel:__init__:9ad326": It differs only for a package that calls `print`. With one, RPC-01 sees it.
"contracts:_checked_rate:d4b98e": It differs only for a package that yields half a sample. With one, TTS-04 sees it.
"contracts:run:830156": It differs only for a recogniser that returns something other than text. With one, ASR-01 sees it.
"runner:on_notification:25db71": It differs only for a package whose observers have different topics. With one, EVT-01 sees it.
