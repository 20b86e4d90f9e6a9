"""An observer that asks the Host to tell the user when a work item ends or needs them."""

from amadeus_extension import Event, Extension, RequestContext

ANNOUNCEMENTS = {
    "needs_attention": ("needs you", "high"),
    "failed": ("failed", "normal"),
    "completed": ("is done", "low"),
}

extension = Extension()


@extension.observer("announce")
def announce(event: Event, context: RequestContext) -> None:
    item = event.payload
    if item["state"] not in ANNOUNCEMENTS or (item["state"] == "completed" and not context.config["announce_success"]):
        return
    news, urgency = ANNOUNCEMENTS[item["state"]]
    project = f" in {item['project_title']}" if "project_title" in item else ""
    context.notify(f"{item['title']}{project} {news}.", urgency, source_ref=item["work_item_ref"])
