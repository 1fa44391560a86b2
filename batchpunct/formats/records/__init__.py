"""What JSON and Parquet share: finding the speech in a record, and giving it new tokens.

A record is made of dicts and lists, in which each string is a `Leaf`. New texts are handed back by the
leaves' numbers, so nothing here knows how a record is stored.
"""
