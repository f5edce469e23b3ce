"""A dataset's rows in the forms that other people and programs want."""
