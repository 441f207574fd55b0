"""Results in words and plain tables, for the terminal and the report. The text is ASCII, but for users' names."""
