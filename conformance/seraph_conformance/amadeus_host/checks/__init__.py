"""The requirements on a Host, a module for each subject."""
