"""Reading a manifest and the files that it lists, as Seraph would."""
