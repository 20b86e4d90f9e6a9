"""The entry names `chime.voice`, which does not exist."""
