"""What checks take for granted, and how a host that lacks it gets one failure and no empty pass."""
