"""The commands that are not kinds of job. Each imports what is heavy only when it runs."""
