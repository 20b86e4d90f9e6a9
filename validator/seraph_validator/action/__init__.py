"""The program behind the GitHub Action in action.yml. Its only interface is that file's inputs and outputs."""
