"""A reader for each format that a tuner prints or stores.

Each reading method takes a page, the match that starts its record and the start of the next record. It
returns where its own record ends.
"""
