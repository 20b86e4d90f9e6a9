"""What the checks are written with: Runner processes, sample requests and the checks on the wire."""
