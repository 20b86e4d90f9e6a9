"""What the subcommands do, apart from their options and printing. They reach a format only through its dialect."""
