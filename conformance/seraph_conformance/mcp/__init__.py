"""The Model Context Protocol: the kit's one client, and a small server for hosts to connect to."""
