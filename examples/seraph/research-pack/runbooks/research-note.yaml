title: Start a research note
summary: Search for a topic and keep what turns up.
workflow: research-note
