"""Plans: tours of any length in a few kilobytes, and what can be done with one."""
