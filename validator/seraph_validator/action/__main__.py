from seraph_validator.action.step import main
from seraph_validator.cli import run

if __name__ == "__main__":
    run(main)
