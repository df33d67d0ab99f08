"""The command line: one module per command. Each imports its work only when it runs."""
