"""Answers the `pip list` by which Pulumi's Python host looks for plugins, in an instant."""

print("[]")
