"""ZIPs, wheels and the source projects that build them."""
