"""The requirements. Each judges what `visit.py` recorded of every server."""
